import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { serveModel } from "@postern/testkit/model-server";
import { rawClientOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { consoleGateway } from "../support/console.js";
import { noting, skipMinutes } from "../support/gated.js";

const namesOf = (tools) => tools.map(({ name }) => name);

test("a held call's error and its webhook both link to its page, at the public address", async () => {
  const hook = await serveHttp((_, response) => sendJson(response, {}));
  const webhook = { url: hook.url, secret: "a secret of some length" };
  const api = { external_url: "https://mcp.example/gateway" };
  const client = await rawClientOf(await consoleGateway({ config: { api, approvals: { webhook } } }), "modern");
  const { result } = await client.call("wipe", {});
  const page = `${api.external_url}/#/approvals/${result._meta["postern/approval"].approval_id}`;
  expect(result.content[0].text).toContain(`or to open: ${page}\n`);
  await expect.poll(() => hook.requests.map(({ body }) => JSON.parse(body).data.url)).toEqual([page]);
});

test("a preview names the tools that a key with those grants then gets", async () => {
  const gateway = await consoleGateway({
    tools: [noting([], "pay", { effects: "write", allowed_roles: ["finance"] })],
  });
  const counts = [];
  for (const grants of [
    { tools: ["*"] },
    { tools: ["*"], roles: ["finance"] },
    { tools: ["l*", "pay"] },
    { tools: [] },
  ]) {
    const { count, names } = await gateway.run("tools.preview", grants);
    expect(names).toEqual(namesOf((await gateway.rest(await gateway.key(grants), "GET", "/api/v1/tools")).json));
    counts.push(count);
  }
  expect(counts).toEqual([3, 4, 1, 0]);
  const reader = await gateway.key({ scopes: ["tools:read", "tools:call"] });
  expect((await gateway.rest(reader, "GET", "/api/v1/tools/preview?tools=*")).status).toBe(403);
});

test("tools can be listed by name or in part, and a key that only calls sees none but its own", async () => {
  const gateway = await consoleGateway();
  expect(namesOf(await gateway.run("tools.list", { name: "wipe" }))).toEqual(["wipe"]);
  expect(await gateway.run("tools.list", { limit: 2 })).toHaveLength(2);
  const key = await gateway.key({ tools: ["look"] });
  expect((await gateway.rest(key, "GET", "/api/v1/tools?name=wipe")).json).toEqual([]);
});

test.each([
  [{}, ["claude-code", "cursor", "vscode", "codex", "gemini"]],
  [
    { api: { external_url: "https://postern.example.com" } },
    ["claude-code", "cursor", "vscode", "codex", "gemini", "claude-ai", "chatgpt"],
  ],
  [{ oauth_server: { enabled: false } }, []],
])("only the clients that can sign in under %j are given the steps to", async (config, expected) => {
  const clients = await (await consoleGateway({ config })).run("clients", { sign_in: true });
  expect(clients.filter(({ sign_in }) => sign_in).map(({ client }) => client)).toEqual(expected);
  expect(JSON.stringify(clients)).not.toMatch(/YOUR_KEY|Bearer/);
});

test("each client's snippet has the gateway's address, and a place for a key", async () => {
  const gateway = await consoleGateway();
  const { json } = await gateway.rest(await gateway.key(), "GET", "/api/v1/clients");
  expect(json.map(({ client }) => client)).toEqual([
    "claude-code",
    "claude-desktop",
    "cursor",
    "vscode",
    "codex",
    "gemini",
  ]);
  for (const { text } of json) for (const part of [`${gateway.url}/mcp`, "YOUR_KEY"]) expect(text).toContain(part);
});

test("slots put each call and each cost in its part of the period", async () => {
  const model = await serveModel(() => "hello");
  const providers = [model.provider("openai", { prices: { m: { input: 1000, output: 0 } } })];
  const gateway = await consoleGateway({
    config: { llm: { providers }, agents: [{ name: "default", llm_model: "m" }] },
  });
  const work = async () => {
    await gateway.run("tools.call", { name: "look" });
    await gateway.run("chat", { message: "hi" });
  };
  await work();
  skipMinutes(130);
  await work();
  await work();

  const period = { since: "4h", slots: 4 };
  const { by_time } = await gateway.run("audit.telemetry", period);
  expect(by_time.map(({ calls }) => calls)).toEqual([0, 1, 0, 2]);
  expect(Math.round((Date.parse(by_time[1].at) - Date.parse(by_time[0].at)) / 60_000)).toBe(60);
  const costs = await gateway.run("costs.summary", period);
  expect(costs.by_time.map(({ known_cost_usd }) => known_cost_usd)).toEqual([0, 0.1, 0, 0.2]);
  for (const name of ["audit.telemetry", "costs.summary"]) {
    expect(await gateway.run(name, {})).not.toHaveProperty("by_time");
    await expect(gateway.run(name, { slots: 4 })).rejects.toThrow("slots needs a since");
  }
});
