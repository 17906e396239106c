import { PosternError, suggest } from "@postern/core";
import { z } from "zod";
import type { DeclaredRules } from "../config.js";
import { GROUP_PREFIX, LIST_OF, type Rule } from "./rule.js";

export interface OidcEntries {
  groups: readonly { name: string }[];
}

/** The names that can follow "group:" in a rule: those of groups, and those of the entries of `auth.oidc.groups`. */
export function ruleGroups(groups: readonly { name: string }[], oidc: OidcEntries | undefined): string[] {
  return [...groups, ...(oidc?.groups ?? [])].map(({ name }) => name);
}

/** The group that a rule's caller names, unless it names none or is a pattern. */
function groupNamedBy(caller: string): string | undefined {
  return caller.startsWith(GROUP_PREFIX) && !caller.includes("*") ? caller.slice(GROUP_PREFIX.length) : undefined;
}

/** Each declared rule for a group that is not among `groups`. Such a rule would deny or hold nothing. */
export function rulesForUnknownGroups(
  rules: DeclaredRules,
  groups: readonly string[],
): { path: (string | number)[]; message: string }[] {
  return Object.values(LIST_OF).flatMap((list) =>
    rules[list].flatMap(({ caller }, at) => {
      const group = groupNamedBy(caller);
      if (group === undefined || groups.includes(group)) return [];
      const message = `there is no group "${group}".${suggest(group, groups)}`;
      return [{ path: ["approvals", list, at, "caller"], message }];
    }),
  );
}

/** Throws unless a configuration leaves every rule its group: those that it declares, and the `stored` ones. */
export function checkRuleGroups(declared: DeclaredRules, stored: readonly Rule[], groups: readonly string[]): void {
  const [fault] = rulesForUnknownGroups(declared, groups);
  if (fault) throw new PosternError("invalid_config", `${z.core.toDotPath(fault.path)}: ${fault.message}`);
  for (const { id, caller } of stored) {
    const group = groupNamedBy(caller);
    if (group === undefined || groups.includes(group)) continue;
    throw new PosternError(
      "invalid_config",
      `The group "${group}" can't be removed while a rule names it. First run: postern rules remove ${id}`,
    );
  }
}
