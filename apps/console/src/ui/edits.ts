import { useRef, useState } from "react";
import { caller } from "../queries";

/** By field: what has been typed, and the text that it was typed over. */
export type Edits = ReadonlyMap<string, { text: string; over: string }>;

/**
 * Where edits outlast their form. Under a name they are kept for as long as the tab is, through a visit to another page,
 * a reload or the end of a session. In an object they are never stored, so they may hold secrets.
 */
export type Draft = string | { edits?: Edits };

/** A form's edits. They can still be changed once the form has gone, as it may have when a save returns. */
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
