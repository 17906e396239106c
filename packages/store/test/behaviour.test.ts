// What every kind of database must do. It runs once for each.
import { setImmediate as nextTurn } from "node:timers/promises";
import { PosternError } from "@postern/core";
import { describe, expect, test } from "vitest";
import { createTable, rewriteColumns } from "../dist/index.js";
import { emptyDatabase, emptyStore, NOTES, schemaOf, watchedNotes } from "./support/stores.js";

const create = (table) => (db) => createTable(db, table, { id: "serial" });
const steps = (owner, ...tables) => ({ owner, migrations: tables.map(create) });
const all = (db, table, order) => db.selectFrom(table).selectAll().orderBy(order).execute();

async function tablesIn(store) {
  const tables = await store.reader().introspection.getTables();
  return tables.map(({ name }) => name).filter((name) => name.length === 1);
}

describe("migrations", () => {
  test("each owner's steps run once, and later ones are added", async () => {
    const { open } = await emptyDatabase();
    for (const [schema, tables] of [
      [steps("one", "a"), ["a"]],
      [steps("other", "b"), ["a", "b"]],
      [steps("one", "a", "c"), ["a", "b", "c"]],
      [steps("one", "a", "c"), ["a", "b", "c"]],
    ]) {
      const store = await open();
      await store.tables(schema);
      expect(await tablesIn(store)).toEqual(tables);
    }
  });

  test("a step that fails undoes all that ran with it, of any owner", async () => {
    const store = await emptyStore();
    await expect(store.migrate([steps("one", "a"), steps("other", "b", "b")])).rejects.toThrow("already exists");
    await store.migrate([steps("one", "c")]);
    expect(await tablesIn(store)).toEqual(["c"]);
  });

  test("a database that is ahead in any part, or has an unknown one, is refused untouched", async () => {
    const { open } = await emptyDatabase();
    await (await open()).migrate([steps("one", "a"), steps("other", "b", "c")]);
    const store = await open();
    const before = await all(store.reader(), "schema_versions", "owner");
    for (const known of [[steps("other", "b")], []]) {
      await expect(store.migrate([steps("one", "a", "d"), ...known])).rejects.toMatchObject({
        code: "conflict",
        message: expect.stringMatching(`newer Postern.*"other" is at version 2, .* knows ${known.length}`),
      });
    }
    await expect(store.tables(steps("other", "b"))).rejects.toThrow("newer Postern");
    expect(await tablesIn(store)).toEqual(["a", "b", "c"]);
    expect(await all(store.reader(), "schema_versions", "owner")).toEqual(before);
  });
});

describe("an append", () => {
  async function appending() {
    const store = await emptyStore();
    const db = await store.tables(schemaOf("things", { id: "serial", name: "text" }, { unique: ["name"] }));
    const insertion = (name) => db.insertInto("things").values({ name });
    const names = async () => (await all(store.reader(), "things", "id")).map(({ name }) => name);
    return { store, db, insertion, names, insert: (name) => insertion(name).compile() };
  }

  test("is all or nothing, and a failure spoils no later one", async () => {
    const { store, insert, names } = await appending();
    await expect(store.append([insert("a"), insert("b"), insert("a")])).rejects.toThrow(/unique/i);
    await expect(store.append([insert("a"), { sql: "delete from absent", parameters: [] }])).rejects.toThrow("absent");
    await store.append([insert("c"), insert("a")]);
    expect(await names()).toEqual(["c", "a"]);
  });

  test("gives the numbers that its writes return, in order", async () => {
    const { store, db, insert, insertion } = await appending();
    const numbered = (name) => insertion(name).returning("id").compile();
    expect(await store.append([])).toEqual([]);
    expect(await store.append([numbered("a"), insert("b"), numbered("c")])).toEqual([1, 3]);
    const removal = db.deleteFrom("things").where("name", "=", "b").returning("id").compile();
    expect(await store.append([removal, removal])).toEqual([2]);
  });

  test("outlives a transaction that is open and then fails", async () => {
    const { store, db, insert, names } = await appending();
    const transaction = await db.startTransaction().execute();
    await transaction.insertInto("things").values({ name: "undone" }).execute();
    const appended = store.append([insert("kept")]);
    await transaction.rollback().execute();
    await appended;
    expect(await names()).toEqual(["kept"]);
  });
});

describe("values", () => {
  test("of each type come back as they went, by a query or an append", async () => {
    const store = await emptyStore();
    const columns = { id: "serial", text: "text?", integer: "integer?", big: "bigint?", real: "real?", blob: "blob?" };
    const db = await store.tables(schemaOf("things", columns));
    const texts = ["", "a\0b\0", "\uffff", "\uffff0\uffff1\uffff\0", "😀 東京 é", "'\"\\x00 $1 ?", "007"];
    const rows = [
      { text: null, integer: null, big: null, real: null, blob: null },
      { text: "x", integer: 0, big: 0, real: 0, blob: Buffer.alloc(0) },
      ...texts.map((text, at) => ({
        text,
        integer: -(2 ** 40),
        big: Number.MAX_SAFE_INTEGER,
        real: (0.1 + 0.2) * 1e7 ** (at - 3),
        blob: Buffer.from([0, 255, 92, at]),
      })),
    ];
    await db.insertInto("things").values(rows).execute();
    await store.append(rows.map((row) => db.insertInto("things").values(row).compile()));
    for (const from of [db, store.reader()]) {
      const read = (await all(from, "things", "id")).map((row) => ({
        ...row,
        blob: row.blob && Buffer.from(row.blob),
      }));
      expect(read).toEqual([...rows, ...rows].map((row, at) => ({ ...row, id: at + 1 })));
    }
    for (const text of texts)
      expect(await db.selectFrom("things").select("text").where("text", "=", text).execute()).toHaveLength(2);
    const totals = db.selectFrom("things").select(({ fn }) => [fn.countAll().as("count"), fn.sum("id").as("sum")]);
    expect(await totals.execute()).toEqual([{ count: 18, sum: 171 }]);
  });

  test("of text sort by code point, and an empty list matches none", async () => {
    const db = await (await emptyStore()).tables(NOTES);
    const keys = ["", " z", "10", "9", "B", "_", "a", "a b", "ab", "é", "東", "😀"];
    const rows = keys.toReversed().map((key) => ({ key, value: 0 }));
    await db.insertInto("notes").values(rows).execute();
    const notes = db.selectFrom("notes").select("key").orderBy("key");
    const found = async (query) => (await query.execute()).map(({ key }) => key);
    expect(await found(notes)).toEqual(keys);
    expect(await found(notes.where("key", "in", ["a", "A"]))).toEqual(["a"]);
    expect(await found(notes.where("key", "in", []))).toEqual([]);
    expect(await found(notes.where("key", "not in", []))).toEqual(keys);
  });

  test("that break a table's rules are refused, and a row goes with the one that it belongs to", async () => {
    const store = await emptyStore();
    await store.tables(steps("parents", "parents"));
    const db = await store.tables(
      schemaOf("children", { name: "key", parent: "integer" }, { belongsTo: ["parent", "parents"] }),
    );
    const add = (name, parent) => db.insertInto("children").values({ name, parent }).execute();
    await db.insertInto("parents").values({ id: 1 }).execute();
    await add("a", 1);
    await expect(add("a", 1)).rejects.toThrow(/unique/i);
    await expect(add("b", 2)).rejects.toThrow(/foreign key/i);
    await expect(add("b", null)).rejects.toThrow(/null/i);
    await db.deleteFrom("parents").execute();
    expect(await all(db, "children", "name")).toEqual([]);
  });
});

test("a read at one moment sees nothing that is written after it began", async () => {
  const { open } = await emptyDatabase();
  const [store, writer] = [await open(), await watchedNotes(await open())];
  await writer.put("before", 1);
  const seen = await store.atOneMoment(async (db) => {
    await writer.put("after", 2);
    return all(db, "notes", "key");
  });
  expect(seen).toMatchObject([{ key: "before" }]);
});

test("rewriteColumns changes each value once, in every matching column of every table", async () => {
  const store = await emptyStore();
  await store.tables(schemaOf("one", { id: "serial", sealed_a: "text", sealed_b: "text?", unsealed: "text" }));
  const db = await store.tables(schemaOf("other", { sealed: "text" }));
  const rows = ["b", null].map((sealed_b) => ({ sealed_a: "a\0", sealed_b, unsealed: "c" }));
  await db.insertInto("one").values(rows).execute();
  await db.insertInto("other").values({ sealed: "d" }).execute();
  expect(await db.transaction().execute((each) => rewriteColumns(each, /^sealed/, (text) => `${text}!`))).toBe(4);
  expect([...(await all(db, "one", "id")), ...(await all(db, "other", "sealed"))]).toEqual([
    { id: 1, sealed_a: "a\0!", sealed_b: "b!", unsealed: "c" },
    { id: 2, sealed_a: "a\0!", sealed_b: null, unsealed: "c" },
    { sealed: "d!" },
  ]);
});

describe("a lock", () => {
  test("has one holder, serves its waiters in order, and is freed by work that fails", async () => {
    const { locks } = await emptyStore();
    const held = await locks.tryTake("a\0");
    const log = [];
    const work = async (name) => {
      log.push(`${name} in`);
      await nextTurn();
      log.push(`${name} out`);
      if (name === "first") throw new Error("failed");
    };
    const waiting = Promise.allSettled(["first", "second"].map((name) => locks.with("a\0", () => work(name))));
    expect(await locks.tryTake("a\0")).toBeUndefined();
    expect(await locks.with("a", () => log.length)).toBe(0);
    await held.release();
    expect(await waiting).toMatchObject([{ status: "rejected" }, { status: "fulfilled" }]);
    expect(log).toEqual(["first in", "first out", "second in", "second out"]);
    expect(await locks.tryTake("a\0")).toBeDefined();
  });

  test("that is released twice stays with its next holder", async () => {
    const { locks } = await emptyStore();
    const first = await locks.tryTake("a");
    await first.release();
    expect(await locks.tryTake("a")).toBeDefined();
    await first.release();
    expect(await locks.tryTake("a")).toBeUndefined();
  });
});

describe("a watcher", () => {
  test("loads the keys that are asked for together, and everything after a load has failed", async () => {
    const notes = await watchedNotes(await emptyStore());
    for (const key of ["a", "b", "c"]) await notes.put(key, 1);
    await Promise.all([notes.watcher.reload("a"), notes.watcher.reload("b")]);
    expect([notes.loads, notes.watcher.current()]).toEqual([[undefined, ["a", "b"]], undefined]);

    notes.fault = new Error("no answer");
    await expect(notes.watcher.reload("a")).rejects.toThrow("no answer");
    notes.fault = undefined;
    await notes.watcher.current();
    expect([...notes.copy.keys()].sort()).toEqual(["a", "b", "c"]);
  });

  test("is loaded afresh before the change that follows one whose answer was lost", async () => {
    const { watcher, put, copy } = await watchedNotes(await emptyStore());
    const unanswered = () => put("a", 1).then(() => Promise.reject(new PosternError("unavailable", "No answer.")));
    await expect(watcher.run(unanswered)).rejects.toThrow("No answer.");
    expect(await watcher.run(() => copy.get("a"))).toBe(1);
  });
});
