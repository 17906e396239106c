import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { databaseToml, lacksPostgres, tempDatabase } from "@postern/testkit/postgres";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { rawClient } from "@postern/testkit/raw-client";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { restore } from "../../dist/index.js";
import { agentGateway } from "../support/agents.js";
import { CONSOLE_FILES } from "../support/console.js";
import { heldAs } from "../support/gated.js";
import { putFiles } from "../support/management.js";

const FIXTURE = join(import.meta.dirname, "released-0.1.0");
const read = (name) => readFileSync(join(FIXTURE, name), "utf8");
const FACTS = JSON.parse(read("facts.json"));
const ODD_TEXT = "We deployed the café 😀 明天部署网站";

/** The home as 0.1.0 left it, and the clock a minute later, since keys, approvals and events expire. */
async function releasedHome(dialect) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(FACTS[dialect].at) + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  vi.stubEnv("POSTERN_SECRET_KEY", "01".repeat(32));
  const home = tempFolder();
  putFiles(home, JSON.parse(read("files.json")));
  if (dialect === "postgres") {
    const url = await tempDatabase();
    await queryPostgres(url, read("postgres.sql"));
    return { home, database: { url } };
  }
  putFiles(home, { "postern.db": "" });
  // Unsafe mode allows the rows of the search index to be written as they were.
  new Database(join(home, "postern.db")).unsafeMode().exec(read("sqlite.sql")).close();
  chmodSync(join(home, "postern.db"), 0o600);
  return { home, database: {} };
}

async function expectWhole({ home, database }, { keys, approvals, cookie, conversation, events }, isRestored) {
  const api = await serveHttp((_, response) => sendJson(response, {}));
  const gateway = await agentGateway(() => "Noted", {
    home,
    database,
    console: CONSOLE_FILES,
    channels: [{ name: "ops", webhook: `${api.url}/hook` }],
    limits: { approval_wait: "1ms" },
  });
  const { run, rest } = gateway;
  const post = (key, name, args) => rest(keys[key], "POST", "/mcp/tools/call", { name, arguments: args });
  const say = async (...call) => textOf((await post(...call)).json);
  const isHeld = async (...call) => heldAs((await post(...call)).json) !== undefined;

  // The audit log, costs and the emergency stop.
  expect((await gateway.events()).filter(({ id }) => id <= events)).toHaveLength(events);
  expect(await gateway.events({ search: "whoami" })).toMatchObject([{ actor: "bot", status: "ok" }]);
  expect(await run("costs.summary", {})).toMatchObject({
    calls: 5,
    input_tokens: 500,
    cost_usd: expect.closeTo(0.0006, 8),
  });
  expect(await say("bot", "look")).toContain("postern resume");
  await run("resume", {});
  expect((await run("doctor", {})).filter(({ status }) => status === "error")).toEqual([]);

  // Keys, and a browser's session.
  const statuses = [];
  for (const key of ["narrow", "rotated", "revoked", "rotatedAway"]) statuses.push((await post(key, "look")).status);
  expect([...statuses, (await post("narrow", "save")).status]).toEqual([200, 200, 401, 401, 404]);
  expect(await run("keys.list", {})).toContainEqual(expect.objectContaining({ name: "narrow", rate_limit: "100/1m" }));
  expect((await rest(keys.admin, "GET", "/api/v1/keys")).status).toBe(200);
  expect((await fetch(`${gateway.url}/api/v1/keys`, { headers: { cookie } })).status).toBe(200);

  // Servers, with their secrets, switches, pins and logins.
  expect(await say("bot", "mcp__notes__read")).toBe("22 characters");
  expect([await isHeld("bot", "mcp__notes__write"), (await post("bot", "mcp__notes__purge")).status]).toEqual([
    true,
    404,
  ]);
  expect(await run("servers.show", { id: "paused" })).toMatchObject({ enabled: false });
  expect(await run("connections.list", {})).toMatchObject([
    { target: "crm", scope: "read offline_access", error: "its server is switched off" },
    { target: "@mail", user: "ada", error: null },
  ]);

  // Toolkits. The API that they called is gone, so each tool is pointed at this test's.
  for (const id of ["invoice", "inbox", "getPet"]) {
    const { function_name } = await run("tools.show", { id });
    await run("tools.update", { id, function_name: function_name.replace(/^http:\/\/[^/]+/, api.url) });
  }
  await say("bot", "invoice");
  await say("ada", "inbox");
  await say("bot", "getPet", { id: 7, full: true });
  expect(
    api.requests.filter(({ url }) => url !== "/hook").map(({ url, headers }) => [url, headers.authorization]),
  ).toEqual([
    ["/invoice", "Bearer billing-token-0123"],
    ["/inbox", "Bearer ada-mail-token-0123"],
    ["/pets/7?full=true", undefined],
  ]);
  expect((await post("ada", "invoice")).status).toBe(404);
  expect(await say("bot", "vat", { net: 100 })).toBe('{"gross":120}');
  const finance = await rawClient("modern", (await run("virtual-servers.show", { name: "finance" })).url, keys.bot);
  expect((await finance.names()).sort()).toEqual(["invoice", "mcp__notes__read", "mcp__notes__write", "vat"]);

  // Approvals, rules and taint.
  const approval = (name) => run("approvals.show", { id: approvals[name] });
  expect(await approval("denied")).toMatchObject({ status: "denied", arguments: { what: "denied" } });
  expect(await approval("pending")).toMatchObject({ status: "pending" });
  await run("approvals.approve", { id: approvals.pending });
  expect(await say("bot", "wipe", { what: "pending" })).toBe("wipe ran");
  // A restore cancels an approval that was given, since it may have been used after the backup.
  expect(await isHeld("bot", "wipe", { what: "approved" })).toBe(isRestored);
  expect([await isHeld("ruled", "wipe"), await isHeld("tainted", "save")]).toEqual([false, true]);

  // An agent's skills, memory, conversations, schedules and undelivered replies.
  const agent = "default";
  for (const revision_id of [4, 2]) await run("skills.revert", { agent, revision_id });
  expect(await run("skills.get", { agent, name: "gone" })).toMatchObject({ body: "Was deleted." });
  expect(await run("skills.get", { agent, name: "brief" })).toMatchObject({ body: "Be brief." });
  expect(await run("kv.get", { agent, key: "odd" })).toMatchObject({ value: ODD_TEXT });
  expect((await run("sessions.search", { query: "CAFE 部署" })).results).toMatchObject([{ snippet: ODD_TEXT }]);
  await gateway.chat("And then?", { conversation_id: conversation });
  const sent = gateway.model.requests.at(-1).messages.map(({ text }) => text);
  expect(sent).toEqual([ODD_TEXT, expect.anything(), "look ran", "An answer", "And then?"]);
  await expect.poll(() => api.requests.find(({ url }) => url === "/hook")?.body).toContain("An answer");
  await run("schedules.run", { name: "report" });
  const runs = async () => (await run("schedules.runs", { name: "report" })).runs.map(({ status }) => status);
  await expect.poll(runs).toEqual(["ok", "ok"]);

  // An eval with its verdict, and its tasks.
  expect((await run("eval.summary", { run_id: 1 })).candidates).toMatchObject([{ tally: { tasks: { wins: 1 } } }]);
  expect(await run("eval.run", { task_set: "set", candidates: ["rival"], k: 1 })).toMatchObject({ run_id: 2 });
}

for (const dialect of ["sqlite", "postgres"]) {
  const ifInstalled = test.skipIf(dialect === "postgres" && lacksPostgres);

  ifInstalled(`a home that 0.1.0 filled on ${dialect} opens whole`, async () => {
    await expectWhole(await releasedHome(dialect), FACTS[dialect], false);
  });

  // A backup by 0.1.0 has the same files and rows as its home on SQLite.
  ifInstalled(`a backup by 0.1.0 is restored whole to ${dialect}`, async () => {
    const backup = await releasedHome("sqlite");
    const [home, database] = [tempFolder(), dialect === "postgres" ? { url: await tempDatabase() } : {}];
    if (database.url) putFiles(home, { "postern.toml": databaseToml(database.url) });
    await restore(home, backup.home);
    await expectWhole({ home, database }, FACTS.sqlite, true);
  });
}
