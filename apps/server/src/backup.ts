import {
  chmodSync,
  constants,
  copyFileSync,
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
import { copyRows, damageIn, openPostgresStore, openSqliteStore, snapshotOf, tryLock } from "@postern/store";
import { readConfig } from "./config/config.js";
import { damagedSecrets } from "./damage.js";
import { copyToPostgres, databaseUrlOf, withStore } from "./database.js";
import { FolderMirror } from "./folder-mirror.js";
import { type Home, homeAt } from "./home.js";
import { SCHEMAS } from "./modules/index.js";
import { applyKeyRecord, type RestoredKeys, readKeyRecord } from "./restored-keys.js";
import type { Services } from "./services.js";
import { withStoredState } from "./stored-state.js";

const OF_A_PROCESS = /^(?:postern\.(?:sock|lock|state)|children(?:\.new)?)$/;
const DATABASE = /^postern\.db(?:-wal|-shm|-journal|\.copied)?$/;
/** After a rotation that was cut short, the key in force is the next one. */
const KEYS = ["secret.key", "secret.key.next"];
/** The folders that the journal in the database must agree with. */
const JOURNALED = ["skills", "agents"];
const MAX_TRIES = 1000;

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
  // SQLite would make a new database of it, and delete the write-ahead log beside it.
  if (statSync(file).size === 0) throw new Error(`the database is damaged: ${file} is empty.`);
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
  for (let tries = 0; tries < MAX_TRIES; tries++, await sleep(5))
    if (skills.update() && (await attempt(() => skills.isCurrent()))) return;
  throw new PosternError("conflict", "Skills kept changing. Try again.");
}

/** The vault refuses a key with no other cause. With one, it is a stored value that did not decrypt. */
function isWrongKey(error: unknown): boolean {
  return error instanceof PosternError && error.code === "secret_key" && error.cause === undefined;
}

/**
 * Throws unless a new backup is sound, and opens as `restore` will open it. Opening migrates and writes, so that is done
 * on a copy in `trial`. If no secret key is at hand, only SQLite's checks can be made.
 */
async function checkRestorable(home: Home, backup: Home, trial: Home): Promise<void> {
  mkdirSync(trial.root, { mode: 0o700 });
  copyFileSync(backup.database, trial.database, constants.COPYFILE_FICLONE);
  copy(backup.root, trial.root, [basename(backup.config), ...JOURNALED]);
  copy(home.root, trial.root, KEYS);
  const hasKey = existsSync(home.secretKey) || Boolean(process.env.POSTERN_SECRET_KEY);
  const tryOpening = (): Promise<string | undefined> =>
    withStoredState(trial, damagedSecrets, { database: {} }).catch((error: unknown) => {
      if (isWrongKey(error) && !hasKey) return undefined;
      throw new Error(`it could not be restored. ${messageOf(error).replaceAll(trial.root, home.root)}`, {
        cause: error,
      });
    });
  const damage = (await damageIn(trial.database, "full")) ?? (await tryOpening());
  if (damage) throw new Error(`the database is damaged: ${damage}. Keep your earlier backups, and restore one.`);
}

/** Copies a home, running or not, into a new folder, which appears only once it is whole and known to restore. */
export async function backUp(homePath: string, folder: string, options: BackupOptions = {}): Promise<void> {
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
        !OF_A_PROCESS.test(name) && !DATABASE.test(name) && !JOURNALED.includes(name) && !name.startsWith("secret.key"),
    );
    copy(home.root, partial.root, withKey ? [...plain, ...KEYS] : plain);
    const skills = new FolderMirror(home.root, partial.root, JOURNALED);
    await untilTheyAgree(skills, (agrees) =>
      databaseUrl
        ? fromPostgres(databaseUrl, partial.database, agrees)
        : fromSqlite(home.database, partial.database, agrees),
    );
    await checkRestorable(home, partial, trial);
    renameSync(partial.root, target);
  } catch (cause) {
    throw new PosternError("unavailable", `The backup failed, and left nothing: ${messageOf(cause)}`, { cause });
  } finally {
    for (const { root } of [partial, trial]) if (existsSync(root)) rmSync(root, { recursive: true });
  }
}

/** One that was unused when the backup was taken may have been used since. */
function cancelUnusedApprovals({ approvals }: Services): Promise<void> {
  return approvals.queue.cancel(
    ({ status }) => status === "approved",
    "it was restored from a backup, and may have been used",
  );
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

export interface RestoreOptions {
  /** The home that the backup was taken from, or a later backup of it. Keys that have ended there are revoked. */
  keysFrom?: string | undefined;
}

/**
 * Fills a home from a backup. It overwrites nothing, and unless the result opens, it leaves the home as it was. A
 * `postern.toml` that is in the home already is used in place of the backup's, and so can name another database.
 */
export async function restore(
  homePath: string,
  folder: string,
  { keysFrom }: RestoreOptions = {},
): Promise<RestoredKeys> {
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

  const laterKeys = keysFrom === undefined ? new Map() : await readKeyRecord(homeAt(keysFrom));
  let made: string | undefined;
  try {
    made = mkdirSync(home.root, { recursive: true, mode: 0o700 });
    copy(backup.root, home.root, names);
    // A backup may have come by a way that keeps no modes.
    for (const name of names) if (DATABASE.test(name) || KEYS.includes(name)) chmodSync(join(home.root, name), 0o600);
    const fault = await damageIn(home.database, "quick");
    if (fault) throw new PosternError("invalid_input", `The backup's database is damaged: ${fault}`);
    const { url } = readConfig(home.config, true).database;
    // The key is tried first, on the file, so that a wrong one leaves PostgreSQL empty.
    const keys = await withStoredState(
      home,
      (services) => cancelUnusedApprovals(services).then(() => applyKeyRecord(services, laterKeys)),
      { database: {} },
    );
    if (!keys)
      throw new PosternError("conflict", `Another process began to use ${home.root}. Restore into a new home.`);
    if (url) {
      await copyToPostgres(home.database, url, SCHEMAS).catch((error: PosternError) => {
        const remedy = `To restore to another, first put a postern.toml that names it, or none, in ${home.root}.`;
        throw error.code === "conflict" ? new PosternError("conflict", `${error.message} ${remedy}`) : error;
      });
      rmSync(home.database);
    }
    return keys;
  } catch (cause) {
    const added = existsSync(home.root) ? readdirSync(home.root).filter((name) => !before.includes(name)) : [];
    for (const name of empty) added.push(...readdirSync(join(home.root, name)).map((inner) => join(name, inner)));
    for (const path of made ? [made] : added.map((name) => join(home.root, name))) rmSync(path, { recursive: true });
    if (!(cause instanceof PosternError))
      throw new PosternError("unavailable", `The restore failed, and left nothing: ${messageOf(cause)}`, { cause });
    if (!isWrongKey(cause)) throw cause;
    const remedy = `Put it in ${home.secretKey}, or in POSTERN_SECRET_KEY.`;
    throw new PosternError("secret_key", `The backup needs the secret key that it was made under. ${remedy}`, {
      cause,
    });
  }
}
