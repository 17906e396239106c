import { randomBytes } from "node:crypto";
import {
  type Auditor,
  CHAT_PREFIX,
  foldCase,
  type Invocation,
  isDelegatedPair,
  type Logger,
  OPERATOR,
  type Page,
  PosternError,
  type Principal,
  personOf,
} from "@postern/core";
import type { Json } from "@postern/mcp-wire";
import type { Limits } from "../limits.js";
import type { ApprovalRow } from "../tables.js";
import {
  type Approval,
  ApprovalTable,
  type ApprovalTableOptions,
  couldRun,
  type ListedStatus,
} from "./approval-table.js";
import { describeGrant, type GrantChoice, grantOf, refuseChoice } from "./script-grant.js";

export interface QueueOptions extends ApprovalTableOptions {
  audit: Auditor;
  limits: Limits;
  logger: Logger;
  /** Whether a caller can no longer come back for an approval, as when its key is revoked or has expired. */
  hasEnded(callerId: string): boolean;
  /** The principal with that id, even if it has ended. */
  principalOf?(id: string): Principal | undefined;
  /** A call has begun to wait. */
  onPending(approval: ApprovalRow): void;
}

export type ApprovalRequest = Omit<
  ApprovalRow,
  "id" | "status" | "created_at" | "expires_at" | "decided_by" | "decided_at" | "reason" | "granted"
>;

/** The fields by which a call is matched to its approvals. */
export type CallIdentity = Pick<ApprovalRow, "caller_id" | "fingerprint" | "call_digest">;

/** Once a caller has been told of a denial, repeats of the call are denied for this long without asking again. */
export const DENIAL_REMEMBERED_MS = 300_000;
const SWEEP_EVERY_MS = 1000;

const CALLER_ENDED = "its caller no longer has access";

/** The durable queue of held calls. Changes are serialised across replicas, and stored before they are acted on. */
export class ApprovalQueue {
  /** Set at shutdown, when no decision can arrive any more. */
  waitsEnded = false;
  readonly #options: QueueOptions;
  readonly #table: ApprovalTable;
  readonly #sweeper: NodeJS.Timeout;
  #prunedAt = 0;

  static async open(options: QueueOptions): Promise<ApprovalQueue> {
    const queue = new ApprovalQueue(options);
    await queue.#table.cache.reload();
    await queue.#expireDue();
    return queue;
  }

  private constructor(options: QueueOptions) {
    this.#options = options;
    this.#table = new ApprovalTable(options);
    const sweep = (): Promise<void> => this.#expireDue().then(() => this.#prune());
    this.#sweeper = setInterval(
      () => sweep().catch((err: unknown) => options.logger.warn({ err }, "Approvals could not be expired")),
      SWEEP_EVERY_MS,
    ).unref();
  }

  /** The active approval with this call's fingerprint, or else a new pending one. */
  join(request: ApprovalRequest, args: Json): Promise<ApprovalRow> {
    return this.#table.cache.run(async () => {
      await this.#expire();
      return this.#table.active.get(request.fingerprint) ?? this.#create(request, args);
    });
  }

  /** Whether a call with this fingerprint is waiting for a person, or has their decision. */
  isActive(fingerprint: string): boolean {
    return this.#table.active.get(fingerprint) !== undefined;
  }

  /** Whether the caller has any call to this tool that could still be approved or run. */
  hasUnused(callerId: string, tool: string): boolean {
    const open = this.#table.active.of(callerId);
    return open !== undefined && [...open].some((approval) => approval.tool === tool && couldRun(approval));
  }

  /** The name that the caller gives itself, if it is an OAuth client. */
  clientOf(callerId: string): string | null {
    return this.#options.principalOf?.(callerId)?.delegation?.clientName ?? null;
  }

  /** Whether a person could still decide the approval. */
  isPending(approval: ApprovalRow): boolean {
    return approval.status === "pending" && !this.#isDue(approval);
  }

  /** Calls `listener` when the approval's status changes. Returns the function that unsubscribes it. */
  watch(approval: ApprovalRow, listener: () => void): () => void {
    return this.#table.watch(approval, listener);
  }

  /** Calls `listener` when any approval is added or changes its status. Returns the function that unsubscribes it. */
  onChange(listener: () => void): () => void {
    this.#table.listeners.add(listener);
    return () => this.#table.listeners.delete(listener);
  }

  /** The approvals that are pending, or approved and not yet used. Oldest first. */
  unused(): ApprovalRow[] {
    return this.#table.active
      .all()
      .filter(couldRun)
      .sort((one, other) => one.created_at - other.created_at);
  }

  /** Ends every held call's wait, so that its caller is told to repeat it. The approvals stay pending. */
  endWaits(): void {
    this.waitsEnded = true;
    this.#table.notifyAll();
  }

  /**
   * Marks an approval as used, and resolves true for only one of any concurrent claimants. If it is still pending,
   * `approver` may name what lets it run. `check` runs under the lock, and if it throws the approval stays
   * unused.
   */
  claim(approval: ApprovalRow, check: () => void, approver: () => string | undefined): Promise<boolean> {
    return this.#table.cache.run(async () => {
      await this.#expire();
      const by = approval.status === "pending" ? approver() : undefined;
      if (approval.status !== "approved" && !by) return false;
      check();
      await this.#table.change(approval, { status: "used", ...(by && { decided_by: by, decided_at: Date.now() }) });
      await this.#supersede(approval, `the call ran under ${approval.id}`);
      return true;
    });
  }

  /** Closes the approvals of a call that is about to run without them, so that none can run it a second time. */
  supersede(call: CallIdentity, reason: string): Promise<void> {
    return this.#table.cache.run(() => this.#supersede(call, reason));
  }

  /** Cancels the pending or approved approvals that match `which`. */
  cancel(which: (approval: ApprovalRow) => boolean, reason: string = CALLER_ENDED): Promise<void> {
    return this.#table.cache.run(async () => {
      for (const approval of this.#table.active.all())
        if (couldRun(approval) && which(approval)) await this.#cancel(approval, reason);
    });
  }

  /** The fingerprints of agents' calls that could still be approved or run. */
  agentFingerprints(): string[] {
    return this.#table.active
      .all()
      .filter(({ status, caller_id }) => status !== "denied" && caller_id.startsWith("agent:"))
      .map(({ fingerprint }) => fingerprint);
  }

  /** Cancels the approval of an agent's call that is no longer waiting. A denial is kept. */
  withdraw(fingerprint: string): Promise<void> {
    return this.#table.cache.run(async () => {
      const approval = this.#table.active.get(fingerprint);
      if (approval && approval.status !== "denied")
        await this.#end(approval, "cancelled", "was cancelled with its turn");
    });
  }

  /** Notes that the caller has been told of a denial. */
  denialDelivered(approval: ApprovalRow): Promise<void> {
    return this.#table.cache.run(() =>
      this.#table.change(approval, { expires_at: Math.min(approval.expires_at, Date.now() + DENIAL_REMEMBERED_MS) }),
    );
  }

  decide(
    id: string,
    status: "approved" | "denied",
    { reason, ...choice }: { reason?: string | undefined } & GrantChoice,
    { principal, via }: Invocation,
  ): Promise<Approval> {
    return this.#table.cache.run(async () => {
      await this.#expire();
      const approval = this.#table.cache.get(id) ?? (await this.#table.read(id));
      const causeIds: string[] = principal === OPERATOR ? [] : JSON.parse(approval.caused_by);
      if (causeIds.includes(principal.id)) {
        throw new PosternError(
          "forbidden",
          `The key "${principal.name}" caused ${id}, so it can't decide it. Use another key, or the CLI on the gateway's host.`,
        );
      }
      const causes = causeIds.flatMap((each) => this.#options.principalOf?.(each) ?? []);
      const spokeInChat = causeIds.map(foldCase).includes(foldCase(CHAT_PREFIX + personOf(principal)));
      if (spokeInChat || causes.some((cause) => isDelegatedPair(cause, principal))) {
        throw new PosternError(
          "forbidden",
          `"${principal.name}" acts for the person who caused ${id}, so it can't decide it. Ask someone else, or use the CLI on the gateway's host.`,
        );
      }
      // An approval that has not been used yet can still be taken back.
      if (approval.status !== "pending" && !(approval.status === "approved" && status === "denied")) {
        const decider = approval.decided_by ? `; it was decided by ${approval.decided_by}` : "";
        throw new PosternError(
          "conflict",
          `${id} is already ${approval.status}${decider}${approval.reason ? `: ${approval.reason}` : "."}`,
        );
      }
      const isGrant = status === "approved" && approval.script_id !== null;
      if (!isGrant) refuseChoice(id, choice);
      const grant = isGrant ? grantOf(id, (await this.#table.read(id)).arguments, choice) : undefined;
      const what = grant ? ` (the script ${approval.script_id}: ${describeGrant(grant)})` : "";
      const detail = `${status} ${id} for ${approval.caller}${what}${reason ? `: ${reason}` : ""}`;
      await this.#options.audit.record({
        ...subjectOf(approval),
        principal,
        via,
        status: status === "approved" ? "ok" : "denied",
        detail,
      });
      const decided_at = Date.now();
      const expires_at = decided_at + this.#options.limits.approval_timeout;
      await this.#table.change(approval, {
        status,
        decided_by: principal.name,
        decided_at,
        reason: reason ?? null,
        granted: grant ? JSON.stringify(grant) : null,
        expires_at,
      });
      return this.#table.read(id);
    });
  }

  async get(id: string): Promise<Approval> {
    await this.#expireDue();
    return this.#table.read(id);
  }

  /** An approval to wait for or claim: while it is active, the object that follows its changes. */
  async current(id: string): Promise<ApprovalRow> {
    await this.#expireDue();
    return this.#table.cache.run(async () => this.#table.cache.get(id) ?? this.#table.read(id));
  }

  async list(status: ListedStatus, page: Page, order: "asc" | "desc" = "desc"): ReturnType<ApprovalTable["list"]> {
    await this.#expireDue();
    return this.#table.list(status, page, order);
  }

  close(): Promise<void> {
    clearInterval(this.#sweeper);
    return this.#table.cache.idle();
  }

  async #create(request: ApprovalRequest, args: Json): Promise<ApprovalRow> {
    const { limits, onPending } = this.#options;
    const waiting = [...(this.#table.active.of(request.caller_id) ?? [])].filter(({ status }) => status === "pending");
    if (waiting.length >= limits.approvals_per_key) {
      const message = `"${request.caller}" already has ${waiting.length} calls waiting for approval (limits.approvals_per_key).`;
      throw new PosternError("rate_limited", message, { retryAfterSeconds: 60 });
    }
    if (Buffer.byteLength(args.text) > limits.approval_size) {
      throw new PosternError(
        "too_large",
        `This call needs approval, but its arguments are larger than limits.approval_size (${limits.approval_size} bytes).`,
      );
    }
    const created_at = Date.now();
    const undecided = { status: "pending", decided_by: null, decided_at: null, reason: null, granted: null } as const;
    const approval: ApprovalRow = {
      ...request,
      ...undecided,
      id: `apr_${randomBytes(6).toString("hex")}`,
      created_at,
      expires_at: created_at + limits.approval_timeout,
    };
    await this.#table.insert(approval, args);
    onPending(approval);
    return approval;
  }

  #isDue(approval: ApprovalRow): boolean {
    return approval.expires_at <= Date.now() || (couldRun(approval) && this.#options.hasEnded(approval.caller_id));
  }

  async #expireDue(): Promise<void> {
    if (this.#table.active.all().some((approval) => this.#isDue(approval)))
      await this.#table.cache.run(() => this.#expire());
  }

  /** Ends the approvals that have expired or whose caller has lost access. It runs before one is shown or decided. */
  async #expire(): Promise<void> {
    for (const approval of this.#table.active.all()) {
      if (!this.#isDue(approval)) continue;
      if (approval.status === "denied") this.#table.cache.set(approval.id, undefined);
      else if (approval.expires_at <= Date.now()) await this.#end(approval, "expired", "expired");
      else await this.#cancel(approval, CALLER_ENDED);
    }
  }

  #cancel(approval: ApprovalRow, reason: string): Promise<void> {
    return this.#end(approval, "cancelled", "was cancelled", reason);
  }

  async #supersede({ caller_id, fingerprint, call_digest }: CallIdentity, reason: string): Promise<void> {
    for (const approval of [...(this.#table.active.of(caller_id) ?? [])]) {
      const isSameCall = approval.fingerprint === fingerprint || (call_digest && approval.call_digest === call_digest);
      if (isSameCall && couldRun(approval)) await this.#end(approval, "used", "was closed", reason);
    }
  }

  async #end(
    approval: ApprovalRow,
    status: "expired" | "cancelled" | "used",
    how: string,
    reason?: string,
  ): Promise<void> {
    await this.#options.audit.record({
      ...subjectOf(approval),
      principal: undefined,
      via: approval.source,
      status: "cancelled",
      detail: `${approval.id} for ${approval.caller} ${how} while ${approval.status}${reason ? `: ${reason}` : ""}`,
    });
    await this.#table.change(approval, { status, ...(reason && { reason }) });
  }

  async #prune(): Promise<void> {
    if (Date.now() - this.#prunedAt < 3_600_000) return;
    this.#prunedAt = Date.now();
    await this.#table.deleteExpiredBefore(Date.now() - this.#options.limits.audit_retention);
  }
}

function subjectOf({ tool, server }: ApprovalRow): { category: "approval"; name: string; server: string | undefined } {
  return { category: "approval", name: tool, server: server ?? undefined };
}
