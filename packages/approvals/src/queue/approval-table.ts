import { type Page, PosternError } from "@postern/core";
import type { Vault } from "@postern/credentials";
import { canonical, Json, type JsonObject } from "@postern/mcp-wire";
import { type CacheChange, type Store, TableCache } from "@postern/store";
import { APPROVAL_COLUMNS, APPROVAL_SCHEMA, type ApprovalRow, type Database } from "../tables.js";
import { ActiveApprovals } from "./active-approvals.js";

export interface ApprovalTableOptions {
  store: Store;
  db: Database;
  vault: Vault;
}

export interface Approval extends ApprovalRow {
  arguments: Json<JsonObject>;
}

export type ListedStatus = ApprovalRow["status"] | "decided" | "all";

export const couldRun = ({ status }: ApprovalRow): boolean => status === "pending" || status === "approved";

const sealContextOf = (id: string): string => `approval ${id}`;

/** Stores approvals with their arguments sealed, keeps the active ones in memory, and tells waiting calls of changes. */
export class ApprovalTable {
  readonly active = new ActiveApprovals();
  /** The active approvals by id. Make every change inside `cache.run`. */
  readonly cache: TableCache<ApprovalRow, ApprovalRow>;
  /** Called when an approval is added or its status changes, here or on another replica. */
  readonly listeners = new Set<() => void>();
  readonly #db: Database;
  readonly #vault: Vault;
  readonly #waiters = new Map<ApprovalRow, Set<() => void>>();

  constructor({ store, db, vault }: ApprovalTableOptions) {
    this.#db = db;
    this.#vault = vault;
    this.cache = new TableCache({
      store,
      schema: APPROVAL_SCHEMA,
      table: "approvals",
      key: "id",
      columns: APPROVAL_COLUMNS,
      orderBy: "created_at",
      where: (is) =>
        is("status", "in", ["pending", "approved"]).or(is("status", "=", "denied").and("expires_at", ">", Date.now())),
      decode: (row, known) => this.#decode(row, known),
      onChange: (changes) => this.#reindex(changes),
    });
  }

  /** Calls `listener` when the approval's status changes. Returns the function that unsubscribes it. */
  watch(approval: ApprovalRow, listener: () => void): () => void {
    const listeners = this.#waiters.get(approval) ?? new Set();
    this.#waiters.set(approval, listeners.add(listener));
    return () => listeners.delete(listener) && listeners.size === 0 && this.#waiters.delete(approval);
  }

  notifyAll(): void {
    for (const listeners of this.#waiters.values()) for (const listener of listeners) listener();
  }

  async read(id: string): Promise<Approval> {
    const row = await this.#db.selectFrom("approvals").selectAll().where("id", "=", id).executeTakeFirst();
    if (!row) throw new PosternError("not_found", `There is no approval "${id}".`);
    return this.#unsealed(row);
  }

  /** Newest first. "decided" is all that no longer wait, by when they were decided or, failing that, made. */
  async list(
    status: ListedStatus,
    { limit, offset }: Page,
    order: "asc" | "desc",
  ): Promise<{ approvals: Approval[]; total: number }> {
    let matching = this.#db.selectFrom("approvals");
    if (status === "decided") matching = matching.where("status", "!=", "pending");
    else if (status !== "all") matching = matching.where("status", "=", status);
    const { total } = await matching.select(({ fn }) => fn.countAll<number>().as("total")).executeTakeFirstOrThrow();
    const rows = await matching
      .selectAll()
      .orderBy(
        ({ fn, ref }) => (status === "decided" ? fn.coalesce("decided_at", "created_at") : ref("created_at")),
        order,
      )
      .orderBy("id")
      .limit(limit)
      .offset(offset)
      .execute();
    return { approvals: rows.map((row) => this.#unsealed(row)), total };
  }

  async insert(approval: ApprovalRow, args: Json): Promise<void> {
    // Stored in the canonical form that is fingerprinted, so that no padding or escape hides anything from the
    // approver.
    const sealed_arguments = await this.#vault.seal(canonical(args), sealContextOf(approval.id));
    await this.#db
      .insertInto("approvals")
      .values({ ...approval, sealed_arguments })
      .execute();
    this.cache.apply(approval, approval);
  }

  async change(approval: ApprovalRow, changes: Partial<ApprovalRow>): Promise<void> {
    // Compare-and-set: the lock may have been lost, and another replica may have used the approval since.
    const asKnown = this.#db
      .updateTable("approvals")
      .where("id", "=", approval.id)
      .where("status", "=", approval.status);
    if (!(await asKnown.set(changes).executeTakeFirst()).numUpdatedRows)
      throw new PosternError("unavailable", `${approval.id} was changed by another replica meanwhile. Try again.`);
    this.#apply(approval, changes);
    if (this.cache.get(approval.id)) this.cache.apply(approval, approval);
  }

  async deleteExpiredBefore(time: number): Promise<void> {
    await this.#db.deleteFrom("approvals").where("expires_at", "<", time).execute();
  }

  #unsealed({ sealed_arguments, ...row }: ApprovalRow & { sealed_arguments: string }): Approval {
    return { ...row, arguments: Json.trusted(this.#vault.unseal(sealed_arguments, sealContextOf(row.id))) };
  }

  #apply(approval: ApprovalRow, changes: Partial<ApprovalRow>): void {
    const { status } = approval;
    Object.assign(approval, changes);
    if (approval.status === status) return;
    const isSpent = ["used", "expired", "cancelled"].includes(approval.status);
    if (isSpent) this.cache.set(approval.id, undefined);
    // The newest first, since an older waiter's client is the more likely to have given up.
    for (const listener of [...(this.#waiters.get(approval) ?? [])].reverse()) listener();
    for (const listener of this.listeners) listener();
  }

  /** Updates a known approval in place, since waiting calls hold that object. Only active approvals are cached. */
  #decode(row: ApprovalRow, known: ApprovalRow | undefined): ApprovalRow | undefined {
    if (!known) return couldRun(row) || (row.status === "denied" && row.expires_at > Date.now()) ? row : undefined;
    this.#apply(known, row);
    return this.cache.get(row.id);
  }

  #reindex(changes: CacheChange<ApprovalRow>[]): void {
    for (const { value, previous } of changes) {
      const replaced = value && this.active.get(value.fingerprint);
      if (replaced) this.cache.set(replaced.id, undefined);
      if (previous) this.active.delete(previous);
      if (value) this.active.add(value);
    }
    for (const listener of this.listeners) listener();
  }
}
