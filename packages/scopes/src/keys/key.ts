import { hash, randomBytes } from "node:crypto";
import type { Access, Principal } from "@postern/core";
import { effectiveAccess, type GroupLookup, missingGroupOf } from "../access/combine.js";
import type { KeyRow, OldSecret } from "./key-table.js";

/** Where a key's access comes from. A "withdrawn" key was declared, and has since left the configuration. */
type KeySource = "api" | "config" | "withdrawn";

/** What a key may do at present. */
export interface Standing {
  /** Its own access together with its groups'. Replaced when that changes, since caches are keyed by this object. */
  principal: Principal;
  /** Its access without its groups'. */
  own: Access;
  source: KeySource;
  /** Why it can't be used, although it is neither revoked nor expired. */
  problem: string | undefined;
}

export interface Key extends Standing {
  row: KeyRow;
  oldSecrets: OldSecret[];
}

/** A key that was just made or rotated: the only time that its secret is seen. */
export interface IssuedKey extends Key {
  secret: string;
}

export function mint(): { secret: string; hash: string; hint: string } {
  const secret = `pst_${randomBytes(32).toString("base64url")}`;
  return { secret, hash: hash("sha256", secret), hint: secret.slice(0, 10) };
}

/** The `access` column of a key. */
export function encodeAccess({ own, source }: Pick<Standing, "own" | "source">): string {
  return JSON.stringify({ ...own, declared: source === "api" ? undefined : source });
}

export function decodeAccess(text: string): Pick<Standing, "own" | "source"> {
  const { declared = "api", ...own } = JSON.parse(text) as Access & { declared?: KeySource };
  return { own, source: declared };
}

export function standingOf(
  { id, name }: Pick<KeyRow, "id" | "name">,
  { own, source }: Pick<Standing, "own" | "source">,
  groups: GroupLookup,
): Standing {
  const missing = missingGroupOf(own, groups);
  const problem =
    source === "withdrawn"
      ? "it is no longer declared in postern.toml"
      : missing && `its group "${missing}" does not exist`;
  const access = effectiveAccess(problem ? [] : [own], groups);
  return { own, source, problem, principal: { ...access, id, name, user: own.user } };
}

export const hasExpired = ({ expires_at }: KeyRow): boolean => expires_at !== null && expires_at <= Date.now();
