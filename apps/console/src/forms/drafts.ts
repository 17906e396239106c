import { useId } from "react";
import { createStore } from "../store";

/** By field: what has been typed, and the text that it was typed over. */
export type Edits = ReadonlyMap<string, { text: string; over: string }>;

const drafts = createStore<ReadonlyMap<string, Edits>>(new Map());

const storageKey = (name: string): string => `draft ${name}`;
const read = (name: string): Edits =>
  drafts.get().get(name) ?? new Map(JSON.parse(sessionStorage.getItem(storageKey(name)) ?? "[]"));

/**
 * Unsaved edits. Those with a `name` outlast their form, and a reload too, except that `secrets` are never written to
 * the tab's storage. They can be changed after the form has unmounted, since a save may return later.
 */
export function useEdits(
  name: string | undefined,
  secrets: string[] = [],
): [Edits, (change: (now: Edits) => Edits) => void] {
  const id = useId();
  const key = name ?? id;
  drafts.useValue();
  function update(change: (now: Edits) => Edits): void {
    const next = change(read(key));
    drafts.set(new Map(drafts.get()).set(key, next));
    const kept = [...next].filter(([field]) => !secrets.includes(field));
    sessionStorage.removeItem(storageKey(key));
    try {
      if (name && kept.length > 0) sessionStorage.setItem(storageKey(key), JSON.stringify(kept));
    } catch {
      // The storage is full. The draft is still in memory.
    }
  }
  return [read(key), update];
}
