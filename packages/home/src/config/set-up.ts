import { PosternError } from "@postern/core";
import { Json, Scrubber } from "@postern/mcp-wire";
import type { z } from "zod";
import { type ConfigChange, changesBetween, isSame } from "./changes.js";
import { type ConfigDocument, mapLeaves, type Table } from "./config-document.js";
import { mergeSettings } from "./merge-settings.js";
import { type Conventions, normalForm } from "./normal-form.js";
import { SecretFinder } from "./secret-finder.js";
import { SettingText } from "./setting-text.js";
import { type ExportedVariable, writeToml } from "./write-toml.js";

/** All that a gateway runs on: its file, and what was made at run time. */
export interface SetUp {
  schema: z.ZodType;
  conventions: Conventions;
  file: ConfigDocument;
  /** What was made or changed at run time, as settings. A secret among them is a `SettingText.secret`. */
  fragments: readonly object[];
  /** The secrets that the gateway holds. */
  known: Scrubber;
}

function asStored(leaf: unknown): unknown {
  const text = typeof leaf === "string" ? new SettingText(leaf) : leaf;
  if (text instanceof SettingText) text.isStored = true;
  return text;
}

/** The file, with what was made at run time merged into it. The file's entries keep their indexes. */
export function withFragments(file: ConfigDocument, fragments: readonly object[]): ConfigDocument {
  const settings = fragments.map((fragment) => mapLeaves(fragment, asStored)).reduce(mergeSettings, file.settings);
  return { ...file, settings: settings as Table };
}

/** Puts each in normal form, with its secrets marked. A secret of one is a secret in all. */
function withSecretsMarked(
  { schema, conventions, known }: SetUp,
  all: readonly Table[],
  onSecretInKey: (secret: string, place: string) => void,
): Table[] {
  const finder = new SecretFinder();
  const normal = all.map((settings) => normalForm(schema, settings, conventions, finder.visit));
  finder.guard(normal, known, onSecretInKey);
  return normal;
}

/** The set-up as the text of a `postern.toml`, which has no secret, and gives the same text once it is loaded. */
export function exportSetUp(setUp: SetUp): { toml: string; variables: ExportedVariable[] } {
  const [settings = {}] = withSecretsMarked(
    setUp,
    [withFragments(setUp.file, setUp.fragments).settings],
    (_, place) => {
      throw new PosternError(
        "conflict",
        `A name in ${place} holds a secret, and a name can't be a variable. Rename it.`,
      );
    },
  );
  return writeToml(settings);
}

/** What would change if `next` took the place of the file. */
export function changesTo(setUp: SetUp, next: ConfigDocument): ConfigChange[] {
  const { file, fragments } = setUp;
  const keys = Object.keys({ ...file.settings, ...next.settings });
  const edited = keys.filter((key) => !isSame(file.settings[key], next.settings[key]));
  if (edited.length === 0) return [];
  const editedOf = (settings: object): Table =>
    Object.fromEntries(Object.entries(settings).filter(([key]) => edited.includes(key)));
  const made = fragments.map(editedOf);
  const isMadeAny = made.flatMap(Object.values).some((table) => Object.keys(table ?? {}).length > 0);
  const running = isMadeAny ? [withFragments({ ...file, settings: editedOf(file.settings) }, made).settings] : [];
  const inKeys: string[] = [];
  // Tables that were not edited are still searched for secrets, which an edit may repeat.
  const [was = {}, is = {}, runs = was] = withSecretsMarked(
    setUp,
    [file.settings, editedOf(next.settings), ...running],
    (secret) => inKeys.push(secret),
  );
  const changes = changesBetween(editedOf(was), is, runs);
  return inKeys.length > 0 ? (new Scrubber(inKeys).json(Json.of(changes)).value as ConfigChange[]) : changes;
}
