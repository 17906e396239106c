import { hasScope, mayUseAgent, PosternError, type Principal, suggest, TIERS } from "@postern/core";
import { type Store, TableCache } from "@postern/store";
import type { Channels } from "../channels.js";
import type { Roster } from "../roster.js";
import { AGENT_SCHEMA, type Database, type RunRow, type ScheduleRow } from "../tables.js";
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

/** An isolated run only delivers its reply to the channel. A shared one reads and extends the channel's conversation. */
export const speaksInChannel = ({ channel, session_mode }: ScheduleRow): boolean =>
  channel !== null && session_mode === "shared";

export function checkMaySpeak(schedule: ScheduleRow, principal: Principal): void {
  if (!speaksInChannel(schedule) || hasScope(principal, "sessions:write")) return;
  throw new PosternError(
    "forbidden",
    `The schedule "${schedule.name}" would speak in the conversation of the channel "${schedule.channel}", which needs the scope "sessions:write". With session_mode "isolated" it only delivers its replies there.`,
  );
}

/** The stored schedules, and the record of their runs. */
export class Schedules {
  readonly #options: SchedulesOptions;
  /** Shared with the scheduler, so that a schedule is never edited and fired at once. */
  readonly table: TableCache<ScheduleRow, ScheduleRow>;

  constructor(options: SchedulesOptions) {
    this.#options = options;
    this.table = new TableCache({
      store: options.store,
      schema: AGENT_SCHEMA,
      table: "schedules",
      key: "name",
      decode: (row) => row,
      onChange: options.onChange,
    });
  }

  list(principal: Pick<Principal, "agents">): ScheduleRow[] {
    const usable = this.table.values().filter(({ agent }) => mayUseAgent(principal, agent));
    return usable.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  get(name: string, principal: Pick<Principal, "agents">): ScheduleRow {
    const row = this.table.get(name);
    if (row && mayUseAgent(principal, row.agent)) return row;
    const names = this.list(principal).map((each) => each.name);
    throw new PosternError("not_found", `There is no schedule "${name}".${suggest(name, names)}`);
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
    return this.table.run(async () => {
      const { roster, channels } = this.#options;
      if (this.table.get(name)) throw new PosternError("conflict", `There is already a schedule "${name}".`);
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
    return this.table.run(async () => {
      const before = this.get(name, principal);
      const row = await this.#save(before, fields, principal);
      if (before.enabled && !row.enabled) await this.#options.stopRuns(name, "disabled");
      return row;
    });
  }

  remove(name: string, principal: Principal): Promise<void> {
    return this.table.run(async () => {
      this.get(name, principal);
      await this.#options.db.transaction().execute(async (db) => {
        await db.deleteFrom("schedules").where("name", "=", name).execute();
        await db.deleteFrom("schedule_runs").where("schedule", "=", name).execute();
      });
      this.table.set(name, undefined);
      await this.#options.stopRuns(name, "deleted");
    });
  }

  async #save(
    before: ScheduleRow,
    { tags, enabled, ...fields }: ScheduleFields,
    principal: Principal,
  ): Promise<ScheduleRow> {
    // An empty string clears a setting.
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
    // Disabling must work even if the schedule's agent, skill or channel no longer exists.
    if (enabled !== false || given.length > 0) await this.#check(row, principal);
    const next = nextTime(row.schedule, row.timezone, Date.now());
    if (next === null && row.enabled)
      throw new PosternError("invalid_input", `The schedule "${row.schedule}" would never be due.`);
    const retimed = row.schedule !== before.schedule || row.timezone !== before.timezone;
    row.next_at = row.enabled ? (retimed ? next : (before.next_at ?? next)) : null;
    return this.table.save(row);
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
    checkMaySpeak(row, principal);
    if (channel.agent !== agent.name)
      throw new PosternError("invalid_input", `The channel "${channel.name}" belongs to the agent "${channel.agent}".`);
  }
}
