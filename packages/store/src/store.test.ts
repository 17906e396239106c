import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSqliteStore, tryLock } from "./index.js";

function tempFile() {
  const folder = mkdtempSync(join(tmpdir(), "postern-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "file");
}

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
const insert = (id) => ({ sql: "insert into a values (?)", parameters: [id] });
const migrated = (file, owner, steps) =>
  withStore(file, async (store) => {
    const tables = await (await store.tables({ owner, migrations: steps })).introspection.getTables();
    return tables.map(({ name }) => name).filter((name) => name !== "schema_versions");
  });

test("each owner's steps run once, and later ones are added", async () => {
  const file = tempFile();
  expect(await migrated(file, "one", [create("a")])).toEqual(["a"]);
  expect(await migrated(file, "other", [create("b")])).toEqual(["a", "b"]);
  expect(await migrated(file, "one", [create("a"), create("c")])).toEqual(["a", "b", "c"]);
  expect(await migrated(file, "one", [create("a"), create("c")])).toEqual(["a", "b", "c"]);
});

test("a step that fails undoes the steps that ran with it", async () => {
  const file = tempFile();
  await expect(migrated(file, "one", [create("a"), create("a")])).rejects.toThrow("already exists");
  expect(await migrated(file, "one", [create("b")])).toEqual(["b"]);
});

test("a newer database is refused untouched", async () => {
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

test("an append is all or nothing, and outlives a transaction that is open and then fails", async () => {
  await withStore(tempFile(), async (store) => {
    const db = await store.tables({ owner: "one", migrations: [create("a")] });
    await expect(store.append([insert(1), insert(1)])).rejects.toThrow("UNIQUE");
    const transaction = await db.startTransaction().execute();
    await transaction.insertInto("a").values({ id: 2 }).execute();
    const appended = store.append([insert(3)]);
    await transaction.rollback().execute();
    await appended;
    expect(await db.selectFrom("a").selectAll().execute()).toEqual([{ id: 3 }]);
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
