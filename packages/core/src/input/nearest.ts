import { distance } from "fastest-levenshtein";

export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const wanted = word.slice(0, 100).toLowerCase();
  let best: string | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const candidate of candidates) {
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** A sentence to append to an error: the likely intended word, or else the choices. */
export function suggest(word: string, candidates: readonly string[]): string {
  const best = nearest(word, candidates);
  if (best === undefined) return "";
  const close = distance(word.slice(0, 100).toLowerCase(), best.toLowerCase()) <= Math.max(2, word.length / 2);
  return close || candidates.length > 30 ? ` Did you mean "${best}"?` : ` Choose from: ${candidates.join(", ")}.`;
}

/** Up to five names, joined for an error message, with a count of the rest. */
export function listed(names: readonly string[]): string {
  return names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
}
