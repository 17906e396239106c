import { inject, onTestFinished } from "vitest";
import { createDatabase, queryPostgres } from "./postgres-server.js";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl: string;
    database?: "postgres";
  }
}

const server = inject("postgresUrl");

export const lacksPostgres = server === undefined;

/** Whether this project's gateways are on PostgreSQL, in place of SQLite. */
export const onPostgres = inject("database") === "postgres";

/** The URL of an empty database, which is dropped when the test ends. */
export async function tempDatabase(): Promise<string> {
  const url = await createDatabase(server);
  onTestFinished(
    async () => void (await queryPostgres(server, `drop database ${new URL(url).pathname.slice(1)} with (force)`)),
  );
  return url;
}

const byHome = new Map<string, { url: string }>();

/** The `[database]` of a home in this project, which stays the same when its gateway is restarted. */
export async function databaseFor(home: string): Promise<{ url: string } | undefined> {
  if (!onPostgres) return undefined;
  if (!byHome.has(home)) byHome.set(home, { url: await tempDatabase() });
  return byHome.get(home);
}

export const databaseToml = (url: string): string => `\n[database]\nurl = "${url}"\n`;
