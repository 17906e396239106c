import { PosternError, suggest } from "@postern/core";
import { callerMatcher } from "./caller-names.js";
import { type OidcEntries, ruleGroups } from "./group-references.js";
import { GROUP_PREFIX, type Rule } from "./rule.js";

/** The callers and tools that a rule could name. */
export interface Targets {
  keys: { names(): string[] };
  groups: { list(): { name: string }[] };
  oidc: { isLive(principalId: string): boolean; config?: OidcEntries | undefined };
  agents: { roster: { list(principal: object): { name: string }[] } };
  registry: { catalogue: { warningsFor(patterns: readonly string[]): string[] } };
}

function callersIn({ keys, groups, oidc, agents }: Targets): string[] {
  return [
    ...ruleGroups(groups.list(), oidc.config).map((name) => GROUP_PREFIX + name),
    ...agents.roster.list({}).map(({ name }) => `agent:${name}`),
    ...keys.names(),
  ];
}

function callerFault(caller: string, names: string[], { oidc }: Targets): string | undefined {
  // OIDC users can't be listed, so any such name may exist.
  if (names.some(callerMatcher(caller)) || oidc.isLive(caller)) return undefined;
  const isGroup = caller.startsWith(GROUP_PREFIX);
  const nobody = `"${caller}" matches no ${isGroup ? "group" : "key, agent or person"}`;
  if (caller.includes("*")) return `${nobody} so far.`;
  const meant = [`agent:${caller}`, GROUP_PREFIX + caller].find((name) => names.includes(name));
  const hint = meant ? ` Did you mean "${meant}"?` : suggest(caller, names);
  return `${nobody}.${hint || ` Create the ${isGroup ? "group" : "key"} first.`}`;
}

function toolWarnings({ caller, tools }: Pick<Rule, "caller" | "tools">, { registry }: Targets): string[] {
  // Agents also have tools of their own, which are not in the catalogue.
  const mayBeAgent = /^(?:agent|group):|\*/.test(caller);
  return registry.catalogue.warningsFor(
    tools.filter((pattern) => !mayBeAgent || !/^!?(?:kv_|skill_|\*)/.test(pattern)),
  );
}

/** Refuses a new rule for an unknown name, which anyone might take later. Gives warnings of patterns that match nothing. */
export function checkTargets(rule: Pick<Rule, "caller" | "tools">, targets: Targets): string[] {
  const fault = callerFault(rule.caller, callersIn(targets), targets);
  if (fault && !rule.caller.includes("*")) throw new PosternError("not_found", fault);
  return [...(fault ? [fault] : []), ...toolWarnings(rule, targets)];
}

/** Warns of rules that deny or hold but name a caller or tool that is not there, since a typo would let calls through. */
export function idleRestrictions(rules: readonly Rule[], targets: Targets): string[] {
  const names = callersIn(targets);
  return rules
    .filter(({ action }) => action !== "approve")
    .flatMap((rule) => {
      const faults = [callerFault(rule.caller, names, targets) ?? [], toolWarnings(rule, targets)].flat();
      return faults.map((fault) => `${rule.id}: ${fault}`);
    });
}
