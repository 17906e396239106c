import { hash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { messageOf, PosternError } from "@postern/core";
import { type Snapshot, snapshotOf } from "@postern/store";
import { type Home, homeAt } from "./home.js";
import { withStoredState } from "./stored-state.js";

/** What belongs to a running process, or is copied in a way of its own. */
const APART = /^(?:postern\.(?:db|sock|lock)(?:-\w+)?|secret\.key(?:\.\w+)?|children|skills|agents)$/;
/** The folders that the journal in the database must agree with. */
const JOURNALED = ["skills", "agents"];
const MOST_TRIES = 50;

function copy(from: string, to: string, names: string[]): void {
  for (const name of names.filter((each) => existsSync(join(from, each))))
    cpSync(realpathSync(join(from, name)), join(to, name), {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
    });
}

function digestOf(root: string): string {
  const files = JOURNALED.filter((name) => existsSync(join(root, name)))
    .flatMap((name) => readdirSync(join(root, name), { recursive: true, withFileTypes: true }))
    .flatMap((entry) => (entry.isFile() ? [join(entry.parentPath, entry.name)] : []));
  return files
    .map((file) => `${relative(root, file)} ${hash("sha256", readFileSync(file))}`)
    .sort()
    .join("\n");
}

/** If the skills are the same after the snapshot as before it, the two are a state that the gateway was really in. */
function snapshotWithSkills(home: Home, to: string): Snapshot {
  for (let tries = 1; ; tries++) {
    let snapshot: Snapshot | undefined;
    try {
      for (const name of JOURNALED) rmSync(join(to, name), { recursive: true, force: true });
      copy(home.root, to, JOURNALED);
      snapshot = snapshotOf(home.database);
      if (digestOf(home.root) === digestOf(to)) return snapshot;
      throw new PosternError("conflict", "Skills kept changing during the backup. Try again.");
    } catch (error) {
      snapshot?.close();
      const changed = ["ENOENT", "conflict"].includes(String((error as NodeJS.ErrnoException).code));
      if (!changed || tries === MOST_TRIES) throw error;
    }
  }
}

/** Copies a home, running or not, into a new folder, which appears only once it is whole. */
export async function backUp(home: Home, folder: string, withKey: boolean): Promise<void> {
  const target = resolve(folder);
  if (!existsSync(home.database))
    throw new PosternError("not_found", `There is no gateway's database in ${home.root}.`);
  if (existsSync(target)) throw new PosternError("conflict", `${target} already exists. Name a new folder.`);
  if (`${target}/`.startsWith(`${home.root}/`))
    throw new PosternError("invalid_input", "Keep a backup outside the home.");
  if (withKey && (process.env.POSTERN_SECRET_KEY || !existsSync(home.secretKey)))
    throw new PosternError("invalid_input", "The key is not in the home's secret.key, so it can't be included.");

  const partial = homeAt(`${target}.partial-${process.pid}`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    mkdirSync(partial.root, { mode: 0o700 });
    copy(
      home.root,
      partial.root,
      readdirSync(home.root).filter((name) => !APART.test(name) || (withKey && name === "secret.key")),
    );
    const snapshot = snapshotWithSkills(home, partial.root);
    await snapshot.copyTo(partial.database).finally(snapshot.close);
    renameSync(partial.root, target);
  } catch (cause) {
    rmSync(partial.root, { recursive: true, force: true });
    throw new PosternError("unavailable", `The backup failed, and left nothing: ${messageOf(cause)}`, { cause });
  }
}

/** Fills a home from a backup. It overwrites nothing, and unless the result opens, it leaves the home as it was. */
export async function restore(home: Home, folder: string): Promise<void> {
  const backup = homeAt(folder);
  if (!existsSync(backup.database))
    throw new PosternError("not_found", `${backup.root} is not a backup: it has no postern.db.`);
  const names = readdirSync(backup.root).filter((name) => !/^postern\.(?:sock|lock)|^children$/.test(name));
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  const before = readdirSync(home.root);
  const clash = before.find((name) => names.includes(name) || name.startsWith("postern.db"));
  if (clash)
    throw new PosternError(
      "conflict",
      `${home.root} already has ${clash}. Restore into a new home, or move that away.`,
    );
  try {
    copy(backup.root, home.root, names);
    const snapshot = snapshotOf(home.database);
    const [fault] = snapshot.faults();
    snapshot.close();
    if (fault) throw new PosternError("invalid_input", `The backup's database is damaged: ${fault}`);
    await withStoredState(home, async () => {});
  } catch (error) {
    for (const name of readdirSync(home.root))
      if (!before.includes(name)) rmSync(join(home.root, name), { recursive: true });
    throw error;
  }
}
