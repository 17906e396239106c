import { callTool, connectClient, ERAS } from "@postern/testkit/clients";
import { rawClient } from "@postern/testkit/raw-client";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { failure, startToolkit } from "../support/toolkit.js";

/** A toolkit of three tools, and the virtual server "v". */
async function withServer(server, options) {
  const kit = await startToolkit(options);
  await kit.register("weather", { description: "Get the forecast for a city", input_schema: { required: ["city"] } });
  await kit.register("tides", { description: "Get the forecast of tides" });
  await kit.register("launch", { description: "Launch a rocket", dangerous: true });
  const { url: endpoint } = await kit.run("virtual-servers.create", { name: "v", ...server });
  return { ...kit, endpoint, client: async (input, era = "modern") => rawClient(era, endpoint, await kit.key(input)) };
}

test("a virtual server serves what is both attached and granted, and nothing else", async () => {
  const up = await rawUpstream({
    tools: [tool("a"), tool("b")],
    capabilities: { tools: {}, prompts: {} },
    methods: { "prompts/list": () => ({ prompts: [{ name: "p" }] }) },
  });
  const kit = await withServer({}, { config: { tools: { up: up.settings } } });
  await kit.run("tools.update", { id: "launch", dangerous: false, allowed_roles: ["ops"] });
  const all = ["launch", "tides", "weather", "mcp__up__a", "mcp__up__b"];
  for (const [attached, key, names, prompts = 0] of [
    [{}, { scopes: ["admin"] }, []],
    [{ toolkits: ["kit"] }, { scopes: ["admin"] }, ["launch", "tides", "weather"]],
    [{ toolkits: ["kit"] }, {}, ["tides", "weather"]],
    [{ toolkits: ["kit"], servers: ["up"] }, { tools: ["tides", "mcp__up__a"] }, ["tides", "mcp__up__a"]],
    [{ servers: ["up"] }, {}, ["mcp__up__a", "mcp__up__b"], 1],
    [{ tools: ["t*", "mcp__up__b"] }, {}, ["tides", "mcp__up__b"]],
    [{ tools: ["*"] }, { tools: ["tides"] }, ["tides"]],
  ]) {
    await kit.run("virtual-servers.update", { name: "v", toolkits: [], servers: [], tools: [], ...attached });
    const client = await kit.client(key);
    const answers = await Promise.all(all.map((name) => client.call(name, { city: "Oslo" })));
    expect(await client.names()).toEqual(names);
    expect(all.filter((_, index) => answers[index].result)).toEqual(names);
    expect((await client.request("prompts/list")).result.prompts).toHaveLength(prompts);
  }
});

test.each(ERAS)("a %s client hears when its virtual server's tools change, until that is deleted", async (era) => {
  const kit = await withServer({ tools: ["tides"] });
  const client = await kit.client({}, era);
  const stream = await client.listen();
  const notices = () => stream.messages.filter(({ method }) => method === "notifications/tools/list_changed").length;
  for (const [operation, input, names] of [
    ["tools.update", { id: "tides", description: "Edited" }, ["tides"]],
    ["virtual-servers.update", { name: "v", toolkits: ["kit"] }, ["launch", "tides", "weather"]],
    ["tools.update", { id: "launch", is_active: false }, ["tides", "weather"]],
    ["tools.delete", { id: "tides" }, ["weather"]],
  ]) {
    const before = notices();
    await kit.run(operation, input);
    await expect.poll(notices).toBeGreaterThan(before);
    expect(await client.names()).toEqual(names);
  }
  await kit.run("virtual-servers.delete", { name: "v" });
  await stream.ended;
  expect((await client.request("tools/list")).status).toBe(404);
});

test("virtual servers are checked when made, need a key, and survive a restart", async () => {
  const kit = await withServer({ toolkits: ["Kit"], discovery: "search" });
  const create = async (body) =>
    (await kit.rest(kit.admin, "POST", "/api/v1/virtual-servers", body)).json.error.message;
  expect(await create({ name: "v" })).toContain("already");
  expect(await create({ name: "a/b" })).toContain("name");
  expect(await create({ name: "w", toolkits: ["kot"] })).toContain('"kot"');
  expect(await create({ name: "w", servers: ["up"] })).toContain('"up"');
  for (const name of ["v", "w"]) expect((await kit.rest("", "POST", `/servers/${name}/mcp`, {})).status).toBe(401);

  await kit.close();
  const again = await startGateway({ home: kit.home });
  expect(await again.run("virtual-servers.list", {})).toMatchObject([
    { name: "v", toolkits: ["kit"], discovery: "search", url: `${again.url}/servers/v/mcp` },
  ]);
});

test.each(ERAS)("a %s client finds tools with tool_search and runs them with tool_call", async (era) => {
  const config = { limits: { approval_wait: "1ms" } };
  const kit = await withServer({ tools: ["weather", "tides", "launch"], discovery: "search" }, { config });
  await kit.register("unattached", { description: "Another forecast" });
  const key = await kit.key({ tools: ["weather", "launch", "unattached"] });
  const client = await connectClient(era, kit.endpoint, key);
  const run = (name, args) => callTool(client, "tool_call", { name, arguments: args });

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["tool_search", "tool_call"]);
  expect((await callTool(client, "tool_search", { query: "forecasts" })).structuredContent.tools).toMatchObject([
    { name: "weather", inputSchema: { required: ["city"] } },
  ]);
  expect(await run("weather", { city: "Oslo" })).toMatchObject({ structuredContent: { ok: true } });
  expect(await run("weather", {})).toMatchObject(failure("city: required"));
  expect(await run("launch")).toMatchObject(failure("dangerous"));
  expect(await run("weather", "Oslo")).toMatchObject(failure("arguments"));
  expect(await run("tool_call", { name: "weather" })).toMatchObject(failure("directly"));
  for (const name of ["tides", "unattached"]) expect(await run(name)).toMatchObject(failure("not found"));
  expect(kit.api.requests).toMatchObject([{ body: '{"city":"Oslo"}' }]);
  expect(await kit.events({ category: "tool_call", status: "ok" })).toMatchObject([
    { name: "tool_search" },
    { name: "weather" },
  ]);
  expect((await kit.post("tool_call", { name: "weather" }, key)).status).toBe(404);
});

test("search over REST shows a caller only what it may call, and follows the catalogue", async () => {
  const kit = await withServer({});
  const search = async (key, q) =>
    (await kit.rest(key, "GET", `/api/v1/tools/search?${new URLSearchParams({ q })}`)).json.map(({ name }) => name);

  expect(await search(kit.admin, "city forecast")).toEqual(["weather", "tides"]);
  expect(await search(await kit.key({ tools: ["tides"] }), "city forecast")).toEqual(["tides"]);
  await kit.run("tools.update", { id: "tides", is_active: false });
  await kit.run("tools.update", { id: "weather", description: "查询城市的天气预报" });
  expect(await search(kit.admin, "forecast")).toEqual([]);
  expect(await search(kit.admin, "明天天气怎么样")).toEqual(["weather"]);
});
