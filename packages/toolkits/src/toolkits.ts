import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Logger, messageOf, PosternError, slugOf, suggest } from "@postern/core";
import type { Accounts, AccountTarget, Providers, Vault } from "@postern/credentials";
import type { AccountSettings } from "@postern/credentials/operations";
import type { Scrubber } from "@postern/mcp-wire";
import type { Mirror, Store, Write } from "@postern/store";
import type { PatternRunner, Tool } from "@postern/tool-registry";
import { FunctionPool } from "./function-pool.js";
import { HttpBackend } from "./http-backend.js";
import type { Limits } from "./limits.js";
import { isUrl, type Toolkit, type ToolRecord, targetOf } from "./tool-fields.js";
import { changedTool, checkTool, type NewTool, newTool, type ToolChanges } from "./tool-rules.js";
import { ToolkitStore } from "./toolkit-store.js";
import { type Backends, toolOf } from "./toolkit-tool.js";

export interface ToolkitsOptions {
  store: Store;
  vault: Vault;
  providers: Providers;
  accounts: Accounts;
  patterns: PatternRunner;
  limits: Limits;
  logger: Logger;
  functionsFolder: string;
  /** Commits a write with the audit row of the call that caused it. */
  alongsideAudit(write: Write): void;
  /** Whether a tool that is not a toolkit's has this name. */
  isReserved(name: string): boolean;
  onChange(): void;
}

const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

/** The toolkits and their tools. */
export class Toolkits {
  readonly #options: ToolkitsOptions;
  readonly #stored: ToolkitStore;
  readonly #backends: Backends;
  readonly #mirror: Mirror;
  readonly #toolkits = new Map<string, Toolkit>();
  readonly #entries = new Map<string, { record: ToolRecord; tool: Tool }>();
  readonly #idsByName = new Map<string, string>();

  static async open(options: ToolkitsOptions): Promise<Toolkits> {
    const stored = await ToolkitStore.open(options.store, options.vault);
    const toolkits = new Toolkits(options, stored);
    await toolkits.#mirror.reload();
    return toolkits;
  }

  private constructor(options: ToolkitsOptions, stored: ToolkitStore) {
    const { providers, accounts, patterns, limits, logger } = options;
    this.#options = options;
    this.#stored = stored;
    this.#mirror = options.store.mirror(["toolkits", "toolkit_tools"], (ids) => this.#load(ids));
    const scrubbers = (): Scrubber[] => [
      ...providers.list().map(({ scrubber }) => scrubber),
      ...this.targets().map((target) => accounts.scrubberOf(target)()),
    ];
    const onOutput = (name: string, line: string): void =>
      logger.info(
        { function: name, line: scrubbers().reduce((text, scrubber) => scrubber.text(text), line) },
        "A function printed",
      );
    this.#backends = {
      providers,
      accounts,
      patterns,
      limits,
      http: new HttpBackend(limits),
      functions: new FunctionPool({ folder: options.functionsFolder, limits, onOutput }),
      countUse: (id) => {
        const entry = this.#entries.get(id);
        if (entry) entry.record.usage_count++;
        options.alongsideAudit(stored.useOf(id));
      },
    };
  }

  /** For the catalogue, by name. */
  tools(): Tool[] {
    return [...this.#entries.values()].map(({ tool }) => tool).sort(byName);
  }

  list(): Toolkit[] {
    return [...this.#toolkits.values()];
  }

  /** Those at which people hold accounts. */
  targets(): AccountTarget[] {
    return this.list()
      .filter(({ account }) => account.credentials === "per-user")
      .map(targetOf);
  }

  /** By id, name or slug. */
  find(given: string): Toolkit | undefined {
    return this.#toolkits.get(given) ?? this.list().find(({ name, slug }) => name === given || slug === given);
  }

  get(given: string, code: "not_found" | "invalid_input" = "not_found"): Toolkit {
    const toolkit = this.find(given);
    if (toolkit) return toolkit;
    throw new PosternError(
      code,
      `There is no toolkit "${given}".${suggest(
        given,
        this.list().map(({ slug }) => slug),
      )}`,
    );
  }

  records(toolkit?: Toolkit): ToolRecord[] {
    return [...this.#entries.values()]
      .flatMap(({ record }) => (!toolkit || record.toolkit_id === toolkit.id ? [record] : []))
      .sort(byName);
  }

  /** By id or name. */
  record(given: string): ToolRecord {
    const entry = this.#entries.get(given) ?? this.#entries.get(this.#idsByName.get(given) ?? "");
    if (entry) return entry.record;
    throw new PosternError(
      "not_found",
      `No toolkit has a tool "${given}".${suggest(given, [...this.#idsByName.keys()])}`,
    );
  }

  /** Learns of the uses that other replicas have counted in a toolkit, which are not announced. */
  async recallUse(toolkitId: string): Promise<void> {
    for (const { id, usage_count } of this.#options.store.peers ? await this.#stored.usage(toolkitId) : []) {
      const record = this.#entries.get(id)?.record;
      if (record) record.usage_count = usage_count;
    }
  }

  /** What is worth saying of a tool that was accepted. */
  warningsFor({ function_name }: ToolRecord): string[] {
    const missing = !isUrl(function_name) && this.#backends.functions.find(function_name).version === undefined;
    const advice = /\.m?js$/.test(function_name) ? " Name a function without its extension." : "";
    return missing ? [`There is no functions/${function_name}.mjs in the home yet.${advice}`] : [];
  }

  create(name: string, description = "", account: AccountSettings = {}): Promise<Toolkit> {
    return this.#mirror.run(() => this.#save({ ...this.#newToolkit(name, description), account }, []));
  }

  /** Its slug stays, since grants name it. */
  update(
    given: string,
    {
      name,
      description,
      ...account
    }: AccountSettings & { name?: string | undefined; description?: string | undefined },
  ): Promise<Toolkit> {
    return this.#mirror.run(() => {
      const toolkit = this.get(given);
      if (name && (this.find(name) ?? toolkit) !== toolkit)
        throw new PosternError("conflict", `There is already a toolkit "${name}".`);
      return this.#save(
        {
          ...toolkit,
          name: name ?? toolkit.name,
          description: description ?? toolkit.description,
          account: { ...toolkit.account, ...account },
        },
        this.records(toolkit),
      );
    });
  }

  remove(given: string, withTools: boolean): Promise<Toolkit> {
    return this.#mirror.run(async () => {
      const toolkit = this.get(given);
      const records = this.records(toolkit);
      if (records.length > 0 && !withTools) {
        throw new PosternError(
          "conflict",
          `"${toolkit.name}" still has tools (${records.length}). Delete them with it by giving "force".`,
        );
      }
      await this.#stored.remove("toolkits", toolkit.id);
      this.#toolkits.delete(toolkit.id);
      this.#drop(records);
      await this.#options.accounts.forget(targetOf(toolkit));
      return toolkit;
    });
  }

  register(toolkit: string, fields: NewTool): Promise<ToolRecord> {
    return this.#mirror.run(() => this.#saveTool(newTool(toolkit, fields), fields));
  }

  change(given: string, changes: ToolChanges): Promise<ToolRecord> {
    return this.#mirror.run(() => this.#saveTool(this.record(given), changes));
  }

  unregister(given: string): Promise<ToolRecord> {
    return this.#mirror.run(async () => {
      const record = this.record(given);
      await this.#stored.remove("toolkit_tools", record.id);
      this.#drop([record]);
      return record;
    });
  }

  /**
   * Saves many tools in one toolkit, which is made if need be. `plan` is given its present tools. Those that can't be
   * taken are left out, and come back with the reason.
   */
  saveMany(
    name: string,
    description: string,
    plan: (toolkit: Toolkit, present: ToolRecord[]) => ToolRecord[],
  ): Promise<{ toolkit: Toolkit; refused: Map<ToolRecord, string> }> {
    return this.#mirror.run(async () => {
      const toolkit = this.find(name) ?? this.#newToolkit(name, description);
      const records = plan(toolkit, this.records(toolkit));
      const refused = new Map<ToolRecord, string>();
      for (const record of records) {
        await nextTurn();
        try {
          this.#check(record);
        } catch (error) {
          refused.set(record, messageOf(error));
        }
      }
      return {
        toolkit: await this.#save(
          toolkit,
          records.filter((record) => !refused.has(record)),
        ),
        refused,
      };
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#backends.http.close(), this.#backends.functions.close()]);
  }

  #newToolkit(name: string, description: string): Toolkit {
    const id = randomUUID();
    const slug = slugOf(name) ?? id.slice(0, 8);
    if (!this.find(name) && !this.find(slug)) return { id, name, slug, description, account: {} };
    throw new PosternError("conflict", `There is already a toolkit "${slug}". Choose another name.`);
  }

  #check(record: ToolRecord): void {
    const { id, name } = record;
    if ((this.#idsByName.get(name) ?? id) !== id || this.#options.isReserved(name)) {
      throw new PosternError("conflict", `There is already a tool "${name}". Names are unique across toolkits.`);
    }
    checkTool(record, this.#options.providers);
  }

  async #saveTool(before: ToolRecord, changes: ToolChanges): Promise<ToolRecord> {
    const toolkit = this.get(changes.toolkit_id ?? before.toolkit_id, "invalid_input");
    const record = changedTool(before, { ...changes, toolkit_id: toolkit.id });
    // Switching a tool off must always work, even one that its credential no longer fits.
    const onlySwitchesOff = changes.is_active === false && Object.keys(changes).length === 1;
    if (!onlySwitchesOff) this.#check(record);
    await this.#save(toolkit, [record]);
    return record;
  }

  async #save(toolkit: Toolkit, records: ToolRecord[]): Promise<Toolkit> {
    await this.#stored.save(toolkit, records);
    this.#toolkits.set(toolkit.id, toolkit);
    for (const record of records) this.#hold(record);
    this.#options.onChange();
    return toolkit;
  }

  /** `ids` are of toolkits and tools alike. A toolkit's tools are saved with each change of it, and so are among them. */
  async #load(ids: readonly string[] | undefined): Promise<void> {
    const records = await this.#stored.tools(ids);
    const toolkits = await this.#stored.toolkits();
    this.#toolkits.clear();
    for (const toolkit of toolkits) this.#toolkits.set(toolkit.id, toolkit);
    const gone = new Set(ids ?? this.#entries.keys());
    for (const record of records.filter(({ toolkit_id }) => this.#toolkits.has(toolkit_id))) {
      this.#hold(record);
      gone.delete(record.id);
    }
    this.#drop([...gone].flatMap((id) => this.#entries.get(id)?.record ?? []));
  }

  #hold(record: ToolRecord): void {
    const before = this.#entries.get(record.id)?.record;
    if (before) {
      // Calls went on while it was being saved.
      record.usage_count = before.usage_count;
      this.#freeName(before);
    }
    this.#entries.set(record.id, { record, tool: toolOf(record, this.get(record.toolkit_id), this.#backends) });
    this.#idsByName.set(record.name, record.id);
  }

  #drop(records: ToolRecord[]): void {
    for (const record of records) {
      this.#entries.delete(record.id);
      this.#freeName(record);
    }
    this.#options.onChange();
  }

  /** Unless another tool, loaded first, has taken it. */
  #freeName({ id, name }: ToolRecord): void {
    if (this.#idsByName.get(name) === id) this.#idsByName.delete(name);
  }
}
