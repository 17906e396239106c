import { queryPostgres } from "@postern/testkit/postgres-server";
import { emptyDatabase, watchedNotes } from "./stores.js";

const sealer = {
  seal: async (value, place) => Buffer.from(JSON.stringify({ value, place })).toString("base64"),
  unseal(sealed, expected) {
    const { value, place } = JSON.parse(Buffer.from(sealed, "base64").toString());
    if (place !== expected) throw new Error(`It was sealed for ${place}.`);
    return value;
  },
};

/** Stores on one PostgreSQL database, each with its `watchedNotes`, and its log's messages in `logs`. */
export async function replicas(count = 2) {
  const { url, open } = await emptyDatabase("postgres");
  async function join() {
    const logs = [];
    const log = (_, message) => logs.push(message);
    const store = await open({ info: log, warn: log, error: log });
    const { peers, locks } = store;
    peers.sealWith(sealer);
    /** Ends the connection on which it listens and holds its locks, and waits until that has gone. */
    const cutFeed = () =>
      queryPostgres(
        new URL("postgres", url).href,
        "select pg_terminate_backend(pid, 30000) from pg_stat_activity where application_name = $1",
        [`postern replica ${peers.id}`],
      );
    return Object.assign(await watchedNotes(store), { url, peers, locks, logs, cutFeed });
  }
  return Promise.all(Array.from({ length: count }, join));
}

/** A promise, and the function that resolves it. */
export function signal() {
  let fire = () => {};
  const fired = new Promise((resolve) => (fire = resolve));
  return { fire, fired };
}
