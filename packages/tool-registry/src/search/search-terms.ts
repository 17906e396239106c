import { stemmer } from "stemmer";

/** Words that carry the grammar of a request, or its politeness, and say nothing of which tool is meant. */
const STOP_WORDS = new Set(
  `a about also am an and any are as at be been being but by can could did do does for from had has have he her hi his
  how i if im in into is it its just like looking me might my need of on or our please she should so some such than
  thank thanks that the their them then there these they this those to us very want was we were what when where
  whether which while who why will with would you your s t d m ll re ve`.split(/\s+/),
);

/** Scripts that put no spaces between words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const RUN = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}])+`, "gu");
const CASE_CHANGE = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\p{N})/u;

const FRAGMENT_LENGTH = 4;
const FRAGMENT_WEIGHT = 0.2;
const CHARACTER_WEIGHT = 0.3;
const MAX_WORD = 40;

function wordsOfRun(run: string): string[] {
  return run.split(CASE_CHANGE).map((word) => word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, ""));
}

/** The words of a name or a query, in lower case, however they were joined. */
export function wordsOf(text: string): string[] {
  return [...text.normalize("NFKC").matchAll(RUN)].flatMap(([run]) => wordsOfRun(run));
}

/** The distinct stems of the words, without stop words. */
export function stemsOf(words: string[]): string[] {
  return [...new Set(words.filter((word) => !STOP_WORDS.has(word)).map((word) => stemmer(word)))];
}

/**
 * The weighted terms of one run of letters. A word gives its stem and, at a lower weight, its 4-grams, which match
 * compounds ("weatherapi"), other forms and misspellings. Unspaced text gives its bigrams and single characters.
 */
function termsOfRun(run: string, unspaced: boolean): [string, number][] {
  if (unspaced) {
    const characters = [...run];
    const pairs = characters.slice(1).map((second, at): [string, number] => [characters[at] + second, 1]);
    return [...pairs, ...characters.map((character): [string, number] => [character, CHARACTER_WEIGHT])];
  }
  const words = wordsOfRun(run);
  if (words.length > 1) words.push(run.toLowerCase());
  return words.flatMap((word) => {
    if (STOP_WORDS.has(word) || word.length > MAX_WORD) return [];
    const terms: [string, number][] = [[stemmer(word), 1]];
    const padded = ` ${word} `;
    for (let at = 0; at + FRAGMENT_LENGTH <= padded.length; at++)
      terms.push([`#${padded.slice(at, at + FRAGMENT_LENGTH)}`, FRAGMENT_WEIGHT]);
    return terms;
  });
}

/** Calls `take` with each term of a text. `known` caches the terms of each word. */
export function forEachTerm<Term>(
  text: string,
  known: Map<string, [Term, number][]>,
  intern: (term: string) => Term,
  take: (term: Term, weight: number) => void,
): void {
  for (const [run, unspaced] of text.normalize("NFKC").matchAll(RUN)) {
    let terms = known.get(run);
    if (!terms) {
      terms = termsOfRun(run, unspaced !== undefined).map(([term, weight]) => [intern(term), weight]);
      known.set(run, terms);
    }
    for (const [term, weight] of terms) take(term, weight);
  }
}
