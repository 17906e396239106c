import { createRequire } from "node:module";
import type { ASTNode, Environment } from "@marcbachmann/cel-js";
import { PosternError } from "@postern/core";
import { VARIABLES } from "./facts.js";

// Loaded with `require`, since a condition is first needed inside code that can't wait, such as a config schema.
const require = createRequire(import.meta.url);

const HELPERS = ["within(string, string): bool", "host(string): string", "domain(string): string"];

/** Standard CEL keeps `int` and `double` apart. A condition has one type of number. */
const MIXED_NUMBERS = [
  ...["+", "-", "*", "/", "%"].flatMap((operator) => [`int ${operator} double: dyn`, `double ${operator} int: dyn`]),
  "double % double: dyn",
  "int == double",
  "int in list<double>",
  "double in list<int>",
];

let environment: Environment | undefined;

function createEnvironment(): Environment {
  const cel = require("@marcbachmann/cel-js") as typeof import("@marcbachmann/cel-js");
  const created = new cel.Environment({ homogeneousAggregateLiterals: false });
  // The library wants a handler with each signature, but it only checks types here.
  const unused = (): null => null;
  for (const [name, type] of Object.entries(VARIABLES))
    created.registerVariable(typeof type === "string" ? { name, type } : { name, schema: type });
  for (const signature of HELPERS) created.registerFunction(signature, unused);
  for (const signature of MIXED_NUMBERS) created.registerOperator(signature, unused);
  return created;
}

/** The error for a fault at `offset` in a condition. */
export function faultAt(source: string, offset: number, problem: string): PosternError {
  const lines = source.slice(0, offset).split("\n");
  const column = `column ${(lines.at(-1) ?? "").length + 1}`;
  const position = source.includes("\n") ? `line ${lines.length}, ${column}` : column;
  return new PosternError("invalid_input", `at ${position}: ${problem}`);
}

const STRINGS = /[rR]"[^"]*"|[rR]'[^']*'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/gs;

/** Habits from other languages, as they look outside strings, and what CEL has instead. */
const HABITS: [RegExp, string][] = [
  [/(?<![.\w])(?:and|or|not)\b/i, "Write && for and, || for or, and ! for not"],
  [/(?<![=!<>])=(?!=)|[=!]==/, "Compare with == or !="],
  [/\.(?:toLowerCase|lower)\(/, "Write lowerAscii()"],
  [/\.(?:toUpperCase|upper)\(/, "Write upperAscii()"],
  [/\.includes\(/, "Write text.contains(part), or item in list"],
];

function hintFor(source: string, code: unknown): string | undefined {
  if (/escape/.test(String(code))) return 'Write a pattern as a raw string, such as r"\\d+"';
  const outsideStrings = source.replace(STRINGS, '""');
  const habit = HABITS.find(([pattern]) => pattern.test(outsideStrings));
  return (
    habit?.[1] ?? (code === "unknown_variable" ? `A condition sees ${Object.keys(VARIABLES).join(", ")}` : undefined)
  );
}

function explain(source: string, error: unknown): PosternError {
  const { summary, message, code, range } = Object(error);
  const hint = hintFor(source, code);
  return faultAt(source, range?.start ?? 0, `${summary ?? message}${hint ? `. ${hint}` : ""}`);
}

/** Parses a condition and checks its names and types. Throws `invalid_input`, with the position of the fault. */
export function parseCondition(source: string): ASTNode {
  environment ??= createEnvironment();
  const { valid, type, error } = environment.check(source);
  if (!valid) throw explain(source, error);
  if (type !== "bool" && type !== "dyn") throw faultAt(source, 0, `it must be true or false, but its type is ${type}`);
  return environment.parse(source).ast;
}
