import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import { PosternError, type Principal } from "@postern/core";
import type { Store, Write } from "@postern/store";
import { type Kysely, sql } from "kysely";
import type { AgentConfig } from "../config.js";
import { type COST_GROUPS, MAX_COST_GROUPS } from "../constants.js";
import type { Database, ModelCallRow, Tables } from "../tables.js";
import type { Model } from "./model.js";

export type Charge = Pick<ModelCallRow, "input_tokens" | "cached_tokens" | "output_tokens" | "cost_usd">;

/** What the caps count for a request, beside its known cost. */
export interface Counted {
  /** Estimated, if the provider gave no count. */
  tokens: number;
  /** Set only if the cost is unknown, and there is a price to estimate it by. */
  estimated_usd: number | null;
}

export const UNKNOWN_CHARGE: Charge = { input_tokens: null, cached_tokens: null, output_tokens: null, cost_usd: null };

/** Anthropic bills a write to its five-minute cache at this multiple of the input price. */
const CACHE_WRITE_FACTOR = 1.25;

/** A sum of charges. `cost_usd` is null if any price is unknown: an unknown price is never counted as zero. */
export interface Spend {
  calls: number;
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
  known_cost_usd: number;
  unpriced_calls: number;
}

export const NO_SPEND: Spend = {
  calls: 0,
  input_tokens: 0,
  cached_tokens: 0,
  output_tokens: 0,
  cost_usd: 0,
  known_cost_usd: 0,
  unpriced_calls: 0,
};

const priced = (spend: Omit<Spend, "cost_usd">): Spend => {
  const known_cost_usd = Number(spend.known_cost_usd.toFixed(10));
  return { ...spend, known_cost_usd, cost_usd: spend.unpriced_calls > 0 ? null : known_cost_usd };
};

export function addCharge(spend: Spend, charge: Charge): Spend {
  return priced({
    calls: spend.calls + 1,
    input_tokens: spend.input_tokens + (charge.input_tokens ?? 0),
    cached_tokens: spend.cached_tokens + (charge.cached_tokens ?? 0),
    output_tokens: spend.output_tokens + (charge.output_tokens ?? 0),
    known_cost_usd: spend.known_cost_usd + (charge.cost_usd ?? 0),
    unpriced_calls: spend.unpriced_calls + Number(charge.cost_usd === null),
  });
}

/** The cost that a reply states. With one's own key, OpenRouter's `cost` is only its fee, on top of the vendor's bill. */
function statedCostOf(raw: LanguageModelV3Usage["raw"], configured: number | null): number | null {
  if (typeof raw?.cost !== "number") return null;
  const upstream: unknown = Object(raw.cost_details).upstream_inference_cost;
  const billed = typeof upstream === "number" ? upstream : null;
  const isOwnKey = raw.is_byok ?? (billed !== null && billed > raw.cost);
  if (!isOwnKey) return raw.cost;
  const vendors = billed ?? configured;
  return vendors === null ? null : raw.cost + vendors;
}

/** Some servers leave thinking out of `completion_tokens`. It then shows in the total, or exceeds them. */
function outputOf({
  inputTokens,
  outputTokens: { total, reasoning = 0 },
  raw,
}: LanguageModelV3Usage): number | undefined {
  if (total === undefined) return undefined;
  const beyondInput = typeof raw?.total_tokens === "number" ? raw.total_tokens - (inputTokens.total ?? 0) : 0;
  return Math.max(beyondInput, reasoning > total ? total + reasoning : total);
}

const priceOf = ({ provider, name }: Model) =>
  Object.hasOwn(provider.prices, name) ? provider.prices[name] : undefined;

/** The tokens and cost of one reply. A cost that the provider states, as OpenRouter does, beats configured prices. */
export function chargeFor(model: Model, usage: LanguageModelV3Usage): Charge {
  const { total: input, cacheRead = 0, cacheWrite = 0 } = usage.inputTokens;
  const output = outputOf(usage);
  const price = priceOf(model);
  const isFree = price && Object.values(price).every((dollars) => !dollars);
  // Zero input tokens means that the provider did not count.
  if (!input || output === undefined)
    return { ...UNKNOWN_CHARGE, cost_usd: statedCostOf(usage.raw, null) ?? (isFree ? 0 : null) };
  const cached = price
    ? cacheRead * (price.cached_input ?? price.input) +
      cacheWrite * (price.cache_write ?? price.input * CACHE_WRITE_FACTOR)
    : 0;
  const configured = price
    ? ((input - cacheRead - cacheWrite) * price.input + cached + output * price.output) / 1e6
    : null;
  return {
    input_tokens: input,
    cached_tokens: cacheRead,
    output_tokens: output,
    cost_usd: statedCostOf(usage.raw, configured) ?? configured,
  };
}

/** The refusal of a cap in dollars, for a model whose replies have no known cost. */
export function unenforceableCap(
  agent: AgentConfig,
  cap: "max_cost_per_turn" | "max_cost_per_day",
  { provider, name }: Model,
): PosternError {
  const cause = Object.hasOwn(provider.prices, name)
    ? `the provider "${provider.name}" reported neither tokens nor cost for the model "${name}". Use max_tokens_per_turn instead`
    : `the model "${name}" has no known price. Add it to the prices of the provider "${provider.name}" (0 if it is free), or remove the cap`;
  return new PosternError("denied", `The ${cap} of the agent "${agent.name}" can't be enforced: ${cause}.`);
}

export interface CostFilter {
  since?: number | undefined;
  until?: number | undefined;
  agents?: readonly string[] | undefined;
  exceptRuns?: readonly string[] | undefined;
}

export type CostGroup = Spend & { [Column in (typeof COST_GROUPS)[number]]?: string | null } & {
  first_at: number;
  last_at: number;
};

const sum = (column: string) => sql<number>`coalesce(sum(${sql.ref(column)}), 0)`;
const UNPRICED_CALLS = sql<number>`count(*) - count(cost_usd)`.as("unpriced_calls");
const RATE_SAMPLES = 20;

/** Records and totals the tokens and cost of every model call. */
export class Costs {
  /** The eval runs that a reader may yet judge. That reader's reports leave them out; caps count them. */
  blindedRuns: (reader: Principal) => Promise<{ run: string; created_at: number }[]> = async () => [];
  readonly #db: Database;
  readonly #reader: Kysely<Tables>;

  constructor(db: Database, store: Store) {
    this.#db = db;
    this.#reader = store.reader();
  }

  writeOf(row: ModelCallRow): Write {
    return this.#db.insertInto("model_calls").values(row).compile();
  }

  async total(filter: CostFilter): Promise<Spend> {
    const [{ first_at, last_at, ...spend }] = (await this.groups([], filter)) as [CostGroup];
    return spend;
  }

  /** What counts against an agent's daily cap. */
  spentSince(since: number, agent: string): Promise<{ known: number; estimated: number; unpriced_calls: number }> {
    return this.#reader
      .selectFrom("model_calls")
      .select([sum("cost_usd").as("known"), sum("estimated_usd").as("estimated"), UNPRICED_CALLS])
      .where("at", ">=", since)
      .where("agent", "=", agent)
      .executeTakeFirstOrThrow();
  }

  /** What these tokens may have cost: at configured prices, or else at the highest rate of the model's last replies. */
  async estimate(model: Model, input: number, output: number): Promise<number | null> {
    const price = priceOf(model);
    if (price) return (input * price.input + output * price.output) / 1e6;
    const latest = await this.#latestOf(model)
      .select(sql<number>`cost_usd / (input_tokens + output_tokens)`.as("rate"))
      .where("cost_usd", "is not", null)
      .where("input_tokens", ">", 0)
      .limit(RATE_SAMPLES)
      .execute();
    return latest.length > 0 ? Math.max(...latest.map(({ rate }) => rate)) * (input + output) : null;
  }

  /** Whether the model has a price, configured or in its latest reply with usage. Undefined if neither exists. */
  async hasPrice(model: Model): Promise<boolean | undefined> {
    if (priceOf(model)) return true;
    const latest = await this.#latestOf(model)
      .select("cost_usd")
      .where((is) => is("cost_usd", "is not", null).or("input_tokens", "is not", null))
      .limit(1)
      .executeTakeFirst();
    return latest && latest.cost_usd !== null;
  }

  /** Spend grouped by these columns, most expensive first. */
  async groups(
    columns: readonly (typeof COST_GROUPS)[number][],
    { since, until, agents, exceptRuns }: CostFilter,
  ): Promise<CostGroup[]> {
    let query = this.#reader
      .selectFrom("model_calls")
      .select(({ fn }) => [
        ...columns,
        fn.countAll<number>().as("calls"),
        sum("input_tokens").as("input_tokens"),
        sum("cached_tokens").as("cached_tokens"),
        sum("output_tokens").as("output_tokens"),
        sum("cost_usd").as("known_cost_usd"),
        UNPRICED_CALLS,
        fn.min("at").as("first_at"),
        fn.max("at").as("last_at"),
      ])
      .where("at", ">=", since ?? 0);
    if (until !== undefined) query = query.where("at", "<", until);
    if (agents) query = query.where("agent", "in", agents);
    if (exceptRuns?.length) query = query.where((is) => is("run", "is", null).or("run", "not in", exceptRuns));
    if (columns.length > 0)
      query = query
        .groupBy([...columns])
        .orderBy("known_cost_usd", "desc")
        .orderBy(sum("input_tokens"), "desc");
    return (await query.limit(MAX_COST_GROUPS).execute()).map((row) => ({ ...row, ...priced(row) }));
  }

  #latestOf({ provider, name }: Model) {
    return this.#reader
      .selectFrom("model_calls")
      .where("provider", "=", provider.name)
      .where("model", "=", name)
      .orderBy("at", "desc");
  }
}
