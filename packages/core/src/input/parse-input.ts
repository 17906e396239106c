import { z } from "zod";
import { type ErrorCode, PosternError } from "../errors.js";
import { suggest } from "./nearest.js";

const MAX_ISSUES = 5;

/** The likely fix for a value of the wrong type. The value may be a secret, so it is not quoted. */
function fixFor(expected: string, input: unknown): string | undefined {
  if (expected === "array") return 'Write a list, as in ["a", "b"]';
  if (expected === "record") return "Write names with their values, inside { }";
  if (expected === "boolean") return "Write true or false, without quotes";
  if (expected === "string" && typeof input === "number") return "Put it in quotes";
  if (expected === "number" && typeof input === "string" && /^-?[\d.]+$/.test(input)) return "Leave out the quotes";
  return undefined;
}

function isTableForList({ inst, input }: z.core.$ZodRawIssue): boolean {
  if (!(inst instanceof z.ZodArray) || z.core.util.getParsedType(input) !== "object") return false;
  const { element } = inst;
  return (element instanceof z.ZodPipe ? element.in : element) instanceof z.ZodObject;
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
    const known = Object.keys(issue.inst.shape);
    return issue.keys
      .slice(0, MAX_ISSUES)
      .map((key) => `unknown key "${key}".${suggest(key, known)}`)
      .join(" ");
  }
  if (issue.input === undefined && (issue.code === "invalid_type" || issue.code === "invalid_value")) return "required";
  if (issue.code === "invalid_type" && isTableForList(issue)) {
    const table = (issue.path ?? []).filter((key) => typeof key === "string").join(".");
    return `expected a list of tables, received one table. In TOML, double the brackets${table && `: [[${table}]]`}`;
  }
  if (issue.code === "invalid_type") {
    const fix = fixFor(issue.expected, issue.input);
    return fix && `expected ${issue.expected}, received ${z.core.util.getParsedType(issue.input)}. ${fix}`;
  }
  if (issue.code === "too_small" && issue.input === "") return "must not be empty";
  if (issue.code === "invalid_value" && typeof issue.input === "string") {
    return `"${issue.input}" is not known.${suggest(issue.input, issue.values.map(String))}`;
  }
  return issue.code === "invalid_key" ? issue.issues[0]?.message : undefined;
}

function dataOf<Output>(parsed: z.ZodSafeParseResult<Output>, subject: string, code: ErrorCode): Output {
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, MAX_ISSUES).map(({ path, message }) => ({
    path: path.map((key) => (typeof key === "number" ? key : String(key))),
    message: message.replace(/^Invalid input: /, ""),
  }));
  const faults = issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  throw new PosternError(code, `${subject}: ${faults.join("; ")}`, { issues });
}

/** Parses, or throws an error that names each faulty field and its likely fix. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject: string,
  code: ErrorCode = "invalid_input",
): z.output<Schema> {
  return dataOf(schema.safeParse(input, { error: explain }), subject, code);
}

/** As `parseInput`, for a user's schema, which may have async refinements. */
export async function parseInputAsync(schema: z.ZodType, input: unknown, subject: string): Promise<unknown> {
  return dataOf(await schema.safeParseAsync(input, { error: explain }), subject, "invalid_input");
}

/** An enum schema that ignores letter case and surrounding spaces. */
export function word<const Words extends readonly [string, ...string[]]>(
  words: Words,
): z.ZodType<Words[number], Words[number]> {
  const lowered = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
  return z.preprocess(lowered, z.enum(words)) as z.ZodType<Words[number], Words[number]>;
}

/** One value or several, given as text with commas between them. */
export function oneOrMore<Item>(item: z.ZodType<Item>): z.ZodType<Item[], string> {
  return z
    .string()
    .transform((text) =>
      text
        .split(",")
        .map((piece): unknown => piece.trim())
        .filter(Boolean),
    )
    .pipe(z.array(item));
}

/** Outputs may gain fields, so their schemas don't forbid others. */
export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.JSONSchema {
  const override: z.core.ToJSONSchemaParams["override"] = ({ zodSchema, jsonSchema }) => {
    // zod omits the default of a transformed schema, but a `word` has the same values as input and output.
    const { def } = zodSchema._zod;
    if (def.type === "default" && jsonSchema.enum) jsonSchema.default = def.defaultValue;
    if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  };
  const { $schema, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: "any", override });
  return rest;
}
