import { setImmediate as nextTurn } from "node:timers/promises";
import { Cancellation, InFlightSet, type Logger, messageOf, PosternError, Serial } from "@postern/core";
import type { Lock } from "../locks.js";
import { Client, failureOf, settingsFor } from "./connections.js";
import { requireOwnSession } from "./pooler.js";
import { escaped } from "./text.js";

export interface FeedOptions {
  url: string;
  replica: string;
  channels: readonly string[];
  logger: Logger;
  onNotice(channel: string, payload: string): void;
  /** The connection is back. Notifications sent while it was down were missed. */
  onReconnect(): void;
  onDisconnect(reason: PosternError): void;
}

/** A running replica, and the backend process of its feed connection. */
export interface Member {
  id: string;
  pid: number;
  /** Whether this member is the connection that ran the query. */
  isOwn: boolean;
}

interface Connection {
  client: Client;
  queries: Serial;
  /** The `lost` signal of each lock that this connection holds. */
  held: InFlightSet<Cancellation>;
  ended: PosternError | undefined;
}

const APPLICATION_PREFIX = "postern replica ";
const ANSWER_WITHIN_MS = 5000;
/** PostgreSQL closes a feed connection that is idle for this long, which frees a frozen replica's locks. */
const MAX_SILENCE = "15s";

/**
 * A replica's one long-lived connection. It LISTENs for changes, holds the replica's advisory locks, and shows other
 * replicas in `pg_stat_activity` that this one is running. If it breaks, the next use reopens it.
 */
export class Feed {
  readonly #options: FeedOptions;
  #connection: Promise<Connection> | undefined;
  #state: "new" | "up" | "down" | "closed" = "new";
  #nextBarrier: Promise<void> | undefined;
  #lastBarrier: Promise<unknown> = Promise.resolve();

  constructor(options: FeedOptions) {
    this.#options = options;
  }

  /** Whether the feed has been opened, and not closed since. */
  get wanted(): boolean {
    return this.#state === "up" || this.#state === "down";
  }

  /**
   * Resolves once every notification committed before this call has been received: PostgreSQL delivers pending ones
   * before it completes any query. Concurrent callers share a round trip.
   */
  barrier(): Promise<void> {
    this.#nextBarrier ??= this.#lastBarrier.then(async () => {
      await nextTurn();
      const answered = this.#open().then((connection) => this.#query(connection, ";"));
      [this.#nextBarrier, this.#lastBarrier] = [undefined, answered.catch(() => {})];
      await answered;
    });
    return this.#nextBarrier;
  }

  /** The replicas that are present, this one among them. */
  async members(): Promise<Member[]> {
    const present = `select substr(application_name, ${APPLICATION_PREFIX.length + 1}) as id, pid, pid = pg_backend_pid() as "isOwn"
      from pg_stat_activity where datname = current_database() and application_name like '${APPLICATION_PREFIX}%'`;
    return this.#query<Member>(await this.#open(), present);
  }

  /** Taking a lock is also a `barrier`: the notifications for its previous holder's writes have all arrived. */
  async tryLock(name: string): Promise<Lock | undefined> {
    const connection = await this.#open();
    const call = (action: string): Promise<{ done: boolean }[]> =>
      this.#query(connection, `select ${action}(hashtextextended($1, 0)) as done`, [escaped(`postern ${name}`)]);
    if (!(await call("pg_try_advisory_lock"))[0]?.done) return undefined;
    if (connection.ended) throw connection.ended;
    const lost = new Cancellation();
    connection.held.add(lost);
    return {
      lost,
      async release() {
        connection.held.delete(lost);
        // If this fails the connection is dropped, and the lock with it.
        await call("pg_advisory_unlock").catch(() => {});
      },
    };
  }

  /** Drops the connection, as if it had broken. */
  async reset(cause: unknown): Promise<void> {
    const connection = await this.#connection?.catch(() => undefined);
    if (connection) await this.#drop(connection, cause);
  }

  close(): Promise<void> {
    this.#state = "closed";
    return this.reset(undefined);
  }

  #open(): Promise<Connection> {
    if (this.#state === "closed") return Promise.reject(new PosternError("unavailable", "The database is closed."));
    this.#connection ??= this.#connect();
    return this.#connection;
  }

  async #connect(): Promise<Connection> {
    const { url, replica, channels, logger, onNotice, onReconnect } = this.#options;
    const client = new Client({ ...settingsFor(url), query_timeout: ANSWER_WITHIN_MS });
    const connection: Connection = { client, queries: new Serial(), held: new InFlightSet(), ended: undefined };
    client.on("error", (cause) => void this.#drop(connection, cause));
    client.on("notification", ({ channel, payload = "" }) => onNotice(channel, payload));
    try {
      await client.connect();
      // At a reconnection too, since the pooler may have been restarted in another mode.
      await requireOwnSession(client, url);
      await client.query(channels.map((channel) => `listen ${channel}`).join("; "));
      await client.query(
        `set idle_session_timeout = '${MAX_SILENCE}'; set application_name = '${APPLICATION_PREFIX}${replica}'`,
      );
    } catch (cause) {
      void this.#drop(connection, cause);
      throw connection.ended;
    }
    if (this.#state === "closed") return connection;
    const isReconnect = this.#state === "down";
    this.#state = "up";
    if (isReconnect) {
      logger.warn({}, "The database is back");
      onReconnect();
    }
    return connection;
  }

  #query<Row extends object>(connection: Connection, text: string, values?: unknown[]): Promise<Row[]> {
    return connection.queries.run(async () => {
      try {
        return (await connection.client.query<Row>(text, values)).rows;
      } catch (cause) {
        void this.#drop(connection, cause);
        throw connection.ended;
      }
    });
  }

  async #drop(connection: Connection, cause: unknown): Promise<void> {
    if (connection.ended) return;
    connection.ended = failureOf(cause);
    this.#connection = undefined;
    if (this.#state === "up") {
      this.#state = "down";
      this.#options.logger.error({ cause: messageOf(cause) }, "The database can't be reached, so requests are refused");
    }
    for (const lost of connection.held) lost.cancel(connection.ended);
    this.#options.onDisconnect(connection.ended);
    await connection.client.end();
  }
}
