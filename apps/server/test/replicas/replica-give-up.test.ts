import { openPostgresStore } from "@postern/store";
import { lacksPostgres } from "@postern/testkit/postgres";
import { describe, expect, test } from "vitest";
import { heldTool } from "../support/held-tool.js";
import { databaseLink, startReplicas } from "../support/replicas.js";

describe.skipIf(lacksPostgres)("a replica", () => {
  test("ends its calls and streams when it has lost the database, or a newer Postern has migrated it", async () => {
    const [link, held] = [databaseLink(), heldTool()];
    const limits = { database_outage: "20ms" };
    const { a, b, database, runs } = await startReplicas({ routeOfB: link.route, tools: [held.tool], limits });
    const key = await a.key();
    const workAt = async (replica, index) => {
      const stream = await (await replica.client("modern", key)).listen();
      const call = replica.say(key, "held");
      const { context } = await held.begun(index);
      return { signal: context.signal, ended: stream.ended.then(() => call) };
    };
    const [atA, atB] = [await workAt(a, 0), await workAt(b, 1)];

    link.cut();
    expect(await atB.ended).toContain("The database can't be reached");
    expect([atA.signal.aborted, atB.signal.aborted]).toEqual([false, true]);

    const newer = await openPostgresStore(database);
    await newer.tables({ owner: "later", migrations: [async () => {}] }).finally(() => newer.close());
    link.mend();
    for (const replica of [a, b]) {
      expect(await replica.say(key, "send")).toContain("written by a newer Postern");
      expect((await replica.rest(undefined, "GET", "/api/v1/health/ready")).status).toBe(503);
    }
    expect(await atA.ended).toContain("written by a newer Postern");
    expect(runs).toEqual([]);
  });
});
