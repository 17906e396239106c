// The syntax by which a string in postern.toml refers to the environment.

/** `${NAME}`, or `$${NAME}`, which is that text itself. */
const REFERENCE = /\$(\$)?\{(\w+)\}/g;

/** A pattern for text with a reference in it. It has no lookbehind, which editors' regex engines may lack. */
export const HAS_REFERENCE: string = String.raw`(^|[^$])\$\{[A-Za-z0-9_]+\}`;

/** A variable, and where its value stands in the expanded text. */
export interface Reference {
  variable: string;
  start: number;
  end: number;
}

export const referenceTo = (variable: string): string => `\${${variable}}`;

/** Writes text so that it is read back as it is. */
export const escapeReferences = (text: string): string => text.replace(/\$\{\w+\}/g, (found) => `$${found}`);

/** Reads each reference from the environment. An unset variable gives a plain word, around which text reads as usual. */
export function expand(written: string): { value: string; references: Reference[] } {
  const references: Reference[] = [];
  if (!written.includes("${")) return { value: written, references };
  let shift = 0;
  const value = written.replace(REFERENCE, (found: string, escaped, variable: string, at: number) => {
    const text = escaped ? found.slice(1) : isSet(variable) ? (process.env[variable] as string) : `unset_${variable}`;
    if (!escaped) references.push({ variable, start: at + shift, end: at + shift + text.length });
    shift += text.length - found.length;
    return text;
  });
  return { value, references };
}

/** `process.env` also inherits members, such as `constructor`. */
export const isSet = (variable: string): boolean => Object.hasOwn(process.env, variable);
