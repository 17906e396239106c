import { describe, expect, test } from "vitest";
import { copyRows, createTable } from "../dist/index.js";
import { emptyStore, lacksPostgres, schemaOf } from "./support/stores.js";

const PARENTS = schemaOf("parents", { id: "serial", text: "text", real: "real?", blob: "blob?" });
const CHILDREN = {
  ...schemaOf("children", { id: "key", parent: "integer", kept_in: "text" }, { belongsTo: ["parent", "parents"] }),
  convert: { children: (row, to) => ({ ...row, kept_in: to }) },
};
const SCHEMAS = [PARENTS, CHILDREN];
const LATER = { ...PARENTS, migrations: [...PARENTS.migrations, (db) => createTable(db, "later", { id: "key" })] };

const parents = Array.from({ length: 1001 }, (_, at) => ({
  id: 2 * at + 1,
  text: `${at}\0\uffff😀`,
  real: at % 2 ? at / 7 : null,
  blob: Buffer.from([0, at % 256]),
}));

describe.skipIf(lacksPostgres).each([
  ["sqlite", "postgres"],
  ["postgres", "sqlite"],
])("a copy from %s to %s", (from, to) => {
  async function filled() {
    const [source, target] = [await emptyStore(from), await emptyStore(to)];
    await source.migrate(SCHEMAS);
    const db = await source.tables(PARENTS);
    await db.insertInto("parents").values(parents).execute();
    await db.insertInto("children").values({ id: "a", parent: 2001, kept_in: from }).execute();
    const copy = (schemas = SCHEMAS) => source.atOneMoment((moment) => copyRows(moment, target, schemas));
    return { source, target, copy };
  }

  test("has every row, stays at its source's version, and numbers new rows after the old", async () => {
    const { target, copy } = await filled();
    expect(await copy([LATER, CHILDREN])).toEqual({ parents: 1001, children: 1 });
    const db = await target.tables(PARENTS);
    expect(await db.selectFrom("parents").selectAll().orderBy("id").execute()).toEqual(parents);
    expect(await db.selectFrom("children").selectAll().execute()).toEqual([{ id: "a", parent: 2001, kept_in: to }]);
    expect(await db.insertInto("parents").values({ text: "" }).returning("id").execute()).toEqual([{ id: 2002 }]);
  });

  test("that fails leaves no row, and can be made again, but not twice", async () => {
    const { copy } = await filled();
    const spoiled = { ...PARENTS, convert: { parents: (row) => (row.id === 2001 ? { ...row, text: null } : row) } };
    await expect(copy([spoiled, CHILDREN])).rejects.toThrow(/null/i);
    await copy();
    await expect(copy()).rejects.toThrow("not empty");
  });

  test("is refused from a newer database, and from one that was never used", async () => {
    const { source, target, copy } = await filled();
    await expect(target.atOneMoment((db) => copyRows(db, source, SCHEMAS))).rejects.toThrow("No gateway has used");
    await expect(copy([PARENTS])).rejects.toThrow("newer Postern");
    expect(await target.reader().introspection.getTables()).toEqual([]);
  });
});
