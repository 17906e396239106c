import { Cancellation, type ErrorCode, PosternError, type Principal, suggest } from "@postern/core";
import type { Subjects, Task, Trial, VariantRequest } from "@postern/eval";
import type { SkillJournal } from "@postern/skill-journal";
import type { Agents } from "../agents.js";
import { type Message, unstoredTranscript } from "../conversations/messages.js";
import { type FailureKind, ProviderError } from "../model/failure.js";
import { modelOf } from "../model/model.js";
import { accessOfAgent, lostAccessOf } from "./agent-access.js";
import type { Setup } from "./setup.js";
import { traceOf } from "./trace.js";
import { Turn } from "./turn.js";

/** Errors that count against the variant. Any other interrupts the run. */
const FAILURES: ErrorCode[] = ["upstream_failed", "too_large"];
/** Provider failures that no task can have caused. */
const UNAVAILABLE: FailureKind[] = ["unknown_model", "auth", "quota", "rate_limit", "outage"];
const MAX_HISTORY = 20;

const labelOf = (runId: number): string => `eval-${runId}`;

/** Runs an eval's samples as dry-run turns: only reads execute, and only costs and audit events are stored. */
export class DryRunner implements Subjects<Setup> {
  readonly #agents: Agents;
  readonly #skills: SkillJournal;

  constructor(agents: Agents, skills: SkillJournal) {
    this.#agents = agents;
    this.#skills = skills;
  }

  /** How a run's model calls are labelled in the costs, and its events in the audit log. */
  recordsOf({ id, owner }: { id: number; owner: string }): { run: string; context: string } {
    return { run: labelOf(id), context: `run=${labelOf(id)} by=${owner}` };
  }

  agentFor(name: string | undefined, principal: Principal): string {
    return this.#agents.get(name, principal).name;
  }

  async snapshotVariant(
    name: string,
    { provider, model, skill_revision }: VariantRequest,
  ): ReturnType<Subjects<Setup>["snapshotVariant"]> {
    const config = this.#agents.config();
    const providers = config.llm.providers.map((each) => each.name);
    if (provider !== undefined && !providers.includes(provider))
      throw new PosternError("not_found", `There is no provider "${provider}".${suggest(provider, providers)}`);
    const now = await this.#agents.setupOf(name);
    const changed = {
      ...now.agent,
      llm_provider: provider ?? now.agent.llm_provider,
      llm_model: model ?? now.agent.llm_model,
    };
    const used = modelOf(changed, config);
    const skills = skill_revision ? await this.#skills.listWith(name, skill_revision) : now.skills;
    const setup = { ...now, agent: { ...changed, llm_provider: used.provider.name }, skills };
    const hasPrice = await this.#agents.costs.hasPrice(used);
    return { provider: used.provider.name, model: used.name, setup, lacksPrice: !hasPrice };
  }

  async run(
    setup: Setup,
    { prompt, history, marked_by }: Task,
    { runId, owner, cap, cancellation }: Trial,
  ): ReturnType<Subjects["run"]> {
    const messages = history.map(
      ({ role, content: text }): Message => (role === "user" ? { role, text } : { role, text, calls: [] }),
    );
    const transcript = unstoredTranscript(messages, marked_by);
    const configured = this.#agents.config().agents.find(({ name }) => name === setup.agent.name);
    const agent = {
      ...setup.agent,
      // Removing a cap that can't be enforced lets a stopped run go on.
      max_cost_per_turn: configured?.max_cost_per_turn && setup.agent.max_cost_per_turn,
      max_tokens_per_turn: Math.min(setup.agent.max_tokens_per_turn, cap.tokens),
    };
    const stop = new Cancellation();
    cancellation.onCancel((reason) => stop.cancel(reason));
    // The setup is a snapshot, but revoked grants still apply. The tier does not matter, as only reads run.
    const { groups } = this.#agents;
    const began = { ...accessOfAgent(agent, groups), acting: { agent: agent.name, tier: "restricted" as const } };
    const checkGrants = (): void => {
      const reason = lostAccessOf(began, this.#agents.config().agents, groups);
      if (reason) stop.cancel(reason);
    };
    checkGrants();
    const turn = new Turn(this.#agents, {
      setup: { ...setup, agent },
      transcript,
      message: prompt,
      tier: agent.session_tier,
      labels: { conversation: null, schedule: null, run: labelOf(runId) },
      askedBy: owner.name,
      causedBy: [owner.id],
      via: "eval",
      dryRun: true,
      maxCost: cap.usd,
      cancellation: stop,
      onEvent: ({ type }) => type === "tool_call" && checkGrants(),
    });

    let [response, failure, interruption]: [string, string | null, PosternError?] = ["", null];
    let unavailable: string | undefined;
    try {
      const { status, reply, outage } = await turn.run();
      if (outage) unavailable = outage;
      else if (status === "refused") failure = "It refused.";
      else if (status !== "completed" && status !== "max_output_tokens") failure = `It reached ${status}.`;
      else if (reply.trim() === "") failure = "Its reply was empty.";
      else response = reply;
    } catch (thrown) {
      const error = PosternError.from(thrown);
      if (error instanceof ProviderError && UNAVAILABLE.includes(error.kind)) unavailable = error.message;
      else if (FAILURES.includes(error.code)) failure = error.message;
      else interruption = error;
    }
    const trace = traceOf(messages);
    const { spend, tokens, estimatedUsd } = turn.budget;
    return {
      response,
      ...trace,
      failure,
      unavailable,
      interruption: interruption && (stop.reason ?? interruption),
      rounds: turn.rounds,
      calls: trace.tool_trace.length,
      rejected_calls: trace.tool_trace.filter(({ outcome }) => outcome === "rejected").length,
      tokens,
      cost_usd: spend.cost_usd,
      known_cost_usd: spend.known_cost_usd,
      estimated_usd: estimatedUsd,
    };
  }

  /** Makes a task of each conversation's last user message and its history, without tool calls and results. */
  async tasksFromConversations(agent: string, limit: number): Promise<Task[]> {
    const { conversations } = this.#agents;
    const tasks = [];
    for (const { id, marked_by } of await conversations.list([agent], limit, 0)) {
      const said = (await conversations.messages(id)).flatMap(({ role, text: content }) =>
        role === "tool" || !content.trim()
          ? []
          : [{ role: role === "assistant" ? role : ("user" as const), content, asks: role === "user" }],
      );
      const at = said.findLastIndex(({ asks }) => asks);
      // Some providers refuse a conversation that the user did not begin.
      const from = said.findIndex(({ role }, place) => role === "user" && place >= at - MAX_HISTORY);
      const history = said.slice(from, at).map(({ role, content }) => ({ role, content }));
      const prompt = said[at]?.content;
      if (prompt) tasks.push({ prompt, history, marked_by: marked_by ?? undefined, category: "general", notes: "" });
    }
    return tasks;
  }
}
