import { createStore } from "../store";
import type { Tone } from "./badge";

export const toasts = createStore<{ text: string; tone: Tone }[]>([]);

export const dismiss = (text: string): void => toasts.set(toasts.get().filter((each) => each.text !== text));

/** Shows a toast. A warning or an error stays until it is dismissed, and any other disappears by itself. */
export function toast(text: string, tone: Tone): void {
  dismiss(text);
  toasts.set([...toasts.get().slice(-3), { text, tone }]);
  if (tone !== "warn" && tone !== "bad") setTimeout(() => dismiss(text), 5000);
}
