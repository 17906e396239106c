import { messageOf } from "@postern/core";
import { canonical, Json, type JsonObject } from "@postern/mcp-wire";
import { Ajv, type FuncKeywordDefinition, type Options, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { safeInputLength } from "./pattern-runner.js";
import { regexVariantsOf } from "./schema-patterns.js";
import { relaxSchema } from "./schema-relaxer.js";

/** Tests a pattern. `isSafeInline` is false where backtracking on this input could stall the main thread. */
type PatternTester = (pattern: RegExp, input: string, isSafeInline: boolean) => boolean;

const NOT_ASCII = /\P{ASCII}/u;

/** Valid arguments are never refused or altered: formats are annotations, and nothing is coerced or defaulted. */
const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  ownProperties: true,
  logger: false,
};

/** Takes linear time, unlike Ajv's own. Items with integers past 2^53 are skipped, as parsing rounded them. */
const UNIQUE_ITEMS: FuncKeywordDefinition = {
  keyword: "uniqueItems",
  type: "array",
  schemaType: "boolean",
  error: { message: "must not have duplicate items" },
  errors: false,
  validate(unique: boolean, items: unknown[]): boolean {
    if (!unique) return true;
    const texts = items
      .map((item) => canonical(Json.of(item)))
      .filter((text) => !/(?:^|[:,[])-?(?:\d{16}|[\d.]+e\+)/.test(text));
    return new Set(texts).size === texts.length;
  },
};

/** Allows for binary rounding, which grows with the quotient: 1234567890.11 is a multiple of 0.01. */
const MULTIPLE_OF: FuncKeywordDefinition = {
  keyword: "multipleOf",
  type: "number",
  schemaType: "number",
  error: { message: ({ schema }) => `must be a multiple of ${schema}` },
  errors: false,
  validate(step: number, value: number): boolean {
    const times = Math.abs(value / step);
    return !Number.isFinite(times) || Math.abs(times - Math.round(times)) <= 1e-9 + 2 * Number.EPSILON * times;
  },
};

export function dialectsOf(declared: unknown = ""): ((options: Options) => Ajv)[] {
  const draft7 = (options: Options): Ajv => new Ajv({ ...options, ignoreKeywordsWithRef: true });
  const draft2020 = (options: Options): Ajv => new Ajv2020(options);
  if (typeof declared !== "string") return [];
  const name = declared.replace(/^https?:\/\/json-schema\.org\/|\/?schema#?$/g, "");
  // 2020-12 is the default, but generators that name no dialect often write draft-07's tuples.
  if (name === "") return [draft2020, draft7];
  if (name === "draft/2020-12") return [draft2020];
  if (name === "draft/2019-09") return [(options) => new Ajv2019(options)];
  return name === "draft-07" || name === "draft-06" ? [draft7] : [];
}

/**
 * Compiles a schema in its own dialect, or returns why it can't. A remote `$ref` is never fetched. `relayed` means that
 * the schema is an upstream's, whose patterns may be written for another language's regex engine.
 */
export function compileSchema(
  schema: JsonObject,
  testPattern: PatternTester,
  relayed = false,
): ValidateFunction | string {
  const regExp = (source: string): { test(input: string): boolean; toString(): string } => {
    const { pattern, unicode } = regexVariantsOf(source);
    const safeLength = safeInputLength(pattern.source);
    const matches = (variant: RegExp, input: string): boolean =>
      testPattern(variant, input, input.length <= safeLength);
    return {
      test: (input) =>
        matches(pattern, input) || (relayed && !!unicode && NOT_ASCII.test(input) && matches(unicode, input)),
      toString: () => source,
    };
  };
  const { $schema, $async, ...body } = schema;
  let fault: string | undefined;
  for (const create of dialectsOf($schema)) {
    try {
      // One Ajv instance per schema, so that `$id`s can't clash and each instance is freed with its tool.
      const ajv = create({ ...OPTIONS, code: { regExp: Object.assign(regExp, { code: "" }) } });
      for (const keyword of ["id", "uniqueItems", "multipleOf"]) ajv.removeKeyword(keyword);
      return ajv.addKeyword(UNIQUE_ITEMS).addKeyword(MULTIPLE_OF).compile(relaxSchema(body));
    } catch (error) {
      fault ??= messageOf(error);
    }
  }
  return fault ?? `its dialect ${JSON.stringify($schema)} is not supported`;
}
