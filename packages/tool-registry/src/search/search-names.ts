import { stemsOf, wordsOf } from "./search-terms.js";

/** How closely a query spells a name. Each rank is above any score that words alone can give. */
const RANK = { literal: 4e6, respelled: 3e6, reworded: 2e6, ending: 1e6 };
/** How much of its own score an item gains when its name accounts for the whole query. */
const COVER_BOOST = 1;

function append<Value>(lists: Map<string, Value[]>, key: string, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else if (key) lists.set(key, [value]);
}

const inAnyOrder = (stems: string[]): string => stems.toSorted().join(" ");

/** Finds the items whose name a query spells or contains, with or without the server's prefix. */
export class NameIndex {
  readonly #spellings = new Map<string, [item: number, rank: number][]>();
  /** Items by the last stem of their name. `own` has the unprefixed name's stems; `all` adds the prefix's. */
  readonly #byStem = new Map<string, { item: number; own: string[]; all: string[] }[]>();

  add(item: number, name: string): void {
    const ownName = name.split("__").at(-1) as string;
    const [ownWords, allWords] = [wordsOf(ownName), wordsOf(name.replace(/^mcp__/, ""))];
    const [own, all] = [stemsOf(ownWords), stemsOf(allWords)];
    const spell = (rank: number, spellings: string[]): void => {
      for (const spelling of new Set(spellings)) append(this.#spellings, spelling, [item, rank]);
    };
    spell(RANK.literal, [`=${name.toLowerCase()}`, `=${ownName.toLowerCase()}`]);
    spell(RANK.respelled, [ownWords.join(""), allWords.join(""), `mcp${allWords.join("")}`]);
    spell(
      RANK.reworded,
      [own, all].map((stems) => (stems.length > 0 ? `~${inAnyOrder(stems)}` : "")),
    );
    // A prefix that an operator chose, such as "gh_", can't be told from the rest of the name.
    spell(
      RANK.ending,
      [1, 2].map((skipped) => (ownWords.length - skipped > 1 ? ownWords.slice(skipped).join("") : "")),
    );
    append(this.#byStem, own.at(-1) ?? "", { item, own, all });
  }

  /** Raises the scores of items that the query names. A name that is only a small part of the query gains little. */
  promote(query: string, scores: Float64Array): void {
    const words = wordsOf(query);
    const stems = new Set(stemsOf(words));
    for (const stem of stems) {
      for (const { item, own, all } of this.#byStem.get(stem) ?? []) {
        if (!own.every((each) => stems.has(each))) continue;
        const covered = all.filter((each) => stems.has(each)).length;
        // One common word, such as "search", is in many queries that don't mean the tool of that name.
        const share = covered > 1 ? covered / stems.size : 0;
        scores[item] = (scores[item] as number) * (1 + COVER_BOOST * share ** 2);
      }
    }
    const spellings = [`=${query.trim().toLowerCase()}`, words.join(""), `~${inAnyOrder([...stems])}`];
    const ranks = new Map<number, number>();
    for (const [item, rank] of spellings.flatMap((spelling) => this.#spellings.get(spelling) ?? []))
      ranks.set(item, Math.max(rank, ranks.get(item) ?? 0));
    for (const [item, rank] of ranks) scores[item] = (scores[item] as number) + rank;
  }
}
