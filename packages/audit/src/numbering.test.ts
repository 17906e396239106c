import { defaultLimits, silentLogger } from "@postern/core";
import { openPostgresStore, openSqliteStore } from "@postern/store";
import { lacksPostgres } from "@postern/testkit/postgres";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { storeFixtures } from "@postern/testkit/stores";
import { describe, expect, onTestFinished, test } from "vitest";
import { AuditLog } from "./audit-log.js";

const { emptyDatabase } = storeFixtures({ openSqliteStore, openPostgresStore });

const entry = (name) => ({ category: "tool_call", name, principal: undefined, via: "mcp", status: "ok" });

async function twoLogs() {
  const { url, open } = await emptyDatabase("postgres");
  const openLog = async () => {
    const log = await AuditLog.open({ store: await open(), limits: defaultLimits(), logger: silentLogger });
    onTestFinished(() => log.close());
    return log;
  };
  return { url, logs: [await openLog(), await openLog()] };
}

describe.skipIf(lacksPostgres)("two logs on one database", () => {
  test("are paged by after_id with no event missed, though they commit out of order", async () => {
    const { logs } = await twoLogs();
    const [slow, quick] = logs;
    const written = [];
    async function write(log, name, rounds, before = () => {}) {
      for (let round = 0; round < rounds; round++) {
        before();
        written.push(await log.open(entry(name)));
      }
    }
    // Its ids are drawn well before they are committed.
    const linger = () => slow.attachWrite({ sql: "select pg_sleep(0.01)", parameters: [] });
    let writing = true;
    const writers = Promise.all([write(slow, "slow", 40, linger), write(quick, "quick", 200)]);
    void writers.finally(() => (writing = false));
    const read = [];
    const readOn = async () =>
      read.push(...(await quick.events({ after_id: read.at(-1) ?? 0, limit: 500 })).map(({ id }) => id));
    while (writing) await readOn();
    await writers;
    await readOn();
    expect(read).toEqual(written.sort((a, b) => a - b));
  });

  test("count in the same rows at once without a deadlock, in whatever order they are asked", async () => {
    const { url, logs } = await twoLogs();
    await queryPostgres(url, "create table uses as select id::text, 0 as count from generate_series(1, 9) as id");
    const sql = "update uses set count = count + 1 where id = $1 and pg_sleep(0.002) is not null";
    const count = (log, ids) => {
      for (const id of ids) log.attachWrite({ sql, parameters: [id] });
      return log.open(entry("use"));
    };
    // A batch that lost a deadlock would be tried again with new ids.
    const ids = await Promise.all([count(logs[0], "123456789"), count(logs[1], "987654321")]);
    expect(ids.sort()).toEqual([1, 2]);
    expect(await queryPostgres(url, "select distinct count from uses")).toEqual([{ count: 2 }]);
  });
});
