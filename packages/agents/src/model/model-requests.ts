import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import { type Auditor, type Cancellation, Deadline, formatDuration, type Principal, type Via } from "@postern/core";
import type { Write } from "@postern/store";
import type { AgentConfig, ProviderConfig } from "../config.js";
import type { AssistantMessage, Message } from "../conversations/messages.js";
import type { Limits } from "../limits.js";
import type { ModelCallRow } from "../tables.js";
import { type Completion, complete } from "./completion.js";
import { estimateTokens, fitToContext, tokensOf } from "./context.js";
import { type Charge, type Costs, type Counted, chargeFor, UNKNOWN_CHARGE } from "./costs.js";
import { ModelFailure } from "./failure.js";
import { labelOf, type Model } from "./model.js";
import type { OfferedTools } from "./offered-tools.js";
import { ollamaWindowOf } from "./ollama.js";
import { promptOf } from "./prompt.js";
import { vendorOf } from "./vendors.js";

export interface ModelRequestsOptions {
  costs: Costs;
  audit: Auditor;
  limits: Limits;
  writeWithAudit(write: Write): void;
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
  onCharge?(charge: Charge, counted: Counted): void;
  /** A whole reply arrived, and its cost is unknown. */
  onUnpriced?(model: Model): void;
  onText?(delta: string): void;
  /** The model was not given all that it should have been, or is not the first choice. */
  onWarning?(text: string): void;
}

interface Sent {
  outcome: AssistantMessage | ModelFailure;
  sentTools: LanguageModelV3FunctionTool[];
  sentState: boolean;
}

/** The share of Ollama's window that a prompt may fill. The reply needs the rest. */
const PROMPT_SHARE = 7 / 8;
/** No server's window is smaller, so a lower count of input tokens is no sign of truncation. */
const MIN_WINDOW = 2000;
/** Real text has at least this many tokens for each that `estimateTokens` gives. */
const MIN_TOKENS_PER_ESTIMATE = 0.4;
const RAISE_WINDOW = "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH";

function describe(
  { input_tokens, cached_tokens, output_tokens, cost_usd }: Charge,
  { calls, ending }: Completion,
): string {
  const tokens =
    input_tokens === null
      ? "tokens unknown"
      : `${input_tokens} tokens in (${cached_tokens} cached), ${output_tokens} out`;
  const asked = calls.length > 0 ? `; called ${calls.map(({ name }) => name).join(", ")}` : "";
  const cost = cost_usd === null ? "cost unknown" : `$${Number(cost_usd.toPrecision(4))}`;
  return `${tokens}, ${cost}${ending ? `; ${ending}` : asked}`;
}

const fixedTokensOf = ({ system }: ModelRequest, tools: OfferedTools): number =>
  estimateTokens(system + JSON.stringify(tools.definitions));

const promptTokensOf = (request: ModelRequest, tools: OfferedTools): number =>
  request.messages.reduce((sum, message) => sum + tokensOf(message), fixedTokensOf(request, tools));

/** Makes single requests to models: fits each to its model, and records its cost and its audit event. */
export class ModelRequests {
  readonly #options: ModelRequestsOptions;
  /** The model that last gave an agent a whole reply at an unknown cost. A reload makes new keys, so it is tried again. */
  readonly #unpriced = new WeakMap<AgentConfig, string>();
  /** Providers whose replies have shown them to be Ollama. */
  readonly #ollamas = new WeakSet<ProviderConfig>();

  constructor(options: ModelRequestsOptions) {
    this.#options = options;
  }

  wasUnpriced(agent: AgentConfig, model: Model): boolean {
    return this.#unpriced.get(agent) === labelOf(model);
  }

  /** A model's context window, if its server would silently drop what doesn't fit. */
  async windowOf(model: Model, cancellation: Cancellation): Promise<number | undefined> {
    if (vendorOf(model) !== "ollama" && !this.#ollamas.has(model.provider)) return undefined;
    return this.#inTime(cancellation, (signal) => ollamaWindowOf(model, signal));
  }

  async send(request: ModelRequest, tools: OfferedTools, withoutState: boolean): Promise<Sent> {
    const { agent, model, system, cancellation } = request;
    const window = await this.windowOf(model, cancellation);
    const messages = window ? this.#fitted(request, tools, window) : request.messages;
    const { prompt, prefix, hasState } = promptOf({ model, system, messages, tools, withoutState });
    const sent = { sentTools: tools.definitions, sentState: hasState };
    const startedAt = performance.now();
    const options = { prompt, tools: tools.definitions, maxOutputTokens: agent.max_output_tokens };
    const outcome = await this.#inTime(cancellation, (abortSignal) =>
      complete(model, { ...options, abortSignal }, (delta) => request.onText?.(delta)),
    );
    await this.#record({ ...request, messages }, tools, outcome, performance.now() - startedAt);
    if (outcome instanceof ModelFailure) return { outcome, ...sent };

    if (outcome.isFromOllama) this.#ollamas.add(model.provider);
    if (!window) await this.#warnOfLoss(request, tools, outcome);
    const message: AssistantMessage = {
      role: "assistant",
      text: outcome.text,
      calls: outcome.calls.map((call) => tools.fromModel(call)),
      provider: model.provider.name,
      model: model.name,
      ending: outcome.ending,
      state: outcome.state && { vendor: vendorOf(model), prefix, ...outcome.state },
      voidsEarlierState: withoutState || undefined,
    };
    return { outcome: message, ...sent };
  }

  async #inTime<Result>(cancellation: Cancellation, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const { model_timeout } = this.#options.limits;
    const abort = new AbortController();
    const timer = new Deadline(model_timeout, () =>
      abort.abort(new Error(`no whole reply within ${formatDuration(model_timeout)} (limits.model_timeout)`)),
    );
    cancellation.onCancel((reason) => abort.abort(reason));
    return work(abort.signal).finally(() => timer.clear());
  }

  #fitted(request: ModelRequest, tools: OfferedTools, window: number): Message[] {
    const limit = `the ${window} tokens that Ollama gives ${labelOf(request.model)}. ${RAISE_WINDOW}`;
    const kept = fitToContext(request.messages, window * PROMPT_SHARE - fixedTokensOf(request, tools), limit);
    if (kept.some((message, at) => message !== request.messages[at]))
      request.onWarning?.(`Part of the conversation was left out, to fit ${limit}.`);
    return kept;
  }

  /** Warns if a plain server seems to have dropped part of a prompt that was sent without knowing its window. */
  async #warnOfLoss(request: ModelRequest, tools: OfferedTools, { usage, isFromOllama }: Completion): Promise<void> {
    const { model, cancellation, onWarning } = request;
    if (!["ollama", "openai-compatible"].includes(vendorOf(model))) return;
    const estimate = promptTokensOf(request, tools);
    const window = isFromOllama ? await this.windowOf(model, cancellation) : undefined;
    const read = usage?.inputTokens.total ?? 0;
    if (window ? estimate <= window : read < MIN_WINDOW || read >= estimate * MIN_TOKENS_PER_ESTIMATE) return;
    onWarning?.(
      `The model ${labelOf(model)} read at most ${window ?? read} tokens of about ${estimate}, so it may have missed part of the conversation. Raise the server's context length, or lower the agent's max_context_tokens.`,
    );
  }

  /** A provider bills a reply whose tokens it never reported, such as one that broke off or was stopped. */
  async #counted(
    request: ModelRequest,
    tools: OfferedTools,
    outcome: Completion | ModelFailure,
    charge: Charge,
  ): Promise<Counted> {
    const input = charge.input_tokens ?? promptTokensOf(request, tools);
    const output =
      charge.output_tokens ??
      (outcome instanceof ModelFailure
        ? (outcome.partial?.estimatedOutput ?? 0)
        : tokensOf({ role: "assistant", text: outcome.text, calls: outcome.calls }));
    // A whole reply that has tokens and no cost is from a model without a price.
    const isEstimated = charge.cost_usd === null && (outcome instanceof ModelFailure || charge.input_tokens === null);
    const estimated_usd = isEstimated ? await this.#options.costs.estimate(request.model, input, output) : null;
    return { tokens: input + output, estimated_usd };
  }

  async #record(
    request: ModelRequest,
    tools: OfferedTools,
    outcome: Completion | ModelFailure,
    durationMs: number,
  ): Promise<void> {
    const { audit, costs, writeWithAudit } = this.#options;
    const { agent, model, principal, via, cancellation } = request;
    const failed = outcome instanceof ModelFailure;
    const usage = failed ? outcome.partial?.usage : outcome.usage;
    const charge = usage ? chargeFor(model, usage) : UNKNOWN_CHARGE;
    if (!failed && usage && charge.cost_usd === null) {
      this.#unpriced.set(agent, labelOf(model));
      request.onUnpriced?.(model);
    } else if (!failed && this.wasUnpriced(agent, model)) this.#unpriced.delete(agent);
    if (failed ? outcome.partial : usage) {
      const counted = await this.#counted(request, tools, outcome, charge);
      request.onCharge?.(charge, counted);
      const row = { at: Date.now(), agent: agent.name, provider: model.provider.name, model: model.name };
      writeWithAudit(costs.writeOf({ ...row, ...request.labels, ...charge, estimated_usd: counted.estimated_usd }));
    }
    await audit.record({
      category: "llm",
      name: model.name,
      server: model.provider.name,
      principal,
      via,
      status: !failed ? "ok" : cancellation.reason ? "cancelled" : "error",
      detail: `${request.purpose}: ${failed ? outcome.message : describe(charge, outcome)}`,
      durationMs,
    });
  }
}
