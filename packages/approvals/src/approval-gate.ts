import { hash } from "node:crypto";
import { type Auditor, type Limits, OPERATOR, PosternError } from "@postern/core";
import { type Caller, canonical, EMPTY_OBJECT, type Json, type JsonObject } from "@postern/mcp-wire";
import type { Gate, GatedCall, Target, Tool } from "@postern/tool-registry";
import type { EmergencyStop } from "./emergency-stop.js";
import { awaitDecision, refusalFor } from "./hold.js";
import type { Marks } from "./marks.js";
import { isSearch, reasonToHold } from "./policy.js";
import type { ApprovalQueue } from "./queue.js";
import type { Rules } from "./rules.js";

export interface GateParts {
  queue: ApprovalQueue;
  rules: Rules;
  marks: Marks;
  stop: EmergencyStop;
  audit: Auditor;
  limits: Limits;
}

/** What an approval is bound to. Key order and spacing make no difference; a single digit does. */
function fingerprintOf({ caller, params }: GatedCall, tool: Tool): string {
  const args = params.get("arguments") ?? EMPTY_OBJECT;
  return hash(
    "sha256",
    JSON.stringify([caller.principal.id, tool.backend, canonical(tool.definition), canonical(args)]),
  );
}

/** What the retry of a call must bring, and by when. */
interface Retry {
  state: unknown;
  questions: string[];
  until: number;
}

/** Whether a request takes up where the tool left off. With other state or answers, it would do an earlier step again. */
function takesUp({ state, questions, until }: Retry, params: Json<JsonObject>): boolean {
  if (until <= Date.now() || params.get("requestState")?.value !== state) return false;
  const answered = [...(params.get("inputResponses")?.members.keys() ?? [])];
  return state !== undefined || (answered.length > 0 && answered.every((key) => questions.includes(key)));
}

/** The pipeline's gate: the gateway, not the model, decides what runs. */
export class ApprovalGate implements Gate {
  readonly #parts: GateParts;
  /** Calls that were let through and came back with a question, by fingerprint. */
  readonly #retries = new Map<string, Retry>();

  constructor(parts: GateParts) {
    this.#parts = parts;
  }

  checkOpen(): void {
    this.#parts.stop.check();
  }

  admit(call: GatedCall): Promise<string> | undefined {
    const { tool, caller } = call;
    const { principal } = caller;
    const policy = principal.approval ?? "dangerous";
    // The operator may decide any approval, so asking would only be asking them twice.
    if ((policy === "dangerous" && !tool.dangerous) || principal === OPERATOR) return undefined;
    // Taken even where it is not needed, so that it can't be saved for when it is.
    const continues = this.#takeRetry(call);
    const reason = reasonToHold(tool, policy, this.#parts.marks.markedBy(principal.id));
    if (reason === undefined || isSearch(tool)) return undefined;
    return continues ? Promise.resolve("continues a call that was let through") : this.#hold(call, reason);
  }

  received({ principal }: Caller, { trust, name }: Target): void {
    if (principal.approval === "tainted" && trust !== "ours")
      this.#parts.marks.mark(principal.id, name.slice(0, 200).replace(/\?.*/, ""));
  }

  expectRetry(call: GatedCall, asked: Json<JsonObject>): void {
    if (call.caller.via !== "mcp") return;
    if (!call.tool.dangerous && (call.caller.principal.approval ?? "dangerous") === "dangerous") return;
    for (const [fingerprint, { until }] of this.#retries) if (until < Date.now()) this.#retries.delete(fingerprint);
    this.#retries.set(fingerprintOf(call, call.tool), {
      state: asked.get("requestState")?.value ?? undefined,
      questions: [...(asked.get("inputRequests")?.members.keys() ?? [])],
      until: Date.now() + this.#parts.limits.question_timeout,
    });
  }

  /** Only a 2026 client retries: another's answers are dropped on the way, and the tool would start afresh. */
  #takeRetry(call: GatedCall): boolean {
    const { params, caller, tool } = call;
    if (caller.era !== "modern" || !(params.get("inputResponses") ?? params.get("requestState"))) return false;
    const fingerprint = fingerprintOf(call, tool);
    const retry = this.#retries.get(fingerprint);
    return retry !== undefined && takesUp(retry, params) && this.#retries.delete(fingerprint);
  }

  async #hold(call: GatedCall, reason: string): Promise<string> {
    const { queue, rules, audit, limits } = this.#parts;
    const { tool, params, caller } = call;
    const { principal, via } = caller;
    const fingerprint = fingerprintOf(call, tool);

    const rule = rules.covering(principal.name, tool.names);
    if (rule) {
      const detail = `approved for ${principal.name} by the rule ${rule.id}`;
      await audit.record({
        category: "approval",
        name: tool.name,
        server: tool.server,
        principal: { id: rule.id, name: `rule:${rule.id}` },
        via,
        status: "ok",
        detail,
      });
      return detail;
    }

    const approval = await queue.join(
      {
        fingerprint,
        caller_id: principal.id,
        caller: principal.name,
        caused_by: JSON.stringify([principal.id]),
        source: via,
        tool: tool.name,
        server: tool.server ?? null,
        effects: JSON.stringify(tool.effects),
        held_because: reason,
      },
      params.get("arguments") ?? EMPTY_OBJECT,
    );
    await awaitDecision(queue, approval, caller, limits);
    // A stop tells the calls that it cancels that they may have had an effect. This one has had none.
    this.checkOpen();
    if (caller.cancellation.reason) throw caller.cancellation.reason;
    // An approval is not spent on a client that would never hear the result: its repeat will use it.
    if (caller.gone) throw new PosternError("cancelled", `The client left while ${approval.id} was awaited.`);
    if (await queue.claim(approval, () => this.#checkAgain(call, fingerprint)))
      return `approved by ${approval.decided_by} (${approval.id})`;
    if (approval.status === "denied") await queue.denialHeard(approval);
    throw refusalFor(approval);
  }

  /** Much may have changed during the wait. */
  #checkAgain(call: GatedCall, fingerprint: string): void {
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
