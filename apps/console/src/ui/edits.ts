import { useRef, useState } from "react";
import { caller } from "../queries";

/** By field: what has been typed, and the text that it was typed over. */
export type Edits = ReadonlyMap<string, { text: string; over: string }>;

/**
 * Where unsaved edits are kept when their form unmounts. A string is a key in the tab's storage, which survives
 * navigation, a reload and signing out. An object keeps them only in memory, so it may hold secrets.
 */
export type Draft = string | { edits?: Edits };

/** A form's edits. They can be changed after the form has unmounted, since a save may return later. */
export function useEdits(draft: Draft | undefined): [Edits, (change: (now: Edits) => Edits) => void] {
  const key = typeof draft === "string" && JSON.stringify([caller()?.name, draft]);
  const holder = typeof draft === "object" ? draft : {};
  const [edits, show] = useState<Edits>(
    () => holder.edits ?? new Map(JSON.parse((key && sessionStorage.getItem(key)) || "[]")),
  );
  const latest = useRef(edits);
  const update = (change: (now: Edits) => Edits): void => {
    latest.current = change(latest.current);
    show(latest.current);
    holder.edits = latest.current;
    if (!key) return;
    if (latest.current.size === 0) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify([...latest.current]));
  };
  return [edits, update];
}
