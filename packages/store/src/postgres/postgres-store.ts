import { randomBytes } from "node:crypto";
import { type Logger, messageOf, PosternError, settlesWithin, silentLogger } from "@postern/core";
import { type Kysely, sql } from "kysely";
import pg from "pg";
import { Locks } from "../locks.js";
import { Migrator, versionsOf } from "../migrate.js";
import type { Schema, Store, Write } from "../store.js";
import { type ChangeHandler, TableWatcher } from "../table-watcher.js";
import { commitBatch } from "./batch.js";
import { type Client, connectTo, displayAddress, kyselyOn, openPool } from "./connections.js";
import { Feed, type Member } from "./feed.js";
import { CHANGES_CHANNEL, changeIn } from "./notify-trigger.js";
import { channelOf, PostgresPeers } from "./peers.js";
import { requireOwnSession } from "./pooler.js";
import { RECORDS_SCHEMA } from "./records.js";

const CONNECTIONS = { main: 6, reader: 2 };
const MIN_VERSION = 14;
const MAX_MIGRATION_MS = 86_400_000;
const FLUSH_ON_CLOSE_MS = 2000;
const HEARTBEAT_MS = 1000;
/** A replica that starts and stops between two heartbeats is never seen to leave, so takeovers also run this often. */
const BEATS_PER_SWEEP = 30;

/** The store on PostgreSQL, which several replicas may share. */
export class PostgresStore implements Store {
  readonly dialect = "postgres";
  readonly locks = new Locks((name) => this.#feed.tryLock(name));
  readonly peers: PostgresPeers;
  readonly #url: string;
  readonly #logger: Logger;
  readonly #pools: { main: pg.Pool; reader: pg.Pool };
  readonly #pooled = new Set<Client>();
  readonly #db: Kysely<unknown>;
  readonly #reader: Kysely<unknown>;
  readonly #migrator: Migrator;
  readonly #feed: Feed;
  readonly #versions: TableWatcher;
  readonly #watchers: { tables: readonly string[]; watcher: TableWatcher }[] = [];
  readonly #takeOvers: (() => Promise<unknown>)[] = [];
  readonly #outageListeners: ((cause: PosternError | undefined) => void)[] = [];
  /** All the program's schemas, once it has migrated them. */
  #schemas: readonly Schema[] | undefined;
  #beat: NodeJS.Timeout | undefined;
  #members: Member[] = [];
  #beatsToSweep = BEATS_PER_SWEEP;
  #closing: Promise<void> | undefined;

  /** Connects, and checks the server's version and encoding, and any pooler's mode. Writes nothing. */
  static async open(url: string, logger: Logger = silentLogger): Promise<PostgresStore> {
    const place = displayAddress(url);
    const store = new PostgresStore(url, logger);
    try {
      const { rows } = await store.#pools.main.query(`select current_setting('server_encoding') as encoding,
        current_setting('server_version_num')::integer / 10000 as version`);
      const [{ encoding, version }] = rows;
      if (version < MIN_VERSION) throw new Error(`it is PostgreSQL ${version}, and ${MIN_VERSION} is needed`);
      if (encoding !== "UTF8") throw new Error(`its encoding is ${encoding}, and UTF8 is needed`);
      await store.checkConnection();
      return store;
    } catch (cause) {
      await store.close();
      const fault = messageOf(cause).replace(
        /.*client password must be.*/,
        "it wants a password. Put it in the URL, or in $PGPASSWORD",
      );
      throw new PosternError("unavailable", `Can't open the database ${place}: ${fault}`);
    }
  }

  private constructor(url: string, logger: Logger) {
    const id = randomBytes(6).toString("hex");
    this.#url = url;
    this.#logger = logger;
    this.#pools = { main: openPool(url, id, CONNECTIONS.main), reader: openPool(url, id, CONNECTIONS.reader) };
    for (const pool of Object.values(this.#pools)) {
      pool.on("connect", (client) => this.#pooled.add(client as never));
      pool.on("remove", (client) => this.#pooled.delete(client as never));
    }
    const db = kyselyOn(this.#pools.main);
    this.#db = db;
    this.#reader = kyselyOn(this.#pools.reader);
    this.#migrator = new Migrator(kyselyOn(this.#pools.main, MAX_MIGRATION_MS));
    this.#feed = new Feed({
      url,
      replica: id,
      logger,
      channels: [CHANGES_CHANNEL, channelOf(), channelOf(id)],
      onNotice: (channel, notice) => (channel === CHANGES_CHANNEL ? this.#onChange(notice) : this.peers.hear(notice)),
      onDisconnect: (reason) => {
        const { cause } = reason;
        this.#reportOutage(reason);
        void this.peers.dropAbsent();
        // A network failure breaks the pooled connections too. Cut them, or their queries wait out the timeout.
        if (cause && !(cause instanceof pg.DatabaseError)) for (const client of this.#pooled) client.cut();
      },
      onReconnect: () => {
        this.#beatsToSweep = 0;
        for (const { watcher } of this.#watchers) this.#reload(watcher);
      },
    });
    this.peers = new PostgresPeers({ id, db, logger, feed: this.#feed, watch: (...args) => this.watch(...args) });
    this.#versions = this.watch(["schema_versions"], () => this.#checkVersions());
    this.onReplicaLost(() => this.peers.records.sweep());
    this.#scheduleHeartbeat();
  }

  async checkConnection(): Promise<void> {
    const client = await connectTo(this.#pools.main);
    await requireOwnSession(client, this.#url).finally(() => client.release());
  }

  async migrate(schemas: readonly Schema[]): Promise<void> {
    const all = [RECORDS_SCHEMA, ...schemas];
    await this.#migrator.migrate(all, true);
    this.#schemas = all;
    // Another replica may migrate before this one is listening, so the first `catchUp` checks again.
    this.#versions.invalidate();
  }

  async tables<Tables>(schema: Schema): Promise<Kysely<Tables>> {
    await this.#migrator.tables(RECORDS_SCHEMA);
    return this.#migrator.tables(schema);
  }

  reader<Tables>(): Kysely<Tables> {
    return this.#reader as Kysely<Tables>;
  }

  atOneMoment<Result>(read: (db: Kysely<unknown>) => Promise<Result>): Promise<Result> {
    const transaction = this.#reader.transaction().setIsolationLevel("repeatable read").setAccessMode("read only");
    return transaction.execute(async (moment) => {
      // A transaction's first query fixes its snapshot.
      await sql`select 1`.execute(moment);
      return read(moment);
    });
  }

  append(writes: readonly Write[]): Promise<number[]> {
    return commitBatch(this.#pools.main, writes);
  }

  watch(tables: readonly string[], load: ChangeHandler): TableWatcher {
    // LISTEN before a full load, or a change made between the two would never be heard of.
    const watcher = new TableWatcher(tables.join(), this.locks, async (keys) => {
      if (!keys) await this.#feed.barrier();
      await load(keys);
    });
    this.#watchers.push({ tables, watcher });
    return watcher;
  }

  async catchUp(): Promise<void> {
    await this.#feed.barrier();
    for (const { watcher } of this.#watchers) {
      const loading = watcher.current();
      if (loading) await loading;
    }
  }

  onReplicaLost(takeOver: () => Promise<unknown>): void {
    this.#takeOvers.push(takeOver);
  }

  onOutage(listener: (cause: PosternError | undefined) => void): void {
    this.#outageListeners.push(listener);
  }

  close(): Promise<void> {
    clearTimeout(this.#beat);
    this.#closing ??= settlesWithin(this.peers.allSent(), FLUSH_ON_CLOSE_MS).then(async () => {
      await this.#feed.close();
      await Promise.all([this.#pools.main.end(), this.#pools.reader.end()]);
    });
    return this.#closing;
  }

  #reportOutage(cause: PosternError | undefined): void {
    if (!this.#closing) for (const listener of this.#outageListeners) listener(cause);
  }

  /** Runs after each migration and each reconnection. While it throws, so does `catchUp`, and requests are refused. */
  async #checkVersions(): Promise<void> {
    try {
      if (this.#schemas) await versionsOf(this.#db, this.#schemas, true);
    } catch (thrown) {
      // Not a conflict to the caller, whom another replica can serve.
      const refusal = new PosternError("unavailable", messageOf(thrown));
      this.#reportOutage(refusal);
      throw refusal;
    }
    this.#reportOutage(undefined);
  }

  #onChange(notice: string): void {
    try {
      const { origin, table, key } = changeIn(notice);
      if (origin === this.peers.id) return;
      for (const { tables, watcher } of this.#watchers) if (tables.includes(table)) this.#reload(watcher, key);
    } catch (err) {
      this.#logger.warn({ err }, "A notice of a change could not be read");
    }
  }

  #reload(watcher: TableWatcher, key?: string): void {
    // On failure the watcher stays stale, and the next `catchUp` tries again and reports the error.
    watcher.reload(key).catch(() => {});
  }

  #scheduleHeartbeat(): void {
    if (this.#closing) return;
    // The feed logs its own failures.
    const beat = (): Promise<void> => this.#checkMembers().catch(() => {});
    this.#beat = setTimeout(() => beat().then(() => this.#scheduleHeartbeat()), HEARTBEAT_MS).unref();
  }

  /** Keeps the feed alive or reconnects it, and takes over the work of replicas that have left. */
  async #checkMembers(): Promise<void> {
    if (!this.#feed.wanted) return;
    const before = this.#members;
    await this.peers.dropAbsent(async () => (this.#members = await this.#feed.members()));
    const someoneLeft = before.some((was) => !this.#members.some(({ pid }) => pid === was.pid));
    if (!someoneLeft && this.#beatsToSweep-- > 0) return;
    this.#beatsToSweep = BEATS_PER_SWEEP;
    for (const takeOver of this.#takeOvers) {
      this.catchUp()
        .then(takeOver)
        .catch((err: unknown) => this.#closing ?? this.#logger.warn({ err }, "Work left by a replica still waits"));
    }
  }
}
