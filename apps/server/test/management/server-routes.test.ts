import { callTool, connectClient, ERAS } from "@postern/testkit/clients";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { isRunning } from "@postern/testkit/running";
import { reportOf, selfReporting } from "@postern/testkit/self-reporting-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const SERVERS = "/api/mcp/servers";
const idle = { command: "never-run", enabled: false };
const namesOf = (tools) => tools.map(({ name }) => name);

async function administered(options) {
  const gateway = await startGateway(options);
  const key = await gateway.key({ name: `admin-${(await gateway.run("keys.list")).length}`, scopes: ["admin"] });
  return { ...gateway, admin: (method, path, body) => gateway.rest(key, method, path, body) };
}

function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields))
    form.set(name, typeof value === "string" ? value : JSON.stringify(value));
  return form;
}

test.each([
  ["a multipart form", formOf],
  ["JSON", (fields) => fields],
])("%s registers a stdio server, which gets its arguments and environment", async (_, encode) => {
  const gateway = await administered();
  const fields = { name: "project-tools", transport: "stdio", ...selfReporting("-m", "a b"), env: { ROOT: "/srv/é" } };

  const { status, json } = await gateway.admin("POST", SERVERS, encode(fields));
  expect(status).toBe(201);
  expect(json).toMatchObject({ id: "project-tools", status: "connected", tool_count: 2, source: "api", warnings: [] });
  expect(await reportOf(gateway, "project-tools")).toMatchObject({ args: ["-m", "a b"], env: { ROOT: "/srv/é" } });
  expect((await gateway.admin("GET", SERVERS)).json).toEqual([json]);
  expect((await gateway.admin("GET", "/api/mcp/tools")).json).toMatchObject([
    { name: "mcp__project-tools__report", server_id: "project-tools", input_schema: { type: "object" } },
    { name: "mcp__project-tools__other" },
  ]);
});

test.each(["http", "sse"])("a form with a url in place of its command registers an %s server", async (transport) => {
  const hello = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  const results = { initialize: hello, "tools/list": { tools: [tool("find")] } };
  let stream = null;
  const remote = await serveHttp(({ method, body }, response) => {
    if (method === "GET" && transport === "sse") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return stream.write("event: endpoint\ndata: /messages\n\n");
    }
    const { id, method: asked } = JSON.parse(body || "{}");
    if (id === undefined) return response.writeHead(method === "POST" ? 202 : 405).end();
    const outcome = results[asked] ? { result: results[asked] } : { error: { code: -32601, message: "Unknown" } };
    if (!stream) return sendJson(response, { jsonrpc: "2.0", id, ...outcome });
    stream.write(`data: ${JSON.stringify({ jsonrpc: "2.0", id, ...outcome })}\n\n`);
    response.writeHead(202).end();
  });
  const { admin } = await administered();
  const fields = { name: "far", transport, url: remote.url, command: "", args: ["-m", "x"], env: {} };

  const { json } = await admin("POST", SERVERS, formOf({ ...fields, headers: { "X-Team": "blue" } }));
  expect(json).toMatchObject({ status: "connected", transport, tool_count: 1, arg_count: 0 });
  expect(json.warnings).toEqual(["args is only for a command, so it was left out."]);
  expect(remote.requests[0].headers["x-team"]).toBe("blue");
});

test.each([
  ["args", "-m project", "args is not valid JSON, so [] was used."],
  ["args", { a: "b" }, "args is not a JSON array of strings, so [] was used."],
  ["args", [["a"]], "args is not a JSON array of strings, so [] was used."],
  ["args", ["a", 0.5], "args is not a JSON array of strings, so [] was used."],
  ["env", "A=b", "env is not valid JSON, so {} was used."],
  ["env", ["A=b"], "env is not a JSON object of strings, so {} was used."],
  ["env", null, "env is not a JSON object of strings, so {} was used."],
])("%s of %j is emptied with a warning in a form, and is a 400 in JSON", async (field, value, warning) => {
  const { admin } = await administered();
  const fields = { name: "s", ...idle, [field]: value };

  const refused = await admin("POST", SERVERS, fields);
  expect([refused.status, refused.json.error.message]).toEqual([400, expect.stringContaining(`: ${field}`)]);
  const { json } = await admin("POST", SERVERS, formOf(fields));
  expect(json).toMatchObject({ id: "s", arg_count: 0, env_names: [], warnings: [warning] });
});

test("a request that describes no one server is a 400 that says why, and stores nothing", async () => {
  const { admin } = await administered();
  const url = "http://127.0.0.1/mcp";
  for (const [fields, message] of [
    [{ command: "x" }, "name: required"],
    [{ name: "s" }, 'give either "command" or "url"'],
    [{ name: "s", command: "x", url }, 'give either "command" or "url"'],
    [{ name: "s", transport: "stdio", url }, '"stdio" does not go with "url"'],
    [{ name: "s", url: "ftp://127.0.0.1" }, "url: expected an http:// or https:// URL"],
    [{ name: "s", comand: "x" }, 'Did you mean "command"?'],
    [{ name: "工具", command: "x" }, "needs a Latin letter or digit"],
  ]) {
    for (const encode of [formOf, Object]) {
      const { status, json } = await admin("POST", SERVERS, encode({ ...fields, enabled: false }));
      expect([status, json.error?.message]).toEqual([400, expect.stringContaining(message)]);
    }
  }
  expect((await admin("GET", SERVERS)).json).toEqual([]);
});

test("an id comes from the name, and a name whose id is taken is a 409", async () => {
  const { admin } = await administered();
  for (const [name, id] of [
    ["Project Tools", "project-tools"],
    ["My_Server", "My_Server"],
    ["Café/Crème!", "cafe-creme"],
    ["a__b", "a-b"],
    [`${"x".repeat(31)} and more`, "x".repeat(31)],
  ]) {
    expect((await admin("POST", SERVERS, { name, ...idle })).json).toMatchObject({ id, name });
  }
  for (const name of ["project tools", "MY_SERVER"])
    expect((await admin("POST", SERVERS, { name, ...idle })).status).toBe(409);
});

test("a server that can't start is kept with the cause, and a PATCH mends it", async () => {
  const { admin } = await administered();
  const { status, json } = await admin("POST", SERVERS, { name: "s", ...selfReporting(), command: "no-such-program" });
  expect(status).toBe(201);
  expect(json).toMatchObject({ status: "error", tool_count: 0, error: expect.stringContaining("was not found") });

  const mended = await admin("PATCH", `${SERVERS}/s`, { command: process.execPath });
  expect(mended.json).toMatchObject({ status: "connected", tool_count: 2, error: null });
});

test("servers connect at the same time, and one that fails to initialize is ended", async () => {
  const silent = { initialize: () => undefined };
  const [first, second] = [await rawUpstream({ methods: silent }), await rawUpstream({ methods: silent })];
  const config = { tools: { first: first.settings, second: second.settings } };
  const { admin } = await administered({ config, wait: false });
  const greeting = ({ received }) => received.find(({ method }) => method === "initialize");
  await expect.poll(() => greeting(first) && greeting(second)).toBeDefined();
  expect((await admin("GET", SERVERS)).json).toMatchObject([{ status: "connecting" }, { status: "connecting" }]);

  const { id, send, socket } = greeting(first);
  send({ id, error: { code: -32603, message: "No licence" } });
  await expect.poll(() => socket.destroyed).toBe(true);
});

test("a PATCH keeps the settings that it does not name, and restarts the server only if it must", async () => {
  const gateway = await administered();
  const patch = async (changes) => (await gateway.admin("PATCH", `${SERVERS}/s`, changes)).json;
  await gateway.admin("POST", SERVERS, { name: "s", ...selfReporting("kept"), env: { OLD: "1" } });
  const { pid } = await reportOf(gateway, "s");

  expect(await patch({ name: "Renamed", dangerous_tools: ["other"] })).toMatchObject({ id: "s", name: "Renamed" });
  expect((await patch({ url: "nonsense" })).error.code).toBe("invalid_input");
  expect((await reportOf(gateway, "s")).pid).toBe(pid);

  expect(await patch({ env: { NEW: "2" } })).toMatchObject({ env_names: ["NEW"], dangerous_tools: ["other"] });
  const restarted = await reportOf(gateway, "s");
  expect(restarted).toMatchObject({ args: ["kept"], env: { NEW: "2" } });

  expect(await patch(formOf({ enabled: false }))).toMatchObject({ status: "disabled", tool_count: 0 });
  expect([pid, restarted.pid].filter(isRunning)).toEqual([]);
  expect((await gateway.admin("GET", "/api/mcp/tools")).json).toEqual([]);
  expect(await patch({ enabled: true })).toMatchObject({ status: "connected", tool_count: 2 });
});

test.each(ERAS)("a disabled tool leaves every list and can't be called, for a %s client", async (era) => {
  const upstream = await rawUpstream({ tools: [tool("keep"), tool("drop")] });
  const { admin, url, key } = await administered();
  await admin("POST", SERVERS, { name: "s", ...upstream.settings });
  const client = await connectClient(era, `${url}/mcp`, await key());
  const listsWithIt = async () =>
    [
      (await client.listTools()).tools,
      (await admin("GET", "/api/mcp/tools")).json,
      (await admin("GET", "/api/v1/tools")).json,
      (await admin("GET", "/mcp/tools/list")).json.tools,
    ].filter((tools) => namesOf(tools).includes("mcp__s__drop")).length;
  expect(await listsWithIt()).toBe(4);

  const { json } = await admin("PATCH", `${SERVERS}/s/tools`, { disabled: ["drop", "typo"] });
  expect(json).toEqual({ id: "s", disabled: ["drop", "typo"], warnings: ['It lists no tool "typo".'] });
  expect(await listsWithIt()).toBe(0);
  expect((await admin("GET", `${SERVERS}/s/tools`)).json).toMatchObject([{ enabled: true }, { enabled: false }]);
  await expect(callTool(client, "mcp__s__drop")).rejects.toMatchObject({ code: -32602 });
  expect((await admin("POST", "/mcp/tools/call", { name: "mcp__s__drop" })).status).toBe(404);
  expect(upstream.calls()).toEqual([]);

  await admin("PATCH", `${SERVERS}/s/tools`, { disabled: [] });
  expect(await listsWithIt()).toBe(4);
  expect(upstream.sockets).toHaveLength(1);
});

test("a reconnect closes the old connection before it opens the new one, and lists the tools afresh", async () => {
  const openAtEachListing = [];
  const list = () => {
    openAtEachListing.push(upstream.sockets.filter((socket) => !socket.readableEnded).length);
    return { tools: upstream.tools };
  };
  const upstream = await rawUpstream({ tools: [tool("a")], methods: { "tools/list": list } });
  const { admin } = await administered();
  await admin("POST", SERVERS, { name: "s", ...upstream.settings, pin: "off" });

  upstream.tools.push(tool("b"));
  expect((await admin("POST", `${SERVERS}/s/reconnect`)).json).toMatchObject({ status: "connected", tool_count: 2 });
  expect([upstream.sockets.length, ...openAtEachListing]).toEqual([2, 1, 1]);
});

test("a DELETE ends the server, after which each of its routes is a 404", async () => {
  const gateway = await administered();
  await gateway.admin("POST", SERVERS, { name: "s", ...selfReporting() });
  const { pid } = await reportOf(gateway, "s");

  expect((await gateway.admin("DELETE", `${SERVERS}/s`)).json).toEqual({ id: "s", status: "removed" });
  expect(isRunning(pid)).toBe(false);
  expect((await gateway.admin("GET", "/api/mcp/tools")).json).toEqual([]);
  for (const [method, path, body] of [
    ["DELETE", ""],
    ["PATCH", "", { enabled: true }],
    ["POST", "/reconnect"],
    ["GET", "/tools"],
    ["PATCH", "/tools", { disabled: [] }],
  ]) {
    const { status, json } = await gateway.admin(method, `${SERVERS}/s${path}`, body);
    expect([status, json.error.message]).toEqual([404, 'There is no server "s".']);
  }
});

test("a server declared in configuration can be reconnected, but not changed", async () => {
  const gateway = await administered({ config: { tools: { s: selfReporting() } } });
  const { pid } = await reportOf(gateway, "s");
  for (const [method, path, body] of [
    ["PATCH", `${SERVERS}/s`, { enabled: false }],
    ["PATCH", `${SERVERS}/s/tools`, { disabled: ["report"] }],
    ["DELETE", `${SERVERS}/s`],
  ]) {
    const { status, json } = await gateway.admin(method, path, body);
    expect([status, json.error.message]).toEqual([409, expect.stringContaining("declared in postern.toml")]);
  }
  expect((await gateway.admin("POST", `${SERVERS}/s/reconnect`)).json).toMatchObject({ source: "config" });
  expect((await reportOf(gateway, "s")).pid).not.toBe(pid);
});

test("tools:read lists, tools:write restarts and disables, and all else needs admin", async () => {
  const gateway = await administered();
  await gateway.admin("POST", SERVERS, { name: "s", ...idle });
  const scopes = ["tools:call", "tools:read", "tools:write"];
  const keys = await Promise.all(scopes.map((scope) => gateway.key({ scopes: [scope] })));
  const adminOnly = { command: "x", args: [], env: {}, cwd: "x", dangerous_tools: [], prefix: "", allow_home: true };

  for (const [needed, method, path, body] of [
    ["tools:read", "GET", SERVERS],
    ["tools:read", "GET", "/api/mcp/tools"],
    ["tools:read", "GET", `${SERVERS}/s/tools`],
    ["tools:write", "POST", `${SERVERS}/s/reconnect`],
    ["tools:write", "PATCH", `${SERVERS}/s`, { enabled: false }],
    ["tools:write", "PATCH", `${SERVERS}/s/tools`, { disabled: ["a"] }],
    ...Object.entries(adminOnly).map(([field, value]) => ["admin", "PATCH", `${SERVERS}/s`, { [field]: value }]),
    ["admin", "PATCH", `${SERVERS}/s`, formOf({ command: "x" })],
    ["admin", "PATCH", `${SERVERS}/s?command=x`, { enabled: false }],
    ["admin", "POST", SERVERS, { name: "t", ...idle }],
    ["admin", "GET", `${SERVERS}/s/logs`],
    ["admin", "DELETE", `${SERVERS}/s`],
  ]) {
    const replies = await Promise.all([undefined, ...keys].map((key) => gateway.rest(key, method, path, body)));
    expect(
      replies.map(({ status }) => status),
      `${method} ${path} ${JSON.stringify(body)}`,
    ).toEqual([401, ...scopes.map((scope) => (scope === needed ? 200 : 403))]);
  }
  expect((await gateway.admin("GET", SERVERS)).json).toMatchObject([{ command: "never-run" }]);
});

test("servers, their order and what was disabled or removed all survive a restart", async () => {
  const before = await administered();
  await before.admin("POST", SERVERS, { name: "z", ...selfReporting("kept") });
  for (const name of ["gone", "a"]) await before.admin("POST", SERVERS, { name, ...idle });
  await before.admin("PATCH", `${SERVERS}/z/tools`, { disabled: ["other"] });
  await before.admin("DELETE", `${SERVERS}/gone`);
  await before.close();

  const after = await administered({ home: before.home });
  expect((await after.admin("GET", SERVERS)).json).toMatchObject([
    { id: "z", status: "connected" },
    { id: "a", status: "disabled" },
  ]);
  expect(namesOf((await after.admin("GET", "/api/mcp/tools")).json)).toEqual(["mcp__z__report"]);
  expect((await reportOf(after, "z")).args).toEqual(["kept"]);
});
