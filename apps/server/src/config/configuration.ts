import { type Emitter, Serial } from "@postern/core";
import {
  type ConfigDocument,
  changesTo,
  exportSetUp,
  parseDocument,
  readDocument,
  SettingText,
  type SetUp,
  type VariableUse,
  variableUsesIn,
} from "@postern/home";
import type { Scrubber } from "@postern/mcp-wire";
import type { Check } from "../doctor.js";
import type { ConfigFragment, Events } from "../events.js";
import type { Reloaded } from "../module.js";
import { checksOfFile } from "./check-file.js";
import { CONVENTIONS, type Config, configSchema, settingsForRestart } from "./config.js";
import type { Exported } from "./operations.js";

export interface LoadedConfig {
  config: Config;
  /** What it was parsed from. */
  document: ConfigDocument;
}

/** With `offline`, variables may be unset. */
export function loadConfigFile(file: string, offline: boolean): LoadedConfig {
  const document = readDocument(file);
  return { config: parseDocument(configSchema, document, offline), document };
}

interface ConfigurationOptions {
  /** Called at the start, and at each reload. */
  load(): LoadedConfig;
  events: Emitter<Events<Config>>;
  /** The secrets that the gateway holds. */
  known(): Scrubber;
}

/** The configuration in force, which can be reloaded and exported. */
export class Configuration {
  /** Updated in place by a reload. */
  readonly limits: Config["limits"];
  readonly #options: ConfigurationOptions;
  readonly #atStart: Config;
  /** An export waits for a reload, so that it sees all of it or none. */
  readonly #turns = new Serial();
  readonly #documents = new WeakMap<Config, ConfigDocument>();
  #loaded: LoadedConfig;

  constructor(options: ConfigurationOptions) {
    this.#options = options;
    this.#loaded = this.#load();
    this.#atStart = this.config;
    // Copy descriptors: a limit whose variable is unset is a non-enumerable getter, which a spread would drop.
    this.limits = Object.defineProperties({}, Object.getOwnPropertyDescriptors(this.config.limits)) as Config["limits"];
  }

  get config(): Config {
    return this.#loaded.config;
  }

  variablesIn(config: Config): VariableUse[] {
    const document = this.#documents.get(config);
    return document ? variableUsesIn(document) : [];
  }

  reload({ dryRun }: { dryRun: boolean }): Promise<Reloaded> {
    const { events } = this.#options;
    return this.#turns.run(async () => {
      const [previous, next] = [this.config, this.#load()];
      const warnings: string[] = [];
      await events.emitInSeries("configCheck", next.config, (warning) => warnings.push(warning));
      const pending = settingsForRestart(this.#atStart, next.config);
      const changes = changesTo(await this.#setUp(), next.document).map((change) => {
        const setting = `${change.thing}.${change.field}.`;
        return pending.some((name) => setting.startsWith(`${name}.`)) ? { ...change, restart: true as const } : change;
      });
      if (!dryRun) {
        await events.emitInSeries("configCommit", next.config);
        this.#loaded = next;
        Object.assign(this.limits, next.config.limits);
        events.emit("configReloaded", next.config, previous);
        await events.emitInSeries("configApplied");
      }
      return { changes, warnings: [...warnings, ...pending.map((name) => `${name} takes effect at the next start.`)] };
    });
  }

  export(): Promise<Exported> {
    return this.#turns.run(async () => {
      const warnings: string[] = [];
      return { ...exportSetUp(await this.#setUp((warning) => warnings.push(warning))), warnings };
    });
  }

  /** Checks the file as it is on disk, which may refer to what was made at run time. */
  examine(file: string): Promise<Check[]> {
    return checksOfFile(file, () => this.#fragments());
  }

  #load(): LoadedConfig {
    const loaded = this.#options.load();
    this.#documents.set(loaded.config, loaded.document);
    return loaded;
  }

  async #fragments(warn: (message: string) => void = () => {}): Promise<ConfigFragment[]> {
    return Promise.all(this.#options.events.emit("configExport", SettingText.secret, warn));
  }

  async #setUp(warn?: (message: string) => void): Promise<SetUp> {
    const fragments = await this.#fragments(warn);
    const known = this.#options.known();
    return { schema: configSchema, conventions: CONVENTIONS, file: this.#loaded.document, fragments, known };
  }
}
