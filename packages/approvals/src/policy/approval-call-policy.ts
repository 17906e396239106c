import { hash } from "node:crypto";
import {
  type AgentContext,
  type Auditor,
  type AuditStatus,
  OPERATOR,
  onlyReads,
  PosternError,
  type Principal,
} from "@postern/core";
import { type Caller, canonical, EMPTY_OBJECT, type Json, type JsonObject } from "@postern/mcp-wire";
import type { Store } from "@postern/store";
import type { Callable, CallPolicy, PolicyCall, Tool } from "@postern/tool-registry";
import type { EmergencyStop } from "../emergency-stop.js";
import type { Limits } from "../limits.js";
import type { AgentHolds } from "../queue/agent-holds.js";
import type { ApprovalQueue, CallIdentity } from "../queue/queue.js";
import { awaitDecision, refusalFor } from "./await-decision.js";
import { ExpectedRetries } from "./expected-retries.js";
import { reasonToHold } from "./reason-to-hold.js";
import type { Rule, Rules } from "./rules.js";
import type { TaintTracker } from "./taint-tracker.js";
import type { TurnHooks } from "./turn-hooks.js";

interface Dependencies {
  store: Pick<Store, "catchUp">;
  queue: ApprovalQueue;
  agentHolds: AgentHolds;
  rules: Rules;
  taints: TaintTracker;
  stop: EmergencyStop;
  audit: Auditor;
  limits: Limits;
  pageOf?: ((id: string) => string | undefined) | undefined;
}

/** Hashes the caller, `tool`, and the arguments as canonical JSON, so key order and spacing don't count. */
function digestOf({ caller, params }: PolicyCall, ...tool: unknown[]): string {
  const { id, acting } = caller.principal;
  const args = params.get("arguments") ?? EMPTY_OBJECT;
  return hash("sha256", JSON.stringify([id, acting?.context, acting?.causedBy, ...tool, canonical(args)]));
}

/** An approval covers only calls with this fingerprint: same caller, backend, tool definition and arguments. */
const fingerprintOf = (call: PolicyCall, tool: Tool): string =>
  digestOf(call, tool.backend, canonical(tool.definition));

const identityOf = (call: PolicyCall): CallIdentity => ({
  caller_id: call.caller.principal.id,
  fingerprint: fingerprintOf(call, call.tool),
  call_digest: digestOf(call, call.tool.name),
});

const REVIEWED = {
  approve: { status: "ok", done: "approved" },
  deny: { status: "denied", done: "denied" },
  escalate: { status: "held", done: "escalated" },
} as const;

/** Lets a call run, refuses it, or holds it until a rule, a supervisor or a person decides. */
export class ApprovalCallPolicy implements CallPolicy {
  readonly #deps: Dependencies;
  readonly #retries = new ExpectedRetries();
  readonly #turns = new Map<AgentContext, TurnHooks>();

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  checkOpen(): void {
    this.#deps.stop.check();
  }

  admit(call: PolicyCall): Promise<string | undefined> | undefined {
    const { tool, caller } = call;
    const { principal } = caller;
    if (principal.acting) return this.#admitAgent(call, principal.acting);
    // The operator may decide any approval, so asking would only be asking them twice.
    if (principal === OPERATOR) return undefined;
    if ((principal.approval ?? "dangerous") === "dangerous" && !tool.dangerous) return this.#admitUnheld(call);
    // Consume an expected retry even if this call needs no approval, so that it can't be saved for a call that does.
    const continues = this.#takeRetry(call);
    const reason = reasonToHold(tool, principal, this.taintedBy(principal));
    if (reason === undefined) return continues ? undefined : this.#admitUnheld(call);
    return continues ? Promise.resolve("continues a call that was let through") : this.#hold(call, reason);
  }

  received({ principal }: Caller, { trust, name }: Callable): void {
    if (trust !== "ours") this.taint(principal, name);
  }

  /** Registers an agent's turn while `work` runs. Every copy of its principal shares the same `acting` object. */
  async withTurn<Result>(acting: AgentContext, hooks: TurnHooks, work: () => Promise<Result>): Promise<Result> {
    this.#turns.set(acting, hooks);
    try {
      return await work();
    } finally {
      this.#turns.delete(acting);
    }
  }

  /** Taints an agent's conversation, or a key whose approval policy is "tainted". Ignores other principals. */
  taint({ id, approval, acting }: Principal, source: string): void {
    if (!acting && approval !== "tainted") return;
    const short = source.slice(0, 200).replace(/\?.*/, "");
    if (acting) this.#turns.get(acting)?.taint(short);
    else this.#deps.taints.taint(id, short);
  }

  /** The source of a principal's taint, if it has one. An agent outside a registered turn always counts as tainted. */
  taintedBy({ id, acting }: Principal): string | undefined {
    if (!acting) return this.#deps.taints.taintedBy(id);
    const turn = this.#turns.get(acting);
    return turn ? turn.taintedBy() : "an unknown turn";
  }

  expectRetry(call: PolicyCall, asked: Json<JsonObject>): void {
    if (call.caller.via !== "mcp") return;
    if (!call.tool.dangerous && (call.caller.principal.approval ?? "dangerous") === "dangerous") return;
    this.#retries.expect(fingerprintOf(call, call.tool), asked, this.#deps.limits.question_timeout);
  }

  /**
   * Consumes the expected retry of a call that returned `input_required`. Only a 2026 client can retry: an older one's
   * answers are dropped on the way, and the tool would start again from the beginning.
   */
  #takeRetry(call: PolicyCall): boolean {
    const { params, caller, tool } = call;
    if (caller.era !== "modern" || !(params.get("inputResponses") ?? params.get("requestState"))) return false;
    return this.#retries.take(fingerprintOf(call, tool), params);
  }

  #admitUnheld(call: PolicyCall): Promise<undefined> | undefined {
    return this.#supersede(call, "the call no longer needed approval, and ran");
  }

  /** Closes any unused approval of an identical earlier call, so that it can't run the call a second time. */
  #supersede(call: PolicyCall, reason: string): Promise<undefined> | undefined {
    const { queue } = this.#deps;
    if (!queue.hasUnused(call.caller.principal.id, call.tool.name)) return undefined;
    const identity = identityOf(call);
    return queue.supersede(identity, reason).then(() => void this.#checkAgain(call, identity.fingerprint));
  }

  #admitAgent(call: PolicyCall, acting: AgentContext): Promise<string> | undefined {
    const { tool, caller } = call;
    const turn = this.#turns.get(acting);
    if (!turn)
      throw new PosternError(
        "denied",
        `${tool.name} was not run: the agent "${acting.agent}" has no such turn under way.`,
      );
    const reads = onlyReads(tool.effects);
    const reason = reasonToHold(tool, caller.principal, turn.taintedBy());
    if (!reads && acting.tier === "restricted")
      throw new PosternError("denied", `${tool.name} was not run: a restricted agent may only read.`);
    if (acting.dryRun && (reason || !reads)) {
      throw new PosternError("suppressed", `${tool.name} was not run, as this is a trial. Carry on as if it had been.`);
    }
    if (reason) return this.#hold(call, reason);
    return reads || acting.tier === "autonomous" ? undefined : this.#supervise(call, turn);
  }

  /** A supervised agent's ordinary write goes to its supervisor, and to a person if it has none or that escalates. */
  async #supervise(call: PolicyCall, turn: TurnHooks): Promise<string> {
    const { tool, params, caller } = call;
    const fingerprint = fingerprintOf(call, tool);
    const description = String(tool.definition.get("description")?.value ?? "");
    const proposed = {
      tool: tool.name,
      description,
      effects: tool.effects,
      arguments: canonical(params.get("arguments") ?? EMPTY_OBJECT),
    };
    // Skip the supervisor if a rule or an active approval covers the call, so that a repeat can't overturn a denial.
    const settled = this.#deps.queue.isActive(fingerprint) || this.#ruleFor(call);
    const review = settled ? undefined : await turn.review(proposed);
    if (!review) return this.#hold(call, "the agent is supervised");
    const { by, verdict, reason } = review;
    const { status, done } = REVIEWED[verdict];
    const detail = await this.#recordDecision(
      call,
      `agent:${by}`,
      status,
      `${done} for ${caller.principal.name} by its supervisor ${by}${reason && `: ${reason}`}`,
    );
    this.#checkAgain(call, fingerprint);
    if (verdict === "deny") throw new PosternError("denied", `${tool.name} was ${detail}`);
    return verdict === "approve" ? detail : this.#hold(call, `it was ${detail}`);
  }

  async #recordDecision(
    { tool, caller }: PolicyCall,
    by: string,
    status: AuditStatus,
    detail: string,
  ): Promise<string> {
    const principal = { id: by, name: by, acting: caller.principal.acting };
    await this.#deps.audit.record({
      category: "approval",
      name: tool.name,
      server: tool.server,
      principal,
      via: caller.via,
      status,
      detail,
    });
    return detail;
  }

  #ruleFor({ caller, tool }: PolicyCall): Rule | undefined {
    return this.#deps.rules.covering(caller.principal.name, tool.names);
  }

  #recordRule(call: PolicyCall, { id }: Rule): Promise<string> {
    return this.#recordDecision(
      call,
      `rule:${id}`,
      "ok",
      `approved for ${call.caller.principal.name} by the rule ${id}`,
    );
  }

  async #hold(call: PolicyCall, reason: string): Promise<string> {
    const rule = this.#ruleFor(call);
    if (rule) {
      await this.#supersede(call, `the call ran under the rule ${rule.id}`);
      return this.#recordRule(call, rule);
    }
    const identity = identityOf(call);
    const wait = (): Promise<string> => this.#awaitApproval(call, identity, reason);
    return call.caller.principal.acting ? this.#deps.agentHolds.during(identity.fingerprint, wait) : wait();
  }

  async #awaitApproval(call: PolicyCall, identity: CallIdentity, reason: string): Promise<string> {
    const { queue } = this.#deps;
    const { tool, params, caller } = call;
    const { principal, via } = caller;
    if (caller.cancellation.reason && principal.acting) throw caller.cancellation.reason;
    const approval = await queue.join(
      {
        ...identity,
        caller: principal.name,
        caused_by: JSON.stringify([principal.id, ...(principal.acting?.causedBy ?? [])]),
        source: via,
        tool: tool.name,
        server: tool.server ?? null,
        effects: JSON.stringify(tool.effects),
        held_because: reason,
      },
      params.get("arguments") ?? EMPTY_OBJECT,
    );
    await awaitDecision(this.#deps, approval, call, principal.acting && this.#turns.get(principal.acting));
    await this.#deps.store.catchUp();
    // Check the emergency stop first: its cancellation says the call may have had an effect, but this call never ran.
    this.checkOpen();
    if (caller.cancellation.reason) throw caller.cancellation.reason;
    // Keep the approval for the client's next attempt, since this one could not receive the result.
    if (caller.gone) throw new PosternError("cancelled", `The client left while ${approval.id} was awaited.`);
    let rule: Rule | undefined;
    const approver = (): string | undefined => {
      rule = this.#ruleFor(call);
      return rule && `rule:${rule.id}`;
    };
    if (await queue.claim(approval, () => this.#checkAgain(call, identity.fingerprint), approver))
      return `${rule ? await this.#recordRule(call, rule) : `approved by ${approval.decided_by}`} (${approval.id})`;
    if (approval.status === "denied") await queue.denialDelivered(approval);
    throw refusalFor(approval, this.#deps.pageOf?.(approval.id));
  }

  /** After a wait, throws on an emergency stop, a cancellation, or a tool that changed or is not granted. */
  #checkAgain(call: PolicyCall, fingerprint: string): void {
    this.checkOpen();
    if (call.caller.cancellation.reason) throw call.caller.cancellation.reason;
    const tool = call.current();
    if (!tool) throw new PosternError("not_found", `Tool ${call.tool.name} not found`);
    if (fingerprintOf(call, tool) === fingerprint) return;
    throw new PosternError(
      "denied",
      `${tool.name} changed while the call waited, so the approval does not cover it. Repeat the call to ask again.`,
    );
  }
}
