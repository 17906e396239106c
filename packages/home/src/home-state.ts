import { hash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { messageOf, PosternError } from "@postern/core";
import { isCorruption, tryLock } from "@postern/store";
import { databaseUrlIn } from "./config/config-file.js";
import type { Home } from "./layout.js";

/** The contents of `postern.state`, which distinguish a lost database from one that was never created. */
const STATES = { new: "new\n", keyInFile: "used\n", keyInEnvironment: "used, with POSTERN_SECRET_KEY\n" };

const stateOf = ({ state }: Home): string | undefined => (existsSync(state) ? readFileSync(state, "utf8") : undefined);

/** Starts the state file's second line, present while the gateway uses a database not named in `postern.toml`. */
const GIVEN_IN_CODE = "database given in code: ";

/** The state file's line for a URL. Omits the user and password, which can change for the same database. */
const lineFor = (url: string): string => `${GIVEN_IN_CODE}${hash("sha256", url.replace(/\/\/.*@/, "//"))}\n`;

function isNamedInFile({ config }: Home, url: string): boolean {
  try {
    return databaseUrlIn(config) === url;
  } catch {
    // A program that gives its own configuration does not need a valid file.
    return false;
  }
}

/** Creates the home if needed, and locks it. Returns the unlock function; undefined if another process has it. */
export function lockHome(home: Home): (() => void) | undefined {
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  // Restrict the folder only if it holds nothing but Postern's files, which are private in any case.
  if (readdirSync(home.root).every((name) => name.startsWith("postern."))) chmodSync(home.root, 0o700);
  // A lock or a database with no state file beside it was left by an older version, so that home is not new.
  if (![home.state, home.lock, home.database].some(existsSync)) writeFileSync(home.state, STATES.new, { mode: 0o600 });
  return tryLock(home.lock);
}

/** Records in `postern.state` that the home is in use. Call it once the database and the secret key have opened. */
export function noteUsed(home: Home, databaseUrl: string | undefined): void {
  const used = process.env.POSTERN_SECRET_KEY ? STATES.keyInEnvironment : STATES.keyInFile;
  const state = databaseUrl && !isNamedInFile(home, databaseUrl) ? used + lineFor(databaseUrl) : used;
  if (stateOf(home) !== state) writeFileSync(home.state, state, { mode: 0o600, flush: true });
}

/** Whether a gateway has stored something here. A home whose `secret.key` is gone too was cleared on purpose. */
export function expectsDatabase(home: Home): boolean {
  const state = stateOf(home);
  if (state !== undefined && !state.startsWith("used")) return false;
  return (
    existsSync(home.secretKey) ||
    Boolean(process.env.POSTERN_SECRET_KEY) ||
    Boolean(state?.startsWith(STATES.keyInEnvironment))
  );
}

/** Throws if an embedding program last ran this home on another database than `url`, which is undefined for SQLite. */
export function checkSameDatabase(home: Home, url: string | undefined): void {
  const state = stateOf(home);
  if (!state?.includes(GIVEN_IN_CODE) || (url && state.endsWith(lineFor(url)))) return;
  throw new PosternError(
    "conflict",
    `The gateway of ${home.root} uses a PostgreSQL database that its program gave in \`config\`. Nothing was changed.
Set database.url in ${home.config} to the same URL, or pass backUp a databaseUrl.
Or, to do without what is stored there, ${howToStartAfresh(home)}`,
  );
}

/** Advice for an error message: which files to remove so that a used home starts as a new gateway. */
export function howToStartAfresh({ root, database, state, lock }: Home): string {
  const files = [...["", "-wal", "-shm", ".copied"].map((ending) => database + ending), state, lock].filter(existsSync);
  return `move these out of ${root}: ${files.map((file) => basename(file)).join(", ")}`;
}

export function lostDatabase(home: Home, what: string): PosternError {
  return new PosternError(
    "conflict",
    `${what}. Postern will not start without the keys, servers and rules that it held. Nothing was changed.
Put the database back, or restore a backup into a new home that has this one's secret key: postern restore FOLDER
Or, to start afresh on purpose, ${howToStartAfresh(home)}`,
  );
}

/** Turns SQLite's complaint of corruption into advice. Any other error is returned as it is. */
export function explainCorruption(home: Home, error: unknown): unknown {
  const cause = [error, Object(error).cause].find(isCorruption);
  return cause ? lostDatabase(home, `The database ${home.database} is damaged: ${messageOf(cause)}`) : error;
}
