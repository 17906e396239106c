import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSqliteStore } from "@postern/store";
import { afterEach, expect, test, vi } from "vitest";
import { backUp, restore, rotateSecretKey } from "../dist/index.js";
import { storedText } from "./support/database.js";
import { startGateway, tempFolder } from "./support/gateway.js";
import { homeWithSecrets } from "./support/secrets-of-every-kind.js";

const [OLD, NEW] = ["1a".repeat(32), "2b".repeat(32)];
const keyIn = (home) => readFileSync(join(home, "secret.key"), "utf8");
const keyFiles = (home) => readdirSync(home).filter((name) => name.startsWith("secret.key"));

afterEach(() => vi.unstubAllEnvs());

/** Runs statements, and gives the values of each sealed column. The connection is closed, as a rotation's must be the last. */
async function sealedIn(home, ...statements) {
  const store = openSqliteStore(join(home, "postern.db"));
  const db = await store.tables({ owner: "test", migrations: [] });
  await store.append(statements.map((sql) => ({ sql, parameters: [] })));
  const values = {};
  for (const table of await db.introspection.getTables())
    for (const { name } of table.columns.filter((column) => column.name.includes("sealed"))) {
      const rows = await db.selectFrom(table.name).select(name).where(name, "is not", null).execute();
      values[`${table.name}.${name}`] = rows.map((row) => row[name]);
    }
  await store.close();
  return values;
}

test("a rotation encrypts every kind of value afresh, and leaves nothing that the old key opens", async () => {
  const { home, expectWorking } = await homeWithSecrets();
  const [before, oldKey] = [await sealedIn(home), keyIn(home)];
  expect(Object.keys(before).filter((column) => before[column].length === 0)).toEqual([]);
  await sealedIn(home, "delete from credential_providers where name = 'gone'");

  expect(await rotateSecretKey(home)).toBe(Object.values(before).flat().length - 1);
  const stored = storedText(home);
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
  // With nothing encrypted, any key will still do.
  vi.stubEnv("POSTERN_SECRET_KEY", OLD);
  expect(await (await startGateway({ home })).events()).toMatchObject([{ name: "rotate-secret-key", status: "ok" }]);
});

test("a rotation that is cut short leaves a working home, before its commit or after", async () => {
  const { home, expectWorking } = await homeWithSecrets();
  const [before, oldKey] = [await sealedIn(home), keyIn(home)];
  await sealedIn(home, "create trigger cut before update on toolkits begin select raise(fail, 'cut short'); end");
  await expect(rotateSecretKey(home)).rejects.toThrow("the old key stays in use: cut short");
  expect(await sealedIn(home, "drop trigger cut")).toEqual(before);
  await expectWorking();
  expect([keyFiles(home), keyIn(home)]).toEqual([["secret.key"], oldKey]);

  // The files as they are between the commit and the rename.
  await rotateSecretKey(home, NEW);
  renameSync(join(home, "secret.key"), join(home, "secret.key.next"));
  writeFileSync(join(home, "secret.key"), oldKey);
  const [backup, restored] = [join(tempFolder(), "backup"), tempFolder()];
  await backUp(home, backup, { withKey: true });
  await restore(restored, backup);
  for (const each of [home, restored]) {
    await expectWorking(each);
    expect([keyFiles(each), keyIn(each)]).toEqual([["secret.key"], `${NEW}\n`]);
  }
});
