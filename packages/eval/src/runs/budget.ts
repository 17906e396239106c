import { ROUNDING } from "../rule/statistics.js";
import type { Amount } from "../subjects.js";

const UNITS = ["usd", "tokens"] as const;

/**
 * A run's spend cap. A sample stops at its own cap, but only after the reply that passed it; so what is reserved for
 * one is its cap or the dearest sample so far, whichever is more.
 */
export class Budget {
  readonly #left: Amount;
  readonly #sample: Amount;

  constructor(cap: Amount, spent: Amount, sample: Amount) {
    this.#left = { usd: cap.usd - spent.usd, tokens: cap.tokens - spent.tokens };
    this.#sample = { ...sample };
  }

  /** Whether that many pairs can be under way together. */
  covers(pairs: number): boolean {
    return UNITS.every((unit) => pairs * 2 * this.#sample[unit] <= this.#left[unit] + ROUNDING);
  }

  pay(amount: Amount): void {
    for (const unit of UNITS) this.#left[unit] -= amount[unit];
    this.expect(amount);
  }

  /** A sample has cost this, so another may. */
  expect(amount: Amount): void {
    for (const unit of UNITS) this.#sample[unit] = Math.max(this.#sample[unit], amount[unit]);
  }
}
