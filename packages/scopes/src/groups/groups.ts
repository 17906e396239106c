import { type Access, checkEditable, PosternError, type Source, suggest } from "@postern/core";
import { createTable, type Schema, type Store, TableCache } from "@postern/store";
import type { GroupConfig } from "../access/access-config.js";
import { accessIn } from "../access/access-fields.js";

/** A named set of all that a key can be given. */
export interface Group {
  readonly name: string;
  readonly description: string;
  readonly access: Access;
  readonly source: Source;
}

interface Row {
  name: string;
  description: string;
  /** An `Access`, as JSON. */
  access: string;
  /** "config" for the copy of a declared group. */
  source: Source;
}

export interface GroupTables {
  access_groups: Row;
}

export const GROUP_SCHEMA: Schema = {
  owner: "groups",
  migrations: [
    (db) =>
      createTable(
        db,
        "access_groups",
        { name: "key", description: "text", access: "text", source: "text" },
        { notifyKey: "name" },
      ),
  ],
};

const rowOf = ({ access, ...group }: Group): Row => ({ ...group, access: JSON.stringify(access) });

/**
 * The groups: those that the configuration declares, and those made at run time. A declared group replaces the stored
 * one of its name, so that an older version can't come back, and so that a replica that has yet to reload knows it.
 */
export class Groups {
  readonly #stored: TableCache<Row, Group>;
  readonly #listeners = new Set<(names: ReadonlySet<string>) => void>();
  #declared = new Map<string, Group>();
  /** Groups that have left the configuration, until their stored copies are deleted. */
  readonly #withdrawn = new Set<string>();

  static async open(store: Store): Promise<Groups> {
    const groups = new Groups(store);
    await groups.#stored.reload();
    return groups;
  }

  private constructor(store: Store) {
    this.#stored = new TableCache({
      store,
      schema: GROUP_SCHEMA,
      table: "access_groups",
      key: "name",
      decode: (row) => ({ ...row, access: JSON.parse(row.access) }),
      onChange: (changes) => {
        // A stored copy counts for nothing while the configuration decides.
        const names = changes
          .map(({ key }) => key)
          .filter((name) => !this.#declared.has(name) && !this.#withdrawn.has(name));
        if (names.length > 0) for (const listener of this.#listeners) listener(new Set(names));
      },
    });
  }

  get(name: string): Group | undefined {
    return this.#declared.get(name) ?? (this.#withdrawn.has(name) ? undefined : this.#stored.get(name));
  }

  /** As `get`, but throws for a group that does not exist. */
  named(name: string): Group {
    const group = this.get(name);
    if (group) return group;
    throw new PosternError("not_found", `There is no group "${name}".${suggest(name, this.names())}`);
  }

  names(): string[] {
    return [...new Set([...this.#declared.keys(), ...this.#stored.keys()])].filter((name) => this.get(name)).sort();
  }

  list(): Group[] {
    return this.names().map((name) => this.named(name));
  }

  /** Tells `listener` the names of groups that were made, changed or removed, on any replica. */
  onChange(listener: (names: ReadonlySet<string>) => void): void {
    this.#listeners.add(listener);
  }

  /**
   * Applies `[[groups]]`. With `complete`, groups that were declared earlier and are not among these go. Listeners
   * are not told, since the members may be changing in the same reload.
   */
  declare(entries: readonly GroupConfig[], complete: boolean): void {
    const before = this.list();
    this.#declared = new Map(
      entries.map((entry) => {
        const { name, description } = entry;
        return [name, { name, description, access: accessIn(entry), source: "config" }];
      }),
    );
    for (const { name, source } of complete ? before : []) if (source === "config") this.#withdrawn.add(name);
    for (const name of this.#declared.keys()) this.#withdrawn.delete(name);
  }

  /** Stores what `declare` has changed. */
  saveDeclared(): Promise<void> {
    return this.#stored.run(async () => {
      for (const group of this.#declared.values()) {
        const stored = this.#stored.get(group.name);
        const row = rowOf(group);
        if (!stored || JSON.stringify(rowOf(stored)) !== JSON.stringify(row)) await this.#stored.save(row);
      }
      for (const name of this.#withdrawn) {
        await this.#stored.remove(name);
        this.#withdrawn.delete(name);
      }
    });
  }

  create(group: Omit<Group, "source">): Promise<Group> {
    return this.#stored.run(() => {
      if (this.get(group.name))
        throw new PosternError(
          "conflict",
          `There is already a group "${group.name}". Update it, or choose another name.`,
        );
      this.#withdrawn.delete(group.name);
      return this.#stored.save(rowOf({ ...group, source: "api" }));
    });
  }

  update(name: string, change: (group: Group) => Pick<Group, "description" | "access">): Promise<Group> {
    return this.#stored.run(() => {
      const group = this.#editable(name);
      return this.#stored.save(rowOf({ ...group, ...change(group) }));
    });
  }

  /** `check` throws if something still needs the group. */
  remove(name: string, check: () => void): Promise<Group> {
    return this.#stored.run(async () => {
      const group = this.#editable(name);
      check();
      await this.#stored.remove(name);
      return group;
    });
  }

  #editable(name: string): Group {
    const group = this.named(name);
    checkEditable(group, `The group "${name}"`);
    return group;
  }
}
