import { setTimeout as sleep } from "node:timers/promises";
import { PosternError } from "@postern/core";
import type { AgentConfig } from "../config.js";
import type { AssistantMessage } from "../conversations/messages.js";
import { unenforceableCap } from "./costs.js";
import { ModelFailure, ProviderError, remedyFor } from "./failure.js";
import { labelOf, type Model } from "./model.js";
import { type ModelRequest, ModelRequests, type ModelRequestsOptions } from "./model-requests.js";
import { OfferedTools } from "./offered-tools.js";
import { vendorOf } from "./vendors.js";

export interface ModelCallsOptions extends ModelRequestsOptions {
  /** Throws during an emergency stop. */
  checkOpen(): void;
}

export interface ModelCall extends ModelRequest {
  /** Tried in order, if `model` has an outage or a rate limit. */
  fallbacks?: readonly Model[];
  /** The request is being retried, so discard the text streamed so far. */
  onRetry?(reason: string): void;
  /** Throws if the caller may spend no more. Called before each request: for a retry or fallback, with the failure. */
  checkCaps?(model: Model, failure: string | undefined): void;
}

export interface Answer {
  message: AssistantMessage;
  /** The model that answered. */
  model: Model;
}

/** How long a failing model is kept at: briefly if there is another to go on to. */
const PATIENCE = {
  last: { attempts: 4, maxWaitMs: 120_000 },
  beforeFallback: { attempts: 2, maxWaitMs: 2000 },
};
const FIRST_BACKOFF_MS = 500;
const DAY_MS = 86_400_000;

/** Calls models, with retries, fallbacks and caps. No tool runs here, so neither repeats one. */
export class ModelCalls {
  readonly #options: ModelCallsOptions;
  readonly #requests: ModelRequests;

  constructor(options: ModelCallsOptions) {
    this.#options = options;
    this.#requests = new ModelRequests(options);
  }

  /** The most tokens that an agent may send to a model in one request. */
  async contextOf({
    agent,
    model,
    cancellation,
  }: Pick<ModelCall, "agent" | "model" | "cancellation">): Promise<number> {
    return Math.min(agent.max_context_tokens, (await this.#requests.windowOf(model, cancellation)) ?? Infinity);
  }

  /** Throws a `ProviderError` if no model answers. A refused or cut reply is an answer, with its `ending` set. */
  async call(call: ModelCall): Promise<Answer> {
    const { agent } = call;
    const remaining = [...(call.fallbacks ?? [])];
    const failures: string[] = [];
    await this.#checkCaps(call, call.model);
    for (let { model } = call; ; ) {
      const skipped: string[] = [];
      while (remaining[0] && !(await this.#keepsCaps(agent, remaining[0])))
        skipped.push(
          `The fallback ${labelOf(remaining.shift() as Model)} has no price, which the agent's cost cap needs.`,
        );
      const next = remaining.shift();
      const outcome = await this.#callOne({ ...call, model }, next ? PATIENCE.beforeFallback : PATIENCE.last);
      if (!("failure" in outcome)) return { message: outcome, model };
      const { failure, summary } = outcome;
      // A fallback that is broken in any way, such as a retired model, must not hide those after it.
      const goesOn = failure.isTransient || model !== call.model;
      failures.push(summary, ...(goesOn ? skipped : []));
      if (!next || !goesOn) throw new ProviderError(failures.join("\n"), failure);
      await this.#checkCaps(call, next, failure);
      call.onRetry?.(`${failure.message}; falling back to ${labelOf(next)}`);
      call.onWarning?.(`The model ${labelOf(model)} failed (${failure.message}), so ${labelOf(next)} was asked.`);
      model = next;
    }
  }

  async #callOne(
    call: ModelCall,
    { attempts, maxWaitMs }: typeof PATIENCE.last,
  ): Promise<AssistantMessage | { failure: ModelFailure; summary: string }> {
    const { model, cancellation } = call;
    const tools = OfferedTools.of(call.tools ?? [], model);
    let withoutState = false;
    for (let attempt = 1; ; ) {
      if (cancellation.reason) throw cancellation.reason;
      this.#options.checkOpen();
      const { outcome, sentTools, sentState } = await this.#requests.send(call, tools, withoutState);
      if (!(outcome instanceof ModelFailure)) {
        for (const [name, why] of tools.leftOut)
          call.onWarning?.(`The tool ${name} is not offered to ${labelOf(model)}: ${why}`);
        return outcome;
      }
      if (cancellation.reason) throw cancellation.reason;
      // Neither of these repairs can recur without end: one uses up a tool, and the other leaves no state to refuse.
      if (outcome.kind === "bad_request" && !outcome.partial) {
        if (tools.leaveOutRefused(outcome.message, sentTools)) continue;
        // Providers refuse state in many wordings, and missing one would fail the conversation for good.
        if (sentState) {
          withoutState = true;
          continue;
        }
      }
      const wait = outcome.retryAfterMs ?? FIRST_BACKOFF_MS * 2 ** (attempt - 1);
      if (!outcome.isTransient || attempt === attempts || wait > maxWaitMs) {
        const times = attempt > 1 ? ` ${attempt} times` : "";
        const how = wait > maxWaitMs ? `, and asks for a wait of ${Math.ceil(wait / 1000)} s` : times;
        const summary = `The provider "${model.provider.name}" failed${how}: ${outcome.message}${remedyFor(outcome, model)}`;
        return { failure: outcome, summary };
      }
      attempt++;
      await this.#checkCaps(call, model, outcome);
      call.onRetry?.(outcome.message);
      await cancellation.race(sleep(wait, undefined, { signal: cancellation.signal }).catch(() => {}));
    }
  }

  /** Whether the agent's caps in dollars would bind a fallback. OpenRouter states a cost with each reply. */
  async #keepsCaps({ max_cost_per_day, max_cost_per_turn }: AgentConfig, model: Model): Promise<boolean> {
    if (max_cost_per_day === undefined && max_cost_per_turn === undefined) return true;
    return (await this.#options.costs.hasPrice(model)) ?? vendorOf(model) === "openrouter";
  }

  async #checkCaps({ agent, checkCaps }: ModelCall, model: Model, failure?: ModelFailure): Promise<void> {
    checkCaps?.(model, failure?.message);
    const { name, max_cost_per_day } = agent;
    if (max_cost_per_day === undefined) return;
    const { known, estimated, unpriced_calls } = await this.#options.costs.spentSince(Date.now() - DAY_MS, name);
    const isUnpriced = this.#requests.wasUnpriced(agent, model);
    if (unpriced_calls > 0 && (isUnpriced || (await this.#options.costs.hasPrice(model)) === false))
      throw unenforceableCap(agent, "max_cost_per_day", model);
    const spent = Number(known.toFixed(10));
    if (spent + estimated < max_cost_per_day) return;
    const more =
      estimated > 0 ? `, and about $${Number(estimated.toPrecision(2))} on replies that broke off or had no count` : "";
    throw new PosternError(
      "denied",
      `The agent "${name}" has spent $${spent} in 24 hours${more}, which reaches its max_cost_per_day.`,
    );
  }
}
