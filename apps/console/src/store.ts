import { useSyncExternalStore } from "react";

interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  useValue(): Value;
}

const resets = new Set<() => void>();

/** State that lives outside components, and belongs to whoever is signed in. */
export function createStore<Value>(initial: Value): Store<Value> {
  let value = initial;
  const listeners = new Set<() => void>();
  const get = (): Value => value;
  const set = (next: Value): void => {
    value = next;
    for (const listener of listeners) listener();
  };
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  resets.add(() => set(initial));
  return { get, set, useValue: () => useSyncExternalStore(subscribe, get) };
}

export function resetStores(): void {
  for (const reset of resets) reset();
}
