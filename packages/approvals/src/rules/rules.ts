import { isDeepStrictEqual } from "node:util";
import { isoTime, PosternError, type Principal } from "@postern/core";
import type { KeyCleanup } from "@postern/scopes";
import { DeclaredTable, type Store } from "@postern/store";
import type { RuledTool } from "../conditions/facts.js";
import type { ApprovalsConfig, DeclaredRules } from "../config.js";
import { APPROVAL_SCHEMA, type Database, type RuleRow } from "../tables.js";
import { CompiledRule, checkCondition } from "./compiled-rule.js";
import { contentIdOf, idOf, isInForce, LIST_OF, RULE_ACTIONS, type Rule, type RuleSettings } from "./rule.js";
import { RuleIndex } from "./rule-index.js";

function decode({ id, source, action, caller, tools, condition, reason, expires_at }: RuleRow): CompiledRule {
  return new CompiledRule({
    id,
    source,
    action,
    caller,
    tools: JSON.parse(tools),
    when: condition ?? undefined,
    reason: reason ?? undefined,
    expiresAt: expires_at,
  });
}

function declaredIn(config: DeclaredRules): CompiledRule[] {
  return RULE_ACTIONS.flatMap((action) =>
    config[LIST_OF[action]].map(({ name, caller, tools, when, reason, expires }) => {
      const expiresAt = expires === undefined ? null : Date.parse(expires);
      const settings = { action, caller, tools, when, reason, expiresAt };
      return new CompiledRule({ ...settings, id: idOf({ ...settings, name }), source: "config" });
    }),
  );
}

/** By action, and then declared rules in the file's order ahead of stored ones, which go by caller. */
function byPrecedence({ rule: a }: CompiledRule, { rule: b }: CompiledRule): number {
  if (a.action !== b.action) return RULE_ACTIONS.indexOf(a.action) - RULE_ACTIONS.indexOf(b.action);
  if (a.source === "config" || b.source === "config") return Number(a.source === "api") - Number(b.source === "api");
  return (a.caller === b.caller ? a.id < b.id : a.caller < b.caller) ? -1 : 1;
}

/** The rules that approve, hold and deny calls: those in the configuration, and those added at run time. */
export class Rules {
  readonly #config: () => ApprovalsConfig;
  /** By id, so a declared rule takes the place of a stored one with the same name, or the same settings. */
  readonly #table: DeclaredTable<RuleRow, CompiledRule>;
  readonly #listeners = new Set<() => void>();
  #index: RuleIndex | undefined;
  #hasReadConfig = false;

  static async open(store: Store, db: Database, config: () => ApprovalsConfig): Promise<Rules> {
    await db.deleteFrom("approval_rules").where("expires_at", "<=", Date.now()).execute();
    const rules = new Rules(store, config);
    await rules.#table.rows.reload();
    return rules;
  }

  private constructor(store: Store, config: () => ApprovalsConfig) {
    this.#config = config;
    this.#table = new DeclaredTable({
      store,
      schema: APPROVAL_SCHEMA,
      table: "approval_rules",
      key: "id",
      decode,
      nameOf: ({ rule }) => rule.id,
      isSame: (earlier, later) => isDeepStrictEqual(earlier.rule, later.rule),
      onRowChange: () => this.#announce(),
    });
  }

  /** Built when first needed after a change. */
  get index(): RuleIndex {
    this.#index ??= new RuleIndex(this.#current().values().sort(byPrecedence));
    return this.#index;
  }

  /** The rules that have not expired: first those that deny, then those that hold, then those that approve. */
  list(): Rule[] {
    return this.index.rules.map(({ rule }) => rule).filter(isInForce);
  }

  /** The rules whose `caller` is exactly this, such as "group:support". A declared one counts even once expired. */
  naming(caller: string): Rule[] {
    return this.#known().filter((rule) => rule.caller === caller);
  }

  /** The rules for this caller and tool, in the order of `list`. Their conditions are not evaluated. */
  applyingTo(principal: Principal, tool: RuledTool): Rule[] {
    const matching = this.index.forCaller(principal).forTool(tool);
    return matching.map(({ rule }) => rule).filter(isInForce);
  }

  /** The rules that were added at run time, as `[approvals]` would declare them. */
  export(): DeclaredRules {
    const lists: DeclaredRules = { deny: [], hold: [], auto_approve: [] };
    for (const rule of this.list()) {
      const { id, source, action, caller, tools, when, reason, expiresAt } = rule;
      const name = id === contentIdOf(rule) ? undefined : id;
      const expires = isoTime(expiresAt) ?? undefined;
      if (source === "api") lists[LIST_OF[action]].push({ name, caller, tools, when, reason, expires });
    }
    return lists;
  }

  /** Calls `listener` when the rules may have changed. Returns the function that unsubscribes it. */
  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Call this after the configuration is reloaded. */
  reconfigure(): void {
    this.#hasReadConfig = false;
    this.#announce();
  }

  /** Stores which rules the configuration has taken over, so that they end when it drops them. */
  takeOver(): Promise<void> {
    return this.#current().takeOver();
  }

  /** Adding a rule that already exists changes nothing. */
  add(settings: RuleSettings): Promise<Rule> {
    return this.#table.rows.run(() => this.#save(settings));
  }

  /** A rule with no name gets a new id. It is stored before the old one is removed, so no call slips between them. */
  update(id: string, change: (current: RuleSettings) => RuleSettings): Promise<Rule> {
    return this.#table.rows.run(async () => {
      const current = this.#stored(id, "Change");
      const name = id === contentIdOf(current) ? undefined : id;
      const rule = await this.#save(change({ ...current, name }), id);
      if (rule.id !== id) await this.#table.rows.remove(id);
      return rule;
    });
  }

  /**
   * Deletes the approving rules that name a revoked key, so that they can't cover a later key of that name. Those that
   * deny or hold stay, so that replacing a key does not lift them.
   */
  cleanupFor(caller: string): KeyCleanup {
    let ended: { id: string }[] = [];
    return {
      async write(transaction) {
        const approving = (transaction as Database).deleteFrom("approval_rules").where("action", "=", "approve");
        ended = await approving.where("caller", "=", caller).returning("id").execute();
      },
      committed: () => this.#table.rows.reload().then(() => ended.map(({ id }) => id).sort()),
    };
  }

  async remove(id: string): Promise<Rule> {
    const rule = this.#stored(id, "Remove");
    await this.#table.rows.remove(id);
    return rule;
  }

  /** The rule with this id, which must not be a declared one. */
  #stored(id: string, verb: "Change" | "Remove"): Rule {
    const rule = this.#known().find((known) => known.id === id);
    if (!rule) throw new PosternError("not_found", `There is no rule "${id}".`);
    if (rule.source === "config")
      throw new PosternError(
        "conflict",
        `"${id}" is declared in postern.toml. ${verb} it there, then run: postern reload`,
      );
    return rule;
  }

  async #save(settings: RuleSettings, replaced?: string): Promise<Rule> {
    const { action, caller, tools, when, reason = null, expiresAt } = settings;
    if (expiresAt !== null && expiresAt <= Date.now())
      throw new PosternError("invalid_input", "expires: that is in the past.");
    checkCondition(when);
    const id = idOf(settings);
    const existing = id === replaced ? undefined : this.#known().find((rule) => rule.id === id);
    if (existing && contentIdOf(existing) !== contentIdOf(settings))
      throw new PosternError("conflict", `There is already a rule named "${id}". Remove it, or choose another name.`);
    if (existing) return existing;
    const row = { id, action, caller, tools: JSON.stringify(tools), condition: when ?? null, reason };
    return (await this.#table.rows.save({ ...row, source: "api", expires_at: expiresAt })).rule;
  }

  /** The rules in force, and the expired ones that are still in the file, where they keep their ids and groups. */
  #known(): Rule[] {
    return this.index.rules.map(({ rule }) => rule).filter((rule) => rule.source === "config" || isInForce(rule));
  }

  /** The configuration is read when first needed, since modules that open later add rules to it. */
  #current(): DeclaredTable<RuleRow, CompiledRule> {
    if (!this.#hasReadConfig) this.#table.declare(declaredIn(this.#config()));
    this.#hasReadConfig = true;
    return this.#table;
  }

  #announce(): void {
    this.#index = undefined;
    // The newest first, since an older waiter's client is the more likely to have given up.
    for (const listener of [...this.#listeners].reverse()) listener();
  }
}
