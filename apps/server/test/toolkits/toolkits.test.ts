import { callTool, connectClient, ERAS } from "@postern/testkit/clients";
import { rawClient, rawClientOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { failure, startToolkit, times } from "../support/toolkit.js";

const input_schema = { type: "object", properties: { message: { type: "string" } }, required: ["message"] };

test("a tool keeps its 14 properties through registering, reading, updating and deleting", async () => {
  const kit = await startToolkit();
  await kit.provide({ type: "bearer", value: "token-1" });
  const rest = (...request) => kit.rest(kit.admin, ...request);
  const given = {
    toolkit_id: kit.toolkit.id,
    name: "send-notification",
    display_name: "Send a notification",
    description: "Sends it.",
    function_name: `${kit.api.url}/send`,
    input_schema,
    requires_credentials: true,
    credential_provider_name: "cred",
    allowed_roles: ["ops"],
    dangerous: true,
    timeout_seconds: 2.5,
    is_active: false,
  };
  const { status, json: tool } = await rest("POST", "/mcp/tools", given);
  const path = `/mcp/tools/${tool.id}`;

  expect(status).toBe(201);
  expect(tool).toMatchObject({ ...given, id: expect.stringMatching(/^[\da-f-]{36}$/), usage_count: 0 });
  expect((await rest("GET", path)).json).toEqual(tool);
  expect((await rest("PATCH", path, { name: "send" })).json).toEqual({ ...tool, name: "send" });
  expect((await rest("GET", "/mcp/tools/send-notification")).status).toBe(404);
  expect((await rest("GET", "/api/v1/toolkits/kit/tools")).json).toEqual([{ ...tool, name: "send" }]);
  expect((await rest("DELETE", "/mcp/tools/send")).json).toMatchObject({ id: tool.id, status: "deleted" });
  expect((await rest("GET", path)).status).toBe(404);
});

test("a tool can be written back as it was read, without losing what reading hid", async () => {
  const kit = await startToolkit();
  await kit.register("hook", { function_name: `${kit.api.url}/?code=hidden-code` });
  await kit.register("unwritten", { function_name: "unwritten" });
  for (const name of ["hook", "unwritten"]) {
    const { json } = await kit.rest(kit.admin, "GET", `/mcp/tools/${name}`);
    expect((await kit.rest(kit.admin, "PUT", `/mcp/tools/${name}`, { ...json, usage_count: 9 })).json).toEqual(json);
  }
  await kit.call("hook");
  expect(kit.api.requests[0].url).toBe("/?code=hidden-code");
});

test("a toolkit keeps its slug when renamed, and takes its tools with it only when forced", async () => {
  const kit = await startToolkit();
  const rest = (method, path, body) => kit.rest(kit.admin, method, `/api/v1/toolkits${path}`, body);
  await kit.register("t");

  expect((await rest("POST", "", { name: "KIT" })).status).toBe(409);
  expect((await rest("PATCH", "/kit", { name: "Other" })).json).toMatchObject({ name: "Other", slug: "kit" });
  expect((await rest("GET", "")).json).toMatchObject([{ id: kit.toolkit.id, tool_count: 1 }]);
  expect((await rest("DELETE", "/kit")).status).toBe(409);
  expect((await rest("DELETE", "/kit?force=true")).status).toBe(200);
  expect((await kit.post("t")).status).toBe(404);
  await kit.close();
  await expect((await startGateway({ home: kit.home })).run("tools.show", { id: "t" })).rejects.toThrow("No toolkit");
});

test.each(ERAS)("a %s client and REST list and call the same tool, in MCP's shapes", async (era) => {
  const kit = await startToolkit();
  await kit.register("send", { display_name: "Send", description: "Sends it.", input_schema });
  const key = await kit.key({ tools: ["@kit/*"] });
  const client = await connectClient(era, `${kit.url}/mcp`, key);
  const tools = [{ name: "send", title: "Send", description: "Sends it.", inputSchema: input_schema }];
  const result = { content: [{ type: "text", text: '{"ok":true}' }], structuredContent: { ok: true } };

  expect(await client.listTools()).toMatchObject({ tools });
  for (const method of ["GET", "POST"])
    expect((await kit.rest(key, method, "/mcp/tools/list")).json).toMatchObject({ tools });
  expect(await callTool(client, "send", { message: "a" })).toMatchObject(result);
  expect(await kit.call("send", { message: "b" }, key)).toEqual(result);
  expect(await callTool(client, "send", { message: 1 })).toMatchObject(failure("message: must be string"));
  expect(kit.api.requests).toHaveLength(2);
});

test("registration refuses what could never be called, and says why", async () => {
  const kit = await startToolkit();
  await kit.provide({ type: "bearer", value: "token-1", hosts: ["127.0.0.1:1"] });
  await kit.run("toolkits.create", { name: "other" });
  await kit.register("taken", { toolkit_id: "other" });
  for (const [fields, status, reason] of [
    [{ name: "taken" }, 409, "unique across toolkits"],
    [{ name: "tool_call" }, 409, "already a tool"],
    [{ name: "mcp__up__t" }, 400, "mcp__"],
    [{ name: "a b" }, 400, "name"],
    [{ toolkit_id: "kot" }, 400, 'no toolkit "kot"'],
    [{ input_schema: { type: "array" } }, 400, "input_schema"],
    [{ input_schema: { properties: { a: { type: "text" } } } }, 400, "#/properties/a/type"],
    [{ input_schema: { properties: { a: { pattern: "(" } } } }, 400, "input_schema"],
    [{ input_schema: { properties: { a: { $ref: `${kit.api.url}/a.json` } } } }, 400, "input_schema"],
    [{ credential_provider_name: "crud" }, 400, 'no credential provider "crud"'],
    [{ credential_provider_name: "cred" }, 400, "may not be sent to"],
    [{ requires_credentials: true }, 400, "credential_provider_name"],
    [{ timeout_seconds: 0 }, 400, "timeout_seconds"],
    [{ function_name: "../up" }, 400, "function_name"],
    [{ function_name: "http://{host}/" }, 400, "function_name"],
    [{ function_name: `${kit.api.url}/{id}` }, 400, 'no property "id"'],
    [{ function_name: `${kit.api.url}/?q={message}`, input_schema }, 400, "http.query"],
    [{ function_name: "f", http: {} }, 400, "only with a URL"],
    [{ http: { headers: { to: "Host" } } }, 400, "http.headers"],
  ]) {
    const body = { name: "t", toolkit_id: "kit", function_name: kit.api.url, ...fields };
    const answer = await kit.rest(kit.admin, "POST", "/mcp/tools", body);
    expect.soft([answer.status, answer.json.error?.message]).toEqual([status, expect.stringContaining(reason)]);
  }
  expect(await kit.run("toolkits.tools", { id: "kit" })).toEqual([]);
  expect(kit.api.requests).toEqual([]);
});

test("tools:write switches a tool off and on, and only admin changes anything else", async () => {
  const kit = await startToolkit();
  await kit.register("t");
  const key = await kit.key({ scopes: ["tools:write"], tools: [] });
  const patch = async (body) => (await kit.rest(key, "PATCH", "/mcp/tools/t", body)).status;

  expect([await patch({ is_active: false }), (await kit.post("t")).status]).toEqual([200, 404]);
  expect([await patch({ is_active: true }), (await kit.post("t")).status]).toEqual([200, 200]);
  for (const body of [{ dangerous: false }, { allowed_roles: [] }, { function_name: "f" }])
    expect(await patch(body)).toBe(403);
  for (const path of ["/mcp/tools", "/api/v1/toolkits", "/api/v1/credentials", "/api/v1/virtual-servers"])
    expect((await kit.rest(key, "POST", path, {})).status).toBe(403);
});

test("allowed_roles asks for one of the roles, as well as a grant", async () => {
  const kit = await startToolkit();
  await kit.register("t", { allowed_roles: ["ops", "dev"] });
  for (const [input, status] of [
    [{ roles: ["dev", "qa"] }, 200],
    [{ scopes: ["admin"] }, 200],
    [{ roles: ["qa"] }, 404],
    [{ roles: ["dev"], tools: ["other"] }, 404],
  ])
    expect((await kit.post("t", {}, await kit.key(input))).status).toBe(status);
});

test.each(ERAS)("for a %s client, a tool that is off or not granted is unknown in every way", async (era) => {
  const kit = await startToolkit();
  const { id } = await kit.register("off", { is_active: false });
  await kit.register("ungranted");
  await kit.register("for-ops", { allowed_roles: ["ops"] });
  await kit.register("open");
  await kit.run("virtual-servers.create", { name: "v", toolkits: ["kit"], discovery: "search" });
  const key = await kit.key({ tools: ["off", "for-ops", "open"] });
  const [main, meta] = [
    await rawClient(era, `${kit.url}/mcp`, key),
    await rawClient(era, `${kit.url}/servers/v/mcp`, key),
  ];
  const answersTo = async (name) =>
    [
      await main.call(name),
      await meta.call(name),
      await meta.call("tool_call", { name }),
      await kit.post(name, {}, key),
    ].map(({ status, error, result, json }) => [status, JSON.stringify(error ?? result ?? json).replace(name, "NAME")]);
  const unknown = await answersTo("nothing");

  for (const [, error] of unknown) expect(error).toContain("Tool NAME not found");
  for (const name of [id, "OFF", ...["off", "ungranted", "for-ops"].flatMap((name) => [name, `@kit/${name}`])])
    expect(await answersTo(name)).toEqual(unknown);
  expect(await main.names()).toEqual(["open"]);
  expect(kit.api.requests).toEqual([]);
  await answersTo("@kit/open");
  expect(kit.api.requests).toHaveLength(4);
});

test("timeout_seconds aborts the request", async () => {
  let closed = false;
  const kit = await startToolkit({ handler: (_, response) => response.on("close", () => (closed = true)) });
  await kit.register("t", { timeout_seconds: 0.05 });
  // A busy machine may reach the deadline before the request has gone.
  await expect.poll(async () => [await kit.call("t"), closed]).toMatchObject([failure("timeout_seconds"), true]);
});

test("a dangerous tool waits for approval when a key calls it, and not when the operator does", async () => {
  const kit = await startToolkit({ config: { limits: { approval_wait: "1ms" } } });
  await kit.register("t", { dangerous: true });

  expect(await kit.call("t")).toMatchObject(failure("dangerous"));
  expect([kit.api.requests.length, await kit.usage("t")]).toEqual([0, 0]);
  await kit.run("tools.call", { name: "t" });
  expect(kit.api.requests).toHaveLength(1);
});

test("usage_count is exact while calls and edits overlap, and tools and counts survive a restart", async () => {
  const kit = await startToolkit();
  await kit.provide({ type: "bearer", value: "token-1" });
  await kit.register("read", { http: { method: "GET" }, credential_provider_name: "cred" });
  await kit.register("write", { input_schema });
  await times(25, (index) =>
    Promise.all([
      kit.call("read"),
      kit.call("write", index < 20 ? { message: "valid" } : {}),
      kit.run("tools.update", { id: "read", description: `Edit ${index}` }),
    ]),
  );
  const before = await kit.run("toolkits.tools", { id: "kit" });
  expect(before).toMatchObject([{ usage_count: 25 }, { usage_count: 20 }]);

  await kit.close();
  const again = await startGateway({ home: kit.home });
  expect(await again.run("toolkits.tools", { id: "kit" })).toEqual(before);
  await (await rawClientOf(again, "modern", { name: "later" })).call("read");
  expect(kit.api.requests.at(-1)).toMatchObject({ method: "GET", headers: { authorization: "Bearer token-1" } });
  expect(await again.run("tools.show", { id: "read" })).toMatchObject({ usage_count: 26 });
});
