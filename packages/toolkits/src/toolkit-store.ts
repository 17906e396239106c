import type { Vault } from "@postern/credentials";
import { Json } from "@postern/mcp-wire";
import { among, createTable, type Schema, type Store, type Write } from "@postern/store";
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

export const TOOLKIT_SCHEMA: Schema = {
  owner: "toolkits",
  migrations: [
    async (db) => {
      await createTable(
        db,
        "toolkits",
        { id: "key", name: "text", slug: "text", description: "text" },
        { unique: ["slug"], notifyKey: "id" },
      );
      await createTable(
        db,
        "toolkit_tools",
        {
          id: "key",
          toolkit_id: "text",
          name: "text",
          usage_count: "bigint",
          settings: "text",
          sealed_backend: "text",
          input_schema: "text",
        },
        { unique: ["name"], belongsTo: ["toolkit_id", "toolkits"], notifyKey: "id", quiet: ["usage_count"] },
      );
    },
    (db) => db.schema.alterTable("toolkits").addColumn("sealed_account", "text").execute(),
  ],
};

const placeOf = (id: string): string => `tool ${id}`;

export class ToolkitStore {
  readonly #db: Kysely<Tables>;
  readonly #vault: Vault;
  readonly #countUse: string;

  static async open(store: Store, vault: Vault): Promise<ToolkitStore> {
    return new ToolkitStore(await store.tables<Tables>(TOOLKIT_SCHEMA), vault);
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

  /** Those with these ids, or else all. */
  async tools(ids: readonly string[] | undefined): Promise<ToolRecord[]> {
    const rows = await among(this.#db.selectFrom("toolkit_tools").selectAll(), "id", ids).execute();
    return rows.map(({ settings, sealed_backend, input_schema, ...row }) => ({
      ...row,
      ...JSON.parse(settings),
      ...this.#vault.unseal<object>(sealed_backend, placeOf(row.id)),
      input_schema: Json.trusted(input_schema),
    }));
  }

  usage(toolkit_id: string): Promise<Pick<ToolRow, "id" | "usage_count">[]> {
    return this.#db
      .selectFrom("toolkit_tools")
      .select(["id", "usage_count"])
      .where("toolkit_id", "=", toolkit_id)
      .execute();
  }

  /** All or nothing. A tool's `usage_count` is left as it is: only `useOf` changes it. */
  async save({ account, ...plain }: Toolkit, tools: readonly ToolRecord[]): Promise<void> {
    const sealed_account =
      Object.keys(account).length > 0 ? await this.#vault.seal(account, `toolkit ${plain.id}`) : null;
    const toolkit = { ...plain, sealed_account };
    // To set a unique column, even to what it is, would lock out the counting of its tools' uses.
    const { id, slug, ...changeable } = toolkit;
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
        .onConflict((conflict) => conflict.column("id").doUpdateSet(changeable))
        .execute();
      // In the order in which uses are counted, so that the two can't deadlock.
      for (const row of rows.sort((a, b) => (a.id < b.id ? -1 : 1))) {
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
