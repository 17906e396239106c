import { PosternError } from "@postern/core";
import type { AgentConfig } from "../config.js";
import { addCharge, type Charge, type Counted, NO_SPEND, type Spend, unenforceableCap } from "../model/costs.js";
import { labelOf, type Model } from "../model/model.js";

/** In dollars. Unlike a `max_cost_per_turn` that the user wrote, it lets a model without a price run. */
const DEFAULT_MAX_COST = 5;

type Cap = "max_tokens_per_turn" | "max_cost_per_turn";

export class CapReached extends PosternError {
  readonly cap: Cap;
  /** The failure of the request that would have been made again. */
  readonly failure: string | undefined;

  constructor(cap: Cap, failure: string | undefined) {
    super("denied", `The turn has reached its agent's ${cap}.`);
    this.cap = cap;
    this.failure = failure;
  }
}

/** Holds a turn's requests to its caps: its own, their retries and fallbacks, and its supervisor's. */
export class TurnBudget {
  spend: Spend = NO_SPEND;
  /** Estimated where the provider gives no count, so that the cap applies either way. */
  tokens = 0;
  /** What the replies of unknown cost are estimated to have cost. */
  estimatedUsd = 0;
  readonly #agent: AgentConfig;
  readonly #maxCost: number;
  /** A model that has given a whole reply at an unknown cost. */
  #unpricedModel: Model | undefined;

  /** For every model call that the turn pays for. */
  readonly hooks = {
    onCharge: (charge: Charge, { tokens, estimated_usd }: Counted): void => {
      this.spend = addCharge(this.spend, charge);
      this.tokens += tokens;
      this.estimatedUsd += estimated_usd ?? 0;
    },
    onUnpriced: (model: Model): void => {
      this.#unpricedModel = model;
    },
    checkCaps: (model: Model, failure: string | undefined): void => {
      const cap = this.spend.calls > 0 && this.capReached();
      if (cap) throw new CapReached(cap, failure);
      const isUnpriced = this.#unpricedModel && labelOf(this.#unpricedModel) === labelOf(model);
      const refusal = isUnpriced && this.unenforceableCap();
      if (refusal) throw refusal;
    },
  };

  constructor(agent: AgentConfig, maxCost = Number.POSITIVE_INFINITY) {
    this.#agent = agent;
    this.#maxCost = Math.min(agent.max_cost_per_turn ?? DEFAULT_MAX_COST, maxCost);
  }

  capReached(): Cap | undefined {
    if (this.tokens >= this.#agent.max_tokens_per_turn) return "max_tokens_per_turn";
    return this.spend.known_cost_usd + this.estimatedUsd >= this.#maxCost ? "max_cost_per_turn" : undefined;
  }

  /** The error that ends a turn whose `max_cost_per_turn` can't be enforced, as a reply's cost is unknown. */
  unenforceableCap(): PosternError | undefined {
    if (this.#agent.max_cost_per_turn === undefined || !this.#unpricedModel) return undefined;
    return unenforceableCap(this.#agent, "max_cost_per_turn", this.#unpricedModel);
  }
}
