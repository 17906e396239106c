import { useRef, useState } from "react";
import { caller } from "../queries";

/** By field: what has been typed, and the text that it was typed over. */
export type Edits = ReadonlyMap<string, { text: string; over: string }>;

/**
 * A form's edits. Those of a named `draft` are kept for as long as the tab is, through a visit to another page, a reload
 * or the end of a session. They can still be changed once the form has gone, as it may have when a save returns.
 */
export function useEdits(draft: string | undefined): [Edits, (change: (now: Edits) => Edits) => void] {
  const key = draft && JSON.stringify([caller()?.name, draft]);
  const [edits, show] = useState<Edits>(() => new Map(JSON.parse((key && sessionStorage.getItem(key)) || "[]")));
  const latest = useRef(edits);
  const update = (change: (now: Edits) => Edits): void => {
    latest.current = change(latest.current);
    show(latest.current);
    if (!key) return;
    if (latest.current.size === 0) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify([...latest.current]));
  };
  return [edits, update];
}
