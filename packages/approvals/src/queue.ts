import { randomBytes } from "node:crypto";
import { type Auditor, type Invocation, type Limits, type Logger, OPERATOR, PosternError } from "@postern/core";
import type { Vault } from "@postern/credentials";
import { canonical, Json, type JsonObject } from "@postern/mcp-wire";
import type { Mirror, Store } from "@postern/store";
import { APPROVAL_COLUMNS, type ApprovalRow, type Database } from "./tables.js";

export interface QueueOptions {
  store: Store;
  db: Database;
  vault: Vault;
  audit: Auditor;
  limits: Limits;
  logger: Logger;
  /** A call has begun to wait. */
  onPending(approval: ApprovalRow): void;
}

export type ApprovalRequest = Omit<
  ApprovalRow,
  "id" | "status" | "created_at" | "expires_at" | "decided_by" | "decided_at" | "reason"
>;

export interface Approval extends ApprovalRow {
  arguments: Json<JsonObject>;
}

/** Once its caller has heard a denial, repeats get the same answer for this long, and don't trouble anyone. */
const DENIAL_STANDS_MS = 300_000;
const SWEEP_EVERY_MS = 1000;

const placeOf = (id: string): string => `approval ${id}`;

/** The durable queue of held calls. Every change is made in turn, and stored before it is acted on. */
export class ApprovalQueue {
  /** Set at shutdown, when nobody can bring a decision any more. */
  waitsEnded = false;
  readonly #options: QueueOptions;
  readonly #changes: Mirror;
  /** Those that a repeat of the call would join, by fingerprint. A row is changed in place. */
  readonly #open = new Map<string, ApprovalRow>();
  readonly #waiters = new Map<ApprovalRow, Set<() => void>>();
  readonly #sweeper: NodeJS.Timeout;
  #prunedAt = 0;

  static async open(options: QueueOptions): Promise<ApprovalQueue> {
    const queue = new ApprovalQueue(options);
    await queue.#changes.reload();
    await queue.#expireDue();
    return queue;
  }

  private constructor(options: QueueOptions) {
    this.#options = options;
    this.#changes = options.store.mirror(["approvals"], (ids) => this.#load(ids));
    const sweep = (): Promise<void> => this.#expireDue().then(() => this.#prune());
    this.#sweeper = setInterval(
      () => sweep().catch((err: unknown) => options.logger.warn({ err }, "Approvals could not be expired")),
      SWEEP_EVERY_MS,
    ).unref();
  }

  /** The approval for this very call: the one that is open, or else a new one. */
  join(request: ApprovalRequest, args: Json): Promise<ApprovalRow> {
    return this.#changes.run(async () => {
      await this.#expire();
      return this.#open.get(request.fingerprint) ?? this.#create(request, args);
    });
  }

  /** Whether this very call is before a person, or has their answer. */
  isOpen(fingerprint: string): boolean {
    return this.#open.has(fingerprint);
  }

  /** Tells `listener` when the approval's status changes. Gives the function that stops that. */
  watch(approval: ApprovalRow, listener: () => void): () => void {
    const listeners = this.#waiters.get(approval) ?? new Set();
    this.#waiters.set(approval, listeners.add(listener));
    return () => listeners.delete(listener) && listeners.size === 0 && this.#waiters.delete(approval);
  }

  /** Has every held call told to come back. Its approval stays. */
  endWaits(): void {
    this.waitsEnded = true;
    for (const listeners of this.#waiters.values()) for (const listener of listeners) listener();
  }

  /** Spends an approval. Of all who try, one is told yes. `check` runs in turn, and what it throws spends nothing. */
  claim(approval: ApprovalRow, check: () => void): Promise<boolean> {
    return this.#changes.run(async () => {
      await this.#expire();
      if (approval.status !== "approved") return false;
      check();
      await this.#change(approval, { status: "used" });
      return true;
    });
  }

  /** The fingerprints of agents' calls that could still be approved or run. */
  ofAgents(): string[] {
    return [...this.#open.values()]
      .filter(({ status, caller_id }) => status !== "denied" && caller_id.startsWith("agent:"))
      .map(({ fingerprint }) => fingerprint);
  }

  /** Ends the approval of a call that nothing waits for any more. A denial stands. */
  withdraw(fingerprint: string): Promise<void> {
    return this.#changes.run(async () => {
      const approval = this.#open.get(fingerprint);
      if (approval && approval.status !== "denied")
        await this.#end(approval, "cancelled", "was cancelled with its turn");
    });
  }

  /** Notes that the caller has been told of a denial. */
  denialHeard(approval: ApprovalRow): Promise<void> {
    return this.#changes.run(() =>
      this.#change(approval, { expires_at: Math.min(approval.expires_at, Date.now() + DENIAL_STANDS_MS) }),
    );
  }

  decide(
    id: string,
    status: "approved" | "denied",
    reason: string | undefined,
    { principal, via }: Invocation,
  ): Promise<Approval> {
    return this.#changes.run(async () => {
      await this.#expire();
      const approval = [...this.#open.values()].find((row) => row.id === id) ?? (await this.get(id));
      if (principal !== OPERATOR && (JSON.parse(approval.caused_by) as string[]).includes(principal.id)) {
        throw new PosternError(
          "forbidden",
          `The key "${principal.name}" caused ${id}, so it can't decide it. Use another key, or the CLI on the gateway's host.`,
        );
      }
      // An approval that has not been used yet can still be taken back.
      if (approval.status !== "pending" && !(approval.status === "approved" && status === "denied")) {
        throw new PosternError(
          "conflict",
          `${id} is already ${approval.status}${approval.decided_by ? `; it was decided by ${approval.decided_by}` : ""}.`,
        );
      }
      const detail = `${status} ${id} for ${approval.caller}${reason ? `: ${reason}` : ""}`;
      await this.#options.audit.record({
        ...subjectOf(approval),
        principal,
        via,
        status: status === "approved" ? "ok" : "denied",
        detail,
      });
      const decided_at = Date.now();
      const expires_at = decided_at + this.#options.limits.approval_timeout;
      await this.#change(approval, {
        status,
        decided_by: principal.name,
        decided_at,
        reason: reason ?? null,
        expires_at,
      });
      return this.get(id);
    });
  }

  async get(id: string): Promise<Approval> {
    const row = await this.#options.db.selectFrom("approvals").selectAll().where("id", "=", id).executeTakeFirst();
    if (!row) throw new PosternError("not_found", `There is no approval "${id}".`);
    return this.#unsealed(row);
  }

  /** Newest first. */
  async list(status: ApprovalRow["status"] | undefined, limit: number): Promise<Approval[]> {
    await this.#expireDue();
    const all = this.#options.db.selectFrom("approvals").selectAll().orderBy("created_at", "desc").limit(limit);
    return (await (status ? all.where("status", "=", status) : all).execute()).map((row) => this.#unsealed(row));
  }

  close(): Promise<void> {
    clearInterval(this.#sweeper);
    return this.#changes.idle();
  }

  #unsealed({ sealed_arguments, ...row }: ApprovalRow & { sealed_arguments: string }): Approval {
    return { ...row, arguments: Json.trusted(this.#options.vault.unseal(sealed_arguments, placeOf(row.id))) };
  }

  async #create(request: ApprovalRequest, args: Json): Promise<ApprovalRow> {
    const { db, vault, limits, onPending } = this.#options;
    const waiting = [...this.#open.values()].filter(
      ({ status, caller_id }) => status === "pending" && caller_id === request.caller_id,
    );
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
    const undecided = { status: "pending", decided_by: null, decided_at: null, reason: null } as const;
    const approval: ApprovalRow = {
      ...request,
      ...undecided,
      id: `apr_${randomBytes(6).toString("hex")}`,
      created_at,
      expires_at: created_at + limits.approval_timeout,
    };
    // As the approval is bound to them: no padding or escape can hide anything from whoever reads them.
    const sealed_arguments = await vault.seal(canonical(args), placeOf(approval.id));
    await db
      .insertInto("approvals")
      .values({ ...approval, sealed_arguments })
      .execute();
    this.#open.set(approval.fingerprint, approval);
    onPending(approval);
    return approval;
  }

  async #change(approval: ApprovalRow, changes: Partial<ApprovalRow>): Promise<void> {
    // The database may have taken the lock away, and another replica spent the approval since.
    const asKnown = this.#options.db
      .updateTable("approvals")
      .where("id", "=", approval.id)
      .where("status", "=", approval.status);
    if (!(await asKnown.set(changes).executeTakeFirst()).numUpdatedRows)
      throw new PosternError("unavailable", `${approval.id} was changed by another replica meanwhile. Try again.`);
    this.#apply(approval, changes);
  }

  #apply(approval: ApprovalRow, changes: Partial<ApprovalRow>): void {
    const { status, fingerprint } = approval;
    Object.assign(approval, changes);
    if (approval.status === status) return;
    const isSpent = ["used", "expired", "cancelled"].includes(approval.status);
    if (isSpent && this.#open.get(fingerprint) === approval) this.#open.delete(fingerprint);
    // The newest first, since an older waiter's client is the more likely to have given up.
    for (const listener of [...(this.#waiters.get(approval) ?? [])].reverse()) listener();
  }

  async #load(ids: readonly string[] | undefined): Promise<void> {
    const held = new Map([...this.#open.values()].map((approval) => [approval.id, approval]));
    const rows = await this.#options.db
      .selectFrom("approvals")
      .select(APPROVAL_COLUMNS)
      .where((is) => {
        if (ids) return is("id", "in", ids);
        const stands = is("status", "=", "denied").and("expires_at", ">", Date.now());
        return is.or([is("status", "in", ["pending", "approved"]), stands, is("id", "in", [...held.keys()])]);
      })
      .orderBy("created_at")
      .execute();
    for (const row of rows) {
      const known = held.get(row.id);
      const stands = row.status === "denied" && row.expires_at > Date.now();
      if (known) this.#apply(known, row);
      else if (stands || row.status === "pending" || row.status === "approved") this.#open.set(row.fingerprint, row);
    }
  }

  async #expireDue(): Promise<void> {
    if ([...this.#open.values()].some(({ expires_at }) => expires_at <= Date.now()))
      await this.#changes.run(() => this.#expire());
  }

  async #expire(): Promise<void> {
    for (const approval of this.#open.values()) {
      if (approval.expires_at > Date.now()) continue;
      if (approval.status === "denied") this.#open.delete(approval.fingerprint);
      else await this.#end(approval, "expired", "expired");
    }
  }

  async #end(approval: ApprovalRow, status: "expired" | "cancelled", how: string): Promise<void> {
    await this.#options.audit.record({
      ...subjectOf(approval),
      principal: undefined,
      via: approval.source,
      status: "cancelled",
      detail: `${approval.id} for ${approval.caller} ${how} while ${approval.status}`,
    });
    await this.#change(approval, { status });
  }

  async #prune(): Promise<void> {
    if (Date.now() - this.#prunedAt < 3_600_000) return;
    this.#prunedAt = Date.now();
    await this.#options.db
      .deleteFrom("approvals")
      .where("expires_at", "<", Date.now() - this.#options.limits.audit_retention)
      .execute();
  }
}

function subjectOf({ tool, server }: ApprovalRow): { category: "approval"; name: string; server: string | undefined } {
  return { category: "approval", name: tool, server: server ?? undefined };
}
