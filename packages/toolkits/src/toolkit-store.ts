import type { Vault } from "@postern/credentials";
import { Json } from "@postern/mcp-wire";
import type { Migration, Store, Write } from "@postern/store";
import { type Kysely, sql } from "kysely";
import type { Toolkit, ToolRecord } from "./tool-fields.js";

interface ToolRow {
  id: string;
  toolkit_id: string;
  name: string;
  input_schema: string;
  /** `function_name` and `http`, since a URL may hold a secret. */
  sealed_backend: string;
  /** The other properties, as JSON. */
  settings: string;
  usage_count: number;
}

interface Tables {
  toolkits: Omit<Toolkit, "account"> & { sealed_account: string | null };
  toolkit_tools: ToolRow;
}

const MIGRATIONS: Migration[] = [
  async (db) => {
    await db.schema
      .createTable("toolkits")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("name", "text", (column) => column.notNull())
      .addColumn("slug", "text", (column) => column.notNull().unique())
      .addColumn("description", "text", (column) => column.notNull())
      .execute();
    await db.schema
      .createTable("toolkit_tools")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("toolkit_id", "text", (column) => column.notNull().references("toolkits.id").onDelete("cascade"))
      .addColumn("name", "text", (column) => column.notNull().unique())
      .addColumn("usage_count", "bigint", (column) => column.notNull())
      .addColumn("settings", "text", (column) => column.notNull())
      .addColumn("sealed_backend", "text", (column) => column.notNull())
      .addColumn("input_schema", "text", (column) => column.notNull())
      .execute();
  },
  (db) => db.schema.alterTable("toolkits").addColumn("sealed_account", "text").execute(),
];

const placeOf = (id: string): string => `tool ${id}`;

export class ToolkitStore {
  readonly #db: Kysely<Tables>;
  readonly #vault: Vault;
  readonly #countUse: string;

  static async open(store: Store, vault: Vault): Promise<ToolkitStore> {
    return new ToolkitStore(await store.tables<Tables>("toolkits", MIGRATIONS), vault);
  }

  private constructor(db: Kysely<Tables>, vault: Vault) {
    this.#db = db;
    this.#vault = vault;
    this.#countUse = db
      .updateTable("toolkit_tools")
      .set({ usage_count: sql`usage_count + 1` })
      .where("id", "=", "")
      .compile().sql;
  }

  async toolkits(): Promise<Toolkit[]> {
    const rows = await this.#db.selectFrom("toolkits").selectAll().orderBy("slug").execute();
    return rows.map(({ sealed_account, ...row }) => ({
      ...row,
      account: sealed_account ? this.#vault.unseal(sealed_account, `toolkit ${row.id}`) : {},
    }));
  }

  async tools(): Promise<ToolRecord[]> {
    const rows = await this.#db.selectFrom("toolkit_tools").selectAll().execute();
    return rows.map(({ settings, sealed_backend, input_schema, ...row }) => ({
      ...row,
      ...JSON.parse(settings),
      ...this.#vault.unseal<object>(sealed_backend, placeOf(row.id)),
      input_schema: Json.trusted(input_schema),
    }));
  }

  /** All or nothing. A tool's `usage_count` is left as it is: only `useOf` changes it. */
  async save({ account, ...plain }: Toolkit, tools: readonly ToolRecord[]): Promise<void> {
    const sealed_account =
      Object.keys(account).length > 0 ? await this.#vault.seal(account, `toolkit ${plain.id}`) : null;
    const toolkit = { ...plain, sealed_account };
    const rows: Omit<ToolRow, "usage_count">[] = [];
    for (const { id, toolkit_id, name, input_schema, function_name, http, usage_count, ...settings } of tools) {
      const sealed_backend = await this.#vault.seal({ function_name, http }, placeOf(id));
      rows.push({
        id,
        toolkit_id,
        name,
        input_schema: input_schema.text,
        sealed_backend,
        settings: JSON.stringify(settings),
      });
    }
    await this.#db.transaction().execute(async (db) => {
      await db
        .insertInto("toolkits")
        .values(toolkit)
        .onConflict((conflict) => conflict.column("id").doUpdateSet(toolkit))
        .execute();
      for (const row of rows) {
        const insertion = db.insertInto("toolkit_tools").values({ ...row, usage_count: 0 });
        await insertion.onConflict((conflict) => conflict.column("id").doUpdateSet(row)).execute();
      }
    });
  }

  async remove(table: keyof Tables, id: string): Promise<void> {
    await this.#db.deleteFrom(table).where("id", "=", id).execute();
  }

  /** The write that counts one use of a tool. */
  useOf(id: string): Write {
    return { sql: this.#countUse, parameters: [id] };
  }
}
