import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, PosternError } from "@postern/core";
import { copyRows, openPostgresStore, openSqliteStore, snapshotOf, tryLock } from "@postern/store";
import { readConfig } from "./config.js";
import { copyToPostgres, databaseUrlOf, SCHEMAS, withStore } from "./database.js";
import { FolderMirror } from "./folder-mirror.js";
import { type Home, homeAt } from "./home.js";
import { withStoredState } from "./stored-state.js";

const OF_A_PROCESS = /^(?:postern\.(?:sock|lock)|children(?:\.new)?)$/;
const DATABASE = /^postern\.db(?:-wal|-shm|-journal|\.copied)?$/;
/** After a rotation that was cut short, the key in force is the next one. */
const KEYS = ["secret.key", "secret.key.next"];
/** The folders that the journal in the database must agree with. */
const JOURNALED = ["skills", "agents"];
const MOST_TRIES = 1000;

function copy(from: string, to: string, names: string[]): void {
  for (const name of names.filter((each) => existsSync(join(from, each))))
    cpSync(realpathSync(join(from, name)), realPath(join(to, name)), {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
    });
}

/** With links resolved, as far as the path exists. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

export interface BackupOptions {
  /** Include `secret.key`. */
  withKey?: boolean;
  /** For a gateway whose `database.url` is not in the home's `postern.toml`. */
  databaseUrl?: string | undefined;
}

/** Takes a snapshot, and copies it only if `agrees` then says yes. Says whether it did. */
type Attempt = (agrees: () => boolean) => Promise<boolean>;

async function fromSqlite(file: string, to: string, agrees: () => boolean): Promise<boolean> {
  const snapshot = snapshotOf(file);
  try {
    return agrees() && (await snapshot.copyTo(to).then(() => true));
  } finally {
    snapshot.close();
  }
}

/** A backup holds a SQLite file whatever it was taken from, and so can be restored to either. */
function fromPostgres(url: string, to: string, agrees: () => boolean): Promise<boolean> {
  return withStore(openPostgresStore(url), (source) =>
    source.atOneMoment(
      async (db) =>
        agrees() && withStore(openSqliteStore(to), (target) => copyRows(db, target, SCHEMAS).then(() => true)),
    ),
  );
}

/** If no skill changed between its copy and the snapshot, the two are a state that the gateway was really in. */
async function untilTheyAgree(skills: FolderMirror, attempt: Attempt): Promise<void> {
  for (let tries = 0; tries < MOST_TRIES; tries++, await sleep(5))
    if (skills.update() && (await attempt(() => skills.isCurrent()))) return;
  throw new PosternError("conflict", "Skills kept changing. Try again.");
}

/** Copies a home, running or not, into a new folder, which appears only once it is whole. */
export async function backUp(homePath: string, folder: string, options: BackupOptions = {}): Promise<void> {
  const [home, target] = [homeAt(homePath), resolve(folder)];
  const { withKey = false, databaseUrl = databaseUrlOf(home) } = options;
  if (existsSync(target)) throw new PosternError("conflict", `${target} already exists. Name a new folder.`);
  if (realPath(target).startsWith(`${realPath(home.root)}/`))
    throw new PosternError("invalid_input", "Keep a backup outside the home.");
  if (withKey && (process.env.POSTERN_SECRET_KEY || !existsSync(home.secretKey)))
    throw new PosternError("invalid_input", "The key is not in the home's secret.key, so it can't be included.");

  const partial = homeAt(`${target}.partial-${process.pid}`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    mkdirSync(partial.root, { mode: 0o700 });
    const plain = readdirSync(home.root).filter(
      (name) =>
        !OF_A_PROCESS.test(name) && !DATABASE.test(name) && !JOURNALED.includes(name) && !name.startsWith("secret.key"),
    );
    copy(home.root, partial.root, withKey ? [...plain, ...KEYS] : plain);
    const skills = new FolderMirror(home.root, partial.root, JOURNALED);
    await untilTheyAgree(skills, (agrees) =>
      databaseUrl
        ? fromPostgres(databaseUrl, partial.database, agrees)
        : fromSqlite(home.database, partial.database, agrees),
    );
    renameSync(partial.root, target);
  } catch (cause) {
    if (existsSync(partial.root)) rmSync(partial.root, { recursive: true });
    throw new PosternError("unavailable", `The backup failed, and left nothing: ${messageOf(cause)}`, { cause });
  }
}

function isEmptyFolder(path: string): boolean {
  return Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory()) && readdirSync(path).length === 0;
}

function isInUse({ lock }: Home): boolean {
  if (!existsSync(lock)) return false;
  const unlock = tryLock(lock);
  unlock?.();
  return !unlock;
}

/**
 * Fills a home from a backup. It overwrites nothing, and unless the result opens, it leaves the home as it was. A
 * `postern.toml` that is in the home already is used in place of the backup's, and so can name another database.
 */
export async function restore(homePath: string, folder: string): Promise<void> {
  const [home, backup] = [homeAt(homePath), homeAt(resolve(folder))];
  if (!existsSync(backup.database))
    throw new PosternError("not_found", `${backup.root} is not a backup: it has no postern.db.`);
  if (isInUse(home)) throw new PosternError("conflict", `A gateway is using ${home.root}. Restore into a new home.`);
  const before = existsSync(home.root) ? readdirSync(home.root) : [];
  const kept = existsSync(home.config) ? basename(home.config) : undefined;
  const names = readdirSync(backup.root).filter((name) => !OF_A_PROCESS.test(name) && name !== kept);
  // A shared volume may have been mounted or linked already.
  const empty = before.filter((name) => isEmptyFolder(join(home.root, name)));
  const clash = before.find((name) => (names.includes(name) && !empty.includes(name)) || DATABASE.test(name));
  if (clash)
    throw new PosternError(
      "conflict",
      `${home.root} already has ${clash}. Restore into a new home, or move that away.`,
    );

  let made: string | undefined;
  try {
    made = mkdirSync(home.root, { recursive: true, mode: 0o700 });
    copy(backup.root, home.root, names);
    // A backup may have come by a way that keeps no modes.
    for (const name of names) if (DATABASE.test(name) || KEYS.includes(name)) chmodSync(join(home.root, name), 0o600);
    const snapshot = snapshotOf(home.database);
    const [fault] = snapshot.faults();
    snapshot.close();
    if (fault) throw new PosternError("invalid_input", `The backup's database is damaged: ${fault}`);
    const { url } = readConfig(home.config, true).database;
    // The key is tried first, on the file, so that a wrong one leaves PostgreSQL empty.
    await withStoredState(home, async () => {}, { database: {} });
    if (url) {
      await copyToPostgres(home.database, url).catch((error: PosternError) => {
        const remedy = `To restore to another, first put a postern.toml that names it, or none, in ${home.root}.`;
        throw error.code === "conflict" ? new PosternError("conflict", `${error.message} ${remedy}`) : error;
      });
      rmSync(home.database);
    }
  } catch (cause) {
    const added = existsSync(home.root) ? readdirSync(home.root).filter((name) => !before.includes(name)) : [];
    for (const name of empty) added.push(...readdirSync(join(home.root, name)).map((inner) => join(name, inner)));
    for (const path of made ? [made] : added.map((name) => join(home.root, name))) rmSync(path, { recursive: true });
    if (!(cause instanceof PosternError))
      throw new PosternError("unavailable", `The restore failed, and left nothing: ${messageOf(cause)}`, { cause });
    if (cause.code !== "secret_key") throw cause;
    const remedy = `Put it in ${home.secretKey}, or in POSTERN_SECRET_KEY.`;
    throw new PosternError("secret_key", `The backup needs the secret key that it was made under. ${remedy}`, {
      cause,
    });
  }
}
