import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type AuditEntry,
  type Auditor,
  type Limits,
  type Logger,
  messageOf,
  PosternError,
  type Slots,
} from "@postern/core";
import type { Store, Write } from "@postern/store";
import type { Kysely } from "kysely";
import { Blocks, blockOf } from "./blocks.js";
import { AUDIT_MIGRATIONS, type AuditTables, BLOCK_SIZE, type EventRow } from "./event-table.js";
import { EventMetrics } from "./metrics.js";
import { type Counts, countEvents, type EventFilter, type Extent, findEvents } from "./queries.js";
import { redactArguments, redactText } from "./redact.js";
import { RefusalCounter } from "./refusal-counter.js";
import { type Telemetry, telemetryOf } from "./telemetry.js";

export interface AuditLogOptions {
  store: Store;
  limits: Limits;
  logger: Logger;
}

const MOST_NAME_CHARS = 256;
const MOST_DETAIL_CHARS = 512;
const SUMMARISE_AFTER_MS = 1000;
const PRUNE_EVERY_MS = 3_600_000;
const PRUNE_ROWS_AT_ONCE = 1024;

// The order of the parameters in `record`.
const OUTCOME = ["status", "duration_ms", "detail"] as const;
const SUBJECT = [
  "id",
  "at",
  "category",
  "name",
  "server",
  "actor_id",
  "actor",
  "agent",
  "context",
  "source",
  "arguments",
] as const;

function placeholders<Column extends keyof EventRow>(columns: readonly Column[]): Pick<EventRow, Column> {
  return Object.fromEntries(columns.map((column) => [column, ""])) as Pick<EventRow, Column>;
}

/** The event log. All that is recorded in one turn of the event loop is committed in one transaction. */
export class AuditLog implements Auditor {
  failing = false;
  readonly metrics = new EventMetrics();
  readonly #options: AuditLogOptions;
  readonly #insert: string;
  readonly #update: string;
  #pruner: NodeJS.Timeout;
  readonly #refusals = new RefusalCounter((entry) => this.record(entry));
  readonly #db: Kysely<AuditTables>;
  readonly #reader: Kysely<AuditTables>;
  readonly #blocks: Blocks;
  /** For each block, how many of its events still await their outcome. */
  readonly #undecided = new Map<number, number>();
  #lastId: number;
  #lastCommittedId: number;
  #closed = false;
  #batch: Write[] = [];
  #committed: Promise<void> = Promise.resolve();

  static async open(options: AuditLogOptions): Promise<AuditLog> {
    const db = await options.store.tables<AuditTables>("audit", AUDIT_MIGRATIONS);
    const last = await db.selectFrom("audit_events").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
    // The newest events may have been pruned, and none may be added to a block that has a summary.
    const closed = await db
      .selectFrom("audit_blocks")
      .select("block")
      .orderBy("block", "desc")
      .limit(1)
      .executeTakeFirst();
    return new AuditLog(options, db, Math.max(last?.id ?? 0, closed ? (closed.block + 1) * BLOCK_SIZE - 1 : 0));
  }

  private constructor(options: AuditLogOptions, db: Kysely<AuditTables>, lastId: number) {
    this.#options = options;
    this.#lastId = lastId;
    this.#lastCommittedId = lastId;
    this.#db = db;
    this.#reader = options.store.reader();
    this.#blocks = new Blocks(
      options.store,
      db,
      (block) => block < blockOf(this.#lastCommittedId + 1) && !this.#undecided.get(block),
    );
    this.#insert = db
      .insertInto("audit_events")
      .values(placeholders([...SUBJECT, ...OUTCOME]))
      .compile().sql;
    this.#update = db.updateTable("audit_events").set(placeholders(OUTCOME)).where("id", "=", 0).compile().sql;
    this.#pruner = setTimeout(() => this.#pruneOnSchedule(), 60_000).unref();
  }

  open(entry: AuditEntry): Promise<number> {
    const committed = this.#write(entry);
    const id = this.#lastId;
    this.#countUndecided(id, 1);
    return committed.then(
      () => id,
      (error: unknown) => {
        this.#countUndecided(id, -1);
        throw error;
      },
    );
  }

  record(entry: AuditEntry, opened?: number): Promise<void> {
    this.metrics.count(entry);
    return this.#write(entry, opened);
  }

  #write(entry: AuditEntry, opened?: number): Promise<void> {
    const { principal, status, durationMs } = entry;
    const duration = durationMs === undefined ? null : Math.round(durationMs * 1000) / 1000;
    const detail = entry.detail ? redactText(entry.detail, MOST_DETAIL_CHARS) : null;
    if (opened !== undefined) {
      return this.#enqueue(this.#update, [status, duration, detail, opened]).finally(() =>
        this.#countUndecided(opened, -1),
      );
    }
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
      principal?.acting?.agent ?? entry.agent ?? null,
      principal?.acting?.context ?? null,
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
    return findEvents(this.#reader, this.#blocks, filter);
  }

  counts(filter: Extent & Pick<EventFilter, "exclude_source">): Promise<Counts> {
    return countEvents(this.#reader, this.#blocks, filter);
  }

  telemetry(period: Extent, slots?: Slots): Promise<Telemetry> {
    return telemetryOf(this.#reader, this.#blocks, period, slots);
  }

  /** After a failure it tries a write, so that a gateway which is sent no calls can still be found ready again. */
  async isWritable(): Promise<boolean> {
    const probe: AuditEntry = {
      category: "admin",
      name: "audit_resumed",
      principal: undefined,
      via: "library",
      status: "ok",
    };
    if (this.failing) await this.#write(probe).catch(() => {});
    return !this.failing;
  }

  /** Brings the index up to date. Queries are right without it, only slower. */
  async summarise(): Promise<void> {
    if (this.#closed) return;
    await this.#blocks
      .summarise(() => this.#closed)
      .catch((err: unknown) => this.#options.logger.warn({ err }, "The audit log could not be indexed"));
  }

  /** Deletes events past their retention, a few at a time so that calls are not held up. */
  async prune(now: number = Date.now()): Promise<void> {
    const cutoff = now - this.#options.limits.audit_retention;
    for (const { number } of await this.#blocks.within({ until: cutoff })) {
      for (let from = number * BLOCK_SIZE; blockOf(from) === number && !this.#closed; from += PRUNE_ROWS_AT_ONCE) {
        const ids = [from, from + PRUNE_ROWS_AT_ONCE - 1] as const;
        const old = this.#db
          .deleteFrom("audit_events")
          .where((where) => where.between("id", ...ids))
          .where("at", "<", cutoff);
        await this.#blocks.alter(number, old.compile());
        await nextTurn();
      }
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#pruner);
    await this.#blocks.idle();
    await this.#refusals.flush();
    await this.#committed.catch(() => {});
  }

  #countUndecided(id: number, change: number): void {
    this.#undecided.set(blockOf(id), (this.#undecided.get(blockOf(id)) ?? 0) + change);
  }

  #enqueue(sql: string, parameters: readonly unknown[]): Promise<void> {
    if (this.#batch.push({ sql, parameters }) === 1) this.#committed = this.#commitSoon();
    return this.#committed;
  }

  async #commitSoon(): Promise<void> {
    await nextTurn();
    const batch = this.#batch;
    const lastId = this.#lastId;
    this.#batch = [];
    try {
      await this.#options.store.append(batch);
      this.failing = false;
      const filledBlock = blockOf(lastId) !== blockOf(this.#lastCommittedId);
      this.#lastCommittedId = lastId;
      // Later, so that most calls of that block have ended.
      if (filledBlock) setTimeout(() => this.summarise(), SUMMARISE_AFTER_MS).unref();
    } catch (cause) {
      if (!this.failing) this.#options.logger.error({ err: cause }, "The audit log can't be written");
      this.failing = true;
      throw new PosternError("unavailable", `The audit log can't be written: ${messageOf(cause)}`, { cause });
    }
  }

  #pruneOnSchedule(): void {
    this.prune()
      .then(() => this.summarise())
      .catch((err: unknown) => this.#options.logger.warn({ err }, "Old audit events could not be deleted"));
    this.#pruner = setTimeout(() => this.#pruneOnSchedule(), PRUNE_EVERY_MS).unref();
  }
}
