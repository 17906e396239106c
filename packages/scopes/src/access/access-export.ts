import { listed } from "@postern/core";
import type { Keyring } from "../keys/keyring.js";
import { configFormOf } from "./access-fields.js";

/** The groups and the keys' access that were set up at run time, as `postern.toml` would declare them. */
export function storedAccessOf(
  keys: Keyring,
  warn: (message: string) => void,
): Record<"groups" | "keys", Record<string, unknown>[]> {
  const isStored = ({ source }: { source: string }): boolean => source === "api";
  const expiring = keys.unrevoked().flatMap(({ row }) => (row.expires_at === null ? [] : row.name));
  if (expiring.length > 0)
    warn(
      `A key's expiry belongs to its secret, and is not exported. Give it again when you create: ${listed(expiring.sort())}.`,
    );
  return {
    groups: keys.groups
      .list()
      .filter(isStored)
      .map(({ name, description, access }) => ({ name, description, ...configFormOf(access) })),
    keys: keys
      .unrevoked()
      .filter(isStored)
      .map(({ row, own }) => ({ name: row.name, user: own.user, groups: own.groups ?? [], ...configFormOf(own) })),
  };
}
