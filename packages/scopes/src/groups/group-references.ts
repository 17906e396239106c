import { listed, PosternError, suggest } from "@postern/core";
import type { GroupConfig, KeyConfig } from "../access/access-config.js";
import type { Keyring } from "../keys/keyring.js";

/** Something in the configuration that belongs to groups: a key, an agent or an entry of `auth.oidc.groups`. */
export interface DeclaredMember {
  /** Where it is in the file. */
  path: (string | number)[];
  /** What the lists of a group's members call it. */
  label: string;
  groups: readonly string[];
}

/** Each reference to a group that is not among `names`. */
export function unknownGroups(
  members: readonly DeclaredMember[],
  names: readonly string[],
): { path: DeclaredMember["path"]; label: string; message: string }[] {
  const known = new Set(names);
  return members.flatMap(({ path, label, groups }) =>
    groups
      .filter((name) => !known.has(name))
      .map((name) => ({
        path: [...path, "groups"],
        label,
        message: `there is no group "${name}".${suggest(name, names)}`,
      })),
  );
}

/** Throws if one of the configuration's `members` would belong to a group that is neither declared nor stored. */
export function checkDeclaredMembers(
  members: readonly DeclaredMember[],
  declared: readonly GroupConfig[],
  { groups }: Keyring,
): void {
  const stored = groups.list().filter(({ source }) => source === "api");
  const [fault] = unknownGroups(
    members,
    [...declared, ...stored].map(({ name }) => name),
  );
  if (fault) throw new PosternError("invalid_config", `The groups of "${fault.label}": ${fault.message}`);
}

/** Throws if a configuration would drop a group to which keys that were made at run time belong. */
export function checkDroppedGroups(
  next: { groups: readonly GroupConfig[]; keys: readonly KeyConfig[] },
  keys: Keyring,
): void {
  const [kept, declared] = [next.groups, next.keys].map((entries) => new Set(entries.map(({ name }) => name)));
  for (const { name } of keys.groups.list().filter(({ name, source }) => source === "config" && !kept?.has(name))) {
    const members = keys
      .unrevoked()
      .filter(({ row, own, source }) => source === "api" && !declared?.has(row.name) && own.groups?.includes(name))
      .map(({ row }) => row.name);
    if (members.length === 0) continue;
    throw new PosternError(
      "invalid_config",
      `The group "${name}" can't be removed while these keys belong to it: ${listed(members)}. ` +
        `Take each out with: postern keys update NAME --remove-groups ${name}`,
    );
  }
}
