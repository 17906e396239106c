import type { Json } from "./json.js";

/** Whether TOML can hold a value as it is: it has no null, and its numbers are read as doubles. */
export function fitsToml(json: Json): boolean {
  if (json.isObject || json.isArray) return [...json.members.values(), ...json.items].every(fitsToml);
  const { value, text } = json;
  return typeof value === "number"
    ? String(value) === text && Math.abs(value) <= Number.MAX_SAFE_INTEGER
    : value !== null;
}
