import { setImmediate as nextTurn } from "node:timers/promises";
import { type AuditEntry, type Auditor, type Limits, type Logger, messageOf, PosternError } from "@postern/core";
import type { Store, Write } from "@postern/store";
import type { Kysely } from "kysely";
import { AUDIT_MIGRATIONS, type AuditTables, type EventRow } from "./event-table.js";
import { type EventFilter, findEvents } from "./queries.js";
import { redactArguments, redactText } from "./redact.js";
import { RefusalCounter } from "./refusal-counter.js";

export interface AuditLogOptions {
  store: Store;
  limits: Limits;
  logger: Logger;
}

const MOST_NAME_CHARS = 256;
const MOST_DETAIL_CHARS = 512;
const PRUNE_EVERY_MS = 3_600_000;
const PRUNE_ROWS_AT_ONCE = 1000;

// The order of the parameters in `record`.
const OUTCOME = ["status", "duration_ms", "detail"] as const;
const SUBJECT = ["id", "at", "category", "name", "server", "actor_id", "actor", "source", "arguments"] as const;

function placeholders<Column extends keyof EventRow>(columns: readonly Column[]): Pick<EventRow, Column> {
  return Object.fromEntries(columns.map((column) => [column, ""])) as Pick<EventRow, Column>;
}

/** The event log. All that is recorded in one turn of the event loop is committed in one transaction. */
export class AuditLog implements Auditor {
  readonly #options: AuditLogOptions;
  readonly #db: Kysely<AuditTables>;
  readonly #insert: string;
  readonly #update: string;
  #pruner: NodeJS.Timeout;
  readonly #refusals = new RefusalCounter((entry) => this.record(entry));
  #lastId: number;
  #batch: Write[] = [];
  #committed: Promise<void> = Promise.resolve();

  static async open(options: AuditLogOptions): Promise<AuditLog> {
    const db = await options.store.tables<AuditTables>("audit", AUDIT_MIGRATIONS);
    const last = await db.selectFrom("audit_events").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
    return new AuditLog(options, db, last?.id ?? 0);
  }

  private constructor(options: AuditLogOptions, db: Kysely<AuditTables>, lastId: number) {
    this.#options = options;
    this.#db = db;
    this.#lastId = lastId;
    this.#insert = db
      .insertInto("audit_events")
      .values(placeholders([...SUBJECT, ...OUTCOME]))
      .compile().sql;
    this.#update = db.updateTable("audit_events").set(placeholders(OUTCOME)).where("id", "=", 0).compile().sql;
    this.#pruner = setTimeout(() => this.#pruneOnSchedule(), 60_000).unref();
  }

  open(entry: AuditEntry): Promise<number> {
    const committed = this.record(entry);
    const id = this.#lastId;
    return committed.then(() => id);
  }

  record(entry: AuditEntry, opened?: number): Promise<void> {
    const { principal, status, durationMs } = entry;
    const duration = durationMs === undefined ? null : Math.round(durationMs * 1000) / 1000;
    const detail = entry.detail ? redactText(entry.detail, MOST_DETAIL_CHARS) : null;
    if (opened !== undefined) return this.#enqueue(this.#update, [status, duration, detail, opened]);
    // A name that was found is the catalogue's own, but a URI or an unknown name is whatever the caller sent.
    const name =
      entry.category === "tool_call" && status !== "denied" ? entry.name : redactText(entry.name, MOST_NAME_CHARS);
    return this.#enqueue(this.#insert, [
      ++this.#lastId,
      Date.now(),
      entry.category,
      name,
      entry.server ?? null,
      principal?.id ?? null,
      principal?.name ?? null,
      entry.via,
      entry.arguments === undefined ? null : redactArguments(entry.arguments),
      status,
      duration,
      detail,
    ]);
  }

  recordRefusal(entry: AuditEntry): Promise<void> {
    return this.#refusals.add(entry);
  }

  /** Commits another package's write with the next events, at no extra cost and no later than they are. */
  alongside({ sql, parameters }: Write): void {
    // A failure is reported by the events that share the transaction.
    this.#enqueue(sql, parameters).catch(() => {});
  }

  events(filter: EventFilter): Promise<EventRow[]> {
    return findEvents(this.#db, filter);
  }

  /** Deletes events past their retention, a few at a time so that calls are not held up. */
  async prune(now: number = Date.now()): Promise<void> {
    const old = this.#db
      .selectFrom("audit_events")
      .select("id")
      .where("at", "<", now - this.#options.limits.audit_retention);
    const deletion = this.#db.deleteFrom("audit_events").where("id", "in", old.limit(PRUNE_ROWS_AT_ONCE));
    while ((await deletion.executeTakeFirst()).numDeletedRows > 0) await nextTurn();
  }

  async close(): Promise<void> {
    clearTimeout(this.#pruner);
    await this.#refusals.flush();
    await this.#committed.catch(() => {});
  }

  #enqueue(sql: string, parameters: readonly unknown[]): Promise<void> {
    if (this.#batch.push({ sql, parameters }) === 1) this.#committed = this.#commitSoon();
    return this.#committed;
  }

  async #commitSoon(): Promise<void> {
    await nextTurn();
    const batch = this.#batch;
    this.#batch = [];
    try {
      await this.#options.store.append(batch);
    } catch (cause) {
      this.#options.logger.error({ err: cause }, "The audit log can't be written");
      throw new PosternError("unavailable", `The audit log can't be written: ${messageOf(cause)}`, { cause });
    }
  }

  #pruneOnSchedule(): void {
    this.prune().catch((err: unknown) => this.#options.logger.warn({ err }, "Old audit events could not be deleted"));
    this.#pruner = setTimeout(() => this.#pruneOnSchedule(), PRUNE_EVERY_MS).unref();
  }
}
