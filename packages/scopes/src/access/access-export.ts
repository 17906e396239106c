import type { Keyring } from "../keys/keyring.js";
import { configFormOf } from "./access-fields.js";

/** The groups and the keys' access that were set up at run time, as `postern.toml` would declare them. */
export function storedAccessOf(keys: Keyring): Record<"groups" | "keys", Record<string, unknown>[]> {
  const isStored = ({ source }: { source: string }): boolean => source === "api";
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
