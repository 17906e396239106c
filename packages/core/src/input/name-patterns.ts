/** A test for names that match any of the patterns, in which `*` matches anything and all else is literal. */
export function matcherFor(patterns: readonly string[]): (name: string) => boolean {
  const exact = new Set(patterns);
  const globs = patterns.filter((pattern) => pattern.includes("*")).map((pattern) => pattern.split("*"));
  return (name) => exact.has(name) || globs.some((pieces) => matchesPieces(name, pieces));
}

/** Whether a pattern could match some name that begins with `prefix`. */
export function mayMatchUnder(pattern: string, prefix: string): boolean {
  const [start = ""] = pattern.split("*");
  return start.startsWith(prefix) || (start !== pattern && prefix.startsWith(start));
}

function matchesPieces(name: string, pieces: string[]): boolean {
  const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    at = name.indexOf(piece, at);
    if (at === -1) return false;
    at += piece.length;
  }
  return name.length - at >= last.length && name.endsWith(last);
}
