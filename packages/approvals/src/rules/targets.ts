import { listed, OPERATOR, PosternError, suggest } from "@postern/core";
import type { Keyring } from "@postern/scopes";
import { callerMatcher } from "./caller-names.js";
import { type OidcEntries, ruleGroups } from "./group-references.js";
import { GROUP_PREFIX, type Rule } from "./rule.js";

/** The callers and tools that a rule could name. */
export interface Targets {
  keys: Pick<Keyring, "names" | "unrevoked">;
  groups: { list(): { name: string }[] };
  oidc: { config?: OidcEntries | undefined };
  agents: { roster: { list(principal: object): { name: string }[] } };
  registry: { catalogue: { warningsFor(patterns: readonly string[], purpose: "allow" | "restrict"): string[] } };
}

export interface Callers {
  /** Of keys, and of groups and agents with their prefixes. */
  names: ReadonlySet<string>;
  keysOf(person: string): string[];
  hasIssuer: boolean;
}

function callersIn({ keys, groups, oidc, agents }: Targets): Callers {
  return {
    names: new Set([
      ...ruleGroups(groups.list(), oidc.config).map((name) => GROUP_PREFIX + name),
      ...agents.roster.list({}).map(({ name }) => `agent:${name}`),
      ...keys.names(),
    ]),
    keysOf: (person) => keys.unrevoked().flatMap(({ row, own }) => (own.user === person ? [row.name] : [])),
    hasIssuer: oidc.config !== undefined,
  };
}

/** A sentence to append, if `caller` is the bare name of an agent, a group or a person. */
export function meantCaller(caller: string, { names, keysOf }: Callers): string | undefined {
  const meant = [`agent:${caller}`, GROUP_PREFIX + caller].find((name) => names.has(name));
  if (meant) return ` Did you mean "${meant}"?`;
  const keys = keysOf(caller);
  if (keys.length === 0) return undefined;
  return ` That is a person: name a key of theirs (${listed(keys)}), or use "*" with the condition has(caller.user) && caller.user == "${caller}".`;
}

export function callerFault(caller: string, callers: Callers): string | undefined {
  const { names, hasIssuer } = callers;
  if (caller === "*" || names.has(caller)) return undefined;
  // The OAuth clients of the operator and of invited people call by those names.
  if (caller === OPERATOR.name || caller.startsWith("invited:")) return undefined;
  // OIDC users can't be listed, so any such name may exist.
  if ((hasIssuer && caller.startsWith("oidc:")) || [...names].some(callerMatcher(caller))) return undefined;
  const isGroup = caller.startsWith(GROUP_PREFIX);
  const nobody = `"${caller}" matches no ${isGroup ? "group" : "key, agent or person"}`;
  if (caller.includes("*")) return `${nobody} so far.`;
  const hint = meantCaller(caller, callers) ?? suggest(caller, [...names]);
  return `${nobody}.${hint || ` Create the ${isGroup ? "group" : "key"} first.`}`;
}

/** Agents also have tools of their own, which are not in the catalogue. */
export function mayBeAgentsOwn(caller: string, pattern: string): boolean {
  return /^(?:agent|group):|\*/.test(caller) && /^!?(?:kv_|skill_|\*)/.test(pattern);
}

type Targeted = Pick<Rule, "action" | "caller" | "tools">;

function unmatchedTools({ action, caller, tools }: Targeted, { registry }: Targets): string[] {
  const patterns = tools.filter((pattern) => !mayBeAgentsOwn(caller, pattern));
  return registry.catalogue.warningsFor(patterns, action === "approve" ? "allow" : "restrict");
}

/** Refuses a new rule for an unknown name, which anyone might take later. Gives warnings of patterns that match nothing. */
export function checkTargets(rule: Targeted, targets: Targets): string[] {
  const fault = callerFault(rule.caller, callersIn(targets));
  if (fault && !rule.caller.includes("*")) throw new PosternError("not_found", fault);
  return [...(fault ? [fault] : []), ...unmatchedTools(rule, targets)];
}

/** Gives a function that says which of a rule's names match nothing now. */
export function problemFinder(targets: Targets): (rule: Targeted) => string[] {
  const callers = callersIn(targets);
  return (rule) => [callerFault(rule.caller, callers) ?? [], unmatchedTools(rule, targets)].flat();
}
