import { randomBytes } from "node:crypto";
import { matcherFor, PosternError } from "@postern/core";
import type { KeyCleanup } from "@postern/scopes";
import { type Store, TableCache } from "@postern/store";
import type { ApprovalsConfig } from "../config.js";
import { APPROVAL_SCHEMA, type Database, type RuleRow } from "../tables.js";

export interface Rule {
  id: string;
  source: "config" | "api";
  caller: string;
  tools: string[];
  expiresAt: number | null;
}

/** Auto-approve rules by caller and tool: those in the configuration, and those added at run time. */
export class Rules {
  readonly #config: () => ApprovalsConfig;
  readonly #stored: TableCache<RuleRow, Rule>;
  readonly #listeners = new Set<() => void>();

  static async open(store: Store, db: Database, config: () => ApprovalsConfig): Promise<Rules> {
    await db.deleteFrom("approval_rules").where("expires_at", "<=", Date.now()).execute();
    const rules = new Rules(store, config);
    await rules.#stored.reload();
    return rules;
  }

  private constructor(store: Store, config: () => ApprovalsConfig) {
    this.#config = config;
    this.#stored = new TableCache({
      store,
      schema: APPROVAL_SCHEMA,
      table: "approval_rules",
      key: "id",
      decode: ({ tools, expires_at, ...row }) => ({
        ...row,
        source: "api",
        tools: JSON.parse(tools),
        expiresAt: expires_at,
      }),
      onChange: () => this.announce(),
    });
  }

  /** The rules that have not expired. */
  list(): Rule[] {
    const declared = this.#config().auto_approve.map(
      (rule, at): Rule => ({ id: `config-${at + 1}`, source: "config", ...rule, expiresAt: null }),
    );
    const stored = this.#stored.values().filter(({ expiresAt }) => expiresAt === null || expiresAt > Date.now());
    return [
      ...declared,
      ...stored.sort((a, b) => ((a.caller === b.caller ? a.id < b.id : a.caller < b.caller) ? -1 : 1)),
    ];
  }

  covering(caller: string, toolNames: readonly string[]): Rule | undefined {
    return this.list().find((rule) => matcherFor([rule.caller])(caller) && toolNames.some(matcherFor(rule.tools)));
  }

  /** Calls `listener` when the rules may have changed. Returns the function that unsubscribes it. */
  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Notifies the listeners. Call this after the configuration is reloaded. */
  announce(): void {
    // The newest first, since an older waiter's client is the more likely to have given up.
    for (const listener of [...this.#listeners].reverse()) listener();
  }

  async add(caller: string, tools: string[], expiresAt: number | null): Promise<Rule> {
    if (expiresAt !== null && expiresAt <= Date.now())
      throw new PosternError("invalid_input", "expires: that is in the past.");
    const id = `rule_${randomBytes(4).toString("hex")}`;
    return this.#stored.save({ id, caller, tools: JSON.stringify(tools), expires_at: expiresAt });
  }

  /** Deletes the rules that name a revoked key, so that they can't cover a later key of that name. */
  cleanupFor(caller: string): KeyCleanup {
    let ended: { id: string }[] = [];
    return {
      async write(transaction) {
        const rules = (transaction as Database).deleteFrom("approval_rules");
        ended = await rules.where("caller", "=", caller).returning("id").execute();
      },
      committed: () => this.#stored.reload().then(() => ended.map(({ id }) => id).sort()),
    };
  }

  async remove(id: string): Promise<Rule> {
    const rule = this.list().find((known) => known.id === id);
    if (!rule) throw new PosternError("not_found", `There is no rule "${id}".`);
    if (rule.source === "config")
      throw new PosternError(
        "conflict",
        `"${id}" is declared in postern.toml. Remove it there, then run: postern reload`,
      );
    await this.#stored.remove(id);
    return rule;
  }
}
