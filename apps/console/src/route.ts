import { useSyncExternalStore } from "react";

/** Pages live in the fragment, where they can't collide with the gateway's own paths. */
export const href = (...steps: (string | number)[]): string => `#/${steps.map(encodeURIComponent).join("/")}`;

export function go(...steps: (string | number)[]): void {
  location.hash = href(...steps);
}

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

export function useSteps(): string[] {
  const steps = useSyncExternalStore(subscribe, () => location.hash)
    .slice(2)
    .split("/");
  // Unlike decodeURIComponent, this does not throw on a malformed escape.
  return steps.map((step) => new URLSearchParams(`step=${step}`).get("step") ?? "");
}
