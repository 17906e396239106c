import { PosternError, suggest } from "@postern/core";
import type { AccountTarget } from "@postern/credentials";
import { type DeclaredToolkit, recordOf, slugOfDeclared, toolkitOf } from "./declared/toolkit-config.js";
import { type Toolkit, type ToolRecord, targetOf } from "./tool-fields.js";
import type { ToolkitStore } from "./toolkit-store.js";

export const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

/** Looks up toolkits and their tools, declared and stored alike. */
export class ToolkitDirectory {
  protected readonly store: ToolkitStore;
  protected declarations: readonly DeclaredToolkit[] = [];

  constructor(store: ToolkitStore) {
    this.store = store;
  }

  /** Puts the toolkits of `postern.toml` in force. Each has the id of the stored one that it replaces, if any. */
  declare(declared: readonly DeclaredToolkit[]): void {
    const { toolkits, tools } = this.store;
    const made = declared.map((each) => {
      const toolkit = toolkitOf(each, toolkits.row(slugOfDeclared(each))?.id);
      return { toolkit, records: each.tools.map((tool) => recordOf(tool, toolkit.id, tools.row(tool.name)?.id)) };
    });
    this.declarations = declared;
    toolkits.declare(made.map(({ toolkit }) => toolkit));
    tools.declare(made.flatMap(({ records }) => records));
  }

  list(): Toolkit[] {
    return this.store.toolkits.values();
  }

  /** The toolkits that were made at run time, with their tools. */
  stored(): { toolkit: Toolkit; tools: ToolRecord[] }[] {
    return [...this.grouped()].flatMap(([toolkit, tools]) => (toolkit.source === "api" ? { toolkit, tools } : []));
  }

  /** The toolkits that this gateway's file declares, with their tools. */
  declared(): { toolkit: Toolkit; tools: ToolRecord[] }[] {
    const declared = this.list().filter(({ slug }) => this.store.toolkits.isDeclared(slug));
    return [...this.grouped(declared)].map(([toolkit, tools]) => ({ toolkit, tools }));
  }

  /** The toolkits at which each person holds an account of their own. */
  targets(): AccountTarget[] {
    return this.list()
      .filter(({ account }) => account.credentials === "per-user")
      .map(targetOf);
  }

  /** By id, name or slug. */
  find(given: string): Toolkit | undefined {
    return this.store.toolkits.get(given) ?? this.list().find(({ id, name }) => id === given || name === given);
  }

  get(given: string, code: "not_found" | "invalid_input" = "not_found"): Toolkit {
    const toolkit = this.find(given);
    if (toolkit) return toolkit;
    const slugs = this.list().map(({ slug }) => slug);
    throw new PosternError(code, `There is no toolkit "${given}".${suggest(given, slugs)}`);
  }

  /** One toolkit's tools, or else all, sorted by name. */
  records(toolkit?: Toolkit): ToolRecord[] {
    const groups = [...this.grouped(toolkit && [toolkit]).values()];
    return groups.flat().sort(byName);
  }

  /** By id or name. */
  record(given: string): ToolRecord {
    const { tools } = this.store;
    const record = tools.get(given) ?? tools.values().find(({ id }) => id === given);
    if (record && this.#serves(this.find(record.toolkit_id), record)) return record;
    const names = this.records().map(({ name }) => name);
    throw new PosternError("not_found", `No toolkit has a tool "${given}".${suggest(given, names)}`);
  }

  /** Whether the tool of that name is declared in `postern.toml`. */
  isDeclared(name: string): boolean {
    return this.store.tools.get(name)?.source === "config";
  }

  /** How many times a tool has been invoked. */
  usageOf({ id }: ToolRecord): number {
    return this.store.tools.rows.get(id)?.usage_count ?? 0;
  }

  /** Brings the `usage_count` of a toolkit's tools up to date with the other replicas. */
  refreshUsage(toolkitId: string): Promise<void> {
    return this.store.refreshUsage(toolkitId);
  }

  /** The tools of each toolkit, sorted by name. */
  protected grouped(toolkits: Toolkit[] = this.list()): Map<Toolkit, ToolRecord[]> {
    const groups = new Map(toolkits.map((toolkit) => [toolkit.id, { toolkit, records: [] as ToolRecord[] }]));
    for (const record of this.store.tools.values()) {
      const group = groups.get(record.toolkit_id);
      if (this.#serves(group?.toolkit, record)) group?.records.push(record);
    }
    return new Map([...groups.values()].map(({ toolkit, records }) => [toolkit, records.sort(byName)]));
  }

  /** A declared toolkit has only the file's tools. Another replica's new tool may be loaded before its toolkit. */
  #serves(toolkit: Toolkit | undefined, { name }: ToolRecord): boolean {
    const { toolkits, tools } = this.store;
    return toolkit !== undefined && toolkits.isDeclared(toolkit.slug) === tools.isDeclared(name);
  }
}
