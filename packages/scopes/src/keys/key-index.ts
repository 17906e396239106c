import { isDeepStrictEqual } from "node:util";
import { type Access, type AccessChange, Emitter, type Principal } from "@postern/core";
import type { CacheChange } from "@postern/store";
import type { GroupLookup } from "../access/combine.js";
import { decodeAccess, hasExpired, type Key, type Standing, standingOf } from "./key.js";
import type { KeyRow } from "./key-table.js";

export interface KeyEvents {
  /** A key's secret has stopped working, or now stands for another person. What was opened with it should be closed. */
  ended(principal: Principal): void;
  /** An old secret's overlap has ended. The key's streams should end, since that secret may have opened them. */
  overlapEnded(principal: Principal): void;
  accessChanged(changes: readonly AccessChange[]): void;
}

const hashesOf = ({ row, oldSecrets }: Key): string[] => [row.hash, ...oldSecrets.map(({ hash }) => hash)];

const isRetired = ({ row, source }: Key): boolean => row.revoked_at !== null || source === "withdrawn";

/** Finds keys by secret and by name, keeps each one's principal in step with its groups, and reports the changes. */
export class KeyIndex {
  /** Counts changes to keys. An earlier authentication stays valid while this is unchanged. */
  generation = 0;
  readonly events = new Emitter<KeyEvents>();
  readonly byHash = new Map<string, Key>();
  /** Only the keys that are not revoked: a revoked key's name can be used again. */
  readonly byName = new Map<string, Key>();
  /** The access that the configuration gives, by key name. It takes the place of the stored access. */
  declared: ReadonlyMap<string, Access> = new Map();
  /** The ids of keys that have left the configuration, until that is stored. */
  readonly withdrawn = new Set<string>();
  readonly #groups: GroupLookup;
  /** Keys that will expire, or that have an old secret. */
  readonly #timed = new Set<Key>();
  readonly #timer = setInterval(() => this.#endExpired(), 1000).unref();

  constructor(groups: GroupLookup) {
    this.#groups = groups;
  }

  /** The key for a new or changed row. If only its time of last use has changed, that is the known key. */
  decode(stored: KeyRow, known: Key | undefined): Key {
    const last_used_at = Math.max(stored.last_used_at ?? 0, known?.row.last_used_at ?? 0) || null;
    const row = { ...stored, last_used_at };
    if (known) known.row.last_used_at = last_used_at;
    if (known && isDeepStrictEqual(row, known.row)) return known;
    const oldSecrets = (JSON.parse(row.old_secrets ?? "[]") as Key["oldSecrets"]).filter(
      ({ until }) => until > Date.now(),
    );
    return { row, oldSecrets, ...this.#standingOf(row, known) };
  }

  /** Follows changes to the stored rows. */
  apply(changes: readonly CacheChange<Key>[]): void {
    for (const { value: key, previous } of changes) {
      if (previous) {
        for (const hash of hashesOf(previous)) this.byHash.delete(hash);
        if (this.byName.get(previous.row.name) === previous) this.byName.delete(previous.row.name);
        this.#timed.delete(previous);
      }
      if (!key) continue;
      for (const hash of hashesOf(key)) this.byHash.set(hash, key);
      if (key.row.revoked_at !== null) continue;
      this.byName.set(key.row.name, key);
      if (key.row.expires_at !== null || key.oldSecrets.length > 0) this.#timed.add(key);
    }
    this.#announce(changes.flatMap(({ value, previous }) => (previous ? [[previous, value]] : [])));
  }

  /** Works out keys' access again, after a change to their groups or to the configuration. */
  refresh(isAffected: (key: Key) => unknown = () => true): void {
    const keys = [...this.byName.values()].filter(isAffected);
    this.#announce(keys.map((key) => [{ ...key }, Object.assign(key, this.#standingOf(key.row, key))]));
  }

  close(): void {
    clearInterval(this.#timer);
    this.byHash.clear();
  }

  #standingOf(row: KeyRow, known: Key | undefined): Standing {
    const stored = decodeAccess(row.access);
    const declared = row.revoked_at === null ? this.declared.get(row.name) : undefined;
    if (this.withdrawn.has(row.id)) stored.source = "withdrawn";
    const standing = standingOf(row, declared ? { own: declared, source: "config" } : stored, this.#groups);
    const isSame = known && isDeepStrictEqual(known.principal, standing.principal);
    return isSame ? { ...standing, principal: known.principal } : standing;
  }

  #announce(changes: readonly (readonly [before: Key, after: Key | undefined])[]): void {
    this.generation++;
    const changed: AccessChange[] = [];
    for (const [before, after] of changes) {
      const { principal } = before;
      const goesOn =
        after &&
        !isRetired(after) &&
        hashesOf(after).includes(before.row.hash) &&
        (principal.user ?? after.principal.user) === after.principal.user;
      if (goesOn && after.principal !== principal) changed.push({ before: principal, after: after.principal });
      else if (!goesOn && !isRetired(before)) this.events.emit("ended", principal);
    }
    if (changed.length > 0) this.events.emit("accessChanged", changed);
  }

  #endExpired(): void {
    const now = Date.now();
    for (const key of this.#timed) {
      if (hasExpired(key.row)) {
        this.generation++;
        this.#timed.delete(key);
        this.events.emit("ended", key.principal);
      } else if (key.oldSecrets.some(({ until }) => until <= now)) {
        this.generation++;
        for (const { hash, until } of key.oldSecrets) if (until <= now) this.byHash.delete(hash);
        key.oldSecrets = key.oldSecrets.filter(({ until }) => until > now);
        this.events.emit("overlapEnded", key.principal);
      }
    }
  }
}
