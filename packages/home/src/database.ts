import { existsSync, renameSync, statSync } from "node:fs";
import { type Logger, PosternError } from "@postern/core";
import {
  copyRows,
  damageIn,
  isBlank,
  openPostgresStore,
  openSqliteStore,
  type Schema,
  type Store,
  truncationOf,
  tryLock,
} from "@postern/store";
import { databaseUrlIn } from "./config/config-file.js";
import { checkSameDatabase, expectsDatabase, howToStartAfresh, lostDatabase } from "./home-state.js";
import { type Home, homeAt } from "./layout.js";

export async function withStore<Result>(
  opening: Store | Promise<Store>,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = await opening;
  return work(store).finally(() => store.close());
}

/** Refuses a switch between SQLite and PostgreSQL without a copy, which would lose the keys, rules and emergency stop. */
function checkNotLeftBehind(home: Home, url: string | undefined): void {
  const { database } = home;
  const [file, remedy] = url
    ? [database, "database.url is set, but the home has a database of its own. Run: postern db copy"]
    : [`${database}.copied`, "database.url is not set, but the home's database was copied to PostgreSQL. Set it"];
  if (existsSync(file) && (url || !existsSync(database)))
    throw new PosternError("conflict", `${remedy}\nOr, to do without what is stored there, ${howToStartAfresh(home)}`);
}

/** Runs before SQLite opens the file, since SQLite takes an empty file for a new database. */
async function checkFileIsWhole(home: Home, isExpected: boolean): Promise<void> {
  if (!isExpected && !statSync(home.database, { throwIfNoEntry: false })?.size) return;
  const fault = await truncationOf(home.database);
  if (fault) throw lostDatabase(home, `The database ${home.database} is lost or damaged: ${fault}`);
}

/** Opens a gateway's database, and brings it up to date. `live` is false for work on a stopped gateway's state. */
export async function openDatabase(
  home: Home,
  url: string | undefined,
  schemas: readonly Schema[],
  logger: Logger,
  live: boolean,
): Promise<Store> {
  checkNotLeftBehind(home, url);
  // Skip the check if a live gateway has a URL: the operator may have moved the database there.
  if (!live || !url) checkSameDatabase(home, url);
  const isExpected = expectsDatabase(home);
  if (!url) await checkFileIsWhole(home, isExpected);
  const store = url ? await openPostgresStore(url, logger) : openSqliteStore(home.database);
  try {
    if (isExpected && (await store.atOneMoment(isBlank)))
      throw lostDatabase(
        home,
        `The database ${url ? "at database.url" : home.database} is empty, but a gateway has used this home`,
      );
    await store.migrate(schemas);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** The home's database URL; undefined for SQLite. Throws if there is no database, as with a mistyped path. */
export function databaseUrlOf(home: Home): string | undefined {
  const url = databaseUrlIn(home.config);
  checkNotLeftBehind(home, url);
  checkSameDatabase(home, url);
  if (url || existsSync(home.database)) return url;
  throw new PosternError("not_found", `There is no gateway's database in ${home.root}.`);
}

export function copyToPostgres(file: string, url: string, schemas: readonly Schema[]): Promise<Record<string, number>> {
  return withStore(openPostgresStore(url), (target) =>
    withStore(openSqliteStore(file), (source) => source.atOneMoment((db) => copyRows(db, target, schemas))),
  );
}

/** Moves a stopped gateway from SQLite to PostgreSQL: by default to its `database.url`. Gives each table's row count. */
export async function copyDatabase(
  schemas: readonly Schema[],
  homePath: string,
  databaseUrl?: string,
): Promise<Record<string, number>> {
  const home = homeAt(homePath);
  if (!existsSync(home.database)) {
    const done = existsSync(`${home.database}.copied`) ? " It has been copied already." : "";
    throw new PosternError("not_found", `There is no postern.db in ${home.root}.${done}`);
  }
  checkSameDatabase(home, undefined);
  const url = databaseUrl ?? databaseUrlIn(home.config);
  if (!url)
    throw new PosternError("invalid_config", `Set database.url in ${home.config} to the database to copy into.`);
  const unlock = tryLock(home.lock);
  if (!unlock) throw new PosternError("conflict", "Stop the gateway first. Nothing was changed.");
  try {
    const damage = await damageIn(home.database, "quick");
    if (damage) throw new PosternError("conflict", `${home.database} is damaged: ${damage}. Nothing was copied.`);
    const counts = await copyToPostgres(home.database, url, schemas);
    renameSync(home.database, `${home.database}.copied`);
    return counts;
  } finally {
    unlock();
  }
}
