import { randomBytes } from "node:crypto";
import type { ApprovalCallPolicy, ProposedCall, Review, TurnHooks } from "@postern/approvals";
import type { AgentContext, Cancellation, Principal, Tier, Via } from "@postern/core";
import type { GroupLookup } from "@postern/scopes";
import type { ScopedCatalogue } from "@postern/tool-registry";
import type { AgentConfig, AgentsConfig } from "../config.js";
import type { TURN_STATUSES } from "../constants.js";
import {
  type AssistantMessage,
  missingResults,
  PORTABLE_CALL_ID,
  resultFor,
  type ToolCall,
  type ToolMessage,
  type Transcript,
  type UserMessage,
} from "../conversations/messages.js";
import type { Limits } from "../limits.js";
import { estimateTokens, fitToContext } from "../model/context.js";
import { ProviderError } from "../model/failure.js";
import { fallbacksOf, type Model, modelOf } from "../model/model.js";
import type { ModelCalls } from "../model/model-calls.js";
import type { CostLabels } from "../model/model-requests.js";
import { withoutRefusedContent } from "../model/refused-turns.js";
import { lostAccessOf, principalOfAgent } from "./agent-access.js";
import { type Setup, systemPromptOf, turnContextOf } from "./setup.js";
import { provideSkills } from "./skill-read-tool.js";
import { skillsFor, type TurnTrigger } from "./skill-selection.js";
import { review } from "./supervisor.js";
import { Toolbox } from "./toolbox.js";
import { CapReached, TurnBudget } from "./turn-budget.js";

export interface TurnServices {
  models: ModelCalls;
  policy: Pick<ApprovalCallPolicy, "withTurn" | "taint" | "taintedBy">;
  groups: GroupLookup;
  limits: Limits;
  home: string;
  config(): AgentsConfig;
  catalogueFor(agent: AgentConfig, principal: Principal): Promise<ScopedCatalogue>;
}

export type TurnEvent =
  | { type: "text"; text: string }
  | { type: "retry"; reason: string }
  | { type: "warning"; text: string }
  | { type: "tool_call"; id: string; name: string; arguments: string }
  | { type: "tool_result"; id: string; name: string; outcome: ToolMessage["outcome"]; text: string }
  | { type: "approval"; id: string; tool: string };

export interface TurnRequest extends TurnTrigger {
  setup: Setup;
  transcript: Transcript;
  tier: Tier;
  labels: Omit<CostLabels, "skill">;
  /** The name of the key that asked, for the audit log. */
  askedBy: string;
  causedBy: readonly string[];
  via: Via;
  dryRun?: boolean;
  /** A further cap on the turn's cost in dollars, such as what is left of an eval's budget. */
  maxCost?: number;
  cancellation: Cancellation;
  onEvent?(event: TurnEvent): void;
}

export interface TurnResult {
  status: (typeof TURN_STATUSES)[number];
  reply: string;
  /** The failure of a request that a cap kept from being made again. */
  outage?: string | undefined;
}

const MAX_CALLS_AT_ONCE = 16;

const NOTICES = {
  refused: "The model or its provider refused this request.",
  max_output_tokens:
    "This reply was cut off, because it reached the agent's max_output_tokens or the model's own limit.",
};

/** The agent loop for one message: it calls the model, runs the tools that it asks for, and repeats until done. */
export class Turn {
  readonly budget: TurnBudget;
  /** Rounds of tool calls so far. */
  rounds = 0;
  /** The ids of the approvals that the turn is waiting for. */
  readonly awaited = new Set<string>();
  readonly #services: TurnServices;
  readonly #request: TurnRequest;
  readonly #principal: Principal & { acting: AgentContext };
  #labels: CostLabels;
  /** The model that gave the latest reply. */
  answeredBy: Model | undefined;
  readonly warnings = new Set<string>();
  /** What has been streamed of a reply that is not yet stored. Undefined until the turn's own message is stored. */
  #unstored: string | undefined;
  /** The calls of the running script that a dry run has left out. */
  readonly #suppressed: NonNullable<ToolMessage["suppressed"]>[number][] = [];

  constructor(services: TurnServices, request: TurnRequest) {
    const { setup, tier, labels, askedBy, causedBy, dryRun = false } = request;
    const context = Object.entries({ ...labels, by: askedBy })
      .flatMap(([label, value]) => (value ? [`${label}=${value}`] : []))
      .join(" ");
    this.#services = services;
    this.#request = request;
    this.budget = new TurnBudget(setup.agent, request.maxCost);
    this.#labels = { ...labels, skill: null };
    this.#principal = principalOfAgent(setup.agent, services.groups, { tier, context, causedBy, dryRun });
  }

  /** Cancels the turn if its agent has lost access, since its tools and prompt were built for the earlier grants. */
  stopIfAccessLost(): void {
    const reason = lostAccessOf(this.#principal, this.#services.config().agents, this.#services.groups);
    if (reason) this.#request.cancellation.cancel(reason);
  }

  /** Runs the turn. Even if it fails, every tool call in the transcript gets exactly one result. */
  run(): Promise<TurnResult> {
    return this.#services.policy.withTurn(this.#principal.acting, this.#hooks(), () =>
      this.#runRounds().catch(async (thrown: unknown) => {
        if (thrown instanceof CapReached) {
          if (thrown.failure) this.#onWarning(`The model failed (${thrown.failure}), and was not asked again.`);
          const result = await this.#endAtCap(thrown.cap, { text: this.#unstored ?? "", calls: [] });
          return { ...result, outage: thrown.failure };
        }
        await this.#storeInterruption(thrown);
        throw thrown;
      }),
    );
  }

  /** Stores the half answer of a turn that was stopped, or whose reply ended in an error, and why it ends there. */
  async #storeInterruption(thrown: unknown): Promise<void> {
    const { transcript, cancellation } = this.#request;
    const stop = cancellation.reason;
    const failure = thrown instanceof ProviderError && thrown.begun ? thrown : undefined;
    if (this.#unstored === undefined || !(stop || failure)) return;
    const notice = stop ? `This turn was stopped: ${stop.message}` : `This reply failed. ${failure?.message}`;
    const text = `${this.#unstored}${this.#unstored && "\n\n"}[${notice}]`;
    const ending = stop ? "stopped" : "error";
    await transcript.append([...missingResults(transcript.messages), { role: "assistant", text, calls: [], ending }]);
  }

  async #runRounds(): Promise<TurnResult> {
    const { models, limits, config, catalogueFor } = this.#services;
    const { setup, transcript, message, via, cancellation, onEvent } = this.#request;
    const { agent } = setup;
    const principal = this.#principal;
    // An eval compares the models that it names, so none may stand in for another.
    let candidates = [modelOf(agent, config()), ...(via === "eval" ? [] : fallbacksOf(agent, config()))];
    const scoped = await catalogueFor(agent, principal);
    const toolbox = new Toolbox(scoped, scoped.view(principal), { principal, via, cancellation }, limits);
    const { always, triggered, usable } = skillsFor(setup.skills, this.#request, (name) => toolbox.has(name));
    provideSkills(principal.acting, { triggered, usable, transcript, contextTokens: agent.max_context_tokens });
    const system = systemPromptOf(setup, always);
    const unlisted = triggered.filter((each) => each.is_folder || !always.includes(each));
    const maxRounds = Math.min(
      agent.max_tool_rounds,
      ...triggered.flatMap(({ max_tool_rounds }) => max_tool_rounds ?? []),
    );
    const room = agent.max_context_tokens - estimateTokens(system) - toolbox.forModel.tokens;
    this.#labels = { ...this.#labels, skill: triggered.map(({ name }) => name).join(",") || null };

    // A message that can never fit is refused before it is stored.
    const question: UserMessage = { role: "user", text: message, context: turnContextOf(unlisted) };
    fitToContext([question], room);
    await transcript.append([...missingResults(transcript.messages), question]);
    this.#unstored = "";
    for (;;) {
      const messages = fitToContext(withoutRefusedContent(transcript.messages), room);
      const answer = await models.call({
        agent,
        model: candidates[0] as Model,
        fallbacks: candidates.slice(1),
        system,
        messages,
        tools: toolbox.forModel.definitions,
        purpose: `round ${this.rounds + 1}`,
        labels: this.#labels,
        principal,
        via,
        cancellation,
        ...this.budget.hooks,
        onText: (text) => {
          this.#unstored += text;
          onEvent?.({ type: "text", text });
        },
        onRetry: (reason) => {
          this.#unstored = "";
          onEvent?.({ type: "retry", reason });
        },
        onWarning: this.#onWarning,
      });
      this.#unstored = "";
      this.answeredBy = answer.model;
      // The turn stays with a fallback, whose reasoning no other model could go on from.
      candidates = candidates.slice(candidates.indexOf(answer.model));
      const reply = this.#withUniqueIds(answer.message);
      if (reply.ending === "refused" || reply.ending === "max_output_tokens")
        return this.#endShort(reply, reply.ending);
      await transcript.append([reply]);
      if (reply.calls.length === 0 && reply.text.trim() === "") this.#onWarning("The model's reply was empty.");
      if (reply.calls.length === 0) return { status: "completed", reply: reply.text };

      const cap = this.rounds >= maxRounds ? "max_tool_rounds" : this.budget.capReached();
      if (cap) return this.#endAtCap(cap, reply);
      const refusal = this.budget.unenforceableCap();
      if (refusal) {
        await transcript.append(reply.calls.map((call) => resultFor(call, "denied", `Not run. ${refusal.message}`)));
        throw refusal;
      }
      this.rounds++;
      await this.#runCalls(toolbox, reply.calls);
    }
  }

  /** `last` is the reply whose calls are not run, or what had arrived of one that is not asked for again. */
  async #endAtCap(cap: TurnResult["status"], last: Pick<AssistantMessage, "text" | "calls">): Promise<TurnResult> {
    const { transcript, onEvent } = this.#request;
    const text = `This turn was stopped before it was done, because it reached the agent's ${cap}.`;
    const added = last.text ? `\n\n${text}` : text;
    await transcript.append([
      ...last.calls.map((call) => resultFor(call, "denied", `Not run. ${text}`)),
      { role: "assistant", text: this.#unstored ? this.#unstored + added : text, calls: [] },
    ]);
    onEvent?.({ type: "text", text: added });
    return { status: cap, reply: text };
  }

  /** Ends the turn at a refused or cut reply, and says so. None of its calls is run: they may be partial or unsafe. */
  async #endShort(reply: AssistantMessage, ending: keyof typeof NOTICES): Promise<TurnResult> {
    const { transcript, onEvent } = this.#request;
    const notice = `[${NOTICES[ending]}]`;
    const added = reply.text ? `\n\n${notice}` : notice;
    const denials = reply.calls.map((call) => resultFor(call, "denied", `Not run. ${NOTICES[ending]}`));
    await transcript.append(
      denials.length > 0
        ? [reply, ...denials, { role: "assistant", text: notice, calls: [], ending }]
        : [{ ...reply, text: reply.text + added }],
    );
    onEvent?.({ type: "text", text: added });
    return { status: ending, reply: reply.text + added };
  }

  /** Runs the calls concurrently if all are reads. Otherwise runs them in order, as one may depend on another. */
  async #runCalls(toolbox: Toolbox, calls: ToolCall[]): Promise<void> {
    const { transcript, onEvent } = this.#request;
    const run = async (call: ToolCall): Promise<void> => {
      const { id, name } = call;
      onEvent?.({ type: "tool_call", id, name, arguments: call.arguments });
      const result = await toolbox.run(call);
      // A script is never run beside another call.
      if (this.#suppressed.length > 0) result.suppressed = this.#suppressed.splice(0);
      await transcript.append([result]);
      onEvent?.({ type: "tool_result", id, name, outcome: result.outcome, text: result.text });
    };
    const together = calls.every((call) => toolbox.onlyReads(call)) ? MAX_CALLS_AT_ONCE : 1;
    for (let at = 0; at < calls.length; at += together) {
      const outcomes = await Promise.allSettled(calls.slice(at, at + together).map(run));
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    }
  }

  readonly #onWarning = (text: string): void => {
    if (!this.warnings.has(text)) this.#request.onEvent?.({ type: "warning", text });
    this.warnings.add(text);
  };

  /** Replaces tool call ids that are duplicated, as some model servers' are, or that other providers would refuse. */
  #withUniqueIds(message: AssistantMessage): AssistantMessage {
    const used = new Set(
      this.#request.transcript.messages.flatMap((each) => (each.role === "tool" ? [each.call_id] : [])),
    );
    const calls = message.calls.map((call) => {
      // A provider's state may refer to its own ids.
      const isUsable = message.state?.metadata ? call.id !== "" : PORTABLE_CALL_ID.test(call.id);
      const id = isUsable && !used.has(call.id) ? call.id : `call_${randomBytes(8).toString("hex")}`;
      used.add(id);
      return { ...call, id, name: call.name || "unnamed" };
    });
    return { ...message, calls };
  }

  #hooks(): TurnHooks {
    const { transcript, onEvent } = this.#request;
    return {
      taintedBy: () => transcript.taintedBy,
      taint(source) {
        transcript.taintedBy = source;
      },
      review: (call) => this.#askSupervisor(call),
      onSuppressed: (call) => void this.#suppressed.push(call),
      onWait: (id, tool) => {
        this.awaited.add(id);
        onEvent?.({ type: "approval", id, tool });
        return () => this.awaited.delete(id);
      },
    };
  }

  /** Uses the supervisor that is configured now, and charges its review to this turn. */
  #askSupervisor(call: ProposedCall): Promise<Review> | undefined {
    const { setup, message, via, cancellation } = this.#request;
    const { agents } = this.#services.config();
    const configured = agents.find(({ name }) => name === setup.agent.name);
    const agent = agents.find(({ name }) => name === configured?.supervisor);
    const request = { labels: this.#labels, principal: this.#principal, via, cancellation, ...this.budget.hooks };
    return agent && review(this.#services, { ...request, agent }, message, call);
  }
}
