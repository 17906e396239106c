import { PosternError, parseInput, suggest } from "@postern/core";
import { Scrubber } from "@postern/mcp-wire";
import { among, createTable, type Mirror, type Schema, type Store } from "@postern/store";
import type { Kysely } from "kysely";
import { Provider } from "./provider.js";
import { type ProviderSettings, providerSettings, VALUE_FIELDS } from "./provider-settings.js";
import type { Vault } from "./vault.js";

export interface ProvidersOptions {
  store: Store;
  vault: Vault;
  /** There is a secret that was not known before. */
  onChange(): void;
}

interface Tables {
  credential_providers: { name: string; sealed_settings: string };
}

export const PROVIDER_SCHEMA: Schema = {
  owner: "credential-providers",
  migrations: [
    (db) => createTable(db, "credential_providers", { name: "key", sealed_settings: "text" }, { notifyKey: "name" }),
  ],
};

const placeOf = (name: string): string => `credential ${name}`;
const NO_SECRETS = new Scrubber([]);

/** The credential providers, by name. */
export class Providers {
  readonly #options: ProvidersOptions;
  readonly #db: Kysely<Tables>;
  readonly #byName = new Map<string, Provider>();
  readonly #mirror: Mirror;

  static async open(options: ProvidersOptions): Promise<Providers> {
    const providers = new Providers(options, await options.store.tables<Tables>(PROVIDER_SCHEMA));
    await providers.#mirror.reload();
    return providers;
  }

  private constructor(options: ProvidersOptions, db: Kysely<Tables>) {
    this.#options = options;
    this.#db = db;
    this.#mirror = options.store.mirror(["credential_providers"], (names) => this.#load(names));
  }

  list(): Provider[] {
    return [...this.#byName.values()];
  }

  /** `code` is for a name that came in a request's body, where its absence is the request's fault. */
  get(name: string, code: "not_found" | "invalid_input" = "not_found"): Provider {
    const provider = this.#byName.get(name);
    if (provider) return provider;
    throw new PosternError(
      code,
      `There is no credential provider "${name}".${suggest(name, [...this.#byName.keys()])}`,
    );
  }

  /** Scrubs whatever the named provider's secrets are at the time. */
  scrubberOf(name: string | null | undefined): (() => Scrubber) | undefined {
    return name ? () => this.#byName.get(name)?.scrubber ?? NO_SECRETS : undefined;
  }

  create(name: string, settings: Partial<ProviderSettings>): Promise<Provider> {
    return this.#mirror.run(() => {
      if (!this.#byName.has(name)) return this.#save(name, settings);
      throw new PosternError(
        "conflict",
        `There is already a credential provider "${name}". Update it, or choose another name.`,
      );
    });
  }

  /** A new source of the secret replaces the old one, and a new type drops the old type's fields. */
  update(name: string, changes: Partial<ProviderSettings>): Promise<Provider> {
    return this.#mirror.run(() => {
      const { value, value_env, value_file, hosts, ...ofType } = this.get(name).settings;
      const source = VALUE_FIELDS.some((field) => changes[field] !== undefined) ? {} : { value, value_env, value_file };
      return this.#save(name, {
        hosts,
        ...source,
        ...((changes.type ?? ofType.type) === ofType.type && ofType),
        ...Object.fromEntries(Object.entries(changes).filter(([, given]) => given !== undefined)),
      });
    });
  }

  remove(name: string): Promise<void> {
    return this.#mirror.run(async () => {
      await this.#db.deleteFrom("credential_providers").where("name", "=", this.get(name).name).execute();
      this.#byName.delete(name);
    });
  }

  async #save(name: string, given: Partial<ProviderSettings>): Promise<Provider> {
    const settings = parseInput(providerSettings, given, `Invalid settings for the credential "${name}"`);
    const sealed_settings = await this.#options.vault.seal(settings, placeOf(name));
    await this.#db
      .insertInto("credential_providers")
      .values({ name, sealed_settings })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ sealed_settings }))
      .execute();
    return this.#hold(name, settings);
  }

  async #load(names: readonly string[] | undefined): Promise<void> {
    const all = this.#db.selectFrom("credential_providers").selectAll().orderBy("name");
    const rows = await among(all, "name", names).execute();
    const gone = new Set(names ?? this.#byName.keys());
    for (const { name, sealed_settings } of rows) {
      const settings = this.#options.vault.unseal<ProviderSettings>(sealed_settings, placeOf(name));
      if (JSON.stringify(settings) !== JSON.stringify(this.#byName.get(name)?.settings)) this.#hold(name, settings);
      gone.delete(name);
    }
    for (const name of gone) this.#byName.delete(name);
  }

  #hold(name: string, settings: ProviderSettings): Provider {
    const provider = new Provider(name, settings, this.#options.onChange, this.#byName.get(name));
    this.#byName.set(name, provider);
    return provider;
  }
}
