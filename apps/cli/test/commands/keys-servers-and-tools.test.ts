// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the files' own placeholders
import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { serveHttp } from "@postern/testkit/loopback";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { reportOf, selfReporting } from "@postern/testkit/self-reporting-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../../../server/test/support/gateway.js";
import { postern } from "../support/cli.js";

const failure = (message) => ({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
const statusWith = async (gateway, key) => (await gateway.rest(key, "GET", "/mcp/tools/list")).status;

test("a key is shown once, and its making, rotating and revoking hold at once and are audited", async () => {
  const gateway = await startGateway();
  const keys = (...args) => postern(gateway.home, "keys", ...args);

  const made = await keys("create", "ide", "--scopes", "tools:call,tools:read", "--tools", "mcp__a__*");
  const [first] = /pst_\S{20,}/.exec(made.stdout);
  expect(await statusWith(gateway, first)).toBe(200);
  const { key: second } = (await keys("rotate", "ide", "--json")).json;
  expect([await statusWith(gateway, first), await statusWith(gateway, second)]).toEqual([401, 200]);
  await keys("revoke", "ide");
  expect(await statusWith(gateway, second)).toBe(401);

  const { stdout } = await keys("list");
  expect(stdout).toMatch(/^NAME +HINT +STATUS.*\nide +pst_\S* +revoked +tools:call, tools:read +mcp__a__\*/);
  expect(stdout).not.toContain(second);
  const audit = await postern(gateway.home, "audit", "events", "--source", "cli", "--limit", "2");
  expect(audit.stdout).toMatch(/^AT.*\n.* keys\.revoke +ok.*\n.* keys\.rotate +ok.*\nThere are more/);
});

test("a server is added, shown, disabled, enabled, reconnected and removed", async () => {
  const gateway = await startGateway();
  const servers = (...args) => postern(gateway.home, "servers", ...args);
  const cwd = realpathSync(tempFolder());
  writeFileSync(join(cwd, "notes.txt"), "");
  const { command, args } = selfReporting("--port", "1,2", "./notes.txt");

  const flags = ["--env", "A=b=c", "--env", "TEAM"];
  const added = await servers("add", "My Files", ...flags, "--", command, ...args, { cwd, env: { TEAM: "MARKER" } });
  expect(added.stdout).toMatch(/^id +my-files\n.*^status +connected\n.*^env_names +A, TEAM$/ms);
  expect(added.stdout).not.toContain("MARKER");
  expect(await reportOf(gateway, "my-files")).toMatchObject({
    args: ["--port", "1,2", join(cwd, "notes.txt")],
    env: { A: "b=c", TEAM: "MARKER" },
  });
  expect((await servers("list")).stdout).toMatch(/^my-files +api +stdio +connected +2 /m);
  expect((await servers("logs", "my-files")).stdout).toMatch(/ stderr +started with --port/);

  for (const [verb, status] of [
    ["disable", "disabled"],
    ["show", "disabled"],
    ["enable", "connected"],
    ["reconnect", "connected"],
    ["remove", "removed"],
  ]) {
    expect((await servers(verb, "my-files", "--json")).json).toMatchObject({ id: "my-files", status });
  }
  expect(await gateway.run("servers.list")).toEqual([]);
});

test("a server is added by its URL, with headers written as curl takes them", async () => {
  const remote = await serveHttp((_, response) => response.writeHead(401).end());
  const { home } = await startGateway();
  const { stdout } = await postern(home, "servers", "add", "far", `${remote.url}/mcp`, "--header", "X-Key: a:b");
  expect(stdout).toMatch(/^error +.*HTTP 401/m);
  expect(remote.requests[0]).toMatchObject({ url: "/mcp", headers: { "x-key": "a:b" } });
});

test("tools are listed, switched and called, with every digit and a status that tells how it went", async () => {
  const big = '{"n":9007199254740993}';
  const call = ({ name }) =>
    name === "fail" ? { ...said("It broke."), isError: true } : `{"content":[],"structuredContent":${big}}`;
  const listed = [tool("big", { description: "Clears\u001b[2J\nthe screen" }), tool("fail")];
  const upstream = await rawUpstream({ tools: listed, methods: { "tools/call": call } });
  const gateway = await startGateway();
  await gateway.run("servers.add", { name: "s", ...upstream.settings });
  const tools = (...args) => postern(gateway.home, "tools", ...args);

  expect((await tools("list")).stdout).toMatch(/^mcp__s__big .* Clears\ufffd\[2J the screen$/m);
  expect(await tools("call", "mcp__s__fail")).toMatchObject(failure("It broke."));
  await tools("disable", "mcp__s__big");
  expect(await tools("call", "mcp__s__big")).toMatchObject(failure("mcp__s__big"));
  await tools("enable", "mcp__s__big");
  expect(await tools("call", "mcp__s__big", big)).toMatchObject({ status: 0, stdout: `${big}\n` });
  expect((await tools("call", "mcp__s__big", "-", "--json", { input: big })).stdout).toContain(big);
  expect(upstream.calls().map(({ line }) => line.includes(big))).toEqual([false, true, true]);
});

test.each([
  [["keys", "create", "k", "--scopes", "tool:call"], 'Did you mean "tools:call"?'],
  [["servers", "show", "a/b"], 'There is no server "a/b".'],
  [["servers", "import", "absent.json"], "Can't read absent.json"],
  [["tools", "call", "app_version", "{a:1}"], "postern: arguments: "],
  [["connect", "emacs"], "claude-code, claude-desktop, cursor, vscode, codex, gemini"],
  [["stdio"], "Set POSTERN_KEY"],
])("%j fails, saying why on stderr", async (args, message) => {
  expect(await postern((await startGateway()).home, ...args)).toMatchObject(failure(message));
});

test("an imported file takes its variables from the command's environment and flags", async () => {
  const gateway = await startGateway();
  const file = join(tempFolder(), "mcp.json");
  writeFileSync(file, JSON.stringify({ servers: { s: selfReporting("${env:A}", "${input:b}", "${userHome}") } }));
  const args = ["servers", "import", file, "--variables", "b=2"];
  const env = { A: "1", HOME: "/home/ada" };

  expect((await postern(gateway.home, ...args, "--dry-run", { env })).stdout).toMatch(/^s +s +would add +stdio/m);
  expect((await postern(gateway.home, ...args, "--json", { env })).json).toMatchObject([{ result: "added" }]);
  await gateway.ready();
  expect((await reportOf(gateway, "s")).args).toEqual(["1", "2", "/home/ada"]);
});

test("with the gateway stopped, commands run at once all hold, and those that need it say so", async () => {
  const home = join(tempFolder(), "new");
  const { command, args } = selfReporting();
  const [a, b, added, called] = await Promise.all([
    ...["a", "b"].map((name) => postern(home, "keys", "create", name, "--scopes", "admin", "--json")),
    postern(home, "servers", "add", "s", "--json", "--", command, ...args),
    postern(home, "tools", "call", "app_version"),
  ]);
  expect(added.json).toMatchObject({ id: "s", status: "stopped" });
  expect(called).toMatchObject(failure("Start one with: postern serve"));

  const gateway = await startGateway({ home });
  expect([await statusWith(gateway, a.json.key), await statusWith(gateway, b.json.key)]).toEqual([200, 200]);
  expect(await gateway.run("servers.list")).toMatchObject([{ status: "connected" }]);
  expect(await gateway.events({ source: "cli", status: "ok" })).toHaveLength(3);
});

test("with the gateway stopped, the variables in postern.toml need not be set", async () => {
  const home = tempFolder();
  writeFileSync(join(home, "postern.toml"), '[api]\nlisten = "${WHERE}"\n[tools.s]\nurl = "${URL}"');
  expect((await postern(home, "--json", "servers", "list")).json).toMatchObject([{ id: "s", status: "stopped" }]);
});

test("a home with a very long path is reached while its gateway runs, and after", async () => {
  const { home, close } = await startGateway({ home: join(tempFolder(), "long".repeat(40)) });
  expect((await postern(home, "status", "--json")).json.running).toBe(true);
  await close();
  expect((await postern(home, "status", "--json")).json.running).toBe(false);
});

test("--url administers another gateway, with no more authority than POSTERN_KEY has", async () => {
  const remote = await startGateway();
  const stranger = await serveHttp((_, response) => response.end("<html>"));
  const home = tempFolder();
  const as = (POSTERN_KEY, ...args) => postern(home, ...args, { env: { POSTERN_KEY } });
  const [admin, narrow] = [await remote.key({ scopes: ["admin"] }), await remote.key()];

  const own = ["--url", stranger.url, "--no-enabled", "--json"];
  const results = await Promise.all([
    as(admin, "--url", `${remote.url}/mcp`, "servers", "add", "far", ...own),
    as(narrow, "keys", "list", "--url", remote.url),
    as("", "keys", "list", "--url", remote.url),
    as(narrow, "keys", "list", "--url", stranger.url),
  ]);
  expect(results).toMatchObject([
    { status: 0, json: { id: "far", origin: stranger.url } },
    failure('needs the scope "admin"'),
    failure("Set POSTERN_KEY"),
    failure("answered HTTP 200, and not as Postern does"),
  ]);
  expect(await remote.events({ name: "servers.add" })).toMatchObject([{ actor: "key-1", source: "rest" }]);
});
