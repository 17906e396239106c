import { hash } from "node:crypto";
import { PosternError } from "@postern/core";
import { stringify } from "smol-toml";
import { isTable, type Table } from "./config-document.js";
import { byCodePoint, plainOf, Things } from "./normal-form.js";
import { SettingText } from "./setting-text.js";

/** A variable that an exported file reads. */
export interface ExportedVariable {
  name: string;
  /** The first setting that reads it. */
  setting: string;
  /** Whether the export made it up, for a secret that was stored or written out. */
  generated: boolean;
}

const HASH_CHARS = 8;
const LINE_WITH_ESCAPES = /^([\w-]+ = )("[^\n]*\\[^\n]*")$/gm;

/** Things in the order in which they are written: by name or content, and after them those whose order matters. */
export function inOrder({ entries }: Things): [key: string, name: string | undefined, settings: Table][] {
  const things = [...entries].map(([key, thing]) => {
    // Only what is written may decide the order. A secret's value or a variable's differs from one gateway to another.
    const written = (node: unknown): unknown => plainOf(node, (text) => text.write(() => "").replace(/\$\{\w*\}/g, ""));
    const name = thing.name === undefined ? "" : (written(thing.settings.name ?? thing.name) as string);
    return { key, ...thing, rank: name || JSON.stringify(written(thing.settings)) };
  });
  const sorted = things.filter(({ keepsOrder }) => !keepsOrder).sort((a, b) => byCodePoint(a.rank, b.rank));
  return [...sorted, ...things.filter(({ keepsOrder }) => keepsOrder)].map(({ key, name, settings }) => [
    key,
    name,
    settings,
  ]);
}

/** Plain data in the order in which it is written. `textOf` gets each text's path, with names in place of indexes. */
function arranged(node: unknown, path: string[], textOf: (text: SettingText, path: string[]) => string): unknown {
  if (node instanceof SettingText) return textOf(node, path);
  if (Array.isArray(node)) return node.map((item, at) => arranged(item, [...path, String(at)], textOf));
  if (node instanceof Things) {
    const entries = inOrder(node).map(([, name, settings], at) => {
      const isSecret = settings.name instanceof SettingText && settings.name.redacted !== settings.name.value;
      const label = node.isList && isSecret ? undefined : name;
      return [name, arranged(settings, [...path, label ?? String(at)], textOf)];
    });
    return node.isList ? entries.map(([, settings]) => settings) : Object.fromEntries(entries);
  }
  if (node === null)
    throw new PosternError(
      "invalid_config",
      `${path.join(".")} is null, which TOML can't hold. Give its table as JSON text.`,
    );
  if (!isTable(node)) return node;
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, arranged(value, [...path, key], textOf)]));
}

const plainName = (path: readonly string[]): string =>
  ["POSTERN", ...(path.join(" ").match(/[A-Za-z\d]+/g) ?? [])].join("_").toUpperCase();

/** A literal string needs no escapes, which makes a condition or a prompt easier to review. */
function withLiteralStrings(toml: string): string {
  return toml.replace(LINE_WITH_ESCAPES, (line: string, key: string, quoted: string) => {
    const text: string = JSON.parse(quoted);
    if (/(?!\n)\p{Cc}|'''|'$/u.test(text)) return line;
    if (text.includes("\n")) return `${key}'''\n${text}'''`;
    return text.includes("'") ? `${key}'''${text}'''` : `${key}'${text}'`;
  });
}

/** Where a secret is first written. */
interface Place {
  path: string[];
  /** Which of that text's secrets it is. */
  index: number;
}

/** Names a variable after its setting. Those that would share a name, or take one in use, each get a hash too. */
function nameVariables(places: Map<string, Place>, variables: Map<string, ExportedVariable>): Map<string, string> {
  const baseOf = ({ path, index }: Place): string => plainName(index === 0 ? path : [...path, `part ${index + 1}`]);
  const uses = new Map<string, number>();
  for (const base of [...places.values()].map(baseOf)) uses.set(base, (uses.get(base) ?? 0) + 1);
  const names = new Map<string, string>();
  for (const [secret, place] of places) {
    const base = baseOf(place);
    let name = base;
    for (let round = 0; variables.has(name) || (name === base && uses.get(base) !== 1); round++) {
      const digest = hash("sha256", JSON.stringify([place.path, place.index, round]));
      name = `${base}_${digest.slice(0, HASH_CHARS).toUpperCase()}`;
    }
    variables.set(name, { name, setting: place.path.join("."), generated: true });
    names.set(secret, name);
  }
  return names;
}

/** Writes settings in normal form, with a variable in place of each secret. */
export function writeToml(settings: Table): { toml: string; variables: ExportedVariable[] } {
  const variables = new Map<string, ExportedVariable>();
  const places = new Map<string, Place>();
  // A secret that one thing repeats, as the tools of a toolkit do, is one variable.
  const identityOf = (path: string[], secret: string): string => JSON.stringify([path[0], path[1], secret]);
  arranged(settings, [], (text, path) => {
    for (const { variable: name } of text.references)
      if (!variables.has(name)) variables.set(name, { name, setting: path.join("."), generated: false });
    for (const [index, secret] of text.secrets.entries())
      if (!places.has(identityOf(path, secret))) places.set(identityOf(path, secret), { path, index });
    return "";
  });
  const names = nameVariables(places, variables);
  const plain = arranged(settings, [], (text, path) =>
    text.write((secret) => names.get(identityOf(path, secret)) as string),
  );
  return {
    toml: withLiteralStrings(stringify(plain)).replace(/^\n$/, ""),
    variables: [...variables.values()].sort((a, b) => byCodePoint(a.name, b.name)),
  };
}
