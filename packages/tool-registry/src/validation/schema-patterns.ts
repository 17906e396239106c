/** An escape, a character class, or the opening of a Python named group. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?P</gs;
const ANCHORS: Record<string, string> = { "\\A": "^", "\\Z": "$", "\\z": "$", "(?P<": "(?<" };
/** Outside Unicode mode, JavaScript would take these for plain characters: `\h`, `\x{41}`, `[[:alpha:]]`. */
const FOREIGN = /\\(?:[^\W\dbBcdDfknrsStuvwWx_]|[xu]\{)|\[:\^?[a-z]+:\]|&&\[/;
const UNICODE_CLASSES: Record<string, string> = { "\\w": "\\p{L}\\p{M}\\p{N}\\p{Pc}", "\\d": "\\p{Nd}" };

function inUnicodeMode(source: string): RegExp | undefined {
  try {
    return new RegExp(source, "u");
  } catch {
    return undefined;
  }
}

/** Other languages let any punctuation be escaped, and have their own anchors. */
function translate(source: string): string {
  const byCode = (escaped: string): string =>
    /^\\[^\dA-Za-z]$/.test(escaped) ? `\\u{${escaped.charCodeAt(1).toString(16)}}` : escaped;
  return source.replace(TOKEN, (token) => ANCHORS[token] ?? token.replace(/\\./gs, byCode));
}

function widen(source: string): string {
  return source.replace(TOKEN, (token) => {
    if (token in UNICODE_CLASSES) return `[${UNICODE_CLASSES[token]}]`;
    return token.replace(/\\./gs, (escaped) => UNICODE_CLASSES[escaped] ?? escaped);
  });
}

/**
 * A schema's pattern as JavaScript reads it and, if that differs, as Python, Rust and .NET do, where `\w` and `\d`
 * cover all of Unicode. Throws for one that JavaScript would misread.
 */
export function regexVariantsOf(source: string): { pattern: RegExp; unicode: RegExp | undefined } {
  const pattern = inUnicodeMode(source) ?? inUnicodeMode(translate(source));
  if (!pattern && FOREIGN.test(source.replaceAll("\\\\", "")))
    throw new Error(`the pattern "${source}" is in a dialect that is not supported`);
  const widened = pattern && widen(pattern.source);
  return {
    pattern: pattern ?? new RegExp(source),
    unicode: widened && widened !== pattern?.source ? inUnicodeMode(widened) : undefined,
  };
}
