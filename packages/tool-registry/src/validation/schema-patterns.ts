/** An escape, a character class, or the opening of a Python named group. */
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?P</gs;
const ANCHORS: Record<string, string> = { "\\A": "^", "\\Z": "$", "\\z": "$", "(?P<": "(?<" };
/** Outside Unicode mode, JavaScript would take these for plain characters: `\h`, `\x{41}`, `[[:alpha:]]`. */
const FOREIGN_SYNTAX = /\\(?:[^\W\dbBcdDfknrsStuvwWx_]|[xu]\{)|\[:\^?[a-z]+:\]|&&\[/;
const UNICODE_CLASSES: Record<string, string> = { "\\w": "\\p{L}\\p{M}\\p{N}\\p{Pc}", "\\d": "\\p{Nd}" };

function inUnicodeMode(source: string): RegExp | undefined {
  try {
    return new RegExp(source, "u");
  } catch {
    return undefined;
  }
}

/** Rewrites other regex dialects' escaped punctuation, anchors and named groups for JavaScript. */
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
 * Compiles a schema's pattern. `unicode`, if it differs, is the reading of Python, Rust and .NET, where `\w` and `\d`
 * cover all of Unicode. Throws for a pattern that JavaScript would misread.
 */
export function regexVariantsOf(source: string): { pattern: RegExp; unicode: RegExp | undefined } {
  const pattern = inUnicodeMode(source) ?? inUnicodeMode(translate(source));
  if (!pattern && FOREIGN_SYNTAX.test(source.replaceAll("\\\\", "")))
    throw new Error(`the pattern "${source}" is in a dialect that is not supported`);
  const widened = pattern && widen(pattern.source);
  return {
    pattern: pattern ?? new RegExp(source),
    unicode: widened && widened !== pattern?.source ? inUnicodeMode(widened) : undefined,
  };
}
