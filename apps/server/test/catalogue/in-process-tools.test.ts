import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { rawClientOf } from "@postern/testkit/raw-client";
import { said } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { startGateway } from "../support/gateway.js";
import { heldTool } from "../support/held-tool.js";

const ADD = {
  name: "add",
  description: "Adds two numbers.",
  input: z.strictObject({ a: z.number().describe("The first"), more: z.object({ b: z.number() }).default({ b: 1 }) }),
  effects: "read",
  handler: ({ a, more }) => ({ sum: a + more.b }),
};

test.each(ERAS)("a %s client is given each tool's schema and classification, and can call it", async (era) => {
  const gateway = await startGateway({
    tools: [defineTool(ADD), defineTool({ ...ADD, name: "run", effects: "executes" })],
  });
  const client = await connectClient(era, `${gateway.url}/mcp`, await gateway.key());
  const inputSchema = {
    type: "object",
    properties: { a: { type: "number", description: "The first" } },
    required: ["a"],
  };
  expect((await client.listTools()).tools).toMatchObject([
    { name: "app_version", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
    {
      name: "add",
      description: ADD.description,
      inputSchema,
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    { name: "run", annotations: { readOnlyHint: false, destructiveHint: true } },
  ]);
  expect((await callTool(client, "add", { a: 2 })).structuredContent).toEqual({ sum: 3 });
  expect(textOf(await callTool(client, "app_version"))).toBe((await gateway.run("status")).version);
});

test.each([
  ["input", undefined],
  ["input", { type: "object" }],
  ["handler", undefined],
  ["description", ""],
  ["effects", undefined],
  ["effects", "reed"],
  ["name", "two words"],
  ["name", "mcp__up__add"],
  ["allowedRoles", ["ops"]],
])("a definition whose %s is %j is refused", (field, value) => {
  expect(() => defineTool({ ...ADD, [field]: value })).toThrow(new RegExp(`": (unknown key ")?${field}`));
});

test("whatever a handler returns or throws becomes a result", async () => {
  const cases = [
    [() => "text", said("text")],
    [() => {}, { content: [] }],
    [() => null, said("null")],
    [() => Array(2), said("[null,null]")],
    [
      async () => ({ content: "a field" }),
      { ...said('{"content":"a field"}'), structuredContent: { content: "a field" } },
    ],
    [() => ({ ...said("own"), isError: true }), { ...said("own"), isError: true }],
    [() => JSON.parse("null").field, { ...said(expect.stringContaining("null")), isError: true }],
    [() => Promise.reject(new Error("No luck")), { ...said("No luck"), isError: true }],
  ];
  const tools = cases.map(([handler], index) => defineTool({ ...ADD, name: `t${index}`, handler }));
  const client = await rawClientOf(await startGateway({ tools }), "legacy");
  for (const [index, [, result]] of cases.entries())
    expect((await client.call(`t${index}`, { a: 1 })).result).toEqual(result);
});

test("malformed arguments come back as a tool error that names the field", async () => {
  const client = await rawClientOf(await startGateway({ tools: [defineTool(ADD)] }), "legacy");
  for (const [args, fault] of [
    [{}, "a: required"],
    [{ a: "1" }, "a: expected number"],
    [{ a: 1, more: { b: null } }, "more.b: expected number"],
    [{ a: 1, mroe: {} }, 'unknown key "mroe". Did you mean "more"?'],
  ]) {
    expect((await client.call("add", args)).result).toEqual({ ...said(expect.stringContaining(fault)), isError: true });
  }
});

test("the configuration can disable any in-process tool, even for an administrator", async () => {
  const tools = ["add", "debug_a", "debug_b"].map((name) => defineTool({ ...ADD, name }));
  const gateway = await startGateway({ tools, config: 'disabled_tools = ["app_version", "debug_*"]' });
  const client = await rawClientOf(gateway, "modern", { scopes: ["admin"] });
  expect(await client.names()).toEqual(["add"]);
  for (const name of ["app_version", "debug_a"])
    expect((await client.call(name)).error.message).toBe(`Tool ${name} not found`);
});

test("two in-process tools can't share a name", async () => {
  await expect(startGateway({ tools: [defineTool({ ...ADD, name: "app_version" })] })).rejects.toThrow(
    'named "app_version"',
  );
});

test("a tool with allowed_roles needs one of them as well as a grant, and its handler is told who called", async () => {
  const guarded = defineTool({ ...ADD, allowed_roles: ["ops", "dev"], handler: (_, { principal }) => principal.name });
  const gateway = await startGateway({ tools: [guarded] });
  for (const [access, allowed] of [
    [{ name: "dev", roles: ["guest", "dev"] }, true],
    [{ name: "none" }, false],
    [{ name: "guest", roles: ["guest"] }, false],
    [{ name: "ungranted", roles: ["dev"], tools: ["app_version"] }, false],
    [{ name: "admin", scopes: ["admin"] }, true],
  ]) {
    const client = await rawClientOf(gateway, "modern", access);
    const { result, error } = await client.call("add", { a: 1 });
    expect([(await client.names()).includes("add"), error?.message ?? textOf(result)]).toEqual([
      allowed,
      allowed ? access.name : "Tool add not found",
    ]);
  }
});

test.each(ERAS)("a %s client hears a handler's progress, and can cancel it", async (era) => {
  const held = heldTool();
  const gateway = await startGateway({ tools: [held.tool] });
  const client = await connectClient(era, `${gateway.url}/mcp`, await gateway.key());
  const [heard, cancel] = [[], new AbortController()];
  const call = callTool(client, "held", {}, { signal: cancel.signal, onprogress: (event) => heard.push(event) });
  const { context } = await held.begun();

  context.progress(1, 2, "Halfway");
  await expect.poll(() => heard).toEqual([{ progress: 1, total: 2, message: "Halfway" }]);
  expect(context.signal.aborted).toBe(false);
  cancel.abort();
  await expect(call).rejects.toThrow();
  await expect.poll(() => gateway.events({ name: "held" })).toMatchObject([{ status: "cancelled" }]);
  expect(context.signal.aborted).toBe(true);
});

test("a handler that never answers is timed out and told so", async () => {
  const held = heldTool();
  const gateway = await startGateway({ tools: [held.tool], config: { limits: { call_idle_timeout: "20ms" } } });
  expect(textOf((await (await rawClientOf(gateway)).call("held")).result)).toContain("limits.call_idle_timeout");
  expect(held.calls[0].context.signal.aborted).toBe(true);
});
