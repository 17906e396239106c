import { lacksPostgres } from "@postern/testkit/postgres";
import { rawClient } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { allFrom, create, echoingApi, listing, NOTHING, oneOfEach } from "../support/declared.js";
import { startGateway } from "../support/gateway.js";
import { agentReplicas } from "../support/replicas.js";

test.skipIf(lacksPostgres)(
  "a rollout that declares stored things leaves no gap, and a schedule fires once",
  async () => {
    const things = oneOfEach(await echoingApi());
    const { a, b, model, query, newHome } = await agentReplicas(() => "Done.");
    await create(a, things);
    const key = await a.key();
    const session = await rawClient("legacy", `${b.url}/servers/v/mcp`, key);

    const updated = await startGateway({ home: newHome(), config: { ...a.config, ...things } });
    expect(await listing(b)).toEqual(allFrom("config"));
    expect(await b.say(key, "ask")).toBe('{"got":"Bearer [redacted]"}');
    for (const { config } of [a, b]) Object.assign(config, things);
    await a.run("reload", {});
    expect(await session.names()).toEqual(["ask"]);
    expect(await updated.run("tools.show", { id: "ask" })).toMatchObject({ usage_count: 1 });

    await query("update schedules set next_at = $1", [Date.now()]);
    await expect.poll(() => query("select status from schedule_runs")).toEqual([{ status: "ok" }]);
    await a.run("schedules.update", { name: "job", enabled: false });
    expect((await b.run("schedules.list", {})).schedules).toMatchObject([{ enabled: false, paused_by: "(operator)" }]);
    expect(model.requests).toHaveLength(1);

    await updated.close();
    for (const { config } of [a, b]) Object.assign(config, NOTHING);
    await b.run("reload", {});
    for (const replica of [a, b]) expect(await listing(replica)).toEqual([]);
  },
);
