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
} from "@postern/core";
import { inheritedProxies } from "@postern/core/network";
import type { Accounts, Providers, Vault } from "@postern/credentials";
import { type Launcher, plainLauncher } from "@postern/mcp-manager/launchers";
import { type AccountSettings, secretsOf } from "@postern/mcp-wire";
import type { Store, Write } from "@postern/store";
import type { Registry, Tool, ToolSource } from "@postern/tool-registry";
import { chooseBackend } from "./backends/choose-backend.js";
import { FunctionPool } from "./backends/function/function-pool.js";
import { HttpSender } from "./backends/http/http-sender.js";
import { type Limits, toolkitLimits } from "./limits.js";
import type { CredentialPlace } from "./openapi/operation/credential-place.js";
import { type Toolkit, type ToolRecord, targetOf } from "./tool-fields.js";
import { changedTool, checkCredential, type NewTool, newTool, type ToolChanges, toolFault } from "./tool-rules.js";
import { byName, ToolkitDirectory } from "./toolkit-directory.js";
import { ToolkitStore } from "./toolkit-store.js";
import { type ToolServices, toolOf } from "./toolkit-tool.js";

export interface ToolkitsOptions {
  store: Store;
  vault: Vault;
  providers: Providers;
  /** Needed only for toolkits whose `credentials` are "per-user". */
  accounts?: Accounts;
  /** The registry that this source is added to. */
  registry: Pick<Registry, "patterns" | "sourceOfTool" | "switchedOff" | "tokens">;
  /** Starts the processes that run functions. By default, unconfined. */
  launcher?: Launcher;
  functionsFolder: string;
  limits?: Partial<Limits>;
  logger?: Logger;
  /** Commits a write with the audit row of the call that caused it. Without this, `usage_count` is not stored. */
  writeWithAudit?(write: Write): void;
}

function editable(toolkit: Toolkit): Toolkit {
  checkEditable(toolkit, `The toolkit "${toolkit.name}"`);
  return toolkit;
}

/** The tool source for declared and stored tools, which are grouped in toolkits. Usable once added to its registry. */
export class Toolkits extends ToolkitDirectory implements ToolSource {
  /** Each gives the reason, if there is one, why no tool may take a name. */
  readonly nameChecks: ((name: string) => string | undefined)[] = [];
  readonly name = "the toolkits";
  readonly #options: ToolkitsOptions;
  readonly #services: ToolServices;
  /** A tool is built again only when its record or its toolkit has changed. */
  readonly #built = new WeakMap<ToolRecord, { toolkit: Toolkit; tool: Tool }>();
  #announce = (): void => {};

  constructor(options: ToolkitsOptions) {
    const { store, vault, providers, accounts, registry, launcher = plainLauncher, functionsFolder: folder } = options;
    const limits = completeLimits(toolkitLimits, options.limits);
    super(new ToolkitStore(store, vault, () => this.#announce()));
    this.#options = options;
    this.#services = {
      providers,
      accounts,
      patterns: registry.patterns,
      limits,
      http: new HttpSender(limits),
      functions: new FunctionPool({
        folder,
        limits,
        launcher,
        outputOf: (name, from) => this.#functionLog(name, from),
      }),
      countUse: (id) => {
        const write = this.store.countUse(id);
        options.writeWithAudit?.(write);
      },
    };
  }

  open(announce: () => void): Promise<void> {
    this.#announce = announce;
    return this.store.load();
  }

  /** Records the declared toolkits in the database, so that the stored ones that they replace never come back. */
  async takeOver(): Promise<void> {
    if (this.declarations.length === 0) return;
    await this.store.run(async () => {
      // Another replica may have stored one of these names meanwhile, under another id.
      this.declare(this.declarations);
      for (const { toolkit, tools: records } of this.declared()) {
        const tools = await this.store.takeOver(toolkit, records);
        if (tools.length > 0)
          this.#options.logger?.warn(
            { toolkit: toolkit.slug, tools },
            "postern.toml took a toolkit over without these tools",
          );
      }
    });
  }

  tools(): Tool[] {
    const pairs = [...this.grouped()].flatMap(([toolkit, records]) => records.map((record) => ({ toolkit, record })));
    return pairs.sort((a, b) => byName(a.record, b.record)).map(({ toolkit, record }) => this.#build(record, toolkit));
  }

  /** Who has switched a tool off at run time, if that and not its own `is_active` keeps it off. */
  switchOf({ name, is_active }: ToolRecord): SwitchedOff | undefined {
    return is_active ? this.#options.registry.switchedOff(name) : undefined;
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
    return this.store.run(() => this.#saveToolkit({ ...this.#newToolkit(name, description), account }, []));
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
    return this.store.run(() => {
      const toolkit = editable(this.get(given));
      if (name && (this.find(name) ?? toolkit) !== toolkit)
        throw new PosternError("conflict", `There is already a toolkit "${name}".`);
      const changes = { name: name ?? toolkit.name, description: description ?? toolkit.description };
      // Null clears a setting.
      const kept = Object.entries({ ...toolkit.account, ...account }).filter(([, value]) => value !== null);
      return this.store.save({ ...toolkit, ...changes, account: Object.fromEntries(kept) }, []);
    });
  }

  remove(given: string, withTools: boolean): Promise<Toolkit> {
    return this.store.run(async () => {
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
    return this.store.run(() => this.#saveTool(newTool(toolkit, fields), fields));
  }

  change(given: string, changes: ToolChanges): Promise<ToolRecord> {
    return this.store.run(() => this.#saveTool(this.#editableTool(given), changes));
  }

  unregister(given: string): Promise<ToolRecord> {
    return this.store.run(async () => {
      const record = this.#editableTool(given);
      await this.store.tools.rows.remove(record.id);
      return record;
    });
  }

  /**
   * Saves many tools in one toolkit, which is made if need be. `plan` is given its present tools, and must `check` those
   * that it changes. If it returns nothing, nothing is saved or made.
   */
  saveMany(
    name: string,
    description: string,
    plan: (toolkit: Toolkit, present: ToolRecord[]) => Promise<ToolRecord[] | undefined>,
  ): Promise<Toolkit> {
    return this.store.run(async () => {
      const toolkit = editable(this.find(name) ?? this.#newToolkit(name, description));
      const records = await plan(toolkit, this.records(toolkit));
      if (!records) return toolkit;
      // Built ahead, with calls served in between, since the catalogue takes them in all at once.
      for (const record of records) {
        this.#build(record, toolkit);
        await nextTurn();
      }
      return this.#saveToolkit(toolkit, records);
    });
  }

  /** Throws unless the tool may be saved. */
  check(record: ToolRecord): void {
    this.#checkSurroundings(record);
    const fault = toolFault(record);
    if (fault) throw new PosternError("invalid_input", `Invalid tool "${record.name}": ${fault}`);
  }

  /** The settings of a credential provider that say where in a request it goes. */
  credentialPlace(provider: string): CredentialPlace {
    const { type, header, prefix, parameter, service } = this.#options.providers.get(
      provider,
      "invalid_input",
    ).settings;
    return { type, header, prefix, parameter, service };
  }

  /** The tokens that these tools, saved or not, take in a list. */
  async tokensOf(toolkit: Toolkit, records: ToolRecord[]): Promise<number> {
    const definitions = records.map((record) => toolOf(record, toolkit, this.#services).definition);
    const tokensOf = await this.#options.registry.tokens.count(definitions);
    return definitions.reduce((sum, definition) => sum + tokensOf(definition), 0);
  }

  async close(): Promise<void> {
    await Promise.all([this.#services.http.close(), this.#services.functions.close()]);
  }

  #build(record: ToolRecord, toolkit: Toolkit): Tool {
    const built = this.#built.get(record);
    const tool = built?.toolkit === toolkit ? built.tool : toolOf(record, toolkit, this.#services);
    this.#built.set(record, { toolkit, tool });
    return tool;
  }

  #editableTool(given: string): ToolRecord {
    const record = this.record(given);
    checkEditable(record, `The tool "${record.name}"`);
    return record;
  }

  async #delete(toolkit: Toolkit): Promise<void> {
    await this.store.remove(toolkit.id);
    await this.#options.accounts?.forget(targetOf(toolkit));
  }

  /** A new toolkit inherits nothing from a declared one of its slug that has left the file. */
  async #saveToolkit(toolkit: Toolkit, tools: readonly ToolRecord[]): Promise<Toolkit> {
    const former = this.store.toolkits.row(toolkit.slug);
    if (former && former.id !== toolkit.id) await this.#delete(former);
    return this.store.save(toolkit, tools);
  }

  #newToolkit(name: string, description: string): Toolkit {
    const id = randomUUID();
    const slug = slugOf(name) ?? id.slice(0, 8);
    if (!this.find(name) && !this.find(slug)) return { id, name, slug, description, account: {}, source: "api" };
    throw new PosternError("conflict", `There is already a toolkit "${slug}". Choose another name.`);
  }

  /** The checks whose outcome can change after a tool is saved. */
  #checkSurroundings(record: ToolRecord): void {
    const { id, name } = record;
    if ((this.store.tools.get(name)?.id ?? id) !== id || this.#options.registry.sourceOfTool(name, this)) {
      throw new PosternError("conflict", `There is already a tool "${name}". Names are unique across toolkits.`);
    }
    const [fault] = this.nameChecks.flatMap((check) => check(name) ?? []);
    if (fault) throw new PosternError("conflict", `name: ${fault}.`);
    checkCredential(record, this.#options.providers);
  }

  async #saveTool(before: ToolRecord, changes: ToolChanges): Promise<ToolRecord> {
    const toolkit = editable(this.get(changes.toolkit_id ?? before.toolkit_id, "invalid_input"));
    const record = changedTool(before, { ...changes, toolkit_id: toolkit.id });
    // Switching a tool off must always work, even one that its credential no longer fits.
    const onlySwitchesOff = changes.is_active === false && Object.keys(changes).length === 1;
    if (!onlySwitchesOff) this.check(record);
    // A person's choice outlasts imports. Writing a tool back as it was read is no choice.
    if (onlySwitchesOff || record.is_active) delete record.left_document;
    await this.store.save(toolkit, [record]);
    return record;
  }

  /** Logs what a function prints, or its launcher notes. That does not pass through the pipeline, so it is scrubbed here. */
  #functionLog(name: string, from?: "launcher"): (line: string) => void {
    const { providers, accounts, logger } = this.#options;
    const proxySecrets = secretsOf({ env: inheritedProxies() }).all;
    return (printed) => {
      const scrubbers = [
        proxySecrets,
        ...providers.list().map(({ scrubber }) => scrubber),
        ...this.targets().flatMap((target) => accounts?.scrubberOf(target)() ?? []),
      ];
      const line = scrubbers.reduce((text, scrubber) => scrubber.text(text), printed);
      if (from === "launcher") logger?.warn({ function: name, line }, "The sandbox of a function reported");
      else logger?.info({ function: name, line }, "A function printed");
    };
  }
}
