import { isObject, Json } from "./json.js";

/**
 * `value` as JSON, where `value` is an edited copy of what `original` parses to. Whatever was left as it was keeps its
 * text, so a large integer is not rounded. If nothing was changed, it is `original` itself.
 */
export function withValue<T>(original: Json, value: unknown): Json<T> {
  if (original.isObject && isObject(value) && typeof value.toJSON !== "function" && !(value instanceof Json)) {
    const changes: Record<string, unknown> = Object.create(null);
    for (const key of original.keys) changes[key] = undefined;
    for (const [key, member] of Object.entries(value)) {
      const before = original.get(key);
      changes[key] = before && member !== undefined ? withValue(before, member) : member;
    }
    return original.with(changes) as Json<T>;
  }
  if (original.isArray && Array.isArray(value)) return withItems(original, value) as Json<T>;
  const isSame = !original.isObject && !original.isArray && original.value === value;
  return isSame ? (original as Json<T>) : Json.of(value);
}

/** Items may have been removed or reordered, so each is first looked for among the original ones by its value. */
function withItems(original: Json, values: readonly unknown[]): Json {
  const before = original.items;
  const byValue = new Map<string, Json[]>();
  for (const item of before.toReversed()) {
    const key = Json.of(item.value).text;
    byValue
      .set(key, byValue.get(key) ?? [])
      .get(key)
      ?.push(item);
  }
  const after = values.map((value, at) => {
    const same = byValue.get(Json.of(value).text)?.pop();
    return same ?? (before[at] ? withValue(before[at], value) : Json.of(value));
  });
  return after.length === before.length && after.every((item, at) => item === before[at]) ? original : Json.of(after);
}
