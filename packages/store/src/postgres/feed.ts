import { setImmediate as nextTurn } from "node:timers/promises";
import { Cancellation, InFlightSet, type Logger, messageOf, PosternError, Serial } from "@postern/core";
import type { Lock } from "../locks.js";
import { Client, failureOf, settingsFor } from "./connections.js";
import { escaped } from "./text.js";

export interface FeedOptions {
  url: string;
  replica: string;
  channels: readonly string[];
  logger: Logger;
  onNotice(channel: string, payload: string): void;
  /** It is listening again, and has missed whatever came meanwhile. */
  onReturn(): void;
  onLoss(reason: PosternError): void;
}

/** A replica, and the connection by which it is now present. */
export interface Member {
  id: string;
  pid: number;
  /** Whether it is the connection that asked. */
  isOwn: boolean;
}

interface Line {
  client: Client;
  queries: Serial;
  /** The `lost` of each lock that it holds. */
  held: InFlightSet<Cancellation>;
  ended: PosternError | undefined;
}

const MEMBER = "postern replica ";
const ANSWER_WITHIN_MS = 5000;
/** A replica that is silent for this long, as a frozen one is, loses its place and its locks. */
const SILENCE = "15s";

/**
 * A replica's one lasting connection. On it the replica hears of changes and holds its locks, and by it the others
 * know that the replica is there. Whoever next needs it opens it again if it breaks.
 */
export class Feed {
  readonly #options: FeedOptions;
  #line: Promise<Line> | undefined;
  #state: "new" | "up" | "down" | "closed" = "new";
  #nextBarrier: Promise<void> | undefined;
  #lastBarrier: Promise<unknown> = Promise.resolve();

  constructor(options: FeedOptions) {
    this.#options = options;
  }

  get wanted(): boolean {
    return this.#state === "up" || this.#state === "down";
  }

  /**
   * Resolves once every notice committed before this call has been heard: PostgreSQL sends those that are waiting
   * ahead of the end of any answer. Callers share a round trip.
   */
  barrier(): Promise<void> {
    this.#nextBarrier ??= this.#lastBarrier.then(async () => {
      await nextTurn();
      const answered = this.#open().then((line) => this.#query(line, ";"));
      [this.#nextBarrier, this.#lastBarrier] = [undefined, answered.catch(() => {})];
      await answered;
    });
    return this.#nextBarrier;
  }

  /** The replicas that are present, this one among them. */
  async members(): Promise<Member[]> {
    const present = `select substr(application_name, ${MEMBER.length + 1}) as id, pid, pid = pg_backend_pid() as "isOwn"
      from pg_stat_activity where datname = current_database() and application_name like '${MEMBER}%'`;
    return this.#query<Member>(await this.#open(), present);
  }

  /** Taking a lock is also a barrier, so all that its last holder wrote has been heard of. */
  async tryLock(name: string): Promise<Lock | undefined> {
    const line = await this.#open();
    const call = (action: string): Promise<{ done: boolean }[]> =>
      this.#query(line, `select ${action}(hashtextextended($1, 0)) as done`, [escaped(`postern ${name}`)]);
    if (!(await call("pg_try_advisory_lock"))[0]?.done) return undefined;
    if (line.ended) throw line.ended;
    const lost = new Cancellation();
    line.held.add(lost);
    return {
      lost,
      async release() {
        line.held.delete(lost);
        // If this fails the connection is dropped, and the lock with it.
        await call("pg_advisory_unlock").catch(() => {});
      },
    };
  }

  /** Drops the connection, as if it had broken. */
  async reset(cause: unknown): Promise<void> {
    const line = await this.#line?.catch(() => undefined);
    if (line) await this.#drop(line, cause);
  }

  close(): Promise<void> {
    this.#state = "closed";
    return this.reset(undefined);
  }

  #open(): Promise<Line> {
    if (this.#state === "closed") return Promise.reject(new PosternError("unavailable", "The database is closed."));
    this.#line ??= this.#connect();
    return this.#line;
  }

  async #connect(): Promise<Line> {
    const { url, replica, channels, logger, onNotice, onReturn } = this.#options;
    const client = new Client({ ...settingsFor(url), query_timeout: ANSWER_WITHIN_MS });
    const line: Line = { client, queries: new Serial(), held: new InFlightSet(), ended: undefined };
    client.on("error", (cause) => void this.#drop(line, cause));
    client.on("notification", ({ channel, payload = "" }) => onNotice(channel, payload));
    try {
      await client.connect();
      await client.query(channels.map((channel) => `listen ${channel}`).join("; "));
      await client.query(`set idle_session_timeout = '${SILENCE}'; set application_name = '${MEMBER}${replica}'`);
    } catch (cause) {
      void this.#drop(line, cause);
      throw line.ended;
    }
    if (this.#state === "closed") return line;
    const returns = this.#state === "down";
    this.#state = "up";
    if (returns) {
      logger.warn({}, "The database is back");
      onReturn();
    }
    return line;
  }

  #query<Row extends object>(line: Line, text: string, values?: unknown[]): Promise<Row[]> {
    return line.queries.run(async () => {
      try {
        return (await line.client.query<Row>(text, values)).rows;
      } catch (cause) {
        void this.#drop(line, cause);
        throw line.ended;
      }
    });
  }

  async #drop(line: Line, cause: unknown): Promise<void> {
    if (line.ended) return;
    line.ended = failureOf(cause);
    this.#line = undefined;
    if (this.#state === "up") {
      this.#state = "down";
      this.#options.logger.error({ cause: messageOf(cause) }, "The database can't be reached, so requests are refused");
    }
    for (const lost of line.held) lost.cancel(line.ended);
    this.#options.onLoss(line.ended);
    await line.client.end();
  }
}
