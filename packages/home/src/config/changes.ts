import { isDeepStrictEqual } from "node:util";
import { REDACTED } from "@postern/core";
import { isTable, type Table } from "./config-document.js";
import { plainOf, Things } from "./normal-form.js";
import { SettingText } from "./setting-text.js";
import { inOrder } from "./write-toml.js";

/** One difference between two set-ups. */
export interface ConfigChange {
  change: "added" | "removed" | "changed";
  /** Such as `tools.github`, `groups.support` or `limits`. */
  thing: string;
  /** The setting of a changed thing, such as `env.REGION`. */
  field?: string;
  /** Absent where the setting is left out, and for a secret. */
  from?: unknown;
  to?: unknown;
  /** Present if it is a secret that changed, or a variable's value. */
  secret?: true;
}

const shown = (node: unknown): unknown => plainOf(node, ({ redacted }) => redacted);
const memberOf = (node: unknown, key: string): unknown =>
  isTable(node) && Object.hasOwn(node, key) ? node[key] : undefined;
const keysOf = (...nodes: unknown[]): string[] => [
  ...new Set(nodes.flatMap((node) => (isTable(node) ? Object.keys(node) : []))),
];

/** Whether two settings mean the same, as "60s" and "1m" do, or a secret and the variable that holds it. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a instanceof SettingText && b instanceof SettingText)
    return a.value === b.value || (a.parsed !== undefined && isDeepStrictEqual(a.parsed, b.parsed));
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (isTable(a) && isTable(b)) return keysOf(a, b).every((key) => isSame(memberOf(a, key), memberOf(b, key)));
  return isDeepStrictEqual(a, b);
}

/** The same node in the file in force, in the next file, and in the running set-up. */
type Versions = [before: unknown, after: unknown, running: unknown];

function* changesOfThings([before, after, running]: Versions, place: string): Generator<ConfigChange> {
  const [was, is, runs] = [before, after, running].map((node) =>
    node instanceof Things ? node : new Things(true),
  ) as [Things, Things, Things];
  const label = (name: string | undefined, settings: Table): string =>
    name === undefined ? place : `${place}.${is.isList && was.isList ? shown(settings.name) : name}`;
  const [earlier, later] = [inOrder(was), inOrder(is)];
  for (const [key, name, settings] of earlier)
    if (!is.entries.has(key)) yield { change: "removed", thing: label(name, settings), from: shown(settings) };
  for (const [key, name, settings] of later) {
    // A file that declares what was made at run time takes it over.
    const live = runs.entries.get(key)?.settings;
    const old = was.entries.get(key)?.settings ?? live;
    if (old) yield* changesOfTable([old, settings, live], label(name, settings), "");
    else yield { change: "added", thing: label(name, settings), to: shown(settings) };
  }
  const orderIn = (things: typeof earlier): string[] =>
    things.flatMap(([key]) => (was.entries.get(key)?.keepsOrder && is.entries.get(key)?.keepsOrder ? [key] : []));
  if (!isDeepStrictEqual(orderIn(earlier), orderIn(later))) yield { change: "changed", thing: place, field: "(order)" };
}

function* changesOfTable(tables: Versions, thing: string, prefix: string): Generator<ConfigChange> {
  for (const key of keysOf(tables[0], tables[1])) {
    const versions = tables.map((table) => memberOf(table, key)) as Versions;
    const [before, after, running] = versions;
    const field = prefix + key;
    const isEach = (test: (node: unknown) => boolean): boolean =>
      [before, after].every((node) => node === undefined || test(node));
    if (isEach((node) => node instanceof Things)) yield* changesOfThings(versions, thing ? `${thing}.${field}` : field);
    else if (isEach(isTable))
      yield* thing ? changesOfTable(versions, thing, `${field}.`) : changesOfTable(versions, key, "");
    else if (!isSame(before, after) && !isSame(running, after)) {
      const [from, to] = [shown(before), shown(after)];
      const isSecret = from === REDACTED || to === REDACTED || isDeepStrictEqual(from, to);
      const values = isSecret
        ? { secret: true as const }
        : { ...(before !== undefined && { from }), ...(after !== undefined && { to }) };
      yield { change: "changed", ...(thing ? { thing, field } : { thing: field }), ...values };
    }
  }
}

/** What differs between two files in normal form, leaving out what the running set-up already has. */
export function changesBetween(before: Table, after: Table, running: Table): ConfigChange[] {
  return [...changesOfTable([before, after, running], "", "")];
}
