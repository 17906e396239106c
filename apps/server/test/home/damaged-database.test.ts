import { cpSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { lacksPostgres, tempDatabase } from "@postern/testkit/postgres";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { expect, test, vi } from "vitest";
import { backUp, restore } from "../../dist/index.js";
import { databaseOf } from "../support/database.js";
import { gatedGateway } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";
import { putFiles } from "../support/management.js";

const PAGE = 4096;
const filesIn = (home) =>
  Object.fromEntries(readdirSync(home).map((name) => [name, readFileSync(join(home, name), "latin1")]));
const errorsOf = async ({ run }) =>
  (await run("doctor", {})).flatMap(({ check, status, detail }) => (status === "error" ? `${check}: ${detail}` : []));

/** A stopped gateway's home, with a key, a credential and a held call. */
async function usedHome() {
  const gateway = await gatedGateway();
  await gateway.run("credentials.create", { name: "cred", type: "bearer", value: "the-token" });
  await gateway.call("wipe");
  await gateway.close();
  return gateway.home;
}

function copyOf(home) {
  const copy = tempFolder();
  cpSync(home, copy, { recursive: true });
  return copy;
}

async function alter(home, statement) {
  const { exec, close } = await databaseOf(home);
  await exec(statement);
  await close();
}

/** Changes the first page of a table or an index. */
async function spoilPage(home, name, spoil) {
  const { db, close } = await databaseOf(home);
  const { rootpage } = await db
    .selectFrom("sqlite_schema")
    .select("rootpage")
    .where("name", "=", name)
    .executeTakeFirst();
  await close();
  const bytes = readFileSync(join(home, "postern.db"));
  spoil(bytes.subarray((rootpage - 1) * PAGE, rootpage * PAGE));
  writeFileSync(join(home, "postern.db"), bytes);
}

async function expectNoBackup(home, cause, options) {
  const folder = tempFolder();
  await expect(backUp(home, join(folder, "backup"), options)).rejects.toThrow(cause);
  expect(readdirSync(folder)).toEqual([]);
}

test("damage that a gateway starts with is found by doctor, and fails a backup", async () => {
  const sound = await usedHome();
  for (const [spoil, cause] of [
    [(home) => spoilPage(home, "model_calls", (page) => page.fill(7)), /damaged: .*(page|malformed)/i],
    [
      (home) => spoilPage(home, "approvals_status", (page) => page.write("pendinG", page.indexOf("pending"))),
      /damaged: .*index approvals_status/,
    ],
    [
      (home) => alter(home, "update approvals set sealed_arguments = 'AAAA' || sealed_arguments"),
      /damaged: .*approval apr_\w+ in approvals no longer decrypts/,
    ],
  ]) {
    const home = copyOf(sound);
    await spoil(home);
    await expectNoBackup(home, cause);
    expect(await errorsOf(await startGateway({ home }))).toEqual([expect.stringMatching(cause)]);
  }
});

test("a backup that restore would refuse is not made", async () => {
  const sound = await usedHome();
  for (const [spoil, cause] of [
    [(home) => truncateSync(join(home, "postern.db")), "is empty"],
    [(home) => truncateSync(join(home, "postern.db"), 10 * PAGE), "malformed"],
    [(home) => alter(home, "update api_keys set access = '{'"), "could not be restored"],
    [(home) => alter(home, "update schema_versions set version = 99"), "a newer Postern"],
    [(home) => writeFileSync(join(home, "secret.key"), "ab".repeat(32)), "is not the key"],
  ]) {
    const home = copyOf(sound);
    await spoil(home);
    await expectNoBackup(home, cause);
  }
});

test("a backup is made where the key is not at hand, and restores with the key", async () => {
  const [home, backup, restored] = [await usedHome(), join(tempFolder(), "backup"), tempFolder()];
  cpSync(join(home, "secret.key"), join(restored, "secret.key"));
  rmSync(join(home, "secret.key"));
  await backUp(home, backup);
  await restore(restored, backup);
  expect(await (await startGateway({ home: restored })).run("keys.list")).toMatchObject([{ name: "bot" }]);
});

test("a used home whose database is emptied, cut short or deleted does not start, and is left as it is", async () => {
  const sound = await usedHome();
  const { length } = readFileSync(join(sound, "postern.db"));
  const cuts = [0, 1, PAGE, length - 10].map((size) => (file) => truncateSync(file, size));
  for (const hasState of [true, false]) {
    for (const spoil of [...cuts, rmSync, (file) => writeFileSync(file, Buffer.alloc(length))]) {
      const home = copyOf(sound);
      // An older version wrote none.
      if (!hasState) rmSync(join(home, "postern.state"), { force: true });
      spoil(join(home, "postern.db"));
      const before = filesIn(home);
      await expect(startGateway({ home })).rejects.toThrow(/postern\.db is lost or damaged.*postern restore.*afresh/s);
      expect(filesIn(home)).toEqual(before);
    }
  }
});

test("such a home starts afresh once the files that the error names are gone", async () => {
  vi.stubEnv("POSTERN_SECRET_KEY", "3c".repeat(32));
  const home = await usedHome();
  vi.unstubAllEnvs();
  truncateSync(join(home, "postern.db"));
  const { message } = await startGateway({ home }).catch((error) => error);
  for (const name of message.split(": ").at(-1).split(", ")) rmSync(join(home, name));
  expect(await (await startGateway({ home })).run("keys.list")).toEqual([]);
});

test("a home that was given its key starts, even after a first start that got half-way", async () => {
  const home = tempFolder();
  putFiles(home, { "secret.key": "3c".repeat(32) });
  await expect(startGateway({ home, config: "not TOML" })).rejects.toThrow("postern.toml");
  expect(existsSync(join(home, "postern.lock"))).toBe(true);
  putFiles(home, { "postern.db": "" });
  expect(await (await startGateway({ home })).run("keys.list")).toEqual([]);
});

test.skipIf(lacksPostgres)(
  "on PostgreSQL, a damaged secret fails a backup, and an emptied database does not start",
  async () => {
    const database = { url: await tempDatabase() };
    const gateway = await startGateway({ config: { database } });
    await gateway.run("credentials.create", { name: "cred", type: "bearer", value: "the-token" });
    expect(await errorsOf(gateway)).toEqual([]);
    await queryPostgres(database.url, "update credential_providers set sealed_settings = 'AAAA' || sealed_settings");
    await expectNoBackup(gateway.home, /cred is damaged/, { databaseUrl: database.url });
    await gateway.close();

    await queryPostgres(database.url, "drop schema public cascade; create schema public");
    await expect(startGateway({ home: gateway.home, config: { database } })).rejects.toThrow("database.url is empty");
    expect(await queryPostgres(database.url, "select 1 from pg_tables where schemaname = 'public'")).toEqual([]);
  },
);
