import { Compiler, type Evaluate } from "./compiler.js";
import type { Facts } from "./facts.js";
import { Budget, Failure } from "./failure.js";
import { parseCondition } from "./parse.js";
import { typeOf } from "./values.js";

/** Whether a condition holds or, as text, why that can't be told. */
export type Answer = boolean | string;

/** A rule's `when`: a CEL expression about one call. */
export class Condition {
  /** The variables that it reads, with "args.NAME" in place of "args" where it reads just that member. */
  readonly reads: ReadonlySet<string>;
  readonly #evaluate: Evaluate;

  /** Throws `invalid_input`, with the position of the fault. */
  constructor(source: string) {
    const compiler = new Compiler(source);
    this.#evaluate = compiler.compile(parseCondition(source));
    this.reads = compiler.reads;
  }

  test(facts: Facts, maxSteps: number): Answer {
    try {
      const value = this.#evaluate({ facts, budget: new Budget(maxSteps), locals: [] });
      return typeof value === "boolean" ? value : `it gave a ${typeOf(value)}, not true or false`;
    } catch (thrown) {
      if (thrown instanceof Failure) return thrown.message;
      throw thrown;
    }
  }
}
