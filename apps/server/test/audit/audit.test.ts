import { ERAS, textOf } from "@postern/testkit/clients";
import { rawClient, rawClientOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { databaseOf } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { heldTool } from "../support/held-tool.js";

const simple = (name, effects, handler) =>
  defineTool({ name, description: "A tool.", input: z.looseObject({}), effects, handler });

async function committedCalls(gateway) {
  const { db } = await databaseOf(gateway.home);
  return () => db.selectFrom("audit_events").select(["name", "status"]).where("category", "=", "tool_call").execute();
}

test("each call and refusal is recorded with who, what, how and the outcome", async () => {
  const upstream = await rawUpstream({
    tools: [tool("t", { inputSchema: { type: "object", properties: { fail: { type: "boolean" } } } })],
    methods: { "tools/call": (params) => ({ ...said("Out of paper"), isError: params.arguments.fail }) },
  });
  const gateway = await startGateway({ config: { tools: { up: upstream.settings } } });
  const key = await gateway.key({ name: "ide", tools: ["mcp__*"], rate_limit: "7/h" });
  const [legacy, modern] = await Promise.all(ERAS.map((era) => rawClient(era, `${gateway.url}/mcp`, key)));
  const name = "mcp__up__t";
  await legacy.call(name, { fail: false });
  await modern.call(name, { fail: true });
  await gateway.rest(key, "POST", "/mcp/tools/call", { name, arguments: { fail: 1 } });
  await modern.call("app_version");
  await legacy.request("prompts/get", { name: "greet" });
  await legacy.request("resources/read", { uri: "file:///a" });
  await gateway.rest(key, "GET", "/api/v1/keys");
  await modern.call(name);

  const call = { category: "tool_call", name, server: "up", source: "mcp", duration_ms: expect.any(Number) };
  const denied = (reason) => ({ status: "denied", detail: expect.stringContaining(reason) });
  expect(await gateway.events({ actor: "ide" })).toMatchObject([
    { ...call, status: "ok", arguments: '{"fail":false}', detail: null },
    { ...call, status: "error", detail: "Out of paper" },
    { ...call, source: "rest", ...denied("fail: must be boolean") },
    { ...call, name: "app_version", server: null, ...denied("not found") },
    { category: "prompt", name: "greet", ...denied("not found") },
    { category: "resource", name: "file:///a", ...denied("not found") },
    { category: "admin", name: "keys.list", ...denied('"admin"') },
    { ...call, ...denied("rate limit") },
  ]);
  expect(await gateway.events({ name: "keys.create" })).toMatchObject([
    { actor: "(operator)", source: "library", status: "ok" },
  ]);
});

test("failed sign-ins are recorded with their reason, and a flood of them as a count", async () => {
  const first = await startGateway();
  const revoked = await first.key({ name: "old" });
  await first.run("keys.revoke", { name: "old" });
  await first.rest(undefined, "POST", "/mcp", {});
  await first.rest(revoked, "GET", "/api/v1/keys");
  await Promise.all(Array.from({ length: 58 }, (_, index) => first.rest(`pst_wrong${index}`, "POST", "/mcp", {})));
  await first.close();

  const events = await (await startGateway({ home: first.home })).events({ category: "auth" });
  expect(events).toMatchObject([
    { status: "denied", actor: null, source: "mcp", detail: "no key" },
    { status: "denied", actor: "old", source: "rest", detail: "revoked key" },
    ...Array(8).fill({ detail: "unknown key" }),
    { detail: "50 more within a minute" },
  ]);
  expect(JSON.stringify(events)).not.toContain("pst_");
});

test("what is recorded is redacted and bounded, while the tool gets it all", async () => {
  const seen = [];
  const failing = simple("failing", "read", (args) => {
    seen.push(args);
    throw new Error(`Bearer ${"hidden".repeat(4)} ${"y".repeat(50_000)}`);
  });
  const gateway = await startGateway({ tools: [failing] });
  const client = await rawClientOf(gateway, "legacy");
  const args = {
    user: "ann",
    login: { password: "hidden" },
    link: "https://ann:hidden@example.com/?token=hidden&page=2",
    body: "x".repeat(100_000),
  };
  await client.call("failing", args);
  await client.call("z".repeat(50_000));

  expect(seen).toEqual([args]);
  const events = await gateway.events({ category: "tool_call" });
  expect(JSON.parse(events[0].arguments)).toEqual({
    user: "ann",
    login: { password: "[redacted]" },
    link: "https://ann:[redacted]@example.com/?token=[redacted]&page=2",
    body: expect.stringMatching(/^x+…$/),
  });
  expect(JSON.stringify(events)).not.toContain("hidden");
  expect(events[0].arguments.length).toBeLessThan(2064);
  expect(events.map(({ arguments: _, ...rest }) => JSON.stringify(rest).length < 1500)).toEqual([true, true]);
});

test.each(ERAS)("a %s call's row is committed before its reply is handed over", async (era) => {
  const gateway = await startGateway({ tools: [simple("write", "write", () => "done")] });
  const committed = await committedCalls(gateway);
  // With no socket in between, no turn of the event loop passes in which a late commit could catch up.
  const rowsAtReply = [];
  const client = await rawClient(era, "http://localhost/mcp", await gateway.key(), async (url, init) => {
    const response = await gateway.fetch(new Request(url, init));
    rowsAtReply.push(await committed());
    return response;
  });
  for (const [name, status] of Object.entries({ app_version: "ok", write: "ok", missing: "denied" })) {
    await client.call(name);
    expect(rowsAtReply.at(-1).at(-1)).toEqual({ name, status });
  }
});

test("a write's row is committed as unknown before it runs, and then holds the outcome", async () => {
  const gateway = await startGateway({
    tools: [simple("write", "write", () => committed()), simple("read", "read", () => committed())],
  });
  const committed = await committedCalls(gateway);
  const client = await rawClientOf(gateway);
  const rowsDuring = async (name) => JSON.parse(textOf((await client.call(name)).result));
  expect(await rowsDuring("write")).toEqual([{ name: "write", status: "unknown" }]);
  expect(await rowsDuring("read")).toEqual([{ name: "write", status: "ok" }]);
});

test("while the log can't be written, nothing is changed or read, but a write that has run is reported", async () => {
  const held = heldTool("held", "write");
  const gateway = await startGateway({ tools: [held.tool] });
  const client = await rawClientOf(gateway);
  const admin = await gateway.key({ scopes: ["admin"] });
  const { exec } = await databaseOf(gateway.home);
  const underway = client.call("held");
  const { finish } = await held.begun();

  await exec("ALTER TABLE audit_events RENAME TO elsewhere");
  finish("done");
  expect(textOf((await underway).result)).toBe("done");
  for (const name of ["held", "app_version"])
    expect((await client.call(name)).error.message).toContain("audit log can't be written");
  expect((await gateway.rest(admin, "POST", "/api/v1/keys", { name: "new", scopes: ["admin"] })).status).toBe(503);
  expect((await gateway.rest("pst_wrong", "GET", "/api/v1/keys")).status).toBe(401);
  expect(held.calls).toHaveLength(1);
  expect(await gateway.run("keys.list")).toHaveLength(2);
  expect(gateway.logs).toContainEqual(expect.objectContaining({ message: "The audit log can't be written" }));

  await exec("ALTER TABLE elsewhere RENAME TO audit_events");
  await client.call("app_version");
  expect(await gateway.events({ category: "tool_call" })).toMatchObject([
    { name: "held", status: "unknown" },
    { status: "ok" },
  ]);
});

test("events are filtered and paged, newest first", async () => {
  onTestFinished(() => vi.useRealTimers());
  const gateway = await startGateway({ tools: ["a", "b"].map((name) => simple(name, "read", () => "")) });
  const [ann, bob] = [await gateway.key({ name: "ann" }), await gateway.key({ name: "bob" })];
  const auditor = await gateway.key({ scopes: ["audit:read"] });
  vi.setSystemTime("2020-01-01");
  await gateway.rest(ann, "POST", "/mcp/tools/call", { name: "a", arguments: { note: "100% Wool" } });
  vi.setSystemTime("2020-01-02");
  await (await rawClient("modern", `${gateway.url}/mcp`, bob)).call("b", { note: "1000 wool" });
  vi.setSystemTime("2020-01-03");
  await gateway.rest(bob, "POST", "/mcp/tools/call", { name: "c" });
  const find = (query) => gateway.rest(auditor, "GET", `/api/v1/audit/events?category=tool_call&${query}`);

  for (const [query, names, more = false] of [
    ["", "cba"],
    ["name=b", "b"],
    ["actor=bob", "cb"],
    ["actor=bob&status=ok", "b"],
    ["server=up", ""],
    ["source=mcp", "b"],
    ["exclude_source=mcp", "ca"],
    ["search=WOOL", "ba"],
    ["search=100%25", "a"],
    ["search=1_0", ""],
    ["since=2020-01-02", "cb"],
    ["until=2020-01-02", "a"],
    ["since=36h", "cb"],
    ["limit=2", "cb", true],
    ["limit=2&offset=1", "ba"],
  ]) {
    const { events, has_more } = (await find(query)).json;
    expect([query, events.map(({ name }) => name).join(""), has_more]).toEqual([query, names, more]);
  }
  for (const query of ["status=fine", "since=lately", "limit=0", "acter=bob"])
    expect((await find(query)).status).toBe(400);
});
