import type { Variant } from "../schemas.js";

export type Mask = (text: string) => string;

export const MASK = "[masked]";

/** A model often calls itself by its family or its maker, and not by its full name. */
const FAMILIES: Record<string, string[]> = {
  claude: ["anthropic"],
  gpt: ["chatgpt", "openai"],
  gemini: ["google"],
  gemma: ["google"],
  llama: ["meta ai"],
  qwen: ["alibaba"],
  mistral: [],
  deepseek: [],
  grok: ["xai"],
  kimi: ["moonshot"],
};

// Every repetition in these patterns is bounded or can't fail, so masking takes time in proportion to the text.
const SEPARATOR = String.raw`[\p{Pd}\p{Zs}_.:/@*]{0,3}`;
/** In JSON text, a word may follow an escaped line break. */
const WORD_START = String.raw`(?:(?<![a-z0-9])|(?<=\\[nrt]))`;
const CALL_ID = String.raw`${WORD_START}(?:call|toolu|tooluse|chatcmpl)[_-](?=[\w-]{0,64}\d)[\w-]+`;
/** A name this short may occur inside an ordinary word, so it is masked only as a whole word. */
const MAX_SHORT_NAME = 8;

const partsOf = (name: string): string[] => name.match(/\p{L}+|\p{N}+/gu) ?? [];

function patternOf(name: string): string {
  const parts = partsOf(name).join(SEPARATOR);
  return name.length > MAX_SHORT_NAME ? parts : `${WORD_START}${parts}(?![a-z${/\d$/.test(name) ? "0-9" : ""}])`;
}

/**
 * Masks tool call ids and every name of these variants, in any letter case and with any separators. A version that
 * follows a model family's name is masked too, as in "Claude Sonnet 4.5".
 */
export function maskFor(variants: readonly Variant[]): Mask {
  const models = variants.map(({ model }) => model.toLowerCase());
  const families = Object.entries(FAMILIES).filter(([family]) => models.some((model) => model.includes(family)));
  const names = [
    ...variants.flatMap(({ name, provider, model }) => [name, provider, model, model.replace(/^.*\/|:.*$/g, "")]),
    ...families.flatMap(([family, makers]) => [family, ...makers]),
  ].filter((name) => partsOf(name).length > 0);
  const words = new Set(models.flatMap(partsOf).filter((part) => /\D/.test(part)));
  const version = `(?:${SEPARATOR}(?:\\d{1,8}|(?:${[...words].join("|") || "(?!)"})(?![a-z]))){0,8}`;
  const patterns = [...new Set(names)]
    .sort((a, b) => b.length - a.length)
    .map((name) => patternOf(name) + (families.some(([family]) => name.toLowerCase().includes(family)) ? version : ""));
  const pattern = new RegExp([CALL_ID, ...patterns].join("|"), "giu");
  return (text) => text.replace(pattern, MASK);
}
