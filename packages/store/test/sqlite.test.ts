import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSqliteStore, tryLock } from "../dist/index.js";
import { tempFile } from "./support/stores.js";

async function withStore(file, work) {
  const store = openSqliteStore(file);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

const create = (table) => (db) =>
  db.schema
    .createTable(table)
    .addColumn("id", "integer", (column) => column.primaryKey())
    .execute();
const migrated = (file, owner, migrations) => withStore(file, (store) => store.migrate([{ owner, migrations }]));

test("a newer database is refused with not a byte changed", async () => {
  const file = tempFile();
  await migrated(file, "one", [create("a"), create("b")]);
  const before = readFileSync(file);
  await expect(migrated(file, "one", [create("a")])).rejects.toThrow(/newer Postern.*version 2/);
  expect(readFileSync(file).equals(before)).toBe(true);
});

test("a file that is no database is refused by name, untouched", () => {
  const file = tempFile();
  writeFileSync(file, "Some notes.\n".repeat(20));
  expect(() => openSqliteStore(file)).toThrow(`Can't open the database ${file}`);
  expect(readFileSync(file, "utf8")).toBe("Some notes.\n".repeat(20));
});

test("the database and its side files are private", async () => {
  const file = tempFile();
  await withStore(file, async (store) => {
    await store.tables({ owner: "one", migrations: [create("a")] });
    const modes = readdirSync(dirname(file)).map((name) => statSync(join(dirname(file), name)).mode & 0o777);
    expect(modes).toEqual([0o600, 0o600, 0o600]);
  });
});

/** A process that tries the lock, says whether it got it, and stays. */
async function contend(file) {
  const script = `import { tryLock } from "${new URL("../dist/index.js", import.meta.url)}";
    globalThis.held = tryLock(process.argv[1]); console.log(held ? "held" : "refused"); process.stdin.resume();`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, file]);
  onTestFinished(() => void child.kill());
  return { child, said: String(await once(child.stdout, "data")).trim() };
}

test("a lock has one holder until it is released, and a refused attempt does not loosen it", async () => {
  const file = tempFile();
  const release = tryLock(file);
  expect(tryLock(file)).toBeUndefined();
  expect((await contend(file)).said).toBe("refused");
  release();
  expect((await contend(file)).said).toBe("held");
});

test("a lock is freed when its holder is killed", async () => {
  const file = tempFile();
  const { child } = await contend(file);
  expect(tryLock(file)).toBeUndefined();
  child.kill("SIGKILL");
  await once(child, "exit");
  const release = tryLock(file);
  expect(release).toBeTypeOf("function");
  release();
});
