import { isUtf8 } from "node:buffer";
import { PosternError, parseInput } from "@postern/core";
import { isObject, type JsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import { type Edit, edited, keyIn, sectionsOf, valuesOf, withLf } from "./front-matter.js";
import { type SkillEdits, skillName } from "./skill-fields.js";

export interface SkillContent {
  name: string;
  description: string;
  version: string | null;
  triggers: string[];
  requires_tools: string[];
  max_tool_rounds: number | null;
  body: string;
  /** All of its front matter, known or not. */
  matter: JsonObject;
}

const list = z
  .preprocess((given) => (typeof given === "string" ? given.split(",") : given), z.array(z.string().trim()))
  .transform((items) => items.filter(Boolean));

const known = z.object({
  description: z.string().trim().default(""),
  version: z.string().trim().nullable().default(null),
  triggers: list.default([]),
  requires_tools: list.default([]),
  max_tool_rounds: z
    .preprocess((given) => (typeof given === "string" && /^\d+$/.test(given) ? Number(given) : given), z.int().min(0))
    .default(0),
});

const valueIn = (values: unknown, key: string): unknown =>
  (values as JsonObject | undefined)?.[keyIn(values, key)] ?? undefined;

function textOf(bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new PosternError("invalid_input", "it is not UTF-8 text. Save it as UTF-8");
}

/** A skill goes by the name in its front matter or, failing that, by its file's. */
export function readSkill(bytes: Buffer, fileName: string): SkillContent {
  const sections = sectionsOf(textOf(bytes));
  if (!sections.fence && !sections.body.trim()) throw new PosternError("invalid_input", "it is empty");
  const matter = valuesOf(sections);
  const given = Object.fromEntries(Object.keys(known.shape).map((key) => [key, valueIn(matter, key)]));
  given.requires_tools ??= valueIn(valueIn(matter, "requires"), "tools");
  const { max_tool_rounds, ...fields } = parseInput(known, given, "its front matter is not valid");
  const name =
    skillName.safeParse(valueIn(matter, "name")).data ?? parseInput(skillName, fileName, "its name is not valid");
  return { name, ...fields, max_tool_rounds: max_tool_rounds || null, body: withLf(sections.body), matter };
}

/** The bytes of a skill with some things changed; without `bytes`, of a new one. */
export function writeSkill(bytes: Buffer | undefined, { body, ...changes }: SkillEdits): Buffer {
  const sections = sectionsOf(bytes ? textOf(bytes) : "");
  const matter = valuesOf(sections);
  const edits = Object.entries(changes).flatMap(([field, value]): Edit[] => {
    if (value === undefined) return [];
    const kept = value === "" || value === 0 || (Array.isArray(value) && value.length === 0) ? undefined : value;
    const requires = keyIn(matter, "requires");
    const nested =
      field === "requires_tools" &&
      !(keyIn(matter, field) in matter) &&
      (!(requires in matter) || isObject(matter[requires]));
    return [[nested ? [requires, keyIn(matter[requires], "tools")] : [keyIn(matter, field)], kept]];
  });
  return Buffer.from(edited(sections, edits, body));
}
