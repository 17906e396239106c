import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test, vi } from "vitest";
import { startGateway } from "../support/gateway.js";

test("a call that waits for its server to start does not run on access that is lost meanwhile", async () => {
  let start = () => {};
  const started = new Promise((resolve) => (start = resolve));
  const upstream = await rawUpstream({
    methods: { "tools/list": () => started.then(() => ({ tools: [tool("drop")] })) },
  });
  const { run, rest } = await startGateway({
    wait: false,
    config: {
      tools: { db: upstream.settings },
      groups: [{ name: "careful" }],
      approvals: { deny: [{ caller: "group:careful", tools: ["*"] }] },
    },
  });
  const changes = {
    narrowed: (name) => run("keys.update", { name, add_tools: ["!*drop"] }),
    regrouped: (name) => run("keys.update", { name, add_groups: ["careful"] }),
    revoked: (name) => run("keys.revoke", { name }),
    widened: (name) => run("keys.update", { name, roles: ["ops"] }),
  };
  const calls = [];
  for (const [name, change] of Object.entries(changes)) {
    const { key } = await run("keys.create", { name, scopes: ["tools:call"], tools: ["*"] });
    calls.push(rest(key, "POST", "/mcp/tools/call", { name: "mcp__db__drop", arguments: { by: name } }));
    await vi.waitUntil(async () => (await run("keys.list", {})).find((each) => each.name === name).last_used_at);
    await change(name);
  }
  start();
  await Promise.all(calls);
  expect(upstream.calls().map(({ params }) => params.arguments.by)).toEqual(["widened"]);
});
