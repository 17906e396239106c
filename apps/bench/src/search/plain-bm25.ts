import type { Searchable } from "@postern/tool-registry";

const K1 = 1.2;
const B = 0.75;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** The baseline: textbook BM25 over the lower-cased words of name and description. Gives names, best first. */
export function plainBm25(tools: Searchable[]): (query: string) => string[] {
  const documents = tools.map(({ name, description }) => ({ name, words: wordsOf(`${name} ${description}`) }));
  const average = documents.reduce((sum, { words }) => sum + words.length, 0) / documents.length;
  const weights = new Map<string, Map<string, number>>();
  for (const { name, words } of documents) {
    for (const word of new Set(words)) {
      const count = words.filter((other) => other === word).length;
      const weight = (count * (K1 + 1)) / (count + K1 * (1 - B + (B * words.length) / average));
      weights.set(word, (weights.get(word) ?? new Map()).set(name, weight));
    }
  }
  return (query) => {
    const scores = new Map<string, number>();
    for (const word of wordsOf(query)) {
      const holders = weights.get(word) ?? new Map<string, number>();
      const rarity = Math.log(1 + (documents.length - holders.size + 0.5) / (holders.size + 0.5));
      for (const [name, weight] of holders) scores.set(name, (scores.get(name) ?? 0) + rarity * weight);
    }
    return [...scores].sort(([, a], [, b]) => b - a).map(([name]) => name);
  };
}
