import { type Auditor, shellWord } from "@postern/core";
import { formatHostPattern, type HostPattern } from "@postern/core/network";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";

const WINDOW_MS = 60_000;
const MAX_REPORTS_PER_WINDOW = 30;
/** A longer command would be cut short in the log. */
const MAX_COMMAND_CHARS = 600;
/** How many earlier refusals a suggested command allows too. */
const MAX_EARLIER = 10;

/** The edit that adds an entry to a process's `hosts`, and the command, which replaces them and so has `earlier` too. */
function remedyFor({ kind, name, profile }: LaunchSpec, entry: string, earlier: Iterable<string>): string {
  const table = `[${kind === "server" ? "tools" : "functions"}.${/^[\w-]+$/.test(name) ? name : JSON.stringify(name)}]`;
  const edit = `add "${entry}" to hosts under ${table} in postern.toml`;
  if (kind === "function") return edit;
  const hosts = [...new Set([...(profile?.hosts ?? []).map(formatHostPattern), ...earlier, entry])].join(",");
  const command = `postern servers update ${shellWord(name)} --hosts ${shellWord(hosts)}`;
  return command.length > MAX_COMMAND_CHARS ? edit : `${edit} or, if the server is not in that file, run: ${command}`;
}

/** Reports one process's refused and failed connections: each destination once a minute, and the rest as a count. */
export class Refusals {
  readonly #spec: LaunchSpec;
  readonly #audit: Pick<Auditor, "record"> | undefined;
  readonly #reported = new Set<string>();
  readonly #unlisted: Set<string>;
  #unreported = 0;
  #window: NodeJS.Timeout | undefined;

  constructor(spec: LaunchSpec, audit: Pick<Auditor, "record"> | undefined) {
    this.#spec = spec;
    this.#audit = audit;
    this.#unlisted = spec.denials?.hosts ?? new Set();
  }

  /** A connection that an entry in `hosts` would allow. */
  unlisted(destination: HostPattern, why = "it is not in hosts"): void {
    const entry = formatHostPattern(destination);
    if (this.#unlisted.size < MAX_EARLIER) this.#unlisted.add(entry);
    this.refused(destination, `${why}. To allow it, ${remedyFor(this.#spec, entry, this.#unlisted)}`);
  }

  refused(destination: HostPattern, why: string): void {
    const name = formatHostPattern(destination);
    if (this.#isNews(name)) this.#report(name, `The sandbox refused a connection to ${name}: ${why}`);
    else this.#unreported++;
  }

  /** An allowed connection that could not be made. The process sees only a reset, so the log gives the cause. */
  failed(destination: HostPattern, why: string): void {
    const name = formatHostPattern(destination);
    if (this.#isNews(`failed ${name}`)) this.#spec.log?.(`Its connection to ${name} failed: ${why}`);
  }

  /** Ends the minute, and reports its count. */
  flush(): void {
    if (this.#unreported > 0) this.#report("(more)", `The sandbox refused ${this.#unreported} more within a minute`);
    clearTimeout(this.#window);
    this.#window = undefined;
    this.#reported.clear();
    this.#unreported = 0;
  }

  #isNews(key: string): boolean {
    this.#window ??= setTimeout(() => this.flush(), WINDOW_MS).unref();
    if (this.#reported.has(key) || this.#reported.size >= MAX_REPORTS_PER_WINDOW) return false;
    this.#reported.add(key);
    return true;
  }

  #report(name: string, detail: string): void {
    const { kind, name: owner, log } = this.#spec;
    log?.(detail);
    const principal = { id: `${kind}:${owner}`, name: `${kind}:${owner}` };
    const server = kind === "server" ? owner : undefined;
    // The connection is refused either way, and the audit log reports its own failures.
    this.#audit
      ?.record({ category: "network", name, principal, via: "sandbox", status: "denied", server, detail })
      .catch(() => {});
  }
}
