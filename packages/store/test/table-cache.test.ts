import { expect, test } from "vitest";
import { TableCache, type TableCacheOptions } from "../dist/index.js";
import { emptyDatabase, lacksPostgres, NOTES } from "./support/stores.js";

const DIALECTS = lacksPostgres ? ["sqlite"] : ["sqlite", "postgres"];

type Note = { key: string; value: number };

async function cacheOn(
  database: Awaited<ReturnType<typeof emptyDatabase>>,
  more?: Partial<TableCacheOptions<Note, number>>,
) {
  const store = await database.open();
  const heard: unknown[] = [];
  const cache = new TableCache<Note, number>({
    store,
    schema: NOTES,
    table: "notes",
    key: "key",
    decode: (row) => row.value,
    onChange: (changes, cause) => heard.push(...changes.map(({ key, value }) => [cause, key, value])),
    ...more,
  });
  await cache.reload();
  return { store, cache, heard };
}

test.for(DIALECTS)("a cache follows its own writes, and a reload reports only what differs (%s)", async (dialect) => {
  const database = await emptyDatabase(dialect);
  const { cache, heard } = await cacheOn(database);
  await cache.save({ key: "b", value: 1 });
  await cache.run(() => cache.save({ key: "b", value: 2 }));
  await cache.save({ key: "a", value: 3 });
  await cache.reload();
  expect((await cacheOn(database)).cache.values()).toEqual([3, 2]);
  await cache.remove("b");
  expect(cache.keys()).toEqual(["a"]);
  expect(heard).toEqual([
    ["write", "b", 1],
    ["write", "b", 2],
    ["write", "a", 3],
    ["write", "b", undefined],
  ]);
});

test.for(DIALECTS)("a value set only in memory outlasts loads until a row is preferred to it (%s)", async (dialect) => {
  const database = await emptyDatabase(dialect);
  const other = (await cacheOn(database)).cache;
  const { cache } = await cacheOn(database, { decode: (row, previous = 0) => Math.max(row.value, previous) });
  cache.set("a", 5);
  await cache.reload();
  await other.save({ key: "a", value: 4 });
  await cache.reload();
  expect(cache.unsaved()).toEqual([["a", 5]]);
  await other.save({ key: "a", value: 6 });
  await cache.reload();
  expect([cache.get("a"), cache.unsaved()]).toEqual([6, []]);
  await other.remove("a");
  await cache.reload();
  expect(cache.keys()).toEqual([]);
});

test.for(DIALECTS)("a full load reads the rows that match `where`, and those already cached (%s)", async (dialect) => {
  const database = await emptyDatabase(dialect);
  const other = (await cacheOn(database)).cache;
  await other.save({ key: "small", value: 1 });
  await other.save({ key: "large", value: 10 });
  const { cache } = await cacheOn(database, { columns: ["key", "value"], where: (is) => is("value", ">", 5) });
  await other.save({ key: "large", value: 2 });
  await cache.reload();
  expect([cache.keys(), cache.values()]).toEqual([["large"], [2]]);
});

test.skipIf(lacksPostgres)("replicas hear of each other's writes, and take turns on a current copy", async () => {
  const database = await emptyDatabase("postgres");
  const [one, two] = [await cacheOn(database), await cacheOn(database)];
  const increment = ({ cache }: typeof one) =>
    cache.run(() => cache.save({ key: "count", value: (cache.get("count") ?? 0) + 1 }));
  await Promise.all([one, two, one, two, one, two].map(increment));
  await two.store.catchUp();
  expect(two.cache.get("count")).toBe(6);
  await one.cache.remove("count");
  await two.store.catchUp();
  expect(two.heard.at(-1)).toEqual(["load", "count", undefined]);
});

test("a load keeps a row that was committed and applied after its query began", async () => {
  let duringQuery = () => {};
  const { cache } = await cacheOn(await emptyDatabase("sqlite"), {
    where(is) {
      queueMicrotask(duringQuery);
      return is.lit(true);
    },
  });
  duringQuery = () => cache.apply({ key: "late", value: 1 });
  await cache.reload();
  expect(cache.get("late")).toBe(1);
});
