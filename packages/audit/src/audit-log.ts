import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type AuditEntry,
  type Auditor,
  completeLimits,
  type Logger,
  messageOf,
  PosternError,
  type Principal,
  type Slots,
  silentLogger,
} from "@postern/core";
import type { Store, Write } from "@postern/store";
import type { Kysely } from "kysely";
import type { BlindedRun } from "./blinded-runs.js";
import { Blocks, blockOf, MAX_OUTCOME_WAIT_MS } from "./blocks.js";
import { AUDIT_SCHEMA, type AuditTables, BLOCK_SIZE, type EventRow, placeholders } from "./event-table.js";
import { FingerprintTable } from "./fingerprint-table.js";
import { auditLimits, type Limits } from "./limits.js";
import { EventMetrics } from "./monitoring/metrics.js";
import { type Numbering, openNumbering } from "./numbering.js";
import { type Counts, countEvents, type EventFilter, findEvents, type QueryScope, totalOfEvents } from "./queries.js";
import { redactArguments, redactText } from "./redact.js";
import { RefusalCounter } from "./refusal-counter.js";
import { type Telemetry, type TelemetrySort, telemetryOf } from "./telemetry.js";

export interface AuditLogOptions {
  store: Store;
  /** Limits that are left out get their defaults. */
  limits?: Partial<Limits>;
  logger?: Logger;
}

type Options = Required<AuditLogOptions> & { limits: Limits };

const MAX_NAME_CHARS = 256;
const MAX_DETAIL_CHARS = 512;
const MAX_CLEAN_TEXTS = 1024;
const MAX_CLEAN_TEXT_CHARS = 40;
const SUMMARISE_AFTER_MS = 1000;
const PRUNE_EVERY_MS = 3_600_000;
const PRUNE_ROWS_AT_ONCE = 1024;

// The columns, in the order of their values in `#write`.
const OUTCOME = ["status", "duration_ms", "detail", "result_bytes"] as const;
const SUBJECT = [
  "at",
  "category",
  "name",
  "server",
  "actor_id",
  "actor",
  "person",
  "groups",
  "agent",
  "context",
  "source",
  "arguments",
] as const;

/** The writes of one transaction. */
interface Batch {
  /** New events, each as the values of `SUBJECT` and `OUTCOME`. */
  events: unknown[][];
  /** Outcomes of events that were opened earlier. */
  updates: Write[];
  /** Other packages' writes. */
  attached: Write[];
  /** Gives the ids of the new events. */
  committed: Promise<number[]>;
}

/** Sorts writes by statement and row, so that replicas lock rows in the same order and can't deadlock. */
const rowOrder = (a: Write, b: Write): number => {
  const [left, right] = [a.sql + a.parameters[0], b.sql + b.parameters[0]];
  return Number(left > right) - Number(left < right);
};

function contextOf(principal: AuditEntry["principal"]): string | null {
  const client = principal?.delegation;
  if (!client) return principal?.acting?.context ?? null;
  return `authorization=${principal.id} client=${client.clientId} client_name=${JSON.stringify(client.clientName)}`;
}

/** The audit log. Events recorded in one turn of the event loop, or during a commit, share one transaction. */
export class AuditLog implements Auditor {
  failing = false;
  attachedWritesCommitted: Promise<unknown> | undefined;
  /** The eval runs whose model requests are withheld from a reader. They are stored whole. */
  blindedRuns: (reader: Principal) => Promise<BlindedRun[]> = async () => [];
  readonly metrics = new EventMetrics();
  readonly fingerprints: FingerprintTable;
  readonly #options: Options;
  readonly #numbering: Numbering;
  readonly #update: string;
  #pruner: NodeJS.Timeout;
  readonly #refusals = new RefusalCounter((entry) => this.record(entry));
  readonly #db: Kysely<AuditTables>;
  readonly #reader: Kysely<AuditTables>;
  readonly #blocks: Blocks;
  readonly #cleanTexts = new Set<string>();
  #closed = false;
  #lastBlock: number | undefined;
  #batch: Batch | undefined;
  /** Resolves when the latest batch has been committed or has failed. Never rejects. */
  #idle: Promise<unknown> = Promise.resolve();

  static async open({ store, limits, logger = silentLogger }: AuditLogOptions): Promise<AuditLog> {
    const options = { store, logger, limits: completeLimits(auditLimits, limits) };
    const db = await store.tables<AuditTables>(AUDIT_SCHEMA);
    return new AuditLog(options, db, await openNumbering(store, db, [...SUBJECT, ...OUTCOME]));
  }

  private constructor(options: Options, db: Kysely<AuditTables>, numbering: Numbering) {
    this.#options = options;
    this.#numbering = numbering;
    this.#db = db;
    this.#reader = options.store.reader();
    this.#blocks = new Blocks(options.store, db, numbering.lastSettledId);
    this.fingerprints = new FingerprintTable(db, (write) => this.attachWrite(write));
    this.#update = db.updateTable("audit_events").set(placeholders(OUTCOME)).where("id", "=", 0).compile().sql;
    this.#pruner = setTimeout(() => this.#pruneOnSchedule(), 60_000).unref();
  }

  open(entry: AuditEntry): Promise<number> {
    const position = this.#currentBatch().events.length;
    return this.#write(entry).then((ids) => ids[position] as number);
  }

  record(entry: AuditEntry, opened?: number): Promise<unknown> {
    this.metrics.count(entry);
    return this.#write(entry, opened);
  }

  #write(entry: AuditEntry, opened?: number): Promise<number[]> {
    const batch = this.#currentBatch();
    const { principal, status, durationMs, resultBytes = null } = entry;
    const duration = durationMs === undefined ? null : Math.round(durationMs * 1000) / 1000;
    const detail = entry.detail ? this.#redact(entry.detail, MAX_DETAIL_CHARS) : null;
    if (opened !== undefined) {
      batch.updates.push({ sql: this.#update, parameters: [status, duration, detail, resultBytes, opened] });
      // After a very long call, its block may have been summarised without this outcome.
      if (Number(duration) > MAX_OUTCOME_WAIT_MS / 2) batch.updates.push(...this.#blocks.dropSummary(blockOf(opened)));
      return batch.committed;
    }
    // A known tool's name is safe to store. A URI or an unknown name is whatever the caller sent, so it is redacted.
    const name =
      entry.category === "tool_call" && status !== "denied" ? entry.name : this.#redact(entry.name, MAX_NAME_CHARS);
    batch.events.push([
      Date.now(),
      entry.category,
      name,
      entry.server ?? null,
      (principal?.delegation?.owner ?? principal)?.id ?? null,
      principal?.name ?? null,
      principal?.user ?? null,
      principal?.groups?.length ? JSON.stringify(principal.groups) : null,
      principal?.acting?.agent ?? entry.agent ?? null,
      contextOf(principal),
      entry.via,
      entry.arguments === undefined ? null : redactArguments(entry.arguments),
      status,
      duration,
      detail,
      resultBytes,
    ]);
    return batch.committed;
  }

  recordRefusal(entry: AuditEntry): Promise<void> {
    return this.#refusals.add(entry);
  }

  /** Adds another package's write to the transaction of the next events, so it needs no commit of its own. */
  attachWrite(write: Write): void {
    this.#currentBatch().attached.push(write);
    // A failure is reported by the events that share the transaction.
    this.attachedWritesCommitted = this.#idle;
  }

  async events(filter: EventFilter): Promise<EventRow[]> {
    return findEvents(this.#reader, this.#blocks, filter, await this.#numbering.lastSettledId());
  }

  total(filter: Omit<EventFilter, "limit">): ReturnType<typeof totalOfEvents> {
    return totalOfEvents(this.#reader, this.#blocks, filter);
  }

  counts(filter: QueryScope & Pick<EventFilter, "exclude_source">): Promise<Counts> {
    return countEvents(this.#reader, this.#blocks, filter);
  }

  telemetry(period: QueryScope, slots?: Slots, sort?: TelemetrySort): Promise<Telemetry> {
    return telemetryOf(this.#reader, this.#blocks, period, slots, sort);
  }

  /** Whether events can be stored. After a failure it tries a write, so that an idle gateway can report ready again. */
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

  /** Updates the block summaries. Queries are correct without them, only slower. */
  async summarise(): Promise<void> {
    if (this.#closed) return;
    await this.#blocks
      .summarise(() => this.#closed)
      .catch((err: unknown) => this.#options.logger.warn({ err }, "The audit log could not be indexed"));
  }

  /** Deletes events past their retention, a few at a time so that calls are not held up. */
  async prune(now: number = Date.now()): Promise<void> {
    const cutoff = now - this.#options.limits.audit_retention;
    await this.fingerprints.prune(cutoff);
    for (const { number } of await this.#blocks.within({ until: cutoff })) {
      for (let from = number * BLOCK_SIZE; blockOf(from) === number && !this.#closed; from += PRUNE_ROWS_AT_ONCE) {
        const ids = [from, from + PRUNE_ROWS_AT_ONCE - 1] as const;
        const old = this.#db
          .deleteFrom("audit_events")
          .where((where) => where.between("id", ...ids))
          .where("at", "<", cutoff);
        await this.#blocks.changeEvents(number, old.compile());
        await nextTurn();
      }
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#pruner);
    await this.#blocks.idle();
    await this.#refusals.flush();
    await this.#idle;
  }

  /** The same short texts recur, such as a rule's approval, so those that hold no secret are searched only once. */
  #redact(text: string, maxChars: number): string {
    if (text.length > MAX_CLEAN_TEXT_CHARS) return redactText(text, maxChars);
    if (this.#cleanTexts.has(text)) return text;
    const redacted = redactText(text, maxChars);
    if (this.#cleanTexts.size >= MAX_CLEAN_TEXTS) this.#cleanTexts.clear();
    // A copy, since a slice would keep the whole of a large reply in memory.
    if (redacted === text) this.#cleanTexts.add(structuredClone(text));
    return redacted;
  }

  #currentBatch(): Batch {
    if (!this.#batch) {
      const committed = this.#idle.then(() => this.#commitSoon());
      this.#batch = { events: [], updates: [], attached: [], committed };
      this.#idle = committed.catch(() => {});
    }
    return this.#batch;
  }

  async #commitSoon(): Promise<number[]> {
    await nextTurn();
    const { events, updates, attached } = this.#batch as Batch;
    this.#batch = undefined;
    try {
      if (this.#options.store.peers) attached.sort(rowOrder);
      const ids = await this.#numbering.commit(events, updates.concat(attached));
      this.failing = false;
      if (ids.length > 0) {
        const block = blockOf(ids.at(-1) as number);
        // A block has just filled. Summarise it a little later, when most of its calls have ended.
        if (block !== (this.#lastBlock ?? blockOf((ids[0] as number) - 1)))
          setTimeout(() => this.summarise(), SUMMARISE_AFTER_MS).unref();
        this.#lastBlock = block;
      }
      return ids;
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
