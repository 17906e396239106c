import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { defineTool, z } from "@postern/server";
import { tempFolder } from "@postern/testkit/folders";
import { expect, onTestFinished, test } from "vitest";
import { databaseOf } from "../../../server/test/support/database.js";
import { startGateway } from "../../../server/test/support/gateway.js";
import { putFiles } from "../../../server/test/support/management.js";
import { BINARY, postern } from "../support/cli.js";

/** A running gateway whose log holds a tool call by each of these names, and then whatever comes. */
async function gatewayWithCalls(names) {
  const first = await startGateway();
  await first.close();
  const { db } = await databaseOf(first.home);
  const call = { at: Date.now(), category: "tool_call", source: "mcp", status: "ok", actor: "ada" };
  await db
    .insertInto("audit_events")
    .values(names.map((name) => ({ ...call, name })))
    .execute();
  return startGateway({ home: first.home });
}

test("a skill is written with the gateway stopped, and shown and undone with it running", async () => {
  const home = tempFolder();
  const skills = (...args) => postern(home, "skills", ...args);
  const file = () => readFileSync(join(home, "agents/default/skills/brief.md"), "utf8");
  await skills("create", "default", "brief", "--body", "-", "--triggers", "command:a,command:b", { input: "one\n" });
  const before = file();
  await startGateway({ home });
  putFiles(home, { "two.txt": "two\n", "skills/broken.md": "+++\n" });
  const { json } = await skills("update", "default", "brief", "--body", `@${join(home, "two.txt")}`, "--json");
  const revision = String(json.revision_id);
  const [list, get, diff] = await Promise.all([
    skills("list", "default"),
    skills("get", "default", "brief"),
    skills("diff", "default", revision),
  ]);
  expect(list).toMatchObject({
    stdout: expect.stringMatching(/brief +agent.*command:a.*command:b/),
    stderr: expect.stringContaining("skills/broken.md"),
  });
  expect(get.stdout).toContain("\n\ntwo\n");
  expect(diff.stdout).toMatch(/\(operator\).*-one\n\+two/s);
  await skills("revert", "default", "brief");
  expect(file()).toBe(before);
  expect(await skills("revert", "default", "--revision-id", revision)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("To redo it, revert revision 3"),
  });
});

test("audit events and summary are filtered, and export gives every page, oldest first", async () => {
  const names = Array.from({ length: 2100 }, (_, at) => `tool${at}`);
  const gateway = await gatewayWithCalls(names);
  await gateway.key();
  const audit = (...args) => postern(gateway.home, "audit", ...args);
  const [events, summary, exported] = await Promise.all([
    audit("events", "--actor", "ada", "--limit", "1"),
    audit("summary", "--since", "1h", "--json"),
    audit("export", "--exclude-source", "library"),
  ]);
  expect(events.stdout).toMatch(/ada +mcp +tool2099 +ok.*\nThere are more/);
  expect(summary.json).toMatchObject({ total: 2101, by_category: { tool_call: 2100, admin: 1 } });
  expect(
    exported.stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).name),
  ).toEqual(names);
});

test("an export as CSV holds nothing that a spreadsheet would run, or split", async () => {
  const cells = {
    "=1+1": "'=1+1",
    "+1": "'+1",
    "-1": "'-1",
    "@SUM(A1)": "'@SUM(A1)",
    "\t=1": '"\'\t=1"',
    'a,"b"': '"a,""b"""',
    "a\n=1": '"a\n=1"',
    "a;b": '"a;b"',
  };
  const gateway = await gatewayWithCalls(Object.keys(cells));
  const [header, ...rows] = (await postern(gateway.home, "audit", "export", "--format", "csv")).stdout.split("\r\n");
  expect(header).toMatch(/^id,at,category,name,server,actor,/);
  expect(rows.map((row) => /tool_call,(.*),,ada,/s.exec(row)?.[1])).toEqual([...Object.values(cells), undefined]);
});

test("audit tail shows the last ten events, one line each, and then each new one", async () => {
  const gateway = await gatewayWithCalls(Array.from({ length: 12 }, (_, at) => `tool${at}\n\x1b[2J`));
  const child = spawn(process.execPath, [BINARY, "audit", "tail"], { env: { POSTERN_HOME: gateway.home } });
  onTestFinished(() => void child.kill());
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  const names = () =>
    output
      .trimEnd()
      .split("\n")
      .filter((line) => !line.includes("started"))
      .map((line) => line.split(/ +/)[3]);
  const last = Array.from({ length: 10 }, (_, at) => `tool${at + 2}`);
  await expect.poll(names).toEqual(last);
  await gateway.key();
  await expect.poll(names).toEqual([...last, "keys.create"]);
  expect(output).not.toContain("\x1b");
});

test("audit tail shows a running write as started, and then its outcome, even one that only then matches", async () => {
  let fail = () => {};
  const handler = () =>
    new Promise((_, reject) => {
      fail = () => reject(new Error("It broke."));
    });
  const gateway = await startGateway({
    tools: [defineTool({ name: "slow", description: "Waits.", input: z.object({}), effects: "write", handler })],
  });
  const call = (name) => gateway.run("tools.call", { name, arguments: {} }).catch(() => {});
  await call("before");
  const [all, failures] = [[], ["--status", "error,denied"]].map((flags) => {
    const child = spawn(process.execPath, [BINARY, "audit", "tail", ...flags], { env: { POSTERN_HOME: gateway.home } });
    onTestFinished(() => void child.kill());
    const lines = [];
    createInterface(child.stdout).on("line", (line) => lines.push(line.split(/ +/).slice(3, 5).join(" ")));
    return lines;
  });
  await expect.poll(() => [all, failures]).toEqual([["before denied"], ["before denied"]]);
  const slow = call("slow");
  await expect.poll(() => gateway.events({ name: "slow" })).toHaveLength(1);
  await call("after");
  await expect.poll(() => [all.length, failures.length]).toEqual([3, 2]);
  fail();
  await slow;
  await expect.poll(() => all).toEqual(["before denied", "slow started", "after denied", "slow error"]);
  await expect.poll(() => failures).toEqual(["before denied", "after denied", "slow error"]);
});

test("a key made with --agents is limited to them", async () => {
  const gateway = await startGateway({ config: { agents: [{ name: "a" }, { name: "b" }, { name: "c" }] } });
  const { json } = await postern(
    gateway.home,
    "keys",
    "create",
    "k",
    "--scopes",
    "skills:read",
    "--agents",
    "a,b",
    "--json",
  );
  const answers = await Promise.all(
    ["a", "b", "c"].map((agent) => gateway.rest(json.key, "GET", `/api/v1/agents/${agent}/skills`)),
  );
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 404]);
});

test("a gateway that is its own upstream through postern stdio fails and says why", async () => {
  const gateway = await startGateway();
  const env = { POSTERN_KEY: await gateway.key({ scopes: ["admin"] }) };
  const args = [BINARY, "stdio", "--url", gateway.url];
  const added = await gateway.run("servers.add", { name: "me", command: process.execPath, args, env });
  expect(added).toMatchObject({ tool_count: 0, error: expect.stringContaining("its own upstream") });
});

test("audit summary and telemetry are tables, and a removed rule is said to be removed", async () => {
  const { home, run } = await gatewayWithCalls(["a", "b"]);
  const { id } = await run("rules.add", { caller: "agent:default", tools: ["app_version"] });
  const [summary, telemetry] = await Promise.all([
    postern(home, "audit", "summary"),
    postern(home, "audit", "telemetry"),
  ]);
  expect(summary.stdout).toMatch(/^total +3\n\nCATEGORY +EVENTS\ntool_call +2\nadmin +1\n\nSTATUS +EVENTS\nok +3\n/);
  expect(telemetry.stdout).toMatch(/^total:\nCALLS +FAILURES.*\n2 +0 .*\n\nby_tool:\n/);
  expect((await postern(home, "rules", "remove", id)).stdout).toBe(`Removed ${id}, a rule for agent:default.\n`);
});
