import { REDACTED } from "@postern/core";
import { isOrdinaryWord } from "@postern/mcp-wire";
import { escapeReferences, expand, type Reference, referenceTo } from "./references.js";

export type Range = [start: number, end: number];

/** Whether literal text beside a reference is more than the frame of a secret, as `sk-` or `session=` is. */
const hasSubstance = (text: string): boolean =>
  (text.match(/[A-Za-z\d]{6,}/g) ?? []).some((run) => !isOrdinaryWord(run));

/** A string of the configuration, which knows the parts of it that came from variables, and those that are secret. */
export class SettingText {
  readonly value: string;
  readonly references: readonly Reference[];
  /** What the schema makes of it, such as a duration's milliseconds. */
  parsed: unknown;
  /** Whether it was given at run time, and not written in the file. */
  isStored = false;
  readonly #secrets: Range[] = [];

  constructor(value: string, references: readonly Reference[] = []) {
    this.value = value;
    this.references = references;
  }

  /** From text as it stands in a file. */
  static read(written: string): SettingText {
    const { value, references } = expand(written);
    return new SettingText(value, references);
  }

  /** Text that is a secret, or whose `parts` are. */
  static secret(value: string, parts: readonly string[] = [value]): SettingText {
    const text = new SettingText(value);
    for (const part of parts.filter(Boolean))
      for (let at = value.indexOf(part); at !== -1; at = value.indexOf(part, at + part.length))
        text.hide([at, at + part.length]);
    return text;
  }

  copy(): SettingText {
    const copy = new SettingText(this.value, this.references);
    copy.isStored = this.isStored;
    copy.#secrets.push(...this.#secrets);
    return copy;
  }

  /** The secrets that are written out in it. */
  get secrets(): string[] {
    return this.#hidden().map((range) => this.value.slice(...range));
  }

  /** Marks a range as secret. What a variable gives of it stays that variable's. */
  hide([start, end]: Range = [0, this.value.length]): void {
    const within = this.references.filter((reference) => reference.start < end && reference.end > start);
    const literals = [start, ...within.map((reference) => reference.end)].map(
      (from, at): Range => [from, within[at]?.start ?? end],
    );
    for (const [from, to] of literals)
      if (from < to && (within.length === 0 || hasSubstance(this.value.slice(from, to))))
        this.#secrets.push([from, to]);
  }

  /** As it is written in a file. `variableFor` names the variable that stands for each secret. */
  write(variableFor: (secret: string) => string): string {
    return this.#join(escapeReferences, (secret) => referenceTo(variableFor(secret)));
  }

  /** As a file would have it, secrets and all. */
  get written(): string {
    return this.#join(escapeReferences, escapeReferences);
  }

  /** As it may be shown. */
  get redacted(): string {
    return this.#join(String, () => REDACTED);
  }

  #join(literal: (text: string) => string, secret: (text: string) => string): string {
    if (this.references.length === 0 && this.#secrets.length === 0) return literal(this.value);
    const holes = [
      ...this.references.map(({ start, end, variable }) => ({ start, end, text: referenceTo(variable) })),
      ...this.#hidden().map(([start, end]) => ({ start, end, text: secret(this.value.slice(start, end)) })),
    ].sort((a, b) => a.start - b.start || a.end - b.end);
    const pieces = holes.map(({ start, text }, at) => literal(this.value.slice(holes[at - 1]?.end ?? 0, start)) + text);
    return pieces.join("") + literal(this.value.slice(holes.at(-1)?.end));
  }

  /** The secret ranges, in order and apart. */
  #hidden(): Range[] {
    const merged: Range[] = [];
    for (let [start, end] of this.#secrets.sort(([a], [b]) => a - b)) {
      // A literal `$` before a reference would escape it, so it becomes part of the secret.
      const endsReference = (): boolean => this.references.some((reference) => reference.end === start);
      while (this.value[start - 1] === "$" && !endsReference()) start--;
      const last = merged.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else merged.push([start, end]);
    }
    return merged;
  }
}
