/**
 * Why a condition has no answer. It never quotes an argument's value, since it reaches the webhook. It is not an Error
 * because a comprehension may raise one for every item, and stack traces are slow.
 */
export class Failure {
  readonly problem: string;
  /** The text of the innermost expression that failed. */
  expression: string | undefined;

  constructor(problem: string) {
    this.problem = problem;
  }

  get message(): string {
    return this.expression === undefined ? this.problem : `\`${this.expression}\` ${this.problem}`;
  }
}

export function fail(problem: string): never {
  throw new Failure(problem);
}

/** Bounds the work of one evaluation. It counts steps and not time, so that the answer does not depend on the load. */
export class Budget {
  #steps: number;

  constructor(steps: number) {
    this.#steps = steps;
  }

  get isSpent(): boolean {
    return this.#steps < 0;
  }

  spend(steps: number): void {
    this.#steps -= steps;
    if (this.isSpent) fail("takes too many steps on arguments of this size (limits.condition_steps)");
  }

  /** Pays for copying or scanning text with the engine's own routines. */
  spendOnText(length: number): void {
    this.spend(length / 16);
  }
}
