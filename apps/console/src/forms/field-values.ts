import { parseExactly, pretty } from "../exact-json";

/** The subset of JSON Schema that forms use. A tool's schema comes from an upstream, and may be malformed. */
export interface Schema {
  type?: unknown;
  description?: unknown;
  default?: unknown;
  enum?: unknown;
  items?: Schema;
  anyOf?: Schema[];
  additionalProperties?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface Field {
  name: string;
  kind: "text" | "number" | "choice" | "choices" | "list" | "map" | "json";
  required: boolean;
  /** Emptying it sends null. */
  nullable: boolean;
  description: string;
  choices: unknown[];
  fallback: unknown;
}

/** The text typed in each field. A list has one item on each line, and a map is the JSON of its entries. */
export type Texts = Record<string, string>;

function fieldOf(name: string, given: Schema, required: boolean): Field {
  const forms = Array.isArray(given?.anyOf) ? given.anyOf.filter((form) => form?.type !== "null") : [];
  const {
    type: types,
    items,
    additionalProperties,
    description,
    ...schema
  } = { ...(forms.length === 1 && forms[0]), ...given };
  const type = [types]
    .flat()
    .filter((each) => typeof each === "string" && each !== "null")
    .join();
  const listed = (values: unknown): unknown[] | undefined => (Array.isArray(values) ? values : undefined);
  const choices = type === "boolean" ? [true, false] : listed(schema.enum);
  const kinds: [Field["kind"], unknown][] = [
    ["choice", choices],
    ["text", type === "string"],
    ["number", type === "number" || type === "integer"],
    ["choices", type === "array" && items?.type === "string" && listed(items.enum)],
    ["list", type === "array" && items?.type === "string"],
    ["map", type === "object" && additionalProperties?.type === "string"],
  ];
  return {
    name,
    kind: kinds.find(([, fits]) => fits)?.[0] ?? "json",
    required,
    nullable: [types].flat().includes("null") || (Array.isArray(given?.anyOf) && forms.length < given.anyOf.length),
    description: typeof description === "string" ? description : "",
    choices: choices ?? listed(items?.enum) ?? [],
    fallback: schema.default,
  };
}

export function fieldsOf({ properties, required }: Schema): Field[] {
  return Object.entries(properties ?? {}).map(([name, schema]) =>
    fieldOf(name, schema, Array.isArray(required) && required.includes(name)),
  );
}

export const labelOf = (choice: unknown): string => (typeof choice === "string" ? choice : JSON.stringify(choice));

export const linesOf = (text = ""): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Names and values. Null stands for a stored secret, which the gateway does not show. */
export type Entries = [string, string | null][];

export const entriesOf = (text = ""): Entries => JSON.parse(text || "[]");

export const textOfEntries = (entries: Entries): string => (entries.length > 0 ? JSON.stringify(entries) : "");

/** A map that was typed `over` an older one, with what others have since changed in the entries that were left alone. */
export function mergedEntries({ text, over }: { text: string; over: string }, stored: string): string {
  const [mine, before, now] = [entriesOf(text), new Map(entriesOf(over)), new Map(entriesOf(stored))];
  const kept = mine.flatMap(([name, value]): Entries => {
    if (before.get(name) !== value) return [[name, value]];
    return now.has(name) ? [[name, now.get(name) ?? null]] : [];
  });
  const added = [...now].filter(([name]) => !before.has(name) && !mine.some(([own]) => own === name));
  return textOfEntries([...kept, ...added]);
}

export const textOfItems = (items: readonly unknown[]): string => items.map((item) => `${item}\n`).join("");

export function textOf({ kind }: Field, value: unknown): string {
  if (value === undefined || value === null) return "";
  if (kind === "json") return pretty(value);
  if (Array.isArray(value)) return textOfItems(value);
  return kind === "map" ? textOfEntries(Object.entries(value)) : labelOf(value);
}

function mapIn(text: string): Record<string, string | null> {
  const entries = entriesOf(text).flatMap(
    ([name, value]): Entries => (name.trim() || value ? [[name.trim(), value]] : []),
  );
  const names = entries.map(([name]) => name);
  if (names.includes("")) throw new Error("Each value needs a name.");
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) throw new Error(`${repeated} is there twice.`);
  return Object.fromEntries(entries);
}

/** Throws for text that is not of the field's kind. */
export function valueIn({ kind, choices, nullable }: Field, text: string): unknown {
  if (nullable && text === "") return null;
  if (kind === "text") return text;
  if (kind === "list" || kind === "choices") return linesOf(text);
  if (kind === "choice") return choices.find((choice) => labelOf(choice) === text) ?? null;
  if (kind === "map") return mapIn(text);
  try {
    return parseExactly(text.trim() || "null");
  } catch (error) {
    if (error instanceof RangeError) throw error;
    throw new Error(`That is not ${kind === "number" ? "a number" : "JSON"}.`);
  }
}
