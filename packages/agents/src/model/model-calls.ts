import { setTimeout as sleep } from "node:timers/promises";
import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import {
  type Auditor,
  type Cancellation,
  Deadline,
  formatDuration,
  PosternError,
  type Principal,
  type Via,
} from "@postern/core";
import { Scrubber } from "@postern/mcp-wire";
import type { Write } from "@postern/store";
import type { AgentConfig } from "../config.js";
import type { Message } from "../conversations/messages.js";
import type { Limits } from "../limits.js";
import type { ModelCallRow } from "../tables.js";
import { type Charge, type Costs, chargeFor, UNKNOWN_CHARGE, unenforceableCap } from "./costs.js";
import { type Completion, complete, type Model, ModelFailure } from "./model.js";
import { promptOf } from "./prompt.js";

export interface ModelCallsOptions {
  costs: Costs;
  audit: Auditor;
  limits: Limits;
  writeWithAudit(write: Write): void;
  /** Throws during an emergency stop. */
  checkOpen(): void;
}

/** What a model call's cost is attributed to. */
export type CostLabels = Pick<ModelCallRow, "conversation" | "schedule" | "run" | "skill">;

export interface ModelRequest {
  agent: AgentConfig;
  model: Model;
  system: string;
  messages: readonly Message[];
  tools?: LanguageModelV3FunctionTool[];
  /** For the audit log, such as "round 2". */
  purpose: string;
  labels: CostLabels;
  principal: Principal;
  via: Via;
  cancellation: Cancellation;
  onCharge?(charge: Charge): void;
  /** A whole reply arrived, and its cost is unknown. */
  onUnpriced?(model: Model): void;
  onText?(delta: string): void;
  /** The request is being retried, so discard the text streamed so far. */
  onRetry?(reason: string): void;
}

const MAX_ATTEMPTS = 4;
const FIRST_BACKOFF_MS = 500;
const MAX_WAIT_MS = 120_000;
const DAY_MS = 86_400_000;

function describe({ input_tokens, cached_tokens, output_tokens, cost_usd }: Charge, { message }: Completion): string {
  const tokens =
    input_tokens === null
      ? "tokens unknown"
      : `${input_tokens} tokens in (${cached_tokens} cached), ${output_tokens} out`;
  const asked = message.calls.length > 0 ? `; called ${message.calls.map(({ name }) => name).join(", ")}` : "";
  return `${tokens}, ${cost_usd === null ? "cost unknown" : `$${Number(cost_usd.toPrecision(4))}`}${asked}`;
}

/** Calls models, with retries, cost accounting and audit. No tool runs here, so a retry repeats none. */
export class ModelCalls {
  readonly #options: ModelCallsOptions;
  /** The model that last gave an agent a whole reply at an unknown cost. A reload makes new keys, so it is tried again. */
  readonly #unpriced = new WeakMap<AgentConfig, string>();

  constructor(options: ModelCallsOptions) {
    this.#options = options;
  }

  async call(request: ModelRequest): Promise<Completion> {
    const { model, cancellation } = request;
    await this.#checkDailySpend(request.agent, model);
    for (let attempt = 1; ; attempt++) {
      if (cancellation.reason) throw cancellation.reason;
      this.#options.checkOpen();
      const outcome = await this.#attempt(request);
      if (!(outcome instanceof ModelFailure)) return outcome;
      if (cancellation.reason) throw cancellation.reason;
      const wait = outcome.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (attempt - 1);
      if (!outcome.retryable || attempt === MAX_ATTEMPTS || wait > MAX_WAIT_MS) {
        const tries =
          wait > MAX_WAIT_MS
            ? `, and asks for a wait of ${Math.ceil(wait / 1000)} s`
            : attempt > 1
              ? ` ${attempt} times`
              : "";
        throw new PosternError(
          "upstream_failed",
          `The provider "${model.provider.name}" failed${tries}: ${outcome.message}`,
        );
      }
      request.onRetry?.(outcome.message);
      await cancellation.race(sleep(wait, undefined, { signal: cancellation.signal }).catch(() => {}));
    }
  }

  async #attempt(request: ModelRequest): Promise<Completion | ModelFailure> {
    const { audit, costs, limits, writeWithAudit } = this.#options;
    const { agent, model, tools, principal, via, cancellation } = request;
    const startedAt = performance.now();
    const abort = new AbortController();
    const timer = new Deadline(limits.model_timeout, () =>
      abort.abort(new Error(`no whole reply within ${formatDuration(limits.model_timeout)} (limits.model_timeout)`)),
    );
    cancellation.onCancel((reason) => abort.abort(reason));
    const options = {
      prompt: promptOf(request.system, request.messages),
      tools,
      maxOutputTokens: agent.max_output_tokens,
      abortSignal: abort.signal,
    };
    const outcome = await complete(model, options, (delta) => request.onText?.(delta)).catch(
      (failure: ModelFailure) => failure,
    );
    timer.clear();

    const failed = outcome instanceof ModelFailure;
    if (failed) outcome.message = new Scrubber([model.provider.api_key?.trim() ?? ""]).text(outcome.message);
    const charge = failed ? UNKNOWN_CHARGE : chargeFor(model, outcome.usage);
    if (!failed && charge.cost_usd === null) {
      this.#unpriced.set(agent, model.name);
      request.onUnpriced?.(model);
    } else if (!failed && this.#unpriced.get(agent) === model.name) this.#unpriced.delete(agent);
    if (!failed || outcome.begun) {
      request.onCharge?.(charge);
      writeWithAudit(
        costs.writeOf({
          at: Date.now(),
          agent: agent.name,
          provider: model.provider.name,
          model: model.name,
          ...request.labels,
          ...charge,
        }),
      );
    }
    await audit.record({
      category: "llm",
      name: model.name,
      server: model.provider.name,
      principal,
      via,
      status: !failed ? "ok" : cancellation.reason ? "cancelled" : "error",
      detail: `${request.purpose}: ${failed ? outcome.message : describe(charge, outcome)}`,
      durationMs: performance.now() - startedAt,
    });
    return outcome;
  }

  async #checkDailySpend(agent: AgentConfig, model: Model): Promise<void> {
    const { name, max_cost_per_day } = agent;
    if (max_cost_per_day === undefined) return;
    const day = await this.#options.costs.total({ since: Date.now() - DAY_MS, agents: [name] });
    const isUnpriced = this.#unpriced.get(agent) === model.name;
    if (day.unpriced_calls > 0 && (isUnpriced || (await this.#options.costs.hasPrice(model)) === false))
      throw unenforceableCap(agent, "max_cost_per_day", model);
    if (day.known_cost_usd < max_cost_per_day) return;
    throw new PosternError(
      "denied",
      `The agent "${name}" has spent $${day.known_cost_usd} in 24 hours, which reaches its max_cost_per_day.`,
    );
  }
}
