import { messageOf, PosternError } from "@postern/core";
import Database from "better-sqlite3";
import { createPrivately } from "./private-file.js";

/** A database as it was at one moment, whatever is written to it meanwhile. */
export interface Snapshot {
  copyTo(file: string): Promise<void>;
  close(): void;
}

export function snapshotOf(file: string): Snapshot {
  let connection: Database.Database | undefined;
  try {
    const opened = new Database(file, { fileMustExist: true });
    connection = opened;
    // A transaction's first read fixes its snapshot. Without one, SQLite restarts a backup at each other write.
    opened.exec("begin; select count(*) from sqlite_schema");
    return {
      async copyTo(target) {
        createPrivately(target);
        await opened.backup(target, { progress: () => 4096 });
      },
      close: () => void opened.close(),
    };
  } catch (cause) {
    connection?.close();
    throw new PosternError("unavailable", `Can't read the database ${file}: ${messageOf(cause)}`, { cause });
  }
}
