import { matcherFor, type Principal } from "@postern/core";
import { GROUP_PREFIX } from "./rule.js";

/** The names by which a rule's `caller` can refer to a principal: its own, and one for each of its groups. */
export function callerNamesOf({ name, groups = [] }: Pick<Principal, "name" | "groups">): string[] {
  // "group:NAME" stands for any member of the group. Its own name is unknown, so only `*` is sure to match that.
  const own = name.startsWith(GROUP_PREFIX) ? "" : name;
  return [own, ...groups.map((group) => GROUP_PREFIX + group)];
}

/** A test for caller names. Only a pattern that begins with "group:" matches groups. */
export function callerMatcher(pattern: string): (name: string) => boolean {
  const matches = matcherFor([pattern]);
  return (name) => name.startsWith(GROUP_PREFIX) === pattern.startsWith(GROUP_PREFIX) && matches(name);
}
