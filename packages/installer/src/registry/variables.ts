import { PosternError, suggest } from "@postern/core";
import type { Variable } from "../operation-types.js";
import type { Input } from "./server-json.js";

const FORMATS: Record<string, [pattern: RegExp, expected: string] | undefined> = {
  number: [/^-?\d+(?:\.\d+)?$/, "a number"],
  boolean: [/^(?:true|false)$/, "true or false"],
};
const PLACEHOLDER = /\{([^{}]+)\}/g;

/** Fills in a server.json's inputs from the values that were given, and notes which have none. */
export class Variables {
  readonly #given: ReadonlyMap<string, string>;
  readonly #declared = new Set<string>();
  readonly #secrets = new Set<string>();
  readonly #unanswered = new Map<string, Variable>();

  /** An empty value leaves an optional variable out, whatever its default. */
  constructor(given: Record<string, string>) {
    this.#given = new Map(Object.entries(given));
  }

  /** The text of an input that is called `name`. Undefined if it has none, or its template lacks a value. */
  resolve(name: string, input: Input): string | undefined {
    if (input.value === undefined) return this.#answer(name, input);
    let isComplete = true;
    const text = input.value.replace(PLACEHOLDER, (whole, key: string) => {
      const variable = input.variables && Object.hasOwn(input.variables, key) ? input.variables[key] : undefined;
      if (!variable) return whole;
      const value = this.resolve(key, {
        ...variable,
        description: variable.description ?? input.description,
        isRequired: variable.isRequired || input.isRequired,
        isSecret: variable.isSecret || input.isSecret,
      });
      isComplete &&= value !== undefined;
      return value ?? "";
    });
    return isComplete ? text : undefined;
  }

  markSecret(value: string): void {
    this.#secrets.add(value);
  }

  /** The setting that keeps the secret values, and `earlier` ones, out of results, logs and exports. */
  secretValues(earlier: readonly string[] = []): { secret_values?: string[] } {
    const values = [...new Set([...earlier, ...this.#secrets])];
    return values.length > 0 ? { secret_values: values } : {};
  }

  /** Throws for a value that nothing asked for, and for missing ones. The error's `data.variables` describes those. */
  check(server: string, takesDefaults: boolean): void {
    const unknown = [...this.#given.keys()].find((name) => !this.#declared.has(name));
    if (unknown !== undefined) {
      const advice =
        suggest(unknown, [...this.#declared]) || " Set any other in its environment. On a command line, use --env.";
      throw new PosternError("invalid_input", `${server} declares no variable "${unknown}".${advice}`);
    }
    const variables = [...this.#unanswered.values()];
    const missing = variables.filter(({ required }) => required || !takesDefaults);
    if (missing.length === 0) return;
    const lines = missing.map(({ name, description }) => `\n  ${name}${description ? `: ${description}` : ""}`);
    throw new PosternError(
      "invalid_input",
      `${server} needs a value for:${lines.join("")}\nOn a command line, give each as --var NAME=value, or as --var NAME to take it from your environment.`,
      { data: { variables } },
    );
  }

  #answer(name: string, input: Input): string | undefined {
    const { description = "", isRequired = false, isSecret = false, choices = [], format = "" } = input;
    const [given, fallback] = [this.#given.get(name), input.default || undefined];
    this.#declared.add(name);
    if (given) {
      if (isSecret) this.markSecret(given);
      const [pattern, expected] = FORMATS[format] ?? [];
      if (choices.length > 0 ? choices.includes(given) : (pattern?.test(given) ?? true)) return given;
      const allowed = choices.length > 0 ? `one of: ${choices.join(", ")}` : expected;
      throw new PosternError("invalid_input", `The variable ${name} must be ${allowed}.`);
    }
    if (given === "" && !isRequired) return undefined;
    const required = (isRequired && fallback === undefined) || this.#unanswered.get(name)?.required === true;
    this.#unanswered.set(name, { name, description, required, secret: isSecret, default: fallback, choices });
    return fallback;
  }
}
