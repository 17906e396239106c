import { useSyncExternalStore } from "react";

const clock = new EventTarget();
setInterval(() => clock.dispatchEvent(new Event("tick")), 1000);

function subscribe(onTick: () => void): () => void {
  clock.addEventListener("tick", onTick);
  return () => clock.removeEventListener("tick", onTick);
}

/** Computes a value that depends on the time each second, and renders again only when it differs. */
export function useClock<Value extends string | number | boolean | undefined>(compute: () => Value): Value {
  return useSyncExternalStore(subscribe, compute);
}
