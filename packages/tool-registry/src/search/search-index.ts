import { setImmediate as nextTurn } from "node:timers/promises";
import { NameIndex } from "./search-names.js";
import { forEachTerm } from "./search-terms.js";

export interface Searchable {
  name: string;
  description: string;
}

/** Which items have a term, and how often. */
interface Postings {
  items: number[];
  counts: number[];
}

// BM25's constants, and how many mentions in a description one in the name is worth.
const K1 = 1.2;
const B = 0.6;
const NAME_WEIGHT = 2;
/** The start of a description says what the tool is for; the rest is mostly how to call it. */
const INDEXED_CHARS = 1000;
const ITEMS_PER_TURN = 200;
/** For more results than this, sorting every match is quicker than keeping the best in order. */
const MAX_INSERTED = 100;

/** Ranks items by BM25 over their names and descriptions. Never changes once built. */
export class SearchIndex<Item> {
  readonly #items: readonly Item[];
  readonly #postings = new Map<string, Postings>();
  readonly #names = new NameIndex();
  /** For each item, the part of BM25's denominator that depends on its length. */
  readonly #damping: Float32Array;

  /** Yields to the event loop between batches, so that indexing a large catalogue holds up no call. */
  static async build<Item>(items: readonly Item[], describe: (item: Item) => Searchable): Promise<SearchIndex<Item>> {
    const index = new SearchIndex(items);
    const known = new Map<string, [Postings, number][]>();
    for (const [at, item] of items.entries()) {
      if (at % ITEMS_PER_TURN === ITEMS_PER_TURN - 1) await nextTurn();
      index.#add(at, describe(item), known);
    }
    const average = index.#damping.reduce((sum, length) => sum + length, 0) / items.length || 1;
    index.#damping.set(index.#damping.map((length) => K1 * (1 - B + (B * length) / average)));
    return index;
  }

  private constructor(items: readonly Item[]) {
    this.#items = items;
    this.#damping = new Float32Array(items.length);
  }

  /** The best matches that `allowed` lets through. An item asked for by its name, in any spelling, comes first. */
  search(query: string, limit: number, allowed: (item: Item) => boolean = () => true): Item[] {
    const total = this.#items.length;
    const scores = new Float64Array(total);
    const asked = new Map<Postings, number>();
    forEachTerm(
      query,
      new Map(),
      (term) => this.#postings.get(term),
      (postings, weight) => postings && asked.set(postings, weight),
    );
    for (const [{ items, counts }, weight] of asked) {
      const worth = weight * Math.log(1 + (total - items.length + 0.5) / (items.length + 0.5));
      for (let at = 0; at < items.length; at++) {
        const [item, count] = [items[at] as number, counts[at] as number];
        scores[item] = (scores[item] as number) + (worth * count) / (count + (this.#damping[item] as number));
      }
    }
    this.#names.promote(query, scores);

    const best: number[] = [];
    const scoreOf = (item: number | undefined): number => (item === undefined ? 0 : (scores[item] as number));
    if (limit > MAX_INSERTED)
      return [...scores.keys()]
        .filter((item) => scoreOf(item) > 0 && allowed(this.#items[item] as Item))
        .sort((a, b) => scoreOf(b) - scoreOf(a))
        .slice(0, limit)
        .map((item) => this.#items[item] as Item);
    for (let item = 0; item < total; item++) {
      if (scoreOf(item) <= scoreOf(best[limit - 1]) || !allowed(this.#items[item] as Item)) continue;
      best.splice(best.findLastIndex((other) => scoreOf(other) >= scoreOf(item)) + 1, 0, item);
      best.length = Math.min(best.length, limit);
    }
    return best.map((item) => this.#items[item] as Item);
  }

  #add(item: number, { name, description }: Searchable, known: Map<string, [Postings, number][]>): void {
    const intern = (term: string): Postings => {
      const postings = this.#postings.get(term) ?? { items: [], counts: [] };
      this.#postings.set(term, postings);
      return postings;
    };
    let length = 0;
    const counter =
      (mentions: number) =>
      ({ items, counts }: Postings, weight: number): void => {
        if (items.at(-1) === item) counts[counts.length - 1] = (counts.at(-1) as number) + mentions;
        else {
          items.push(item);
          counts.push(mentions);
        }
        length += weight;
      };
    forEachTerm(name.replace(/^mcp__/, ""), known, intern, counter(NAME_WEIGHT));
    forEachTerm(description.slice(0, INDEXED_CHARS), known, intern, counter(1));
    this.#damping[item] = length;
    this.#names.add(item, name);
  }
}
