import { mayUseAgent, PosternError, type Principal, suggest, TIERS } from "@postern/core";
import type { Mirror, Store } from "@postern/store";
import type { Channels } from "../channels.js";
import type { Roster } from "../roster.js";
import type { Database, RunRow, ScheduleRow } from "../tables.js";
import { nextTime, splitZone } from "./next-time.js";

export interface SchedulesOptions {
  store: Store;
  db: Database;
  roster: Roster;
  channels: Channels;
  /** Throws unless the agent has that skill. */
  checkSkill(agent: string, skill: string): Promise<unknown>;
  onChange(): void;
  stopRuns(name: string, how: "deleted" | "disabled"): Promise<void>;
}

type Settable = "schedule" | "timezone" | "agent" | "skill" | "message" | "channel" | "session_mode" | "session_tier";

export type ScheduleFields = { [Field in Settable]?: ScheduleRow[Field] | undefined } & {
  tags?: string[] | undefined;
  enabled?: boolean | undefined;
};

/** The stored schedules, and the record of their runs. */
export class Schedules {
  readonly #options: SchedulesOptions;
  /** Shared with the scheduler, so that a schedule is never edited and fired at once. */
  readonly changes: Mirror;

  constructor(options: SchedulesOptions) {
    this.#options = options;
    this.changes = options.store.mirror(["schedules"], async () => options.onChange());
  }

  async list(principal: Pick<Principal, "agents">): Promise<ScheduleRow[]> {
    const rows = await this.#options.db.selectFrom("schedules").selectAll().orderBy("name").execute();
    return rows.filter(({ agent }) => mayUseAgent(principal, agent));
  }

  async get(name: string, principal: Pick<Principal, "agents">): Promise<ScheduleRow> {
    const all = await this.list(principal);
    const row = all.find((each) => each.name === name);
    if (row) return row;
    throw new PosternError(
      "not_found",
      `There is no schedule "${name}".${suggest(
        name,
        all.map((each) => each.name),
      )}`,
    );
  }

  /** Newest first. */
  runs({ name, agent }: ScheduleRow, limit: number): Promise<RunRow[]> {
    return this.#options.db
      .selectFrom("schedule_runs")
      .selectAll()
      .where("schedule", "=", name)
      .where("agent", "=", agent)
      .orderBy("started_at", "desc")
      .limit(limit)
      .execute();
  }

  create(name: string, fields: ScheduleFields & { schedule: string }, principal: Principal): Promise<ScheduleRow> {
    return this.changes.run(async () => {
      const { roster, channels } = this.#options;
      if ((await this.list({})).some((row) => row.name === name))
        throw new PosternError("conflict", `There is already a schedule "${name}".`);
      const agent = roster.get(
        fields.agent ?? (fields.channel ? channels.get(fields.channel, principal).agent : undefined),
        principal,
      ).name;
      const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      const unset = { skill: null, message: null, channel: null, session_tier: null, next_at: null };
      const blank = {
        ...unset,
        name,
        agent,
        timezone,
        schedule: "",
        session_mode: "isolated",
        tags: "[]",
        enabled: 1,
        owner_id: "",
        owner: "",
        authors: "[]",
      } as const;
      return this.#save(blank, fields, principal);
    });
  }

  update(name: string, fields: ScheduleFields, principal: Principal): Promise<ScheduleRow> {
    return this.changes.run(async () => {
      const before = await this.get(name, principal);
      const row = await this.#save(before, fields, principal);
      if (before.enabled && !row.enabled) await this.#options.stopRuns(name, "disabled");
      return row;
    });
  }

  remove(name: string, principal: Principal): Promise<void> {
    return this.changes.run(async () => {
      await this.get(name, principal);
      await this.#options.db.transaction().execute(async (db) => {
        await db.deleteFrom("schedules").where("name", "=", name).execute();
        await db.deleteFrom("schedule_runs").where("schedule", "=", name).execute();
      });
      await this.#options.stopRuns(name, "deleted");
    });
  }

  async #save(
    before: ScheduleRow,
    { tags, enabled, ...fields }: ScheduleFields,
    principal: Principal,
  ): Promise<ScheduleRow> {
    // An empty text takes a setting away.
    const given = Object.entries(fields).flatMap(([field, value]) =>
      value === undefined ? [] : [[field, value || null]],
    );
    const row: ScheduleRow = {
      ...before,
      ...Object.fromEntries(given),
      ...(fields.schedule && splitZone(fields.schedule)),
      tags: tags ? JSON.stringify(tags) : before.tags,
      enabled: enabled === undefined ? before.enabled : Number(enabled),
      owner_id: principal.id,
      owner: principal.name,
      authors: JSON.stringify([...new Set([...JSON.parse(before.authors), principal.id])]),
    };
    // Switching it off must always work, even if what it names has gone.
    if (enabled !== false || given.length > 0) await this.#check(row, principal);
    const next = nextTime(row.schedule, row.timezone, Date.now());
    if (next === null && row.enabled)
      throw new PosternError("invalid_input", `The schedule "${row.schedule}" would never be due.`);
    const retimed = row.schedule !== before.schedule || row.timezone !== before.timezone;
    row.next_at = row.enabled ? (retimed ? next : (before.next_at ?? next)) : null;
    await this.#options.db
      .insertInto("schedules")
      .values(row)
      .onConflict((conflict) => conflict.column("name").doUpdateSet(row))
      .execute();
    this.#options.onChange();
    return row;
  }

  async #check(row: ScheduleRow, principal: Principal): Promise<void> {
    const { roster, channels, checkSkill } = this.#options;
    const agent = roster.get(row.agent, principal);
    if (row.session_tier && TIERS.indexOf(row.session_tier) > TIERS.indexOf(agent.session_tier)) {
      throw new PosternError(
        "forbidden",
        `A schedule can't raise its agent's tier: "${agent.name}" is ${agent.session_tier}.`,
      );
    }
    if (row.skill) await checkSkill(agent.name, row.skill);
    if (!row.channel) return;
    const channel = channels.get(row.channel, principal);
    row.channel = channel.name;
    if (channel.agent !== agent.name)
      throw new PosternError("invalid_input", `The channel "${channel.name}" belongs to the agent "${channel.agent}".`);
  }
}
