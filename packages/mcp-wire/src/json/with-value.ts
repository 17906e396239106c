import { isObject, Json, type JsonObject } from "./json.js";

/** The texts of a document's long numbers, by the double that they parse to. */
type LongNumbers = ReadonlyMap<number, ReadonlySet<string>>;

const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?[\d.]{16,}(?:[eE][+-]?\d+)?)/g;

const isPlainObject = (value: unknown): value is JsonObject => isObject(value) && typeof value.toJSON !== "function";

/**
 * Serialises `value`, an edited copy of `original.value`. Unedited parts keep their original text, and a long number
 * keeps its digits even if it was moved. Returns `original` itself if nothing was changed.
 */
export function withValue<T>(original: Json, value: unknown): Json<T> {
  const edited = serialise(value);
  const unedited = edited === original.text ? edited : JSON.stringify(original.value);
  if (edited === unedited) return original as Json<T>;
  // If the original survives a parse and stringify unchanged, plain serialisation loses nothing.
  if (edited !== undefined && unedited === original.text) return Json.trusted(edited);
  const tokens = original.mentions(/[\d.]{16}/) ? [...original.text.matchAll(STRING_OR_LONG_NUMBER)] : [];
  const numbers = new Map<number, Set<string>>();
  for (const [, text] of tokens)
    if (text) numbers.set(Number(text), (numbers.get(Number(text)) ?? new Set()).add(text));
  return merge(original, value, numbers) as Json<T>;
}

/** Undefined for a value that holds a BigInt. */
function serialise(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

function merge(original: Json | undefined, value: unknown, numbers: LongNumbers): Json {
  if (Array.isArray(value)) return mergeItems(original, value, numbers);
  if (isPlainObject(value)) {
    const base = original?.isObject ? original : Json.of({});
    const changes: JsonObject = Object.create(null);
    for (const key of base.keys) changes[key] = undefined;
    for (const [key, member] of Object.entries(value))
      if (member !== undefined) changes[key] = merge(base.get(key), member, numbers);
    return base.with(changes);
  }
  if (original && !original.isObject && !original.isArray && original.value === value) return original;
  const [text, other] = numbers.get(value as number) ?? [];
  if (other)
    throw new RangeError(`a number was moved that may be ${text} or ${other}, which JavaScript can't tell apart`);
  return text ? Json.trusted(text) : Json.of(value);
}

/** Items may have been removed or reordered, so each is first looked for among the original ones by its value. */
function mergeItems(original: Json | undefined, values: readonly unknown[], numbers: LongNumbers): Json {
  const before = original?.items ?? [];
  const byValue = new Map<string, Json[]>();
  for (const item of before.toReversed()) {
    const key = JSON.stringify(item.value);
    if (!byValue.get(key)?.push(item)) byValue.set(key, [item]);
  }
  const after = values.map((value, at) => byValue.get(Json.of(value).text)?.pop() ?? merge(before[at], value, numbers));
  const isSame = after.length === before.length && after.every((item, at) => item === before[at]);
  return original?.isArray && isSame ? original : Json.of(after);
}
