import { hash } from "node:crypto";
import { coversHost, formatHostPattern, type HostPattern } from "@postern/core/network";
import type { LaunchSpec, SecretSource } from "@postern/mcp-manager/launchers";

/** The port to credential providers. `@postern/credentials` implements it. */
export interface SecretProviders {
  /** Throws, with `code`, if no provider has this name. */
  get(
    name: string,
    code: "invalid_input",
  ): SecretSource & {
    /** The only hosts that its secret may go to. */
    readonly hosts: readonly HostPattern[];
    /** Throws if it can't serve a process that may connect to these hosts. */
    checkForProcess(hosts: readonly HostPattern[]): void;
  };
}

export interface Destination {
  readonly host: string;
  readonly port: number;
}

/** A secret whose provider names a destination. */
export interface Secret {
  readonly provider: string;
  readonly placeholder: string;
  readonly source: SecretSource;
  /** Whether it may go there without TLS. */
  readonly allowsPlainHttp: boolean;
}

/** A response may echo a value that has since been replaced, so a few old ones are still masked. */
const MAX_REMEMBERED = 4;
const MAX_NOTES = 100;

/** The same at every start, since a process may keep it in a file. No encoding changes its characters. */
const placeholderOf = (provider: string): string => `postern_placeholder_${hash("sha256", provider).slice(0, 20)}`;

/** The `secrets` of one process. Providers are looked up at each use, so that a change to one needs no restart. */
export class ProcessSecrets {
  readonly placeholders: Record<string, string>;
  readonly #spec: LaunchSpec;
  readonly #providers: SecretProviders;
  /** The latest values, by provider. */
  readonly #used = new Map<string, string[]>();
  readonly #notes = new Set<string>();

  /** Throws if a provider is missing or unfit. */
  constructor(spec: LaunchSpec, providers: SecretProviders) {
    const { secrets = {}, hosts = [] } = spec.profile ?? {};
    this.#spec = spec;
    this.#providers = providers;
    for (const name of Object.values(secrets)) {
      providers.get(name, "invalid_input").checkForProcess(hosts);
      this.#used.set(name, []);
    }
    this.placeholders = Object.fromEntries(Object.entries(secrets).map(([key, name]) => [key, placeholderOf(name)]));
  }

  at({ host, port }: Destination): Secret[] {
    return [...this.#used.keys()].flatMap((name) => {
      const provider = this.#find(name);
      const patterns = provider?.hosts.filter((each) => coversHost(each, host) && (each.port ?? port) === port) ?? [];
      if (!provider || patterns.length === 0) return [];
      // The process chooses the scheme, so a bare name in the provider's hosts is not consent to clear text.
      const allowsPlainHttp = host === "localhost" || (port !== 443 && patterns.some((each) => each.port === port));
      const source = this.#spec.account ?? provider;
      return [{ provider: name, placeholder: placeholderOf(name), source, allowsPlainHttp }];
    });
  }

  async valueOf({ provider, source }: Secret): Promise<string> {
    const { value } = await source.credentials();
    const others = this.#used.get(provider)?.filter((each) => each !== value) ?? [];
    this.#used.set(provider, [...others, value].slice(-MAX_REMEMBERED));
    return value;
  }

  /** The placeholder for each value that has been looked up lately. */
  get known(): Map<string, string> {
    return new Map([...this.#used].flatMap(([name, values]) => values.map((value) => [value, placeholderOf(name)])));
  }

  /** Adds a line to the process's log, unless it is there already. */
  note(destination: Destination, text: string): void {
    const line = `${formatHostPattern(destination)}: ${text}`;
    if (this.#notes.has(line)) return;
    if (this.#notes.size >= MAX_NOTES) this.#notes.clear();
    this.#notes.add(line);
    this.#spec.log?.(line);
  }

  #find(name: string): ReturnType<SecretProviders["get"]> | undefined {
    try {
      return this.#providers.get(name, "invalid_input");
    } catch {
      // Another replica, whose file does not name it, has deleted it.
      return undefined;
    }
  }
}
