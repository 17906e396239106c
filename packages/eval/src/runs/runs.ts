import { hasScope, mayUseAgent, PosternError, type Principal } from "@postern/core";
import type { Task, Thresholds, Variant, VariantRequest } from "../schemas.js";
import type { Amount, Subjects } from "../subjects.js";
import type { Database, RunRow, Tables } from "../tables.js";

const MAX_BLINDED_MS = 7 * 24 * 60 * 60 * 1000;

/** The settings of a run, fixed when it starts. */
export interface Plan {
  /** The baseline, then the candidates. */
  variants: Variant[];
  tasks: number;
  k: number;
  thresholds: Thresholds;
  cap: Amount;
  sampleCap: Amount;
  concurrency: number;
  /** A cap in dollars was asked for, so nothing may be spent at an unknown price. */
  needsPrices?: boolean;
  /** Some variant has no known price, so the default cap in dollars does not limit that variant. */
  lacksPrices?: boolean;
}

export type Run = Omit<RunRow, "plan"> & { plan: Plan };

export interface RunRequest extends Omit<Plan, "variants" | "tasks" | "lacksPrices"> {
  agent: string | undefined;
  task_set: string;
  tasks: Task[];
  variants: VariantRequest[];
}

const MAX_PAIRS = 100_000;
const ROWS_AT_ONCE = 500;

/** The candidate and task of a pair. Pairs go round-robin, so that a run that stops early covers both evenly. */
export function positionOf(pair: number, { variants, tasks }: Plan): { variant: number; task: number } {
  const candidates = variants.length - 1;
  return { variant: 1 + (pair % candidates), task: Math.floor(pair / candidates) % tasks };
}

const runOf = (row: RunRow): Run => ({ ...row, plan: JSON.parse(row.plan) });

/** Stores runs. A run of an agent that the caller may not use is reported as not found. */
export class Runs {
  readonly #db: Database;
  readonly #subjects: Subjects;

  constructor(db: Database, subjects: Subjects) {
    this.#db = db;
    this.#subjects = subjects;
  }

  /** Newest first. */
  async list(principal: Pick<Principal, "agents">, status?: Run["status"][]): Promise<Run[]> {
    const all = this.#db.selectFrom("eval_runs").selectAll().orderBy("id", "desc");
    const rows = await (status ? all.where("status", "in", status) : all).execute();
    return rows.filter(({ agent }) => mayUseAgent(principal, agent)).map(runOf);
  }

  /**
   * The runs whose sides the audit log and the costs must not give away to this reader: the recent ones that it could
   * judge. Records are kept from nobody else, and an abandoned run does not hide its own for ever.
   */
  async blindedFor(reader: Principal): Promise<Pick<RunRow, "id" | "owner" | "created_at">[]> {
    if (!hasScope(reader, "eval:write") && !hasScope(reader, "eval:run")) return [];
    const open = await this.#db
      .selectFrom("eval_runs")
      .select(["id", "agent", "owner", "created_at"])
      .where("status", "!=", "closed")
      .where("created_at", ">", Date.now() - MAX_BLINDED_MS)
      .where((is) => is("status", "=", "running").or("pairs_sampled", ">", 0))
      .orderBy("id")
      .execute();
    return open.filter(({ agent }) => mayUseAgent(reader, agent));
  }

  async get(id: number, principal: Pick<Principal, "agents">): Promise<Run> {
    const row = await this.#db.selectFrom("eval_runs").selectAll().where("id", "=", id).executeTakeFirst();
    if (row && mayUseAgent(principal, row.agent)) return runOf(row);
    throw new PosternError("not_found", `There is no eval run ${id}.`);
  }

  /** The tasks, or the variants' setups, as they were copied when the run started. */
  async frozen<Content>(runId: number, kind: Tables["eval_frozen"]["kind"], number?: number): Promise<Content[]> {
    const all = this.#db
      .selectFrom("eval_frozen")
      .select("content")
      .where("run_id", "=", runId)
      .where("kind", "=", kind);
    const rows = await (number === undefined ? all : all.where("number", "=", number)).orderBy("number").execute();
    return rows.map(({ content }) => JSON.parse(content));
  }

  async update(id: number, changes: Partial<Pick<RunRow, "status" | "note">>): Promise<void> {
    await this.#db.updateTable("eval_runs").set(changes).where("id", "=", id).execute();
  }

  async create({ agent: named, task_set, tasks, ...request }: RunRequest, owner: Principal): Promise<Run> {
    const agent = this.#subjects.agentFor(named, owner);
    const pairs = tasks.length * request.k * (request.variants.length - 1);
    if (pairs > MAX_PAIRS)
      throw new PosternError("too_large", `That is ${pairs} pairs, and a run has at most ${MAX_PAIRS}.`);
    if (request.sampleCap.usd * 2 > request.cap.usd || request.sampleCap.tokens * 2 > request.cap.tokens)
      throw new PosternError("invalid_input", "The run's cap must cover a pair: twice the cap of a sample.");

    const setups: unknown[] = [];
    const variants: Variant[] = [];
    let lacksPrices = false;
    for (const variant of request.variants) {
      const { setup, provider, model, lacksPrice } = await this.#subjects.snapshotVariant(agent, variant);
      const { skill_revision = null, name = skill_revision ? `${model}@${skill_revision}` : model } = variant;
      if (lacksPrice) {
        if (request.needsPrices)
          throw new PosternError(
            "invalid_input",
            `A cap in dollars can't be enforced: the model "${model}" has no known price. Add it to the prices of the provider "${provider}" (0 if it is free), or cap the run with max_tokens alone.`,
          );
        lacksPrices = true;
      }
      setups.push(setup);
      variants.push({ name, provider, model, skill_revision });
    }
    const plan: Plan = { ...request, variants, tasks: tasks.length, lacksPrices };

    return this.#db.transaction().execute(async (db) => {
      const { id } = await db.insertInto("eval_run_ids").defaultValues().returning("id").executeTakeFirstOrThrow();
      const row = await db
        .insertInto("eval_runs")
        .values({
          id,
          agent,
          task_set,
          owner_id: owner.id,
          owner: owner.name,
          status: "running",
          pairs_planned: pairs,
          pairs_sampled: 0,
          spent_usd: 0,
          estimated_usd: 0,
          spent_tokens: 0,
          created_at: Date.now(),
          plan: JSON.stringify(plan),
        })
        .returningAll()
        .executeTakeFirstOrThrow();
      for (const [kind, contents] of [
        ["task", tasks],
        ["setup", setups],
      ] as const) {
        const rows = contents.map((content, number) => ({
          run_id: row.id,
          kind,
          number,
          content: JSON.stringify(content),
        }));
        for (let at = 0; at < rows.length; at += ROWS_AT_ONCE)
          await db
            .insertInto("eval_frozen")
            .values(rows.slice(at, at + ROWS_AT_ONCE))
            .execute();
      }
      return runOf(row);
    });
  }

  erase(id: number): Promise<void> {
    return this.#db.transaction().execute(async (db) => {
      const items = db.selectFrom("eval_items").select("id").where("run_id", "=", id);
      await db.deleteFrom("eval_verdicts").where("item_id", "in", items).execute();
      for (const table of ["eval_items", "eval_samples", "eval_frozen"] as const)
        await db.deleteFrom(table).where("run_id", "=", id).execute();
      await db.deleteFrom("eval_runs").where("id", "=", id).execute();
    });
  }
}
