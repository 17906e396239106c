import { readFileSync } from "node:fs";
import { messageOf, PosternError, parseToml } from "@postern/core";
import { isSet } from "./references.js";
import { SettingText } from "./setting-text.js";

export type Table = Record<string, unknown>;

/** A configuration as it was given, at one moment. Each string in `settings` is a `SettingText`. */
export interface ConfigDocument {
  /** What errors call it: the file's path. */
  subject: string;
  settings: Table;
}

export function isTable(value: unknown): value is Table {
  if (typeof value !== "object" || value === null) return false;
  return !(Array.isArray(value) || value instanceof SettingText || value instanceof Date);
}

/**
 * Copies tables and lists, and passes each other value through `change`. Undefined members are dropped. `path` is one
 * array that changes as the walk goes on, so copy it to keep it.
 */
export function mapLeaves(settings: unknown, change: (leaf: unknown, path: readonly string[]) => unknown): unknown {
  const path: string[] = [];
  const within = (key: string, value: unknown): unknown => {
    path.push(key);
    const mapped = map(value);
    path.pop();
    return mapped;
  };
  const map = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => within(String(index), item));
    if (!isTable(value)) return change(value, path);
    const members: [string, unknown][] = [];
    // Inherited members too, as the schema reads them.
    for (const key in value) if (value[key] !== undefined) members.push([key, within(key, value[key])]);
    return Object.fromEntries(members);
  };
  return map(settings);
}

/** A copy of settings with each `SettingText` as its value. */
export const valuesOf = (settings: unknown): unknown =>
  mapLeaves(settings, (leaf) => (leaf instanceof SettingText ? leaf.value : leaf));

/** Settings that were given as an object, in which `${NAME}` is only text. */
export function documentOf(config: unknown): ConfigDocument {
  const settings = mapLeaves(config, (leaf) => (typeof leaf === "string" ? new SettingText(leaf) : leaf));
  return { subject: "config", settings: settings as Table };
}

/** A variable's value, and the setting that it is part of. */
export interface VariableUse {
  path: readonly string[];
  value: string;
}

export function variableUsesIn({ settings }: ConfigDocument): VariableUse[] {
  const uses: VariableUse[] = [];
  mapLeaves(settings, (leaf, path) => {
    if (!(leaf instanceof SettingText)) return;
    for (const { variable, start, end } of leaf.references)
      if (isSet(variable)) uses.push({ path: [...path], value: leaf.value.slice(start, end) });
  });
  return uses;
}

function readText(file: string, mustExist: boolean): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT" && !mustExist) return "";
    throw new PosternError("invalid_config", `${file} can't be read: ${messageOf(error)}`);
  }
}

/** Reads a configuration file, with `${NAME}` from the environment. By default a missing file counts as empty. */
export function readDocument(file: string, { mustExist = false } = {}): ConfigDocument {
  // A checkout on Windows must not change what a multi-line string says.
  const text = readText(file, mustExist).replaceAll("\r\n", "\n");
  const written = parseToml(text, file, "invalid_config");
  const settings = mapLeaves(written, (leaf) => (typeof leaf === "string" ? SettingText.read(leaf) : leaf));
  return { subject: file, settings: settings as Table };
}
