import { PosternError } from "@postern/core";
import type pg from "pg";
import { Client, settingsFor } from "./connections.js";

const ROUNDS = 8;

const backendOf = async (client: pg.ClientBase): Promise<number> =>
  (await client.query("select pg_backend_pid() as pid")).rows[0].pid;

/**
 * Whether `client` keeps one server process to itself. A pooler in transaction mode that hands out the connection last
 * used gives two clients the same process. One that takes its connections in turn, or is busy, gives one client several.
 */
async function hasOwnSession(client: pg.ClientBase, url: string): Promise<boolean> {
  const own = await backendOf(client);
  // PostgreSQL itself names its process when a client connects. A pooler makes a number up.
  if (own === (client as { processID?: number }).processID) return true;
  const other = new Client(settingsFor(url)).on("error", () => {});
  try {
    await other.connect();
    const others = await backendOf(other);
    if (others === own) return false;
    for (let round = 0; round < ROUNDS; round++) {
      // Each asks twice running, since strict alternation would keep step with a pool of two.
      for (const asking of [client, client, other, other])
        if ((await backendOf(asking)) !== (asking === client ? own : others)) return false;
    }
    return true;
  } finally {
    await other.end();
  }
}

/** Throws behind a pooler in transaction or statement mode, where advisory locks and LISTEN would fail silently. */
export async function requireOwnSession(client: pg.ClientBase, url: string): Promise<void> {
  if (await hasOwnSession(client, url)) return;
  throw new PosternError(
    "unavailable",
    "A connection pooler in transaction mode, such as PgBouncer, is in front of the database, and that breaks locks and notifications. Connect directly, or set pool_mode = session.",
  );
}
