import { calling, inRounds } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";

test("a key limited to some agents finds no event of the others, nor any in its counts", async () => {
  const gateway = await agentGateway(inRounds(calling("look")), { agents: [{ name: "ops" }] });
  await gateway.chat("private");
  await gateway.run("kv.set", { agent: "default", key: "private", value: "private" });
  await gateway.chat("shared", { agent: "ops" });
  await gateway.run("tools.call", { name: "save", arguments: {} });
  const { call } = await gateway.manager("modern", ["audit:read", "costs:read"], { agents: ["ops"] });

  const { events } = await call("audit_events");
  expect(events.filter(({ agent }) => agent !== "ops").map(({ name }) => name)).toEqual(["save"]);
  expect(events.filter(({ agent }) => agent === "ops")).toEqual((await gateway.events({ agent: "ops" })).reverse());
  for (const filter of [{ agent: "default" }, { search: "private" }]) {
    expect(await gateway.events(filter)).not.toEqual([]);
    expect((await call("audit_events", filter)).events).toEqual([]);
  }
  expect((await call("audit_summary")).total).toBe(events.length);
  expect((await call("telemetry_summary")).by_key.map(({ name }) => name).sort()).toEqual(["(operator)", "agent:ops"]);
});
