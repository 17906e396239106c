import { isTable } from "./config-document.js";
import { SettingText } from "./setting-text.js";

/** The `name` of an entry in a list of tables. */
export function nameOf(entry: unknown): string | undefined {
  return isTable(entry) && entry.name instanceof SettingText ? entry.name.value : undefined;
}

/** The file's own text, with its references, for a value that a module has only repeated. */
function asWritten(written: readonly unknown[], added: unknown): unknown {
  if (!(added instanceof SettingText)) return added;
  // With its variable unset, a setting's value is its text as written.
  const isRepeated = (text: unknown): boolean =>
    text instanceof SettingText && (text.value === added.value || text.written === added.value);
  return added.secrets.length > 0 ? added : (written.find(isRepeated) ?? added);
}

/**
 * Lays `added` over `base`, and changes neither. Tables merge by key. In a list of tables, an entry merges with the one
 * of the same name, or else is appended. Any other value replaces the one beneath it.
 */
export function mergeSettings(base: unknown, added: unknown): unknown {
  if (isTable(base) && isTable(added)) {
    const merged = new Map(Object.entries(base));
    for (const [key, value] of Object.entries(added)) merged.set(key, mergeSettings(merged.get(key), value));
    return Object.fromEntries(merged);
  }
  if (!Array.isArray(base) || !Array.isArray(added)) return asWritten([base], added);
  if (!isTable(base[0] ?? added[0])) return added.map((item) => asWritten(base, item));
  const merged: unknown[] = [...base];
  const places = new Map(base.map((entry, at) => [nameOf(entry), at]));
  places.delete(undefined);
  for (const entry of added) {
    const at = places.get(nameOf(entry)) ?? merged.length;
    merged[at] = mergeSettings(merged[at], entry);
  }
  return merged;
}
