import { messageOf, PosternError } from "@postern/core";
import Database from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import { migrate } from "./migrate.js";
import { createPrivately } from "./private-file.js";
import { openSqliteReader } from "./sqlite-reader.js";
import type { Migration, Store, Write } from "./store.js";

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

export function openSqliteStore(file: string): Store {
  const main = connect(file, "FULL");
  const db = new Kysely<unknown>({ dialect: new SqliteDialect({ database: main }) });

  // A connection of its own, because appends don't wait for the disk and all other writes do.
  const appender = connect(file, "NORMAL");
  const statements = new Map<string, Database.Statement>();
  const commit = appender.transaction((writes: readonly Write[]) => {
    for (const { sql, parameters } of writes) {
      if (!statements.has(sql)) statements.set(sql, appender.prepare(sql));
      statements.get(sql)?.run(...parameters);
    }
  });

  const reader = openSqliteReader(file);

  return {
    reader: <Tables>() => reader as Kysely<Tables>,
    async tables<Tables>(owner: string, migrations: readonly Migration[]): Promise<Kysely<Tables>> {
      await migrate(db, owner, migrations);
      return db as Kysely<Tables>;
    },
    async append(writes: readonly Write[]): Promise<void> {
      // An open transaction can't end while this thread waits on its lock, so queue behind it in Kysely instead.
      if (main.inTransaction) await db.connection().execute(async () => commit(writes));
      else commit(writes);
    },
    async close(): Promise<void> {
      await reader.destroy();
      await db.destroy();
      main.close();
      appender.close();
    },
  };
}
