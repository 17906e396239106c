import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { databaseFor, onPostgres } from "@postern/testkit/postgres";
import { afterEach, expect, test, vi } from "vitest";
import { backUp, restore, rotateSecretKey } from "../../dist/index.js";
import { databaseOf, failing, storedText } from "../support/database.js";
import { startGateway, writeConfig } from "../support/gateway.js";
import { homeWithSecrets } from "../support/secrets-of-every-kind.js";

const [OLD, NEW] = ["1a".repeat(32), "2b".repeat(32)];
const keyIn = (home) => readFileSync(join(home, "secret.key"), "utf8");
const keyFiles = (home) => readdirSync(home).filter((name) => name.startsWith("secret.key"));

afterEach(() => vi.unstubAllEnvs());

/** Runs statements, and gives the values of each sealed column. The connection is closed, as a rotation's must be the last. */
async function sealedIn(home, ...statements) {
  const { db, exec, close } = await databaseOf(home);
  await exec(...statements);
  const values = {};
  for (const table of await db.introspection.getTables())
    for (const { name } of table.columns.filter((column) => column.name.includes("sealed"))) {
      const rows = await db.selectFrom(table.name).select(name).where(name, "is not", null).orderBy(name).execute();
      values[`${table.name}.${name}`] = rows.map((row) => row[name]);
    }
  await close();
  return values;
}

test("a rotation encrypts every kind of value afresh, and leaves nothing that the old key opens", async () => {
  const { home, expectWorking } = await homeWithSecrets();
  const [before, oldKey] = [await sealedIn(home), keyIn(home)];
  expect(Object.keys(before).filter((column) => before[column].length === 0)).toEqual([]);
  await sealedIn(home, "delete from credential_providers where name = 'gone'");

  expect(await rotateSecretKey(home)).toBe(Object.values(before).flat().length - 1);
  const stored = await storedText(home);
  for (const value of Object.values(before).flat()) expect(stored.includes(value.slice(0, 32)), value).toBe(false);
  expect(keyFiles(home)).toEqual(["secret.key"]);
  await expectWorking();
  writeFileSync(join(home, "secret.key"), oldKey);
  await expect(startGateway({ home })).rejects.toMatchObject({ code: "secret_key" });
});

test("a key from the environment is replaced by the one that is given, and neither is written down", async () => {
  vi.stubEnv("POSTERN_SECRET_KEY", OLD);
  const { home, expectWorking } = await homeWithSecrets();
  await expect(rotateSecretKey(home)).rejects.toThrow("POSTERN_NEW_SECRET_KEY");
  await expect(rotateSecretKey(home, "short")).rejects.toThrow("32 bytes");
  await expect(rotateSecretKey(home, OLD)).rejects.toThrow("the one in use");

  await rotateSecretKey(home, NEW);
  expect(keyFiles(home)).toEqual([]);
  await expect(startGateway({ home })).rejects.toMatchObject({ code: "secret_key" });
  vi.stubEnv("POSTERN_SECRET_KEY", NEW);
  await expectWorking();
});

test("a rotation is refused while the gateway serves, and where there is none; and is audited", async () => {
  const gateway = await startGateway();
  const { home } = gateway;
  const key = keyIn(home);
  await expect(rotateSecretKey(home)).rejects.toThrow("Stop the gateway first");
  expect(keyIn(home)).toBe(key);
  await expect(rotateSecretKey(join(home, "typo"))).rejects.toMatchObject({ code: "not_found" });
  expect(existsSync(join(home, "typo"))).toBe(false);

  await gateway.close();
  expect(await rotateSecretKey(home)).toBe(0);
  // With nothing encrypted, any key will still do. Replicas are held to theirs from the first.
  if (!onPostgres) vi.stubEnv("POSTERN_SECRET_KEY", OLD);
  expect(await (await startGateway({ home })).events()).toMatchObject([{ name: "rotate-secret-key", status: "ok" }]);
});

if (onPostgres) {
  async function twoReplicas() {
    vi.stubEnv("POSTERN_SECRET_KEY", OLD);
    const stopped = await startGateway();
    const database = await databaseFor(stopped.home);
    const other = await startGateway({ config: { database } });
    await stopped.close();
    return { home: stopped.home, other };
  }

  test("a rotation is refused while another replica serves", async () => {
    const { home, other } = await twoReplicas();
    await expect(rotateSecretKey(home, NEW)).rejects.toThrow("Stop every replica first");
    await other.run("credentials.create", { name: "cred", type: "bearer", value: "the-token" });
    await other.close();
    await expect.poll(() => rotateSecretKey(home, NEW)).toBe(1);
  });

  test("a replica that was out of touch during a rotation stores nothing under the old key", async () => {
    const { home, other } = await twoReplicas();
    await sealedIn(
      home,
      "update secret_key set fingerprint = 'of the new key'",
      `select pg_terminate_backend(pid, 30000) from pg_stat_activity
        where datname = current_database() and application_name like 'postern replica %'`,
    );
    const create = () => other.run("credentials.create", { name: "cred", type: "bearer", value: "the-token" });
    await expect.poll(() => create().catch(({ message }) => message)).toContain("The secret key was rotated");
    expect((await sealedIn(home))["credential_providers.sealed_settings"]).toEqual([]);
  });
}

test("a rotation that is cut short leaves a working home, before its commit or after", async () => {
  const { home, expectWorking } = await homeWithSecrets();
  const [before, oldKey] = [await sealedIn(home), keyIn(home)];
  const fault = failing("update", "toolkits", "cut short");
  await sealedIn(home, ...fault.begin);
  await expect(rotateSecretKey(home)).rejects.toThrow(/the old key stays in use: .*cut short/);
  expect(await sealedIn(home, ...fault.end)).toEqual(before);
  await expectWorking();
  expect([keyFiles(home), keyIn(home)]).toEqual([["secret.key"], oldKey]);

  // The files as they are between the commit and the rename.
  await rotateSecretKey(home, NEW);
  renameSync(join(home, "secret.key"), join(home, "secret.key.next"));
  writeFileSync(join(home, "secret.key"), oldKey);
  const [backup, restored] = [join(tempFolder(), "backup"), tempFolder()];
  await backUp(home, backup, { withKey: true });
  await writeConfig(restored);
  await restore(restored, backup);
  for (const each of [home, restored]) {
    await expectWorking(each);
    expect([keyFiles(each), keyIn(each)]).toEqual([["secret.key"], `${NEW}\n`]);
  }
});
