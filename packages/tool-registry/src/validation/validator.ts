import { PosternError } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import type { ErrorObject, ValidateFunction } from "ajv";
import type { PatternRunner, PatternTest } from "./pattern-runner.js";
import { compileSchema } from "./schema-compiler.js";
import { unescapeStep } from "./schema-graph.js";
import { valueToCheck } from "./value-to-check.js";

type Answers = Map<RegExp, Map<string, boolean>>;

const MAX_FAULTS = 5;
/** Quick pattern matches add up, so one run may spend only this long on them on the main thread. */
const INLINE_MS = 50;

function describe({ instancePath, params, message }: ErrorObject): string {
  const named = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty;
  const steps = instancePath.split("/").slice(1).map(unescapeStep);
  const field = [...steps, ...(named === undefined ? [] : [named])].join(".").slice(0, 200) || "arguments";
  if (named !== undefined) return `${field}: ${params.missingProperty === undefined ? "is not allowed" : "required"}`;
  const choices = params.allowedValues ?? params.allowedValue;
  return `${field}: ${message}${choices === undefined ? "" : ` ${JSON.stringify(choices).slice(0, 300)}`}`;
}

/** Checks arguments against one JSON Schema, which is compiled when first needed. */
export class Validator {
  readonly schema: Json<JsonObject>;
  readonly #patterns: PatternRunner;
  readonly #relayed: boolean;
  #compiled: ValidateFunction | string | undefined;
  // Ajv is synchronous, so a run collects the pattern tests that need a worker, and is repeated with their answers.
  #answers: Answers | undefined;
  #wanted: PatternTest[] = [];
  #guess = true;
  #inlineMs = 0;
  #runFault: string | undefined;

  /** `relayed` is false where Postern is the server, and so nothing else will check the arguments. */
  constructor(schema: Json<JsonObject>, patterns: PatternRunner, { relayed = true } = {}) {
    this.#relayed = relayed;
    this.schema = schema;
    this.#patterns = patterns;
  }

  get isCompiled(): boolean {
    return this.#compiled !== undefined;
  }

  /** Why the schema can't be used, in which case arguments pass unchecked. */
  get problem(): string | undefined {
    const compiled = this.#compile();
    return typeof compiled === "string" ? compiled : this.#runFault;
  }

  /** Throws, or rejects with, `invalid_input`. Slow patterns run in the worker queue of `caller`. */
  check(args: unknown, tool: string, caller: string, answers?: Answers): Promise<void> | undefined {
    const validate = this.#compile();
    if (typeof validate === "string") return undefined;
    const valid = this.#run(validate, args, answers, true);
    if (this.#wanted.length > 0) {
      // Also run guessing "no match": `contains` stops at its first match, so each run would find only one new test.
      if (answers) this.#run(validate, args, answers, false);
      return this.#checkAgain(args, tool, caller, answers ?? new Map());
    }
    if (valid) return undefined;
    const faults = [...new Set(validate.errors?.map(describe))].slice(0, MAX_FAULTS);
    throw new PosternError("invalid_input", `Invalid arguments for ${tool}: ${faults.join("; ")}`);
  }

  /** As `check`, but builds only as much of large arguments as the schema needs. */
  checkJson(args: Json<JsonObject>, tool: string, caller: string): Promise<void> | undefined {
    const value = valueToCheck(args, this.schema.value);
    if (value instanceof Promise) return value.then((built) => this.check(built, tool, caller));
    return this.check(value, tool, caller);
  }

  async #checkAgain(args: unknown, tool: string, caller: string, answers: Answers): Promise<void> {
    const tests = this.#wanted.splice(0);
    const results = await this.#patterns.run(tests, caller);
    if (!results) {
      const patterns = [...new Set(tests.map(({ pattern }) => `"${pattern.source}"`))].join(" or ");
      throw new PosternError(
        "invalid_input",
        `Invalid arguments for ${tool}: matching the pattern ${patterns} took too long.`,
      );
    }
    for (const [index, { pattern, input }] of tests.entries()) {
      answers.set(pattern, (answers.get(pattern) ?? new Map()).set(input, results[index]));
    }
    return this.check(args, tool, caller, answers);
  }

  #run(validate: ValidateFunction, args: unknown, answers: Answers | undefined, guess: boolean): boolean {
    this.#answers = answers;
    this.#guess = guess;
    this.#inlineMs = 0;
    try {
      return validate(args);
    } catch (error) {
      // On a stack overflow, skip validation for this call only: one caller must not switch it off for the others.
      if (!(error instanceof RangeError)) throw error;
      this.#runFault = "a $ref in it leads back to itself without end";
      // The second run (guessing "no match") keeps `#wanted`, since the first run's tests still need answers.
      if (guess) this.#wanted = [];
      return true;
    } finally {
      this.#answers = undefined;
    }
  }

  #testPattern(pattern: RegExp, input: string, isSafeInline: boolean): boolean {
    const answer = this.#answers?.get(pattern)?.get(input);
    if (answer !== undefined) return answer;
    if (!isSafeInline || this.#inlineMs > INLINE_MS) {
      this.#wanted.push({ pattern, input });
      return this.#guess;
    }
    const startedAt = performance.now();
    const matches = pattern.test(input);
    this.#inlineMs += performance.now() - startedAt;
    return matches;
  }

  #compile(): ValidateFunction | string {
    this.#compiled ??= compileSchema(this.schema.value, (...test) => this.#testPattern(...test), this.#relayed);
    return this.#compiled;
  }
}
