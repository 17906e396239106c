import { type ReactNode, useSyncExternalStore } from "react";
import { Notice, type Tone } from "./parts";

let shown: { text: string; tone: Tone }[] = [];
const changes = new EventTarget();

function set(next: typeof shown): void {
  shown = next;
  changes.dispatchEvent(new Event("change"));
}

const dismiss = (text: string): void => set(shown.filter((each) => each.text !== text));

/** Shows a toast. A success disappears by itself; a warning or an error stays until it is dismissed. */
export function toast(text: string, tone: Tone): void {
  set([...shown.filter((each) => each.text !== text).slice(-3), { text, tone }]);
  if (tone === "good") setTimeout(() => dismiss(text), 4000);
}

function subscribe(onChange: () => void): () => void {
  changes.addEventListener("change", onChange);
  return () => changes.removeEventListener("change", onChange);
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" role="status">
      {useSyncExternalStore(subscribe, () => shown).map(({ text, tone }) => (
        <Notice key={text} tone={tone}>
          {text}{" "}
          <button type="button" className="link" onClick={() => dismiss(text)}>
            Dismiss
          </button>
        </Notice>
      ))}
    </div>
  );
}
