import type { ASTNode } from "@marcbachmann/cel-js";
import { type Facts, VARIABLES, type Variable } from "./facts.js";
import { Budget, Failure } from "./failure.js";
import { FUNCTIONS } from "./functions.js";
import { OPERATORS } from "./operators.js";
import { faultAt } from "./parse.js";
import { as, is, keysOf, memberOf, narrow, parseNumber, type Value } from "./values.js";

/** The state of one evaluation. `locals` holds the variables of the comprehensions under way, outermost first. */
interface Run {
  readonly facts: Facts;
  readonly budget: Budget;
  readonly locals: Value[];
}

/** Throws a `Failure`. */
export type Evaluate = (run: Run) => Value;

const COMPREHENSIONS = ["all", "exists", "exists_one", "filter", "map"];
const TYPE_NAMES = new Map(
  Object.entries({
    int: "number",
    double: "number",
    string: "string",
    bool: "bool",
    list: "list",
    map: "map",
    null_type: "null",
  }),
);
const FAILURE_STEPS = 200;
const MAX_QUOTED_CHARS = 100;

/**
 * CEL's `||` and `exists` (when `decisive` is true), or `&&` and `all`. One decisive operand settles the answer, even
 * if another fails, since the answer would be the same whatever that one gave.
 */
function settle(decisive: boolean, count: number, operand: (at: number) => Value, budget: Budget): boolean {
  let failure: Failure | undefined;
  for (let at = 0; at < count; at++) {
    try {
      if (as("bool", operand(at)) === decisive) return decisive;
    } catch (thrown) {
      if (!(thrown instanceof Failure) || budget.isSpent) throw thrown;
      budget.spend(FAILURE_STEPS);
      failure ??= thrown;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

/**
 * Turns a checked syntax tree into closures. The CEL library's own evaluator is not used, because it can't bound its
 * work, matches patterns by backtracking, and tells 100 from 100.0.
 */
export class Compiler {
  /** The variables that the condition reads, and "args.NAME" in place of "args" where it reads just that member. */
  readonly reads = new Set<string>();
  readonly #source: string;
  readonly #locals: string[] = [];
  #nodeCount = 0;

  constructor(source: string) {
    this.#source = source;
  }

  /** Throws `invalid_input` for what the type checker accepts but a condition can't use. */
  compile(node: ASTNode): Evaluate {
    this.#nodeCount++;
    const evaluate = this.#compileNode(node);
    if (node.op === "value" || node.op === "id") return evaluate;
    const text = this.#textOf(node);
    const quoted = text.length > MAX_QUOTED_CHARS ? `${text.slice(0, MAX_QUOTED_CHARS)}…` : text;
    return (run) => {
      try {
        return evaluate(run);
      } catch (thrown) {
        if (thrown instanceof Failure) thrown.expression ??= quoted;
        throw thrown;
      }
    };
  }

  #compileNode(node: ASTNode): Evaluate {
    switch (node.op) {
      case "value":
        return this.#literal(node, node.args);
      case "id":
        return this.#variable(node, node.args);
      case ".": {
        const [map, key] = [this.#container(...node.args), node.args[1]];
        return (run) => OPERATORS["[]"](map(run), key, run.budget);
      }
      case "list": {
        const items = node.args.map((item) => this.compile(item));
        return (run) => items.map((item) => item(run));
      }
      case "map": {
        const entries = node.args.map(([key, value]) => [this.compile(key), this.compile(value)] as const);
        return (run) => Object.fromEntries(entries.map(([key, value]) => [as("string", key(run)), value(run)]));
      }
      case "!_": {
        const operand = this.compile(node.args);
        return (run) => !as("bool", operand(run));
      }
      case "-_": {
        const operand = this.compile(node.args);
        return (run) => -as("number", operand(run));
      }
      case "?:": {
        const [test, then, otherwise] = node.args.map((part) => this.compile(part)) as [Evaluate, Evaluate, Evaluate];
        return (run) => (as("bool", test(run)) ? then(run) : otherwise(run));
      }
      case "||":
      case "&&": {
        const [left, right] = [this.compile(node.args[0]), this.compile(node.args[1])];
        const decisive = node.op === "||";
        return (run) => settle(decisive, 2, (at) => (at === 0 ? left(run) : right(run)), run.budget);
      }
      case "call":
        return node.args[0] === "has" ? this.#has(node, node.args[1]) : this.#call(node, ...node.args);
      case "rcall": {
        const [name, receiver, args] = node.args;
        if (COMPREHENSIONS.includes(name)) return this.#comprehension(name, receiver, args);
        return this.#call(node, name, [receiver, ...args]);
      }
      case ".?":
      case "[?]":
        return this.#unavailable(node, "optional access");
      default: {
        const [operate, left, right] = [OPERATORS[node.op], this.compile(node.args[0]), this.compile(node.args[1])];
        return (run) => operate(left(run), right(run), run.budget);
      }
    }
  }

  #literal(node: ASTNode, literal: unknown): Evaluate {
    if (typeof literal === "object" && literal !== null) this.#unavailable(node, "a bytes or uint literal");
    let value = (typeof literal === "bigint" ? narrow(literal) : literal) as Value;
    // The parser has rounded a large integer that is written with a fraction or an exponent.
    if (typeof literal === "number") value = parseNumber(this.#textOf(node)) || literal;
    return () => value;
  }

  #variable(node: ASTNode, name: string, reading = name): Evaluate {
    const slot = this.#locals.lastIndexOf(name);
    if (slot !== -1) return ({ locals }) => locals[slot] as Value;
    if (Object.hasOwn(VARIABLES, name)) {
      this.reads.add(reading);
      return ({ facts }) => facts[name as Variable];
    }
    const type = Symbol.for(TYPE_NAMES.get(name) ?? this.#unavailable(node, name));
    return () => type;
  }

  /** The left side of `node.key`. */
  #container(node: ASTNode, key: string): Evaluate {
    return node.op === "id" && node.args === "args" ? this.#variable(node, "args", `args.${key}`) : this.compile(node);
  }

  #has(node: ASTNode, [field]: ASTNode[]): Evaluate {
    if (field?.op !== ".") return this.#unavailable(node, "has() without a field");
    const [map, key] = [this.#container(...field.args), field.args[1]];
    return (run) => memberOf(as("map", map(run)), key, run.budget) !== undefined;
  }

  #call(node: ASTNode, name: string, argNodes: ASTNode[]): Evaluate {
    const { run: general, withLiteral, allowsComputed } = FUNCTIONS.get(name) ?? this.#unavailable(node, `${name}()`);
    const args = argNodes.map((arg) => this.compile(arg));
    const second = argNodes[1];
    const literal = second?.op === "value" && typeof second.args === "string" ? second.args : undefined;
    if (second && withLiteral && literal === undefined && !allowsComputed)
      throw faultAt(this.#source, second.start, `${name}() needs its argument written out, in quotes`);
    const call = withLiteral && literal !== undefined ? this.#ahead(node, () => withLiteral(literal)) : general;
    if (!call) return this.#unavailable(node, `this form of ${name}()`);
    // Catches a fault such as duration("soon") when the rule is saved.
    const constants = argNodes.map((arg) => (arg.op === "value" && typeof arg.args === "string" ? arg.args : null));
    if (!constants.includes(null)) this.#ahead(node, () => call(new Budget(Infinity), ...constants));
    const [first] = args;
    // The usual case is spared the arrays of the general one. A literal is already part of `call`.
    if (first && (args.length === 1 || call !== general)) return (run) => call(run.budget, first(run));
    return (run) => call(run.budget, ...args.map((arg) => arg(run)));
  }

  #comprehension(name: string, rangeNode: ASTNode, [variable, ...bodyNodes]: ASTNode[]): Evaluate {
    const range = this.compile(rangeNode);
    const slot = this.#locals.push(String(variable?.args)) - 1;
    const countBefore = this.#nodeCount;
    const [body, transform] = bodyNodes.map((node) => this.compile(node)) as [Evaluate, Evaluate?];
    const stepsPerItem = this.#nodeCount - countBefore;
    this.#locals.pop();
    return (run) => {
      const collection = range(run);
      const items = is("map", collection) ? keysOf(collection, run.budget) : as("list", collection);
      const on = (item: Value, evaluate: Evaluate): Value => {
        run.budget.spend(stepsPerItem);
        run.locals[slot] = item;
        return evaluate(run);
      };
      if (name === "all" || name === "exists")
        return settle(name === "exists", items.length, (at) => on(items[at] as Value, body), run.budget);
      if (name === "map" && !transform) return items.map((item) => on(item, body));
      const kept = items.filter((item) => as("bool", on(item, body)));
      if (name === "exists_one") return kept.length === 1;
      return transform ? kept.map((item) => on(item, transform)) : kept;
    };
  }

  /** Does part of an evaluation ahead of time, and reports its failure as a fault of `node`. */
  #ahead<Result>(node: ASTNode, work: () => Result): Result {
    try {
      return work();
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      throw faultAt(this.#source, node.start, `\`${this.#textOf(node)}\` ${thrown.problem}`);
    }
  }

  #textOf({ start, end }: ASTNode): string {
    return this.#source.slice(start, end);
  }

  #unavailable(node: ASTNode, what: string): never {
    throw faultAt(this.#source, node.start, `${what} is not available in a rule`);
  }
}
