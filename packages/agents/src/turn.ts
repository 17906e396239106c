import { randomBytes } from "node:crypto";
import type { AgentContext, Cancellation, Principal, Tier, Via } from "@postern/core";
import type { ScopedCatalogue } from "@postern/tool-registry";
import type { AgentConfig, AgentsConfig } from "./config.js";
import { type Charge, NO_SPEND, plus, type Spend } from "./costs.js";
import type { Limits } from "./limits.js";
import {
  type AssistantMessage,
  missingResults,
  resultFor,
  type ToolCall,
  type ToolMessage,
  type Transcript,
} from "./messages.js";
import { modelOf } from "./model.js";
import type { Labels, ModelCalls } from "./model-calls.js";
import { narrowingOf } from "./narrowing.js";
import { estimateTokens, fitted, tokensOf } from "./prompt.js";
import { type Occasion, personaOf, type Setup, skillsFor, systemPromptOf } from "./setup.js";
import { review } from "./supervisor.js";
import { Toolbox } from "./toolbox.js";
import type { ENDINGS } from "./vocabulary.js";

export interface TurnServices {
  models: ModelCalls;
  limits: Limits;
  home: string;
  config(): AgentsConfig;
  catalogueFor(agent: AgentConfig, principal: Principal): Promise<ScopedCatalogue>;
}

export type TurnEvent =
  | { type: "text"; text: string }
  | { type: "retry"; reason: string }
  | { type: "tool_call"; id: string; name: string; arguments: string }
  | { type: "tool_result"; id: string; name: string; outcome: ToolMessage["outcome"]; text: string }
  | { type: "approval"; id: string; tool: string };

export interface TurnRequest extends Occasion {
  setup: Setup;
  transcript: Transcript;
  tier: Tier;
  labels: Omit<Labels, "skill">;
  /** The name of the key that asked, for the audit log. */
  askedBy: string;
  causedBy: readonly string[];
  via: Via;
  rehearsal?: boolean;
  cancellation: Cancellation;
  onEvent?(event: TurnEvent): void;
}

export interface TurnResult {
  status: (typeof ENDINGS)[number];
  reply: string;
}

const MAX_CALLS_AT_ONCE = 16;

/** One message to an agent, and the rounds of model and tool calls that it leads to. */
export class Turn {
  spend: Spend = NO_SPEND;
  /** Rounds of tool calls so far. */
  rounds = 0;
  /** The approvals that it is waiting for. */
  readonly awaited = new Set<string>();
  readonly #services: TurnServices;
  readonly #request: TurnRequest;
  readonly #principal: Principal;
  #labels: Labels;
  /** Counted where the provider says, and else estimated, so that the cap binds either way. */
  tokens = 0;

  constructor(services: TurnServices, request: TurnRequest) {
    const { name, tools, roles } = request.setup.agent;
    this.#services = services;
    this.#request = request;
    this.#labels = { ...request.labels, skill: null };
    this.#principal = {
      id: `agent:${name}`,
      name: `agent:${name}`,
      scopes: ["tools:call"],
      tools,
      roles,
      acting: this.#acting(),
    };
  }

  /** Its tools and prompt were made for the grants that it began with, so it can't go on with fewer. */
  stopIfNarrowed(): void {
    const { setup, tier, cancellation } = this.#request;
    const reason = narrowingOf(setup.agent, tier, this.#services.config().agents);
    if (reason) cancellation.cancel(reason);
  }

  /** Whether it resolves or rejects, every tool call in the transcript has its one result. */
  async run(): Promise<TurnResult> {
    const { models, limits, config, catalogueFor } = this.#services;
    const { setup, transcript, message, via, cancellation, onEvent } = this.#request;
    const { agent } = setup;
    const principal = this.#principal;
    const model = modelOf(agent, config());
    const scoped = await catalogueFor(agent, principal);
    const toolbox = new Toolbox(scoped, scoped.view(principal), { principal, via, cancellation }, limits);
    const { always, triggered } = skillsFor(setup.skills, this.#request, (name) => toolbox.has(name));
    const system = systemPromptOf(setup, [...always, ...triggered]);
    const mostRounds = Math.min(
      agent.max_tool_rounds,
      ...triggered.flatMap(({ max_tool_rounds }) => max_tool_rounds ?? []),
    );
    const fixedTokens = estimateTokens(system) + toolbox.offered.tokens;
    const room = agent.max_context_tokens - fixedTokens;
    this.#labels = { ...this.#labels, skill: triggered.map(({ name }) => name).join(",") || null };

    // A message that can never fit is refused before it is stored.
    fitted([{ role: "user", text: message }], room);
    await transcript.append([...missingResults(transcript.messages), { role: "user", text: message }]);
    for (;;) {
      const messages = fitted(transcript.messages, room);
      const completion = await models.call({
        agent,
        model,
        system,
        messages,
        tools: toolbox.offered.definitions,
        purpose: `round ${this.rounds + 1}`,
        labels: this.#labels,
        principal,
        via,
        cancellation,
        onCharge: (charge) =>
          this.#pay(charge, () => messages.reduce((sum, each) => sum + tokensOf(each), fixedTokens)),
        onText: (text) => onEvent?.({ type: "text", text }),
        onRetry: (reason) => onEvent?.({ type: "retry", reason }),
      });
      const reply = this.#withUniqueIds(completion.message);
      await transcript.append([reply]);
      if (reply.calls.length === 0)
        return { status: completion.cutOff ? "max_output_tokens" : "completed", reply: reply.text };

      // A reply that was cut off may have lost arguments, or whole calls, so none of it is run.
      const cap = completion.cutOff ? "max_output_tokens" : this.#capReached(mostRounds);
      if (cap) {
        const text = `This turn was stopped before it was done, because it reached the agent's ${cap}.`;
        await transcript.append([
          ...reply.calls.map((call) => resultFor(call, "denied", `Not run. ${text}`)),
          { role: "assistant", text, calls: [] },
        ]);
        onEvent?.({ type: "text", text: reply.text ? `\n\n${text}` : text });
        return { status: cap, reply: text };
      }
      this.rounds++;
      await this.#runCalls(toolbox, reply.calls);
    }
  }

  /** Reads run together. Anything else runs in the order asked, since one may depend on another's effect. */
  async #runCalls(toolbox: Toolbox, calls: ToolCall[]): Promise<void> {
    const { transcript, onEvent } = this.#request;
    const run = async (call: ToolCall): Promise<void> => {
      const { id, name } = call;
      onEvent?.({ type: "tool_call", id, name, arguments: call.arguments });
      const result = await toolbox.run(call);
      await transcript.append([result]);
      onEvent?.({ type: "tool_result", id, name, outcome: result.outcome, text: result.text });
    };
    const together = calls.every((call) => toolbox.onlyReads(call)) ? MAX_CALLS_AT_ONCE : 1;
    for (let at = 0; at < calls.length; at += together) {
      const outcomes = await Promise.allSettled(calls.slice(at, at + together).map(run));
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    }
  }

  #pay(charge: Charge, estimate: () => number): void {
    this.spend = plus(this.spend, charge);
    this.tokens += charge.input_tokens === null ? estimate() : charge.input_tokens + (charge.output_tokens ?? 0);
  }

  #capReached(mostRounds: number): TurnResult["status"] | undefined {
    const { max_tokens_per_turn, max_cost_per_turn } = this.#request.setup.agent;
    if (this.rounds >= mostRounds) return "max_tool_rounds";
    if (this.tokens >= max_tokens_per_turn) return "max_tokens_per_turn";
    return this.spend.known_cost_usd >= max_cost_per_turn ? "max_cost_per_turn" : undefined;
  }

  /** Some servers give every call the same id, or one that other providers would refuse. */
  #withUniqueIds(message: AssistantMessage): AssistantMessage {
    const used = new Set(
      this.#request.transcript.messages.flatMap((each) => (each.role === "tool" ? [each.call_id] : [])),
    );
    const calls = message.calls.map((call) => {
      const id =
        /^[\w-]{1,40}$/.test(call.id) && !used.has(call.id) ? call.id : `call_${randomBytes(8).toString("hex")}`;
      used.add(id);
      return { ...call, id, name: call.name || "unnamed" };
    });
    return { ...message, calls };
  }

  #acting(): AgentContext {
    const { setup, transcript, tier, labels, askedBy, causedBy, rehearsal = false, onEvent } = this.#request;
    const context = Object.entries({ ...labels, by: askedBy }).flatMap(([label, value]) =>
      value ? [`${label}=${value}`] : [],
    );
    return {
      agent: setup.agent.name,
      tier,
      context: context.join(" "),
      causedBy,
      rehearsal,
      taintedBy: () => transcript.taintedBy,
      mark(source) {
        transcript.taintedBy = source;
      },
      review: (call) => {
        const { models, config, home } = this.#services;
        const named = (name: string | undefined): AgentConfig | undefined =>
          config().agents.find((each) => each.name === name);
        const agent = named(named(setup.agent.name)?.supervisor);
        if (!agent) return undefined;
        const { message, via, cancellation } = this.#request;
        const shared = {
          labels: this.#labels,
          principal: this.#principal,
          via,
          cancellation,
          onCharge: (charge: Charge) => this.#pay(charge, () => 0),
        };
        return review(
          models,
          () => ({ agent, persona: personaOf(agent, home), model: modelOf(agent, config()) }),
          agent.name,
          message,
          call,
          shared,
        );
      },
      awaiting: (id, tool) => {
        this.awaited.add(id);
        onEvent?.({ type: "approval", id, tool });
        return () => this.awaited.delete(id);
      },
    };
  }
}
