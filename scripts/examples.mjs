// Reads the examples in the manual and the READMEs. The tests run them in the checkout, and check-packages.mjs outside it.
import { readFileSync } from "node:fs";

/** The fenced blocks of a page, whose path is given from the repository's root. */
function fencesOf(page) {
  const text = readFileSync(new URL(`../${page}`, import.meta.url), "utf8");
  return [...text.matchAll(/^```(\w*)\r?\n(.*?)^```/gms)].map(([, language, source]) => ({ language, source }));
}

export const blocksOf = (page, language = "sh") =>
  fencesOf(page).flatMap((fence) => (fence.language === language ? [fence.source] : []));

/**
 * The programs of a page: its `js` and `ts` blocks that begin with `import` or `export`. Other blocks are
 * fragments. `output` is what one must print: the comment after each `console.log(...);`, then a `text` block that follows.
 */
export function programsOf(page) {
  return fencesOf(page).flatMap(({ language, source }, index, fences) => {
    if (!["js", "ts"].includes(language) || !/^(\/\/.*\n)*(import|export) /.test(source)) return [];
    const comments = [...source.matchAll(/console\.log\(.*; \/\/ (.*\n)/g)].map(([, line]) => line);
    const next = fences[index + 1];
    return { language, source, output: comments.join("") + (next?.language === "text" ? next.source : "") };
  });
}
