import { constants, copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, PosternError } from "@postern/core";
import { copyRows, damageIn, openPostgresStore, openSqliteStore, type Schema, snapshotOf } from "@postern/store";
import { writeOrigin } from "./backup-origin.js";
import { damagedSecrets } from "./damage.js";
import { databaseUrlOf, withStore } from "./database.js";
import { copyEntries, DATABASE_FILE, KEY_FILES, RUNTIME_FILE, realPath } from "./files.js";
import { FolderMirror } from "./folder-mirror.js";
import { type Home, homeAt } from "./layout.js";
import { isWrongKey, type StateOpener } from "./stored-state.js";

/** The folders that must be consistent with the skill journal in the database. */
const JOURNALED = ["skills", "agents"];
const MAX_TRIES = 1000;

export interface BackupOptions {
  /** Include `secret.key`. */
  withKey?: boolean;
  /** For a gateway whose `database.url` is not in the home's `postern.toml`. */
  databaseUrl?: string | undefined;
}

/** Takes a snapshot of the database, and copies it only if `agrees` then returns true. Returns whether it copied. */
type Attempt = (agrees: () => boolean) => Promise<boolean>;

async function fromSqlite(file: string, to: string, agrees: () => boolean): Promise<boolean> {
  // SQLite would treat an empty file as a new database, and delete the write-ahead log beside it.
  if (statSync(file).size === 0) throw new Error(`the database is damaged: ${file} is empty.`);
  const snapshot = snapshotOf(file);
  try {
    return agrees() && (await snapshot.copyTo(to).then(() => true));
  } finally {
    snapshot.close();
  }
}

/** Copies PostgreSQL into a SQLite file. Every backup is SQLite, and can be restored to either database. */
function fromPostgres(url: string, to: string, schemas: readonly Schema[], agrees: () => boolean): Promise<boolean> {
  return withStore(openPostgresStore(url), (source) =>
    source.atOneMoment(
      async (db) =>
        agrees() && withStore(openSqliteStore(to), (target) => copyRows(db, target, schemas).then(() => true)),
    ),
  );
}

/** Retries until no skill changed between copying the skills and the snapshot, so that the two are consistent. */
async function retryUntilConsistent(skills: FolderMirror, attempt: Attempt): Promise<void> {
  for (let tries = 0; tries < MAX_TRIES; tries++, await sleep(5))
    if (skills.update() && (await attempt(() => skills.isCurrent()))) return;
  throw new PosternError("conflict", "Skills kept changing. Try again.");
}

/**
 * Throws unless a new backup is undamaged, and opens the way `restore` will open it. Opening migrates and writes, so it
 * is done on a copy in `trial`. Without the secret key, only SQLite's integrity checks run.
 */
async function checkRestorable(opener: StateOpener, home: Home, backup: Home, trial: Home): Promise<void> {
  mkdirSync(trial.root, { mode: 0o700 });
  copyFileSync(backup.database, trial.database, constants.COPYFILE_FICLONE);
  copyEntries(backup.root, trial.root, [basename(backup.config), ...JOURNALED]);
  copyEntries(home.root, trial.root, KEY_FILES);
  const hasKey = existsSync(home.secretKey) || Boolean(process.env.POSTERN_SECRET_KEY);
  const tryOpening = (): Promise<string | undefined> =>
    opener.withSqliteState(trial, damagedSecrets).catch((error: unknown) => {
      if (isWrongKey(error) && !hasKey) return undefined;
      throw new Error(`it could not be restored. ${messageOf(error).replaceAll(trial.root, home.root)}`, {
        cause: error,
      });
    });
  const damage = (await damageIn(trial.database, "full")) ?? (await tryOpening());
  if (damage) throw new Error(`the database is damaged: ${damage}. Keep your earlier backups, and restore one.`);
}

/** Backs up a home, running or not, into a new folder, which appears only once it is complete and verified. */
export async function backUp(
  opener: StateOpener,
  homePath: string,
  folder: string,
  options: BackupOptions = {},
): Promise<void> {
  const [home, target] = [homeAt(homePath), resolve(folder)];
  const { withKey = false, databaseUrl = databaseUrlOf(home) } = options;
  if (existsSync(target)) throw new PosternError("conflict", `${target} already exists. Name a new folder.`);
  if (realPath(target).startsWith(`${realPath(home.root)}/`))
    throw new PosternError("invalid_input", "Keep a backup outside the home.");
  if (withKey && (process.env.POSTERN_SECRET_KEY || !existsSync(home.secretKey)))
    throw new PosternError("invalid_input", "The key is not in the home's secret.key, so it can't be included.");

  const partial = homeAt(`${target}.partial-${process.pid}`);
  const trial = homeAt(`${partial.root}.trial`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    mkdirSync(partial.root, { mode: 0o700 });
    const plain = readdirSync(home.root).filter(
      (name) =>
        !RUNTIME_FILE.test(name) &&
        !DATABASE_FILE.test(name) &&
        !JOURNALED.includes(name) &&
        !name.startsWith("secret.key"),
    );
    copyEntries(home.root, partial.root, withKey ? [...plain, ...KEY_FILES] : plain);
    const skills = new FolderMirror(home.root, partial.root, JOURNALED);
    await retryUntilConsistent(skills, (agrees) =>
      databaseUrl
        ? fromPostgres(databaseUrl, partial.database, opener.schemas, agrees)
        : fromSqlite(home.database, partial.database, agrees),
    );
    writeOrigin(partial, home);
    await checkRestorable(opener, home, partial, trial);
    renameSync(partial.root, target);
  } catch (cause) {
    throw new PosternError("unavailable", `The backup failed, and left nothing: ${messageOf(cause)}`, { cause });
  } finally {
    for (const { root } of [partial, trial]) if (existsSync(root)) rmSync(root, { recursive: true });
  }
}
