import { randomBytes } from "node:crypto";
import { matcherFor, PosternError } from "@postern/core";
import type { Ending } from "@postern/scopes";
import type { Mirror, Store } from "@postern/store";
import type { ApprovalsConfig } from "../config.js";
import type { Database } from "../tables.js";

export interface Rule {
  id: string;
  source: "config" | "api";
  caller: string;
  tools: string[];
  expiresAt: number | null;
}

/** Standing approvals, by caller and tool. */
export class Rules {
  readonly #db: Database;
  readonly #config: () => ApprovalsConfig;
  readonly #mirror: Mirror;
  readonly #listeners = new Set<() => void>();
  #stored: Rule[] = [];

  static async open(store: Store, db: Database, config: () => ApprovalsConfig): Promise<Rules> {
    await db.deleteFrom("approval_rules").where("expires_at", "<=", Date.now()).execute();
    const rules = new Rules(store, db, config);
    await rules.#mirror.reload();
    return rules;
  }

  private constructor(store: Store, db: Database, config: () => ApprovalsConfig) {
    this.#db = db;
    this.#config = config;
    this.#mirror = store.mirror(["approval_rules"], () => this.#load());
  }

  /** Those in force. */
  list(): Rule[] {
    const declared = this.#config().auto_approve.map(
      (rule, at): Rule => ({ id: `config-${at + 1}`, source: "config", ...rule, expiresAt: null }),
    );
    return [...declared, ...this.#stored.filter(({ expiresAt }) => expiresAt === null || expiresAt > Date.now())];
  }

  covering(caller: string, toolNames: readonly string[]): Rule | undefined {
    return this.list().find((rule) => matcherFor([rule.caller])(caller) && toolNames.some(matcherFor(rule.tools)));
  }

  /** Tells `listener` when the rules may have changed. Gives the function that stops that. */
  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** To be called when the configuration has been reloaded. */
  announce(): void {
    // The newest first, since an older waiter's client is the more likely to have given up.
    for (const listener of [...this.#listeners].reverse()) listener();
  }

  async add(caller: string, tools: string[], expiresAt: number | null): Promise<Rule> {
    if (expiresAt !== null && expiresAt <= Date.now())
      throw new PosternError("invalid_input", "expires: that is in the past.");
    const rule: Rule = { id: `rule_${randomBytes(4).toString("hex")}`, source: "api", caller, tools, expiresAt };
    await this.#db
      .insertInto("approval_rules")
      .values({ id: rule.id, caller, tools: JSON.stringify(tools), expires_at: expiresAt })
      .execute();
    await this.#mirror.reload(rule.id);
    return rule;
  }

  /** Ends the stored rules that name exactly this caller, lest they cover a later one of that name. */
  endingFor(caller: string): Ending {
    let ended: { id: string }[] = [];
    return {
      async write(transaction) {
        const rules = (transaction as Database).deleteFrom("approval_rules");
        ended = await rules.where("caller", "=", caller).returning("id").execute();
      },
      committed: () => this.#mirror.reload().then(() => ended.map(({ id }) => id).sort()),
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
    await this.#db.deleteFrom("approval_rules").where("id", "=", id).execute();
    await this.#mirror.reload(id);
    return rule;
  }

  async #load(): Promise<void> {
    const rows = await this.#db.selectFrom("approval_rules").selectAll().orderBy("caller").orderBy("id").execute();
    this.#stored = rows.map(({ id, caller, tools, expires_at }) => ({
      id,
      source: "api",
      caller,
      tools: JSON.parse(tools),
      expiresAt: expires_at,
    }));
    this.announce();
  }
}
