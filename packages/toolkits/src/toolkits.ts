import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  checkEditable,
  completeLimits,
  type Logger,
  messageOf,
  PosternError,
  type SwitchedOff,
  slugOf,
  suggest,
} from "@postern/core";
import { inheritedProxies } from "@postern/core/network";
import type { Accounts, AccountTarget, Providers, Vault } from "@postern/credentials";
import { type Launcher, plainLauncher } from "@postern/mcp-manager/launchers";
import { type AccountSettings, secretsOf } from "@postern/mcp-wire";
import type { Store, Write } from "@postern/store";
import type { Registry, Tool, ToolSource } from "@postern/tool-registry";
import { chooseBackend } from "./backends/choose-backend.js";
import { FunctionPool } from "./backends/function/function-pool.js";
import { HttpSender } from "./backends/http/http-sender.js";
import { type DeclaredToolkit, recordOf, slugOfDeclared, toolkitOf } from "./declared/toolkit-config.js";
import { type Limits, toolkitLimits } from "./limits.js";
import { type Toolkit, type ToolRecord, targetOf } from "./tool-fields.js";
import { changedTool, checkCredential, type NewTool, newTool, type ToolChanges, toolFault } from "./tool-rules.js";
import { ToolkitStore } from "./toolkit-store.js";
import { type ToolServices, toolOf } from "./toolkit-tool.js";

export interface ToolkitsOptions {
  store: Store;
  vault: Vault;
  providers: Providers;
  /** Needed only for toolkits whose `credentials` are "per-user". */
  accounts?: Accounts;
  /** The registry that this source is added to. */
  registry: Pick<Registry, "patterns" | "sourceOfTool" | "switchedOff">;
  /** Starts the processes that run functions. By default, unconfined. */
  launcher?: Launcher;
  functionsFolder: string;
  limits?: Partial<Limits>;
  logger?: Logger;
  /** Commits a write with the audit row of the call that caused it. Without this, `usage_count` is not stored. */
  writeWithAudit?(write: Write): void;
}

const byName = (a: { name: string }, b: { name: string }): number => (a.name < b.name ? -1 : 1);

function editable(toolkit: Toolkit): Toolkit {
  checkEditable(toolkit, `The toolkit "${toolkit.name}"`);
  return toolkit;
}

/** The tool source for declared and stored tools, which are grouped in toolkits. Usable once added to its registry. */
export class Toolkits implements ToolSource {
  readonly name = "the toolkits";
  readonly #options: ToolkitsOptions;
  readonly #stored: ToolkitStore;
  readonly #services: ToolServices;
  /** A tool is built again only when its record or its toolkit has changed. */
  readonly #built = new WeakMap<ToolRecord, { toolkit: Toolkit; tool: Tool }>();
  #declared: readonly DeclaredToolkit[] = [];
  #announce = (): void => {};

  constructor(options: ToolkitsOptions) {
    const { store, vault, providers, accounts, registry, launcher = plainLauncher, functionsFolder: folder } = options;
    const limits = completeLimits(toolkitLimits, options.limits);
    this.#options = options;
    this.#stored = new ToolkitStore(store, vault, () => this.#announce());
    this.#services = {
      providers,
      accounts,
      patterns: registry.patterns,
      limits,
      http: new HttpSender(limits),
      functions: new FunctionPool({ folder, limits, launcher, outputOf: (name) => this.#functionLog(name) }),
      countUse: (id) => {
        const write = this.#stored.countUse(id);
        options.writeWithAudit?.(write);
      },
    };
  }

  open(announce: () => void): Promise<void> {
    this.#announce = announce;
    return this.#stored.load();
  }

  /** Puts the toolkits of `postern.toml` in force. Each has the id of the stored one that it replaces, if any. */
  declare(declared: readonly DeclaredToolkit[]): void {
    const { toolkits, tools } = this.#stored;
    const made = declared.map((each) => {
      const toolkit = toolkitOf(each, toolkits.row(slugOfDeclared(each))?.id);
      return { toolkit, records: each.tools.map((tool) => recordOf(tool, toolkit.id, tools.row(tool.name)?.id)) };
    });
    this.#declared = declared;
    toolkits.declare(made.map(({ toolkit }) => toolkit));
    tools.declare(made.flatMap(({ records }) => records));
  }

  /** Records the declared toolkits in the database, so that the stored ones that they replace never come back. */
  async takeOver(): Promise<void> {
    if (this.#declared.length === 0) return;
    await this.#stored.run(async () => {
      // Another replica may have stored one of these names meanwhile, under another id.
      this.declare(this.#declared);
      for (const { toolkit, tools: records } of this.declared()) {
        const tools = await this.#stored.takeOver(toolkit, records);
        if (tools.length > 0)
          this.#options.logger?.warn(
            { toolkit: toolkit.slug, tools },
            "postern.toml took a toolkit over without these tools",
          );
      }
    });
  }

  tools(): Tool[] {
    const pairs = [...this.#grouped()].flatMap(([toolkit, records]) => records.map((record) => ({ toolkit, record })));
    return pairs
      .sort((a, b) => byName(a.record, b.record))
      .map(({ toolkit, record }) => {
        const built = this.#built.get(record);
        const tool = built?.toolkit === toolkit ? built.tool : toolOf(record, toolkit, this.#services);
        this.#built.set(record, { toolkit, tool });
        return tool;
      });
  }

  list(): Toolkit[] {
    return this.#stored.toolkits.values();
  }

  /** The toolkits that were made at run time, with their tools. */
  stored(): { toolkit: Toolkit; tools: ToolRecord[] }[] {
    return [...this.#grouped()].flatMap(([toolkit, tools]) => (toolkit.source === "api" ? { toolkit, tools } : []));
  }

  /** The toolkits that this gateway's file declares, with their tools. */
  declared(): { toolkit: Toolkit; tools: ToolRecord[] }[] {
    const declared = this.list().filter(({ slug }) => this.#stored.toolkits.isDeclared(slug));
    return [...this.#grouped(declared)].map(([toolkit, tools]) => ({ toolkit, tools }));
  }

  /** The toolkits at which each person holds an account of their own. */
  targets(): AccountTarget[] {
    return this.list()
      .filter(({ account }) => account.credentials === "per-user")
      .map(targetOf);
  }

  /** By id, name or slug. */
  find(given: string): Toolkit | undefined {
    return this.#stored.toolkits.get(given) ?? this.list().find(({ id, name }) => id === given || name === given);
  }

  get(given: string, code: "not_found" | "invalid_input" = "not_found"): Toolkit {
    const toolkit = this.find(given);
    if (toolkit) return toolkit;
    const slugs = this.list().map(({ slug }) => slug);
    throw new PosternError(code, `There is no toolkit "${given}".${suggest(given, slugs)}`);
  }

  /** One toolkit's tools, or else all, sorted by name. */
  records(toolkit?: Toolkit): ToolRecord[] {
    const groups = [...this.#grouped(toolkit && [toolkit]).values()];
    return groups.flat().sort(byName);
  }

  /** By id or name. */
  record(given: string): ToolRecord {
    const { tools } = this.#stored;
    const record = tools.get(given) ?? tools.values().find(({ id }) => id === given);
    if (record && this.#serves(this.find(record.toolkit_id), record)) return record;
    const names = this.records().map(({ name }) => name);
    throw new PosternError("not_found", `No toolkit has a tool "${given}".${suggest(given, names)}`);
  }

  /** Whether the tool of that name is declared in `postern.toml`. */
  isDeclared(name: string): boolean {
    return this.#stored.tools.get(name)?.source === "config";
  }

  /** Who has switched a tool off at run time, if that and not its own `is_active` keeps it off. */
  switchOf({ name, is_active }: ToolRecord): SwitchedOff | undefined {
    return is_active ? this.#options.registry.switchedOff(name) : undefined;
  }

  /** How many times a tool has been invoked. */
  usageOf({ id }: ToolRecord): number {
    return this.#stored.tools.rows.get(id)?.usage_count ?? 0;
  }

  /** Brings the `usage_count` of a toolkit's tools up to date with the other replicas. */
  refreshUsage(toolkitId: string): Promise<void> {
    return this.#stored.refreshUsage(toolkitId);
  }

  /** Why an active tool can no longer be called: its name was taken, or its credential has gone or changed. */
  faultOf(record: ToolRecord): string | undefined {
    try {
      if (record.is_active) this.#checkSurroundings(record);
      return undefined;
    } catch (error) {
      return `The tool "${record.name}" can't be called. ${messageOf(error)}`;
    }
  }

  warningsFor(record: ToolRecord): string[] {
    return chooseBackend(record).warnings(this.#services);
  }

  create(name: string, description = "", account: AccountSettings = {}): Promise<Toolkit> {
    return this.#stored.run(() => this.#saveToolkit({ ...this.#newToolkit(name, description), account }, []));
  }

  /** The toolkit's slug never changes, since grants refer to it. */
  update(
    given: string,
    {
      name,
      description,
      ...account
    }: AccountSettings & { name?: string | undefined; description?: string | undefined },
  ): Promise<Toolkit> {
    return this.#stored.run(() => {
      const toolkit = editable(this.get(given));
      if (name && (this.find(name) ?? toolkit) !== toolkit)
        throw new PosternError("conflict", `There is already a toolkit "${name}".`);
      const changes = { name: name ?? toolkit.name, description: description ?? toolkit.description };
      return this.#stored.save({ ...toolkit, ...changes, account: { ...toolkit.account, ...account } }, []);
    });
  }

  remove(given: string, withTools: boolean): Promise<Toolkit> {
    return this.#stored.run(async () => {
      const toolkit = editable(this.get(given));
      const records = this.records(toolkit);
      if (records.length > 0 && !withTools) {
        throw new PosternError(
          "conflict",
          `"${toolkit.name}" still has tools (${records.length}). Delete them with it by giving "force".`,
        );
      }
      await this.#delete(toolkit);
      return toolkit;
    });
  }

  register(toolkit: string, fields: NewTool): Promise<ToolRecord> {
    return this.#stored.run(() => this.#saveTool(newTool(toolkit, fields), fields));
  }

  change(given: string, changes: ToolChanges): Promise<ToolRecord> {
    return this.#stored.run(() => this.#saveTool(this.#editableTool(given), changes));
  }

  unregister(given: string): Promise<ToolRecord> {
    return this.#stored.run(async () => {
      const record = this.#editableTool(given);
      await this.#stored.tools.rows.remove(record.id);
      return record;
    });
  }

  /**
   * Saves many tools in one toolkit, which is made if need be. `plan` is given its present tools. Tools that fail their
   * checks are left out, and returned in `refused` with the reason.
   */
  saveMany(
    name: string,
    description: string,
    plan: (toolkit: Toolkit, present: ToolRecord[]) => ToolRecord[],
  ): Promise<{ toolkit: Toolkit; refused: Map<ToolRecord, string> }> {
    return this.#stored.run(async () => {
      const toolkit = editable(this.find(name) ?? this.#newToolkit(name, description));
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
      const accepted = records.filter((record) => !refused.has(record));
      return { toolkit: await this.#saveToolkit(toolkit, accepted), refused };
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#services.http.close(), this.#services.functions.close()]);
  }

  /** The tools of each toolkit, sorted by name. */
  #grouped(toolkits: Toolkit[] = this.list()): Map<Toolkit, ToolRecord[]> {
    const groups = new Map(toolkits.map((toolkit) => [toolkit.id, { toolkit, records: [] as ToolRecord[] }]));
    for (const record of this.#stored.tools.values()) {
      const group = groups.get(record.toolkit_id);
      if (this.#serves(group?.toolkit, record)) group?.records.push(record);
    }
    return new Map([...groups.values()].map(({ toolkit, records }) => [toolkit, records.sort(byName)]));
  }

  /** A declared toolkit has only the file's tools. Another replica's new tool may be loaded before its toolkit. */
  #serves(toolkit: Toolkit | undefined, { name }: ToolRecord): boolean {
    const { toolkits, tools } = this.#stored;
    return toolkit !== undefined && toolkits.isDeclared(toolkit.slug) === tools.isDeclared(name);
  }

  #editableTool(given: string): ToolRecord {
    const record = this.record(given);
    checkEditable(record, `The tool "${record.name}"`);
    return record;
  }

  async #delete(toolkit: Toolkit): Promise<void> {
    await this.#stored.remove(toolkit.id);
    await this.#options.accounts?.forget(targetOf(toolkit));
  }

  /** A new toolkit inherits nothing from a declared one of its slug that has left the file. */
  async #saveToolkit(toolkit: Toolkit, tools: readonly ToolRecord[]): Promise<Toolkit> {
    const former = this.#stored.toolkits.row(toolkit.slug);
    if (former && former.id !== toolkit.id) await this.#delete(former);
    return this.#stored.save(toolkit, tools);
  }

  #newToolkit(name: string, description: string): Toolkit {
    const id = randomUUID();
    const slug = slugOf(name) ?? id.slice(0, 8);
    if (!this.find(name) && !this.find(slug)) return { id, name, slug, description, account: {}, source: "api" };
    throw new PosternError("conflict", `There is already a toolkit "${slug}". Choose another name.`);
  }

  #check(record: ToolRecord): void {
    this.#checkSurroundings(record);
    const fault = toolFault(record);
    if (fault) throw new PosternError("invalid_input", `Invalid tool "${record.name}": ${fault}`);
  }

  /** The checks whose outcome can change after a tool is saved. */
  #checkSurroundings(record: ToolRecord): void {
    const { id, name } = record;
    if ((this.#stored.tools.get(name)?.id ?? id) !== id || this.#options.registry.sourceOfTool(name, this)) {
      throw new PosternError("conflict", `There is already a tool "${name}". Names are unique across toolkits.`);
    }
    checkCredential(record, this.#options.providers);
  }

  async #saveTool(before: ToolRecord, changes: ToolChanges): Promise<ToolRecord> {
    const toolkit = editable(this.get(changes.toolkit_id ?? before.toolkit_id, "invalid_input"));
    const record = changedTool(before, { ...changes, toolkit_id: toolkit.id });
    // Switching a tool off must always work, even one that its credential no longer fits.
    const onlySwitchesOff = changes.is_active === false && Object.keys(changes).length === 1;
    if (!onlySwitchesOff) this.#check(record);
    await this.#stored.save(toolkit, [record]);
    return record;
  }

  /** Logs what a function prints. That does not pass through the pipeline, so it is scrubbed here. */
  #functionLog(name: string): (line: string) => void {
    const { providers, accounts, logger } = this.#options;
    const proxySecrets = secretsOf({ env: inheritedProxies() }).all;
    return (printed) => {
      const scrubbers = [
        proxySecrets,
        ...providers.list().map(({ scrubber }) => scrubber),
        ...this.targets().flatMap((target) => accounts?.scrubberOf(target)() ?? []),
      ];
      const line = scrubbers.reduce((text, scrubber) => scrubber.text(text), printed);
      logger?.info({ function: name, line }, "A function printed");
    };
  }
}
