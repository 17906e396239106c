import { PosternError } from "@postern/core";
import type { Kysely } from "kysely";
import type { Migration } from "./store.js";

interface Versions {
  schema_versions: { owner: string; version: number };
}

/** Applies the steps that `owner` has not had yet, all or none. */
export async function migrate(database: Kysely<unknown>, owner: string, steps: readonly Migration[]): Promise<void> {
  await (database as Kysely<Versions>).transaction().execute(async (db) => {
    await db.schema
      .createTable("schema_versions")
      .ifNotExists()
      .addColumn("owner", "text", (column) => column.primaryKey())
      .addColumn("version", "integer", (column) => column.notNull())
      .execute();
    const row = await db.selectFrom("schema_versions").select("version").where("owner", "=", owner).executeTakeFirst();
    const applied = row?.version ?? 0;
    if (applied > steps.length) {
      const versions = `"${owner}" is at version ${applied}, and this program knows ${steps.length}`;
      throw new PosternError("conflict", `The database was written by a newer Postern (${versions}). Upgrade Postern.`);
    }
    if (applied === steps.length) return;
    for (const step of steps.slice(applied)) await step(db as unknown as Kysely<unknown>);
    await db
      .insertInto("schema_versions")
      .values({ owner, version: steps.length })
      .onConflict((conflict) => conflict.column("owner").doUpdateSet({ version: steps.length }))
      .execute();
  });
}
