import { tempFolder } from "@postern/testkit/folders";
import { expect, onTestFinished, test, vi } from "vitest";
import { startGateway } from "../support/gateway.js";

const TOKEN = "q7Lw2ZxR9vKp4TnB8sYd3FhM";
const local = { name: "notes", command: "notes-server", enabled: false };
const storedOf = async (gateway) => (await gateway.run("export", {})).toml;

test("a server's entries are edited one at a time, and an administrator sees all that is not secret", async () => {
  const gateway = await startGateway();
  const env = { API_TOKEN: TOKEN, DB_PASSWORD: "abc", REGION: "eu" };
  await gateway.run("servers.add", { ...local, env, args: ["main.js", "--password", "hunter", "-v"], cwd: "/srv" });
  const update = (edits) => gateway.run("servers.update", { id: "notes", ...edits });
  await Promise.all([
    update({ set_env: { LEVEL: "debug" }, remove_env: ["REGION"] }),
    update({ set_env: { OTHER_TOKEN: `${TOKEN}2` }, unset: ["cwd"] }),
    update({ set_args: { 0: "index.js" }, remove_args: [3], add_args: ["a,b"] }),
    ...["drop", "wipe"].map((tool) => update({ add_dangerous_tools: [tool] })),
  ]);
  expect(await gateway.run("servers.settings", { id: "notes" })).toEqual({
    ...local,
    id: "notes",
    source: "api",
    env: { API_TOKEN: null, DB_PASSWORD: null, LEVEL: "debug", OTHER_TOKEN: null },
    args: ["index.js", "--password", null, "a,b"],
    dangerous_tools: ["drop", "wipe"],
  });
  expect(JSON.stringify([await gateway.events(), await storedOf(gateway)])).not.toContain(TOKEN);
  await expect(update({ remove_env: ["LEVL"] })).rejects.toThrow(/remove_env: it has no "LEVL".*LEVEL/);
  await expect(update({ remove_args: [4] })).rejects.toThrow("there is no argument 4");
  expect((await update({ env: { LEVEL: "info" } })).warnings).toEqual([
    expect.stringMatching(/no longer has.*API_TOKEN/),
  ]);

  const headers = { Authorization: `Bearer ${TOKEN}`, "X-Team": "a" };
  await gateway.run("servers.add", {
    name: "far",
    url: `http://127.0.0.1:1/mcp?key=${TOKEN}`,
    headers,
    enabled: false,
  });
  await gateway.run("servers.update", { id: "far", set_headers: { "x-team": "b" } });
  const far = await gateway.run("servers.settings", { id: "far" });
  expect([far.url, far.headers]).toEqual([null, { Authorization: null, "x-team": "b" }]);
});

test("a value that postern.toml takes from a variable is not shown, however it looks", async () => {
  vi.stubEnv("NOTES_PHRASE", "open sesame");
  const config = `[tools.notes]\ncommand = "x"\nenabled = false\nenv = { PHRASE = "\${NOTES_PHRASE}", MODE = "fast" }\n`;
  onTestFinished(() => vi.unstubAllEnvs());
  const gateway = await startGateway({ config });
  expect((await gateway.run("servers.settings", { id: "notes" })).env).toEqual({ PHRASE: null, MODE: "fast" });
});

test("a mistyped path is named in its server's error", async () => {
  const gateway = await startGateway();
  const paths = [`${tempFolder()}/sevrer.mjs`, "servers/Weather2/indx", "dist/x7k2q9w4z8v1b5n3m6.js"];
  const views = await Promise.all(
    paths.map((path, at) => gateway.run("servers.add", { name: `s${at}`, command: process.execPath, args: [path] })),
  );
  for (const [at, { error, stderr }] of views.entries()) expect([error, ...stderr].join()).toContain(paths[at]);
});

test("an optional setting is cleared by unset, whatever has it", async () => {
  const gateway = await startGateway();
  const { run } = gateway;
  await run("toolkits.create", { name: "kit", description: "x", oauth_client_id: "id", oauth_scopes: ["a"] });
  expect(await run("toolkits.update", { id: "kit", unset: ["description", "oauth_client_id"] })).toMatchObject({
    description: "",
    oauth_client_id: null,
    oauth_scopes: ["a"],
  });
  await run("tools.register", { toolkit_id: "kit", name: "t", function_name: "https://a.example", timeout_seconds: 5 });
  expect(await run("tools.update", { id: "t", unset: ["timeout_seconds"] })).toMatchObject({ timeout_seconds: null });
  await run("credentials.create", { name: "c", type: "header", header: "X-Key", prefix: "Token ", value: TOKEN });
  expect(await run("credentials.update", { name: "c", unset: ["prefix"] })).not.toHaveProperty("prefix");
  await run("schedules.create", { name: "s", schedule: "@daily", message: "hi", timezone: "Asia/Tokyo" });
  expect(await run("schedules.update", { name: "s", unset: ["message", "timezone"] })).toMatchObject({
    message: null,
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  await run("servers.add", { ...local, sandbox: "strict", hosts: ["a.example"] });
  await run("overrides.set", { tool: "mcp__notes__x", description: "d", timeout: "5s" });
  expect(await run("overrides.set", { tool: "mcp__notes__x", unset: ["timeout"] })).toMatchObject({
    description: "d",
    timeout: null,
  });
  expect(await run("servers.update", { id: "notes", sandbox: "standard", unset: ["hosts"] })).toMatchObject({
    hosts: [],
  });
});

test("a refusal over REST says which field it is about, and names no flag", async () => {
  const gateway = await startGateway();
  const key = await gateway.key({ name: "root", scopes: ["admin"] });
  await gateway.run("servers.add", { ...local, sandbox: "strict", hosts: ["a.example"] });
  for (const [method, route, body, path] of [
    ["POST", "/api/v1/keys", { name: "k", tools: ["a", "! b"] }, ["tools", 1]],
    ["POST", "/api/v1/keys", { name: "root", scopes: ["chat"] }, ["name"]],
    ["POST", "/api/v1/keys", { name: "k" }, ["scopes"]],
    ["POST", "/api/v1/keys", { name: "k", groups: ["nobody"] }, ["groups", 0]],
    ["POST", "/api/v1/credentials", { name: "c", type: "header", value: TOKEN }, ["header"]],
    ["POST", "/api/v1/approval-rules", { caller: "*", tools: ["*"], when: "args.a = 1" }, ["when"]],
    ["POST", "/api/v1/schedules", { name: "s", schedule: "@daily", timezone: "Mars/Base" }, ["timezone"]],
    ["POST", "/api/v1/schedules", { name: "s", schedule: "61 * * * *" }, ["schedule"]],
    ["PATCH", "/api/mcp/servers/notes", { set_headers: { A: "é" } }, ["set_headers", "A"]],
    ["PATCH", "/api/mcp/servers/notes", { sandbox: "off" }, ["hosts"]],
  ]) {
    const { error } = (await gateway.rest(key, method, route, body)).json;
    expect.soft(error.data?.issues, error.message).toEqual([{ path, message: expect.any(String) }]);
    expect(error.message).not.toContain("--");
  }
  expect((await gateway.rest(undefined, "GET", "/api/v1/openapi.json")).text).not.toMatch(/ --[a-z]/);
});

test("what refers to a thing is listed, and a pattern for everything is not", async () => {
  const agents = [{ name: "default", tools: ["refund"] }];
  const { run } = await startGateway({ config: { agents } });
  await run("servers.add", local);
  await run("credentials.create", { name: "shop-key", type: "bearer", hosts: ["a.example"], value: TOKEN });
  await run("toolkits.create", { name: "Shop" });
  const tool = { toolkit_id: "shop", name: "refund", function_name: "https://a.example" };
  await run("tools.register", { ...tool, credential_provider_name: "shop-key" });
  await run("groups.create", { name: "support", tools: ["@shop/*", "mcp__notes__read"] });
  await run("keys.create", { name: "all", tools: ["*"], groups: ["support"], agents: ["default"] });
  await run("keys.create", { name: "gone", scopes: ["tools:call"], tools: ["refund"] });
  await run("keys.revoke", { name: "gone" });
  await run("rules.add", { name: "no-refunds", caller: "group:support", tools: ["ref*"], action: "deny" });
  await run("virtual-servers.create", { name: "desk", servers: ["notes"], toolkits: ["shop"] });
  await run("skills.create", { agent: "default", name: "triage", body: "Sort.", requires_tools: ["refund"] });
  await run("schedules.create", { name: "daily", schedule: "@daily", skill: "triage" });

  const of = async (kind, name) =>
    (await run("dependents", { kind, name })).dependents.map((each) => `${each.kind} ${each.name}`).sort();
  const ofTool = ["agent default", "group support", "rule no-refunds", "skill default/triage"];
  expect(await of("tool", "refund")).toEqual(ofTool);
  expect(await of("toolkit", "Shop")).toEqual([...ofTool, "tool refund", "virtual-server desk"]);
  expect(await of("server", "notes")).toEqual(["group support", "virtual-server desk"]);
  expect(await of("credential", "shop-key")).toEqual(["tool refund"]);
  expect(await of("group", "support")).toEqual(["key all", "rule no-refunds"]);
  expect(await of("agent", "default")).toEqual(["key all", "schedule daily"]);
  expect(await of("skill", "triage")).toEqual(["schedule daily"]);
  await expect(of("server", "note")).rejects.toMatchObject({ code: "not_found" });
});
