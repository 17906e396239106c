import { PosternError, parseInput, suggest } from "@postern/core";
import { Scrubber } from "@postern/mcp-wire";
import { createTable, type Schema, type Store, TableCache } from "@postern/store";
import { Provider } from "./provider.js";
import { type ProviderSettings, providerSettings, VALUE_FIELDS } from "./provider-settings.js";
import type { Vault } from "./vault.js";

export interface ProvidersOptions {
  store: Store;
  vault: Vault;
  /** Called when a provider has a new secret to scrub. */
  onChange?(): void;
}

export const PROVIDER_SCHEMA: Schema = {
  owner: "credential-providers",
  migrations: [
    (db) => createTable(db, "credential_providers", { name: "key", sealed_settings: "text" }, { notifyKey: "name" }),
  ],
};

const contextOf = (name: string): string => `credential ${name}`;
const NO_SECRETS = new Scrubber([]);

/** The credential providers, by name: stored secrets that Postern adds to outgoing requests. */
export class Providers {
  readonly #vault: Vault;
  readonly #byName: TableCache<{ name: string; sealed_settings: string }, Provider>;

  static async open(options: ProvidersOptions): Promise<Providers> {
    const providers = new Providers(options);
    await providers.#byName.reload();
    return providers;
  }

  private constructor({ store, vault, onChange = () => {} }: ProvidersOptions) {
    this.#vault = vault;
    this.#byName = new TableCache({
      store,
      schema: PROVIDER_SCHEMA,
      table: "credential_providers",
      key: "name",
      decode: ({ name, sealed_settings }, previous) =>
        new Provider(name, vault.unseal(sealed_settings, contextOf(name)), onChange, previous),
    });
  }

  list(): Provider[] {
    return this.#byName.values();
  }

  /** Throws `code` if there is none. Use `invalid_input` for a name that came in a request's body. */
  get(name: string, code: "not_found" | "invalid_input" = "not_found"): Provider {
    const provider = this.#byName.get(name);
    if (provider) return provider;
    throw new PosternError(code, `There is no credential provider "${name}".${suggest(name, this.#byName.keys())}`);
  }

  /** A function that gives the scrubber for the named provider's current secrets. */
  scrubberOf(name: string | null | undefined): (() => Scrubber) | undefined {
    return name ? () => this.#byName.get(name)?.scrubber ?? NO_SECRETS : undefined;
  }

  create(name: string, settings: Partial<ProviderSettings>): Promise<Provider> {
    return this.#byName.run(() => {
      if (!this.#byName.get(name)) return this.#save(name, settings);
      throw new PosternError(
        "conflict",
        `There is already a credential provider "${name}". Update it, or choose another name.`,
      );
    });
  }

  /** Merges `changes`. Any `value*` field replaces the old one, and a new type drops the old type's fields. */
  update(name: string, changes: Partial<ProviderSettings>): Promise<Provider> {
    return this.#byName.run(() => {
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
    return this.#byName.run(() => this.#byName.remove(this.get(name).name));
  }

  async #save(name: string, given: Partial<ProviderSettings>): Promise<Provider> {
    const settings = parseInput(providerSettings, given, `Invalid settings for the credential "${name}"`);
    return this.#byName.save({ name, sealed_settings: await this.#vault.seal(settings, contextOf(name)) });
  }
}
