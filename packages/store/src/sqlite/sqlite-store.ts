import { messageOf, PosternError } from "@postern/core";
import Database from "better-sqlite3";
import { Kysely, SqliteDialect, sql } from "kysely";
import { Locks } from "../locks.js";
import { Migrator } from "../migrate.js";
import type { Store, Write } from "../store.js";
import { TableWatcher } from "../table-watcher.js";
import { createPrivately } from "./private-file.js";
import { openSqliteReader } from "./reader.js";

function connect(file: string, synchronous: "FULL" | "NORMAL"): Database.Database {
  try {
    createPrivately(file);
    const connection = new Database(file);
    connection.pragma("journal_mode = WAL");
    connection.pragma(`synchronous = ${synchronous}`);
    connection.pragma("foreign_keys = ON");
    connection.pragma("wal_autocheckpoint = 4000");
    return connection;
  } catch (cause) {
    throw new PosternError("unavailable", `Can't open the database ${file}: ${messageOf(cause)}`, { cause });
  }
}

/** Opens a SQLite file as a store, creating it if need be. One process uses it at a time. */
export function openSqliteStore(file: string): Store {
  const main = connect(file, "FULL");
  const db = new Kysely<unknown>({ dialect: new SqliteDialect({ database: main }) });

  // Appends get their own connection, because they skip the fsync that all other writes wait for.
  const appender = connect(file, "NORMAL");
  const statements = new Map<string, Database.Statement>();
  const commit = appender.transaction((writes: readonly Write[]) => {
    const returned: number[] = [];
    for (const { sql, parameters } of writes) {
      if (!statements.has(sql)) statements.set(sql, appender.prepare(sql));
      const statement = statements.get(sql) as Database.Statement;
      if (statement.reader) returned.push(...(statement.pluck().all(...parameters) as number[]));
      else statement.run(...parameters);
    }
    return returned;
  });

  const reader = openSqliteReader(file);
  const migrator = new Migrator(db);
  const locks = new Locks();

  return {
    dialect: "sqlite",
    locks,
    peers: undefined,
    watch: (tables, load) => new TableWatcher(tables.join(), locks, load),
    catchUp: () => undefined,
    onReplicaLost() {},
    onOutage() {},
    migrate: (schemas) => migrator.migrate(schemas, true),
    tables: (schema) => migrator.tables(schema),
    reader: <Tables>() => reader as Kysely<Tables>,
    atOneMoment: (read) =>
      db.transaction().execute(async (moment) => {
        // A transaction's first read fixes its snapshot.
        await sql`select 1 from sqlite_schema`.execute(moment);
        return read(moment);
      }),
    async append(writes: readonly Write[]): Promise<number[]> {
      // Blocking this thread on an open transaction's lock would deadlock, so queue behind it in Kysely instead.
      return main.inTransaction ? db.connection().execute(async () => commit(writes)) : commit(writes);
    },
    async close(): Promise<void> {
      await reader.destroy();
      await db.destroy();
      main.close();
      appender.close();
    },
  };
}
