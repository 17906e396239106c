import { isDeepStrictEqual } from "node:util";
import { checkEditable, PosternError, parseInput, type Source, suggest } from "@postern/core";
import { Scrubber } from "@postern/mcp-wire";
import { addSourceColumn, createTable, DeclaredTable, type Schema, type Store } from "@postern/store";
import type { DeclaredProvider } from "./declared-providers.js";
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
    (db) => addSourceColumn(db, "credential_providers"),
  ],
};

const contextOf = (name: string): string => `credential ${name}`;
const NO_SECRETS = new Scrubber([]);

/** The credential providers, by name: secrets, declared or stored, that Postern adds to outgoing requests. */
export class Providers {
  readonly #vault: Vault;
  readonly #byName: DeclaredTable<{ name: string; sealed_settings: string; source: Source }, Provider>;
  readonly #onChange: () => void;

  static async open(options: ProvidersOptions): Promise<Providers> {
    const providers = new Providers(options);
    await providers.#byName.rows.reload();
    return providers;
  }

  private constructor({ store, vault, onChange = () => {} }: ProvidersOptions) {
    this.#vault = vault;
    this.#onChange = onChange;
    this.#byName = new DeclaredTable({
      store,
      schema: PROVIDER_SCHEMA,
      table: "credential_providers",
      key: "name",
      decode: ({ name, sealed_settings, source }, previous) =>
        new Provider({ name, source, settings: vault.unseal(sealed_settings, contextOf(name)) }, onChange, previous),
      nameOf: ({ name }) => name,
      isSame: Object.is,
      onChange,
    });
  }

  /** Puts the providers of `postern.toml` in force. An unchanged one keeps its cached token. */
  declare(declared: readonly DeclaredProvider[]): void {
    this.#byName.declare(
      declared.map(({ name, ...settings }) => {
        const previous = this.#byName.get(name);
        if (previous && this.#byName.isDeclared(name) && isDeepStrictEqual(previous.settings, settings))
          return previous;
        return new Provider({ name, settings, source: "config" }, this.#onChange, previous);
      }),
    );
  }

  /** Records which stored providers the declared ones replace, so that those never come back. */
  takeOver(): Promise<void> {
    return this.#byName.takeOver();
  }

  list(): Provider[] {
    return this.#byName.values();
  }

  /** Throws `code` if there is none. Use `invalid_input` for a name that came in a request's body. */
  get(name: string, code: "not_found" | "invalid_input" = "not_found"): Provider {
    const provider = this.#byName.get(name);
    if (provider) return provider;
    throw new PosternError(code, `There is no credential provider "${name}".${suggest(name, this.#byName.names())}`);
  }

  /** Like `get`, but throws for a declared provider. */
  editable(name: string): Provider {
    const provider = this.get(name);
    checkEditable(provider, `The credential provider "${name}"`);
    return provider;
  }

  /** A function that gives the scrubber for the named provider's current secrets. */
  scrubberOf(name: string | null | undefined): (() => Scrubber) | undefined {
    return name ? () => this.#byName.get(name)?.scrubber ?? NO_SECRETS : undefined;
  }

  /** Like `scrubberOf`, for all the providers that `names` gives at the time. */
  scrubberOfEach(names: () => readonly (string | null)[]): () => Scrubber {
    let last = { parts: [] as Scrubber[], all: NO_SECRETS };
    return () => {
      const parts = names().flatMap((name) => (name && this.#byName.get(name)?.scrubber) || []);
      if (parts.length < 2) return parts[0] ?? NO_SECRETS;
      if (parts.length !== last.parts.length || parts.some((part, at) => part !== last.parts[at]))
        last = { parts, all: new Scrubber(parts.flatMap(({ secrets }) => secrets)) };
      return last.all;
    };
  }

  create(name: string, settings: Partial<ProviderSettings>): Promise<Provider> {
    return this.#byName.rows.run(() => {
      if (!this.#byName.get(name)) return this.#save(name, settings);
      throw new PosternError(
        "conflict",
        `There is already a credential provider "${name}". Update it, or choose another name.`,
      );
    });
  }

  /** Merges `changes`. Any `value*` field replaces the old one, and a new type drops the old type's fields. */
  update(name: string, changes: Partial<ProviderSettings>): Promise<Provider> {
    return this.#byName.rows.run(() => {
      const { value, value_env, value_file, hosts, ...ofType } = this.editable(name).settings;
      const source = VALUE_FIELDS.some((field) => changes[field] !== undefined) ? {} : { value, value_env, value_file };
      const settings = {
        hosts,
        ...source,
        ...((changes.type ?? ofType.type) === ofType.type && ofType),
        ...Object.fromEntries(Object.entries(changes).filter(([, given]) => given !== undefined)),
      };
      // Null clears a setting.
      return this.#save(name, Object.fromEntries(Object.entries(settings).filter(([, given]) => given !== null)));
    });
  }

  remove(name: string): Promise<void> {
    return this.#byName.rows.run(() => this.#byName.rows.remove(this.editable(name).name));
  }

  async #save(name: string, given: Partial<ProviderSettings>): Promise<Provider> {
    const settings = parseInput(providerSettings, given, `Invalid settings for the credential "${name}"`);
    return this.#byName.rows.save({
      name,
      source: "api",
      sealed_settings: await this.#vault.seal(settings, contextOf(name)),
    });
  }
}
