// Collections for entries that last one call. A long-lived Set or Map is slower: when V8 rehashes it, the old table
// keeps its entries until a full GC, so finished calls reach the old generation and cost far more to collect.

/** A set in order of arrival. Removal is linear, and quick for things that leave in about the order they came. */
export class InFlightSet<T> implements Iterable<T> {
  readonly #items: T[] = [];

  get size(): number {
    return this.#items.length;
  }

  add(item: T): void {
    this.#items.push(item);
  }

  delete(item: T): boolean {
    const at = this.#items.indexOf(item);
    if (at === -1) return false;
    for (let next = at + 1; next < this.#items.length; next++) this.#items[next - 1] = this.#items[next] as T;
    this.#items.pop();
    return true;
  }

  /** Iterates over a copy, so items may be removed during the loop. */
  [Symbol.iterator](): Iterator<T> {
    return this.#items.slice()[Symbol.iterator]();
  }
}

/** A map from request ids. */
export class InFlightMap<T> {
  readonly #items: Record<number, T> = Object.create(null);

  constructor() {
    // Setting a huge index makes V8 store the object as a dictionary, not as an array that grows with the ids.
    this.#items[2 ** 30] = undefined as T;
    delete this.#items[2 ** 30];
  }

  get(id: number): T | undefined {
    return this.#items[id];
  }

  set(id: number, item: T): void {
    this.#items[id] = item;
  }

  take(id: number): T | undefined {
    const item = this.#items[id];
    if (item !== undefined) delete this.#items[id];
    return item;
  }

  ids(): number[] {
    return Object.keys(this.#items).map(Number);
  }
}
