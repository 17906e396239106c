import { type AccessChange, PosternError, type Principal } from "@postern/core";
import type { AccountTarget } from "@postern/credentials";
import type { Check } from "./doctor.js";

/** Settings as one writes them in `postern.toml`, such as `{ tools: { docs: { url } } }`. */
export type ConfigFragment = Record<string, unknown>;

/** Gives what stands for `text` in a fragment. The export has a `${VAR}` for all of it, or for each of its `parts`. */
type MarkSecret = (text: string, parts?: readonly string[]) => unknown;

/** The events that modules exchange. Listeners run in module order, unless stated otherwise below. */
export interface Events<Config> {
  /** Every module is open: begin connecting to upstreams. Awaited in series. Never emitted for the offline CLI. */
  connect(): unknown;
  /** After `connect`: begin background work, which can now wait for the upstreams' tools. Awaited in series. */
  start(): unknown;
  /** Stop background work and end waits. Listeners start in reverse module order, and are awaited together. */
  shutdown(): unknown;
  /** After `shutdown`: let the calls in flight finish. Then whatever was given to `onClose` runs, last first. */
  drain(): unknown;

  /**
   * Throw to refuse a reload that would apply `next`, or `warn` of what is probably a mistake. Change nothing: a dry
   * run ends here. Awaited in series.
   */
  configCheck(next: Config, warn: (message: string) => void): unknown;
  /** The only reload step that may both change state and fail. A second listener would make reloads non-atomic. */
  configCommit(next: Config): unknown;
  /** `config()` and `limits` now give `next`. Listeners must not throw. */
  configReloaded(next: Config, previous: Config): void;
  /** After `configReloaded`: store what follows from it. Awaited in series. Listeners must not throw. */
  configApplied(): unknown;

  /**
   * An export asks each module for what was made or changed at run time, to merge into the file that is in force.
   * Tables merge by key. In a list of tables, an entry merges with the one of the same `name`, or else is added.
   * Any other value replaces the file's. `warn` says what was left out, and why. Also emitted for the offline CLI.
   */
  configExport(secret: MarkSecret, warn: (message: string) => void): ConfigFragment | Promise<ConfigFragment>;

  /** A key was revoked or has expired, or a person's access has ended. */
  principalEnded(principal: Principal, reason: PosternError): void;
  /** These keys or people go on, with other access. */
  accessChanged(changes: readonly AccessChange[]): void;
  /** A person's token, or a key's old secret, has expired. They may come back with a new one. */
  tokenExpired(principal: Principal): void;
  /** The matching OIDC users have lost access or their issuer has changed, so their held calls must be cancelled. */
  usersEnded(matches: (principalId: string) => boolean): void;
  /** The emergency stop was pulled. */
  stopPulled(reason: PosternError): void;

  /** An account was connected or revoked. `user` is "" for the gateway's own. */
  accountChanged(target: AccountTarget, user: string): unknown;
  /** Tools, servers, pins or the secrets to scrub have changed. */
  catalogueChanged(): void;
  /** The full, current list of upstreams. */
  serversListed(servers: readonly { id: string; source: "config" | "api" }[]): void;

  /** `postern doctor` asks each module for its checks. */
  doctor(): Check[] | Promise<Check[]>;
}

/** The error that cancels a principal's calls when its access ends. */
export function endedReason({ name }: Principal): PosternError {
  return new PosternError("cancelled", `The key "${name}" no longer works.`);
}
