import type { Vault } from "@postern/credentials";
import { Json } from "@postern/mcp-wire";
import { createTable, type Schema, type Store, TableCache, type Write } from "@postern/store";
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

type ToolkitRow = Omit<Toolkit, "account"> & { sealed_account: string | null };

interface Tables {
  toolkits: ToolkitRow;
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
        { unique: ["name"], belongsTo: ["toolkit_id", "toolkits"], notifyKey: "id", notifyIgnores: ["usage_count"] },
      );
    },
    (db) => db.schema.alterTable("toolkits").addColumn("sealed_account", "text").execute(),
  ],
};

/** The context that a sealed value is bound to, so that it can't be moved to another row. */
const toolContext = (id: string): string => `tool ${id}`;
const toolkitContext = (id: string): string => `toolkit ${id}`;

/** The toolkits and their tools, in the database and in memory. Write only inside `run`. */
export class ToolkitStore {
  readonly toolkits: TableCache<ToolkitRow, Toolkit>;
  readonly tools: TableCache<ToolRow, ToolRecord>;
  readonly idsByName = new Map<string, string>();
  readonly #store: Store;
  readonly #vault: Vault;
  #countUse = "";

  constructor(store: Store, vault: Vault, onChange: () => void) {
    this.#store = store;
    this.#vault = vault;
    const common = { store, schema: TOOLKIT_SCHEMA, key: "id" } as const;
    this.toolkits = new TableCache({
      ...common,
      table: "toolkits",
      orderBy: "slug",
      decode: ({ sealed_account, ...row }) => ({
        ...row,
        account: sealed_account ? vault.unseal(sealed_account, toolkitContext(row.id)) : {},
      }),
      onChange,
    });
    this.tools = new TableCache({
      ...common,
      table: "toolkit_tools",
      decode: ({ settings, sealed_backend, input_schema, ...row }) => ({
        ...row,
        ...JSON.parse(settings),
        ...vault.unseal<object>(sealed_backend, toolContext(row.id)),
        input_schema: Json.trusted(input_schema),
      }),
      onChange: (changes) => {
        // Old names are removed first, since one tool may have taken another's name.
        for (const { key, previous } of changes)
          if (previous && this.idsByName.get(previous.name) === key) this.idsByName.delete(previous.name);
        for (const { key, value, previous } of changes) {
          if (value) this.idsByName.set(value.name, key);
          // The count in memory includes calls that are not stored yet.
          if (value && previous) value.usage_count = previous.usage_count;
        }
        onChange();
      },
    });
  }

  async load(): Promise<void> {
    const counting = (await this.#db()).updateTable("toolkit_tools").set({ usage_count: sql`usage_count + 1` });
    this.#countUse = counting.where("id", "=", "").compile().sql;
    await this.toolkits.reload();
    await this.tools.reload();
  }

  /** Runs a check and its writes with both tables up to date, while no replica runs another. */
  run<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.toolkits.run(() => this.tools.run(change));
  }

  /** Reads the uses that other replicas have counted in a toolkit, which they do not announce. */
  async refreshUsage(toolkitId: string): Promise<void> {
    if (!this.#store.peers) return;
    const counts = (await this.#db()).selectFrom("toolkit_tools").select(["id", "usage_count"]);
    for (const { id, usage_count } of await counts.where("toolkit_id", "=", toolkitId).execute()) {
      const record = this.tools.get(id);
      if (record) record.usage_count = usage_count;
    }
  }

  /** All or nothing. A tool's `usage_count` is left as it is: only `countUse` changes it. */
  async save(toolkit: Toolkit, tools: readonly ToolRecord[]): Promise<Toolkit> {
    const { account, ...plain } = toolkit;
    const sealed_account =
      Object.keys(account).length > 0 ? await this.#vault.seal(account, toolkitContext(plain.id)) : null;
    const toolkitRow = { ...plain, sealed_account };
    // Skips `id` and `slug`: setting a unique column, even unchanged, takes a lock that blocks `usage_count` updates.
    const { id, slug, ...changeable } = toolkitRow;
    const rows = new Map<ToolRecord, Omit<ToolRow, "usage_count">>();
    // Rows are locked in id order, as `usage_count` updates lock them, so that the two can't deadlock.
    for (const tool of tools.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
      const { id, toolkit_id, name, input_schema, function_name, http, usage_count, ...rest } = tool;
      const sealed_backend = await this.#vault.seal({ function_name, http }, toolContext(id));
      const settings = JSON.stringify(rest);
      rows.set(tool, { id, toolkit_id, name, input_schema: input_schema.text, sealed_backend, settings });
    }
    await (await this.#db()).transaction().execute(async (db) => {
      await db
        .insertInto("toolkits")
        .values(toolkitRow)
        .onConflict((conflict) => conflict.column("id").doUpdateSet(changeable))
        .execute();
      for (const row of rows.values()) {
        const insertion = db.insertInto("toolkit_tools").values({ ...row, usage_count: 0 });
        await insertion.onConflict((conflict) => conflict.column("id").doUpdateSet(row)).execute();
      }
    });
    this.toolkits.apply(toolkitRow, toolkit);
    for (const [tool, row] of rows) this.tools.apply({ ...row, usage_count: tool.usage_count }, tool);
    return toolkit;
  }

  /** Counts one use of a tool in memory, and returns the write that stores it. */
  countUse(id: string): Write {
    const record = this.tools.get(id);
    if (record) record.usage_count++;
    return { sql: this.#countUse, parameters: [id] };
  }

  #db(): Promise<Kysely<Tables>> {
    return this.#store.tables<Tables>(TOOLKIT_SCHEMA);
  }
}
