import { foldCase } from "@postern/core";
import { Json, type JsonObject, redactArguments, type Secrets, secretArguments } from "@postern/mcp-wire";

/** The arguments that an override sends with every call of a tool. */
export class FixedArguments {
  readonly values: Json<JsonObject>;
  readonly #secretNames: readonly string[];
  readonly #members: JsonObject;
  readonly #folded: ReadonlySet<string>;
  readonly #declared: readonly string[];

  /** `text` is a JSON object, and `declared` the names of all the arguments in the tool's schema. */
  constructor(text: string, declared: readonly string[], secrets: Secrets) {
    this.values = Json.trusted(text);
    this.#members = Object.fromEntries(this.values.members);
    this.#folded = new Set(this.values.keys.map(foldCase));
    this.#declared = declared.filter((name) => !this.values.get(name));
    this.#secretNames = secretArguments(this.values, secrets);
  }

  /** The caller's arguments that would set a fixed one. Go and .NET servers read "Owner" as "owner". */
  overruledIn(args: Json<JsonObject>): string[] {
    return args.keys.filter((name) => this.#folded.has(foldCase(name)) && !this.#declared.includes(name));
  }

  /** The arguments to forward. */
  applyTo(args: Json<JsonObject>): Json<JsonObject> {
    return args.with(Object.fromEntries(this.overruledIn(args).map((name) => [name, undefined]))).with(this.#members);
  }

  /** The arguments as a person, a model or an after hook may see them. */
  conceal(args: Json<JsonObject>): Json<JsonObject> {
    return redactArguments(args, this.#secretNames);
  }
}
