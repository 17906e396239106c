import type { Principal } from "@postern/core";
import type { RuledTool } from "../conditions/facts.js";
import { callerNamesOf } from "./caller-names.js";
import type { CompiledRule } from "./compiled-rule.js";

const NONE: readonly CompiledRule[] = [];

/** The rules for some caller. Callers that have the same rules share one of these. */
class CallerRules {
  readonly #rules: readonly CompiledRule[];
  readonly #byTool = new WeakMap<RuledTool, readonly CompiledRule[]>();
  #readsTaint: boolean | undefined;

  constructor(rules: readonly CompiledRule[]) {
    this.#rules = rules;
  }

  /** Whether any of their conditions asks if the caller is tainted. */
  get readsTaint(): boolean {
    this.#readsTaint ??= this.#rules.some(({ reads }) => reads.has("tainted"));
    return this.#readsTaint;
  }

  forTool(tool: RuledTool): readonly CompiledRule[] {
    if (this.#rules.length === 0) return NONE;
    let rules = this.#byTool.get(tool);
    if (!rules) {
      rules = this.#rules.filter((rule) => rule.matchesTool(tool));
      this.#byTool.set(tool, rules);
    }
    return rules;
  }
}

/** Finds the rules for a call in two lookups, however many there are. Principals and tools are immutable. */
export class RuleIndex {
  /** In order of precedence, expired ones included. */
  readonly rules: readonly CompiledRule[];
  /** The positions of the rules that name one caller or group, by that name, and of those with a wildcard. */
  readonly #exact = new Map<string, number[]>();
  readonly #wildcards: number[] = [];
  readonly #byPositions = new Map<string, CallerRules>();
  readonly #byPrincipal = new WeakMap<Principal, CallerRules>();

  constructor(rules: readonly CompiledRule[]) {
    this.rules = rules;
    for (const [position, { rule }] of rules.entries()) {
      const positions = rule.caller.includes("*") ? this.#wildcards : (this.#exact.get(rule.caller) ?? []);
      positions.push(position);
      if (positions !== this.#wildcards) this.#exact.set(rule.caller, positions);
    }
  }

  forCaller(principal: Principal): CallerRules {
    let rules = this.#byPrincipal.get(principal);
    if (!rules) {
      rules = this.#find(callerNamesOf(principal));
      this.#byPrincipal.set(principal, rules);
    }
    return rules;
  }

  #find(names: string[]): CallerRules {
    const at = (position: number): CompiledRule => this.rules[position] as CompiledRule;
    const positions = [
      ...new Set(names.flatMap((name) => this.#exact.get(name) ?? [])),
      ...this.#wildcards.filter((position) => names.some(at(position).matchesCaller)),
    ].sort((a, b) => a - b);
    const key = positions.join();
    const rules = this.#byPositions.get(key) ?? new CallerRules(positions.map(at));
    this.#byPositions.set(key, rules);
    return rules;
  }
}
