type Listener = (...args: never[]) => unknown;

/** A typed event emitter. `Events` maps each event's name to the signature of its listeners. */
export class Emitter<Events extends Record<keyof Events, Listener>> {
  readonly #listeners: { [Name in keyof Events]?: readonly Events[Name][] } = {};

  on<Name extends keyof Events>(name: Name, listener: Events[Name]): void {
    this.#listeners[name] = [...this.listeners(name), listener];
  }

  /** In the order in which they subscribed. */
  listeners<Name extends keyof Events>(name: Name): readonly Events[Name][] {
    return this.#listeners[name] ?? [];
  }

  /** Calls every listener synchronously, and gives what each returned. */
  emit<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): ReturnType<Events[Name]>[] {
    return this.listeners(name).map((listener) => listener(...args) as ReturnType<Events[Name]>);
  }

  /** Waits for each listener before calling the next, and stops at the first that fails. */
  async emitInSeries<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): Promise<void> {
    for (const listener of this.listeners(name)) await listener(...args);
  }
}
