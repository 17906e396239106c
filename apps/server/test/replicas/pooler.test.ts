import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { openPostgresStore } from "@postern/store";
import { tempFolder } from "@postern/testkit/folders";
import { freePort } from "@postern/testkit/ports";
import { lacksPostgres, tempDatabase } from "@postern/testkit/postgres";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { describe, expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const REFUSAL = /pooler in transaction mode.*pool_mode = session/;
const PGBOUNCER = [...process.env.PATH.split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "pgbouncer"))
  .find(existsSync);

/** A real PgBouncer in front of an empty database. */
async function startPooler(settings) {
  const direct = new URL(await tempDatabase());
  const url = Object.assign(new URL(direct), { port: await freePort() });
  const folder = tempFolder();
  const [file, users] = [join(folder, "pgbouncer.ini"), join(folder, "users")];
  writeFileSync(users, `"${direct.username}" ""\n`, { mode: 0o644 });
  const fixed = {
    listen_addr: url.hostname,
    listen_port: url.port,
    unix_socket_dir: "",
    auth_type: "trust",
    auth_file: users,
  };
  const lines = Object.entries({ ...fixed, admin_users: direct.username, ...settings }).map((pair) => pair.join(" = "));
  const target = `* = host=${direct.hostname} port=${direct.port} user=${direct.username}`;
  writeFileSync(file, ["[databases]", target, "[pgbouncer]", ...lines, ""].join("\n"), { mode: 0o644 });
  chmodSync(folder, 0o755);
  // PgBouncer refuses to run as root.
  const child = spawn(PGBOUNCER, [...(process.getuid() === 0 ? ["--user", "nobody"] : []), file], { stdio: "ignore" });
  onTestFinished(async () => void (child.kill("SIGKILL") && (await once(child, "exit"))));
  await expect.poll(() => queryPostgres(url.href, "select 1")).toHaveLength(1);
  return { url: url.href, admin: (command) => queryPostgres(new URL("pgbouncer", url).href, command) };
}

/** Other clients' queries, each on a connection of its own. */
const crowd = (url, clients, queries) =>
  Promise.all(
    Array.from({ length: clients }, async () => {
      for (let count = 0; count < queries; count++) await queryPostgres(url, "select pg_sleep(0.01)");
    }),
  );

describe.skipIf(lacksPostgres || !PGBOUNCER)("behind PgBouncer", () => {
  test.each([
    { pool_mode: "transaction" },
    { pool_mode: "transaction", default_pool_size: 1 },
    { pool_mode: "transaction", default_pool_size: 2, server_round_robin: 1 },
    { pool_mode: "statement" },
  ])("%o is refused by name, idle or busy", async (settings) => {
    const { url } = await startPooler(settings);
    await expect(startGateway({ config: { database: { url } } })).rejects.toThrow(REFUSAL);
    const busy = crowd(url, 4, 4);
    for (let tries = 0; tries < 5; tries++) await expect(openPostgresStore(url)).rejects.toThrow(REFUSAL);
    await busy;
    await expect(openPostgresStore(url)).rejects.toThrow(REFUSAL);
    expect(await queryPostgres(url, "select from pg_tables where schemaname = 'public'")).toEqual([]);
  });

  test("session mode works while busy, and doctor names a later change to transaction mode", async () => {
    const { url, admin } = await startPooler({ pool_mode: "session", server_round_robin: 1 });
    const busy = crowd(url, 4, 10);
    const gateway = await startGateway({ config: { database: { url } } });
    const called = await gateway.rest(await gateway.key(), "POST", "/mcp/tools/call", { name: "app_version" });
    const finding = async () => (await gateway.run("doctor", {})).find(({ check }) => check === "database");
    expect([called.status, (await finding()).status]).toEqual([200, "ok"]);
    await busy;

    await admin("set pool_mode = 'transaction'");
    expect(await finding()).toMatchObject({ status: "error", detail: expect.stringMatching(REFUSAL) });
  });
});
