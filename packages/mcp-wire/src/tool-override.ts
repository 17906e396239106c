import { coreLimits, messageOf, REDACTED, timeout } from "@postern/core";
import { z } from "zod";
import { isObject, Json, type JsonObject } from "./json/json.js";
import type { Secrets } from "./secrets/scrubber.js";

/** The gateway's and agents' own tools, which belong to a view and so are in no source's list. */
const RESERVED_NAME =
  /^(?:tool_(?:search|call)|run_code|result_read|(?:kv|skill)_(?:list|get|delete)|kv_set|skill_(?:create|update|revert))$/;
const MAX_FIXED_DEPTH = coreLimits.message_depth.parse(undefined);

/** TOML has `nan` and `inf`, which JSON would turn into `null`. */
function isFiniteThroughout(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  return typeof value !== "object" || value === null || Object.values(value).every(isFiniteThroughout);
}

/** Takes an object or its JSON text, and gives JSON text, in which every digit of a number survives. */
const fixedArguments = z
  .custom<Record<string, unknown> | string>()
  .meta({ anyOf: [{ type: "object" }, { type: "string" }] })
  .transform((value, context) => {
    try {
      if (!isObject(value) && typeof value !== "string") throw new Error("Write names with their values, inside { }");
      if (!isFiniteThroughout(value)) throw new Error("JSON has no nan or inf");
      const text = typeof value === "string" ? value : Json.of(value).text;
      const json = Json.parse(text, { maxDepth: MAX_FIXED_DEPTH, uniqueKeys: true });
      if (json.isObject) return json.text;
      throw new Error("Write names with their values, inside { }");
    } catch (error) {
      context.addIssue(`expected a table of arguments, or a JSON object as text. ${messageOf(error)}`);
      return z.NEVER;
    }
  });

const toolName = z
  .string()
  .regex(/^[\w-]{1,50}$/, "use up to 50 letters, digits, _ and -")
  .refine((name) => !RESERVED_NAME.test(name), "that name is reserved for one of Postern's own tools");

/** What an administrator may change about one tool of an upstream. */
export const overrideFields = {
  name: toolName.optional().describe("The whole name that clients see"),
  former_names: z
    .array(toolName)
    .optional()
    .describe("Earlier names that grants and rules may still use. A gateway remembers its own, and exports them here"),
  description: z.string().optional().describe("Replaces the server's description"),
  fixed: fixedArguments.optional().describe("Arguments that are left out of the schema, and always sent"),
  timeout: timeout.optional().describe("Replaces limits.call_timeout and limits.call_idle_timeout"),
  validate: z.boolean().optional().describe("False leaves checking the arguments to the server"),
};

/** An override as parsed: `fixed` is JSON text, and `timeout` is in milliseconds. */
export type ToolOverride = z.output<z.ZodObject<typeof overrideFields>>;

/** The names of the fixed arguments that hold a secret, even one that is an ordinary word and so is not scrubbed. */
export function secretArguments(fixed: Json<JsonObject>, { credentials }: Secrets): string[] {
  const secrets = credentials.secrets.map((secret) => JSON.stringify(secret).slice(1, -1));
  return [...fixed.members].flatMap(([name, { value }]) =>
    secrets.some((secret) => JSON.stringify(value).includes(secret)) ? [name] : [],
  );
}

/** Arguments in which those with these names are redacted. */
export function redactArguments(args: Json<JsonObject>, names: readonly string[]): Json<JsonObject> {
  return args.with(Object.fromEntries(names.map((name) => [name, args.get(name) && REDACTED])));
}
