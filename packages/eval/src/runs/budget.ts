import { ROUNDING } from "../rule/statistics.js";
import type { Amount } from "../subjects.js";

const UNITS = ["usd", "tokens"] as const;

/**
 * Enforces a run's spend cap. A sample can overshoot its own cap by one reply, so each reserves that cap or the cost of
 * the most expensive sample so far, whichever is more.
 */
export class Budget {
  readonly #left: Amount;
  readonly #sample: Amount;

  constructor(cap: Amount, spent: Amount, sample: Amount) {
    this.#left = { usd: cap.usd - spent.usd, tokens: cap.tokens - spent.tokens };
    this.#sample = { ...sample };
  }

  /** Whether the remaining budget covers that many pairs running at once. */
  covers(pairs: number): boolean {
    return UNITS.every((unit) => pairs * 2 * this.#sample[unit] <= this.#left[unit] + ROUNDING);
  }

  pay(amount: Amount): void {
    for (const unit of UNITS) this.#left[unit] -= amount[unit];
    this.expect(amount);
  }

  /** Raises the amount reserved per sample to at least this. */
  expect(amount: Amount): void {
    for (const unit of UNITS) this.#sample[unit] = Math.max(this.#sample[unit], amount[unit]);
  }
}
