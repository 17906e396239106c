import { chmodSync, cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { databaseToml, lacksPostgres, tempDatabase } from "@postern/testkit/postgres";
import { expect, test } from "vitest";
import { startGateway } from "../../../server/test/support/gateway.js";
import { startToolkit } from "../../../server/test/support/toolkit.js";
import { postern } from "../support/cli.js";

const MAX_ROUNDS = 20_000;
const agent = "default";

const configOn = async (kind) => (kind === "PostgreSQL" ? databaseToml(await tempDatabase()) : "");

test.for([
  ["SQLite", ["--with-key"], "SQLite"],
  ["SQLite", [], "SQLite"],
  ["PostgreSQL", [], "PostgreSQL"],
  ["PostgreSQL", ["--with-key"], "SQLite"],
])("a backup of %s %j taken under load restores to a working gateway on %s", async ([from, flags, to], { skip }) => {
  skip(from === "PostgreSQL" && lacksPostgres);
  const gateway = await startToolkit({ config: await configOn(from) });
  await gateway.provide({ type: "bearer", value: "the-token" });
  await gateway.register("ask", { credential_provider_name: "cred" });
  const key = await gateway.key();
  const skills = ["one", "two"];
  for (const name of skills) await gateway.run("skills.create", { agent, name, body: "0" });
  const write = (round) =>
    gateway.run("skills.apply", { agent, changes: skills.map((name) => ({ op: "update", name, body: `${round}` })) });
  await Promise.all([write(1), gateway.call("ask")]);

  const [backup, home] = [join(tempFolder(), "backup"), tempFolder()];
  let taken = null;
  const repeat = async (step) => {
    for (let round = 2; round < MAX_ROUNDS && !taken; round++) await step(round);
  };
  const load = Promise.all([repeat(write), repeat(async () => expect(await gateway.say("ask")).toContain("ok"))]);
  taken = await postern(gateway.home, "backup", backup, ...flags);
  await load;
  expect(taken).toMatchObject({ status: 0, stderr: "" });
  expect(existsSync(join(backup, "secret.key"))).toBe(flags.length > 0);

  if (flags.length === 0) cpSync(join(gateway.home, "secret.key"), join(home, "secret.key"));
  const config = await configOn(to);
  if (from === "PostgreSQL") writeFileSync(join(home, "postern.toml"), config);
  expect(await postern(home, "restore", backup)).toMatchObject({ status: 0, stderr: "" });
  expect(existsSync(join(home, "postern.db"))).toBe(to === "SQLite");
  const restored = await startGateway({ home, config });
  expect(await restored.events({ category: "tool_call", status: "ok" })).not.toEqual([]);
  gateway.api.requests.length = 0;
  await restored.rest(key, "POST", "/mcp/tools/call", { name: "ask" });
  expect(gateway.api.requests).toMatchObject([{ headers: { authorization: "Bearer the-token" } }]);

  // A revert is refused unless the files are as the journal's last transition left them.
  const rounds = () =>
    Promise.all(skills.map(async (name) => +(await restored.run("skills.get", { agent, name })).body));
  const [last, other] = await rounds();
  expect(other).toBe(last);
  await restored.run("skills.revert", { agent });
  expect(await rounds()).toEqual([last - 1, last - 1]);
});

test("rotate-secret-key takes the new key from the environment, and doctor's status tells of an error", async () => {
  const gateway = await startGateway();
  await gateway.run("credentials.create", { name: "cred", type: "bearer", value: "the-token" });
  await gateway.close();
  const { home } = gateway;
  const key = "4d".repeat(32);
  const rotated = await postern(home, "rotate-secret-key", { env: { POSTERN_NEW_SECRET_KEY: key } });
  expect(rotated).toMatchObject({ status: 0, stdout: expect.stringContaining("Back up the new secret.key") });

  chmodSync(join(home, "secret.key"), 0o644);
  const examined = await postern(home, "doctor", { env: { POSTERN_SECRET_KEY: key } });
  expect(examined).toMatchObject({ status: 1, stdout: expect.stringMatching(/not running.*chmod 600/s) });
});
