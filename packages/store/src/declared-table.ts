import { isDeepStrictEqual } from "node:util";
import type { Source } from "@postern/core";
import type { Kysely } from "kysely";
import type { Row as AnyRow } from "./store.js";
import { type CacheChange, TableCache, type TableCacheOptions } from "./table-cache.js";

export interface DeclaredTableOptions<Row, Value> extends Omit<TableCacheOptions<Row, Value>, "onChange"> {
  /** What the file calls a value. It is unique in the table. */
  nameOf(value: Value): string;
  /** Whether a declaration is unchanged, so that the earlier object stays. By default, deep equality. */
  isSame?(earlier: Value, later: Value): boolean;
  /** Called with the names whose declaration or row has changed. */
  onChange?(names: string[]): void;
  /** Called with the rows that have changed, before `onChange`. */
  onRowChange?(changes: CacheChange<Value>[]): void;
}

/** A migration step: adds the `source` column, and marks the existing rows as made at run time. */
export function addSourceColumn(db: Kysely<unknown>, table: string): Promise<void> {
  return db.schema
    .alterTable(table)
    .addColumn("source", "text", (column) => column.notNull().defaultTo("api"))
    .execute();
}

/**
 * The things of one kind, by name: those that the configuration declares, and those stored at run time.
 *
 * Declarations are held only in memory, so each replica serves its own file. One hides the row of the same name. A
 * running gateway then sets that row's source to "config": the row keeps the thing's id and state, and is never served
 * again, even once the name has left the file.
 */
export class DeclaredTable<Row extends object, Value extends { readonly source: Source }> {
  /** The rows, hidden ones included. Write to them inside `rows.run`. */
  readonly rows: TableCache<Row, Value>;
  readonly #options: DeclaredTableOptions<Row, Value>;
  readonly #rowsByName = new Map<string, Value>();
  /** Taken over by another replica's file. Still served here until this one loads its own, so a rollout has no gap. */
  readonly #lingering = new Set<string>();
  #declared = new Map<string, Value>();

  constructor(options: DeclaredTableOptions<Row, Value>) {
    this.#options = options;
    this.rows = new TableCache({ ...options, onChange: (changes, cause) => this.#index(changes, cause) });
  }

  get(name: string): Value | undefined {
    return this.#declared.get(name) ?? this.#servedRow(name);
  }

  /** The declared names in the file's order, and then the stored ones. */
  names(): string[] {
    const stored = [...this.#rowsByName.keys()].filter((name) => !this.#declared.has(name) && this.#servedRow(name));
    return [...this.#declared.keys(), ...stored];
  }

  values(): Value[] {
    return this.names().map((name) => this.get(name) as Value);
  }

  isDeclared(name: string): boolean {
    return this.#declared.has(name);
  }

  /** The row of that name, served or not. */
  row(name: string): Value | undefined {
    return this.#rowsByName.get(name);
  }

  /** Puts these declarations in force, in place of the earlier ones. It touches no database, and can't fail. */
  declare(values: readonly Value[]): void {
    const { nameOf, isSame = isDeepStrictEqual } = this.#options;
    const affected = new Set([...this.#declared.keys(), ...this.#lingering, ...values.map(nameOf)]);
    const before = new Map([...affected].map((name) => [name, this.get(name)]));
    const kept = (value: Value): Value => {
      const earlier = this.#declared.get(nameOf(value));
      return earlier && isSame(earlier, value) ? earlier : value;
    };
    this.#declared = new Map(values.map((value) => [nameOf(value), kept(value)]));
    this.#lingering.clear();
    const changed = [...affected].filter((name) => this.get(name) !== before.get(name));
    if (changed.length > 0) this.#options.onChange?.(changed);
  }

  /**
   * For a table that is keyed by name and holds no state: marks the rows that declarations hide, and deletes the marked
   * rows whose names have left the file.
   */
  async takeOver(): Promise<void> {
    const { store, schema, table, key } = this.#options;
    const outdated = (): string[] =>
      [...this.#rowsByName].flatMap(([name, { source }]) => (this.isDeclared(name) === (source === "api") ? name : []));
    if (outdated().length === 0) return;
    await this.rows.run(async () => {
      const db = await store.tables<Record<string, AnyRow>>(schema);
      for (const name of outdated()) {
        if (this.isDeclared(name)) {
          const marking = db.updateTable(table).set({ source: "config" });
          const row = await marking
            .where(key as string, "=", name)
            .returningAll()
            .executeTakeFirstOrThrow();
          this.rows.apply(row as Row);
        } else if (!this.#lingering.has(name)) await this.rows.remove(name);
      }
    });
  }

  #servedRow(name: string): Value | undefined {
    const row = this.#rowsByName.get(name);
    return row?.source === "api" || this.#lingering.has(name) ? row : undefined;
  }

  #index(changes: CacheChange<Value>[], cause: "load" | "write"): void {
    const { nameOf, onChange, onRowChange } = this.#options;
    const names = new Set<string>();
    // Old names are removed first, since one row may have taken another's name.
    for (const { value, previous } of changes) {
      if (!previous) continue;
      const name = nameOf(previous);
      names.add(name);
      if (this.#rowsByName.get(name) !== previous) continue;
      if (!value || nameOf(value) !== name) this.#rowsByName.delete(name);
      if (value?.source !== "config") this.#lingering.delete(name);
      else if (previous.source === "api" && cause === "load") this.#lingering.add(name);
    }
    for (const { value } of changes) {
      if (!value) continue;
      names.add(nameOf(value));
      this.#rowsByName.set(nameOf(value), value);
    }
    onRowChange?.(changes);
    onChange?.([...names]);
  }
}
