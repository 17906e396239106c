// Preloaded into a measured gateway: counts what it asks of PostgreSQL, where each query or batch is one round trip.
import { isMainThread } from "node:worker_threads";
import pg from "pg";

if (isMainThread && process.send) {
  process.execArgv = process.execArgv.filter((flag) => flag !== `--import=${import.meta.url}`);

  let queries = 0;
  pg.Client.prototype.query = new Proxy(pg.Client.prototype.query, {
    apply(query, client, args) {
      queries++;
      return Reflect.apply(query, client, args);
    },
  });
  process.on("message", (question) => question === "queries" && process.send?.(queries));
}
