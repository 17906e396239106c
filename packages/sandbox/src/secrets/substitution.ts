import { Transform } from "node:stream";
import { isOrdinaryWord, spellings } from "@postern/mcp-wire";

/** A shorter secret would match ordinary data, which masking would corrupt. */
const MIN_MASKED_CHARS = 6;
const BASIC = /^(Basic +)([\w+/=-]+)$/i;

// Node gives a header as latin1, one character for each byte. Bodies are searched in that form too.
const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");

/** The real value for each placeholder. */
type Values = ReadonlyMap<string, string>;

function replaced(text: string, pairs: Iterable<readonly [string, string]>, encode = (to: string) => to): string {
  let result = text;
  for (const [from, to] of pairs) result = result.replaceAll(from, () => encode(to));
  return result;
}

/** A header's text, with Basic credentials decoded. */
export function decodedHeader(text: string): string {
  const encoded = BASIC.exec(text)?.[2];
  return encoded ? Buffer.from(encoded, "base64").toString("latin1") : text;
}

/** Masks one stream. It holds back only an ending that may be the start of a secret, so events pass at once. */
export interface StreamMask {
  next(chunk: Buffer, isLast?: boolean): Buffer;
}

/** Puts real values into one request, and placeholders back into its response. */
export class Substitution {
  readonly #values: Values;
  /** What the process is shown for each form of a secret, the longest first. */
  readonly #masks: [string, string][] = [];

  /** `known` gives the placeholder for every value that the response may echo. */
  constructor(values: Values, known: ReadonlyMap<string, string>) {
    this.#values = values;
    for (const [value, placeholder] of known) {
      // A server may trim white space that was pasted with the secret, and echo the rest.
      const secret = value.trim();
      if (secret.length >= MIN_MASKED_CHARS && !isOrdinaryWord(secret)) this.#addMask(secret, placeholder);
    }
  }

  header(text: string): string {
    const [, scheme, encoded] = BASIC.exec(text) ?? [];
    const decoded = decodedHeader(text);
    const real = replaced(decoded, this.#values, bytesOf);
    if (!encoded || real === decoded) return replaced(text, this.#values, bytesOf);
    const sent = Buffer.from(real, "latin1").toString("base64");
    this.#addMask(sent, encoded);
    return scheme + sent;
  }

  /** A request's target. Its path is left alone: an API is likely to keep that as something's name. */
  target(text: string): string {
    return text.replace(/\?.*/, (query) => replaced(query, this.#values, encodeURIComponent));
  }

  mask(text: string): string {
    return replaced(text, this.#masks);
  }

  streamMask(): StreamMask {
    let held = "";
    return {
      next: (chunk, isLast) => {
        const text = this.mask(held + chunk.toString("latin1"));
        const end = isLast ? text.length : this.#startOfPartialSecret(text);
        held = text.slice(end);
        return Buffer.from(text.slice(0, end), "latin1");
      },
    };
  }

  transform(): Transform {
    const mask = this.streamMask();
    return new Transform({
      transform: (chunk: Buffer, _, done) => done(null, mask.next(chunk)),
      flush: (done) => done(null, mask.next(Buffer.alloc(0), true)),
    });
  }

  #startOfPartialSecret(text: string): number {
    let start = text.length;
    for (const [form] of this.#masks) {
      const first = form.charAt(0);
      let at = text.indexOf(first, text.length - form.length + 1);
      while (at !== -1 && !form.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at !== -1) start = Math.min(start, at);
    }
    return start;
  }

  #addMask(secret: string, shown: string): void {
    for (const form of new Set(spellings(secret))) this.#masks.push([bytesOf(form), shown]);
    this.#masks.sort(([a], [b]) => b.length - a.length);
  }
}
