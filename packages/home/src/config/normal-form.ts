// The one form of a set-up, which the export prints and a reload compares: in the schema's order, without defaults.
import { isDeepStrictEqual } from "node:util";
import { canonical, Json } from "@postern/mcp-wire";
import { z } from "zod";
import { isTable, mapLeaves, type Table, valuesOf } from "./config-document.js";
import { nameOf } from "./merge-settings.js";
import { SettingText } from "./setting-text.js";

/** What a schema does not say of its settings. A `place` is a path with `*` for each thing: `tools.*.enabled`. */
export interface Conventions {
  /** By place, the value that a setting without a default in the schema has when it is left out. */
  impliedDefaults: Readonly<Record<string, unknown>>;
  /** Whether the position of this thing among those at `place` has a meaning. */
  keepsOrder(place: string, thing: Table): boolean;
}

interface Thing {
  /** Absent for one that is known only by its content, such as a rule. */
  name: string | undefined;
  settings: Table;
  keepsOrder: boolean;
}

/** A list of tables, or a table of named tables: servers, groups, rules. */
export class Things {
  readonly isList: boolean;
  /** By name, or else by content. */
  readonly entries = new Map<string, Thing>();

  constructor(isList: boolean) {
    this.isList = isList;
  }

  add(thing: Thing): void {
    const identity = thing.name ?? canonical(Json.of(plainOf(thing.settings, ({ value }) => value)));
    let key = identity;
    for (let count = 2; this.entries.has(key); count++) {
      const written = (settings: unknown): unknown => plainOf(settings, ({ redacted }) => redacted);
      const isRepeat =
        !thing.name && isDeepStrictEqual(written(this.entries.get(key)?.settings), written(thing.settings));
      if (isRepeat && !thing.keepsOrder) return;
      key = `${identity}\0${count}`;
    }
    this.entries.set(key, thing);
  }
}

/** Settings in normal form as plain data, with each text as `textOf` gives it. */
export function plainOf(node: unknown, textOf: (text: SettingText) => unknown): unknown {
  if (node instanceof SettingText) return textOf(node);
  if (Array.isArray(node)) return node.map((item) => plainOf(item, textOf));
  if (node instanceof Things) {
    const entries = [...node.entries.values()].map(({ name, settings }) => [name, plainOf(settings, textOf)]);
    return node.isList ? entries.map(([, settings]) => settings) : Object.fromEntries(entries);
  }
  if (!isTable(node)) return node;
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, plainOf(value, textOf)]));
}

const ANYTHING = z.unknown();

export const byCodePoint = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** The schema that describes the shape of `value`, inside any wrappers. */
function shapeOf(schema: z.core.$ZodType, value: unknown): z.core.$ZodTypes["_zod"]["def"] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ("innerType" in def) return shapeOf(def.innerType, value);
  if (def.type === "lazy") return shapeOf(def.getter(), value);
  if (def.type === "pipe") return shapeOf(def.in._zod.def.type === "transform" ? def.out : def.in, value);
  if (def.type !== "union") return def;
  const option = def.options.find((each) => z.safeParse(each, valuesOf(value)).success);
  return option ? shapeOf(option, value) : def;
}

const isEmpty = (node: unknown): boolean =>
  node instanceof Things ? node.entries.size === 0 : isTable(node) && Object.keys(node).length === 0;

/** Called with each field that the schema names, when it is in normal form. Gives what stands for it. */
export type FieldVisitor = (place: string, node: unknown) => unknown;

/** Puts settings in normal form. The result has copies of their texts, which `visit` may mark. */
export function normalForm(schema: z.ZodType, settings: Table, conventions: Conventions, visit: FieldVisitor): Table {
  const defaults = new Map<z.core.$ZodType, unknown>();
  const defaultOf = (field: z.core.$ZodType): unknown => {
    if (!defaults.has(field)) defaults.set(field, z.safeParse(field, undefined).data);
    return defaults.get(field);
  };

  function isDefault(field: z.core.$ZodType, node: unknown, place: string): boolean {
    const fallback = defaultOf(field) ?? conventions.impliedDefaults[place];
    if (fallback === undefined) return false;
    if (node instanceof Things || isTable(node)) return isEmpty(node);
    if ([node].flat().some((item) => item instanceof SettingText && item.references.length > 0)) return false;
    return isDeepStrictEqual(z.safeParse(field, valuesOf(node)).data, fallback);
  }

  function normalText(field: z.core.$ZodType, given: unknown): unknown {
    const isText = given instanceof SettingText;
    const parsed = z.safeParse(field, isText ? given.value : given).data;
    const text = isText ? given.copy() : typeof parsed === "string" ? new SettingText(parsed) : undefined;
    if (!text) return given;
    text.parsed = parsed;
    // One spelling for a word that may be written in any case, or a URL with or without its last slash.
    const isSpelling =
      typeof parsed === "string" && parsed !== text.value && z.safeParse(field, parsed).data === parsed;
    return isSpelling && text.redacted === text.value ? new SettingText(parsed) : text;
  }

  function normalThings(item: z.core.$ZodType, given: unknown[] | Table, place: string): Things {
    const things = new Things(Array.isArray(given));
    for (const [key, entry] of Object.entries(given)) {
      const settings = normal(item, entry, `${place}.*`) as Table;
      const name = things.isList ? nameOf(settings) : key;
      things.add({ name, settings, keepsOrder: conventions.keepsOrder(place, settings) });
    }
    return things;
  }

  function normal(field: z.core.$ZodType, given: unknown, place: string): unknown {
    if (!Array.isArray(given) && !isTable(given)) return normalText(field, given);
    const def = shapeOf(field, given);
    if (def.type === "array" && Array.isArray(given)) {
      const isOfTables = shapeOf(def.element, given[0]).type === "object";
      return isOfTables
        ? normalThings(def.element, given, place)
        : given.map((item) => normal(def.element, item, place));
    }
    if (def.type === "object" && isTable(given)) {
      const others = Object.keys(given).filter((key) => !Object.hasOwn(def.shape, key));
      const members = [...Object.keys(def.shape), ...others].flatMap((key) => {
        // Only a config object can have a null, which there means that the setting has no value.
        if (given[key] === undefined || given[key] === null) return [];
        const [inner, at] = [def.shape[key] ?? ANYTHING, place ? `${place}.${key}` : key];
        const node = normal(inner, given[key], at);
        return isDefault(inner, node, at) ? [] : [[key, visit(at, node)]];
      });
      return Object.fromEntries(members);
    }
    if (def.type === "record" && isTable(given)) {
      const { type } = shapeOf(def.valueType, Object.values(given)[0]);
      if (type === "object") return normalThings(def.valueType, given, place);
      const keys = Object.keys(given).sort(byCodePoint);
      if (type !== "unknown" && type !== "any")
        return Object.fromEntries(keys.map((key) => [key, normal(def.valueType, given[key], `${place}.*`)]));
    }
    // Free-form JSON, such as a tool's schema, keeps its order.
    return mapLeaves(given, (leaf) => (leaf instanceof SettingText ? leaf.copy() : leaf));
  }

  return normal(schema, settings, "") as Table;
}
