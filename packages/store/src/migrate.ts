import { PosternError } from "@postern/core";
import { type Kysely, sql } from "kysely";
import { dialectOf } from "./dialect.js";
import { notifyChange } from "./postgres/notify-trigger.js";
import type { Schema } from "./store.js";

interface Versions {
  schema_versions: { owner: string; version: number };
}

/** Whether no gateway has ever used a database. */
export async function isBlank(db: Kysely<unknown>): Promise<boolean> {
  const found =
    dialectOf(db) === "postgres"
      ? sql`select 1 where to_regclass('schema_versions') is not null`
      : sql`select 1 from sqlite_schema where name = 'schema_versions'`;
  return (await found.execute(db)).rows.length === 0;
}

/** Each owner's schema version. Throws if one is ahead of `schemas`; with `whole`, an unknown owner counts as ahead. */
export async function versionsOf(
  db: Kysely<unknown>,
  schemas: readonly Schema[],
  whole: boolean,
): Promise<Map<string, number>> {
  const rows = await (db as Kysely<Versions>).selectFrom("schema_versions").selectAll().execute();
  for (const { owner, version } of rows) {
    const known = schemas.find((schema) => schema.owner === owner)?.migrations.length ?? (whole ? 0 : version);
    if (version <= known) continue;
    const versions = `"${owner}" is at version ${version}, and this program knows ${known}`;
    throw new PosternError("conflict", `The database was written by a newer Postern (${versions}). Upgrade Postern.`);
  }
  return new Map(rows.map(({ owner, version }) => [owner, version]));
}

/** Applies the migrations that a database has not had yet. */
export class Migrator {
  readonly #db: Kysely<unknown>;
  readonly #done = new Set<Schema>();

  constructor(db: Kysely<unknown>) {
    this.#db = db;
  }

  async tables<Tables>(schema: Schema): Promise<Kysely<Tables>> {
    if (!this.#done.has(schema)) await this.migrate([schema], false);
    return this.#db as Kysely<Tables>;
  }

  async migrate(schemas: readonly Schema[], whole: boolean): Promise<void> {
    await this.#db.transaction().execute(async (db) => {
      // Replicas that start together migrate one at a time, so only the first has anything to do.
      if (dialectOf(db) === "postgres")
        await sql`select pg_advisory_xact_lock(hashtextextended('postern migrations', 0))`.execute(db);
      await db.schema
        .createTable("schema_versions")
        .ifNotExists()
        .addColumn("owner", "text", (column) => column.primaryKey())
        .addColumn("version", "integer", (column) => column.notNull())
        .execute();
      const applied = await versionsOf(db, schemas, whole);
      for (const { owner, migrations } of schemas) {
        const steps = migrations.slice(applied.get(owner));
        if (steps.length === 0) continue;
        for (const step of steps) await step(db);
        await (db as unknown as Kysely<Versions>)
          .insertInto("schema_versions")
          .values({ owner, version: migrations.length })
          .onConflict((conflict) => conflict.column("owner").doUpdateSet({ version: migrations.length }))
          .execute();
        // Older replicas that are running must stop serving.
        if (dialectOf(db) === "postgres") await notifyChange(db, "schema_versions");
      }
    });
    for (const schema of schemas) this.#done.add(schema);
  }
}
