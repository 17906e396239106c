import { checkEditable, mayUseAgent, messageOf, PosternError, type Principal, suggest } from "@postern/core";
import type { SkillJournal } from "@postern/skill-journal";
import { DeclaredTable, type Store, type TableCache } from "@postern/store";
import { AGENT_SCHEMA, type Database, type RunRow, type ScheduleRow } from "../tables.js";
import type { ScheduleChanges } from "./schedule-fields.js";
import {
  blankSchedule,
  changedSchedule,
  checkReferences,
  defaultAgent,
  firstDue,
  isRetimed,
  nextRunsOf,
  type Referents,
  zoneWarningOf,
} from "./schedule-rules.js";
import { checkUnambiguous } from "./time-zones.js";

export interface SchedulesOptions extends Referents {
  store: Store;
  db: Database;
  skills: Pick<SkillJournal, "get" | "currentName">;
  onChange(): void;
  stopRuns(name: string, how: "deleted" | "disabled"): Promise<void>;
}

/** The declared and the stored schedules, and the record of their runs. */
export class Schedules {
  readonly #options: SchedulesOptions;
  readonly #byName: DeclaredTable<ScheduleRow, ScheduleRow>;
  /** Shared with the scheduler, so that a schedule is never edited and fired at once. */
  readonly table: TableCache<ScheduleRow, ScheduleRow>;
  /** Whether the rows have yet to follow the latest declarations. */
  #isBehind = false;

  constructor(options: SchedulesOptions) {
    this.#options = options;
    this.#byName = new DeclaredTable({
      store: options.store,
      schema: AGENT_SCHEMA,
      table: "schedules",
      key: "name",
      decode: (row) => row,
      nameOf: ({ name }) => name,
      onChange: options.onChange,
    });
    this.table = this.#byName.rows;
  }

  list(principal: Pick<Principal, "agents">): ScheduleRow[] {
    const usable = this.#byName.values().filter(({ agent }) => mayUseAgent(principal, agent));
    return usable.map((each) => this.#withState(each)).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  get(name: string, principal: Pick<Principal, "agents">): ScheduleRow {
    const row = this.#byName.get(name);
    if (row && mayUseAgent(principal, row.agent)) return this.#withState(row);
    const names = this.list(principal).map((each) => each.name);
    throw new PosternError("not_found", `There is no schedule "${name}".${suggest(name, names)}`);
  }

  /** Newest first. Runs from when the schedule had an agent that the principal may not use are left out. */
  runs({ name }: ScheduleRow, { agents }: Pick<Principal, "agents">, limit: number, offset: number): Promise<RunRow[]> {
    const all = this.#options.db.selectFrom("schedule_runs").selectAll().where("schedule", "=", name);
    return (agents ? all.where("agent", "in", agents) : all)
      .orderBy("started_at", "desc")
      .limit(limit)
      .offset(offset)
      .execute();
  }

  nextRuns(row: ScheduleRow): string[] {
    return nextRunsOf(row);
  }

  /** A warning for each stored schedule whose time zone is ambiguous. */
  zoneWarnings(): string[] {
    return this.list({}).flatMap((row) => zoneWarningOf(row) ?? []);
  }

  /** A warning for each enabled schedule that names a skill which can't be found. */
  async skillWarnings(only: Partial<Pick<ScheduleRow, "agent" | "source">>): Promise<string[]> {
    const { skills } = this.#options;
    const warnings: string[] = [];
    for (const { name, agent, skill, enabled, source } of this.list({})) {
      if (!enabled || !skill || agent !== (only.agent ?? agent) || source !== (only.source ?? source)) continue;
      await skills
        .get(agent, await skills.currentName(agent, skill))
        .catch((error) => warnings.push(`The schedule "${name}" will fail: ${messageOf(error)}`));
    }
    return warnings;
  }

  /** Puts the schedules of `postern.toml` in force. They become due once `takeOver` has run. */
  declare(schedules: readonly ScheduleRow[]): void {
    this.#isBehind = true;
    this.#byName.declare(schedules);
  }

  /**
   * Gives each declared schedule a row for the state that replicas share: when it is next due, and who paused it. The
   * row of one that has left the file stays, with its runs, in case it comes back, and has no due time.
   * A row's `enabled` is what the file last said, so a pause is lifted by a restart as by a reload. Call it inside
   * `table.run`.
   */
  async takeOver(): Promise<void> {
    if (!this.#isBehind) return;
    this.#isBehind = false;
    try {
      for (const name of new Set([...this.#byName.names(), ...this.table.keys()])) {
        const [row, wanted] = [this.table.get(name), this.#byName.get(name)];
        if (wanted && !this.#byName.isDeclared(name)) continue;
        const isReenabled = wanted?.enabled && row && !row.enabled && row.next_at !== null;
        if (wanted) await this.#saveState(wanted, isReenabled ? { paused_by: null } : undefined);
        else if (row && (row.enabled || row.next_at !== null))
          await this.table.save({ ...row, enabled: 0, next_at: null });
        if (row?.enabled && !wanted?.enabled) await this.#options.stopRuns(name, wanted ? "disabled" : "deleted");
      }
    } catch (error) {
      this.#isBehind = true;
      throw error;
    }
  }

  create(name: string, fields: ScheduleChanges & { schedule: string }, principal: Principal): Promise<ScheduleRow> {
    return this.table.run(async () => {
      if (this.#byName.get(name)) throw new PosternError("conflict", `There is already a schedule "${name}".`);
      const blank = blankSchedule(name, fields.agent ?? defaultAgent(fields, principal, this.#options));
      const row = await this.#changed(blank, fields, principal);
      // A declared schedule of this name has left the file, and its runs are not this one's.
      if (this.table.get(name)) await this.#delete(name);
      return this.table.save(row);
    });
  }

  /** A declared schedule can only be paused and resumed. */
  update(name: string, fields: ScheduleChanges, principal: Principal): Promise<ScheduleRow> {
    return this.table.run(async () => {
      const before = this.get(name, principal);
      if (before.source === "config") await this.#pauseOrResume(name, fields, principal);
      else await this.table.save(await this.#changed(before, fields, principal));
      const row = this.get(name, {});
      if (before.enabled && !row.enabled) await this.#options.stopRuns(name, "disabled");
      return row;
    });
  }

  remove(name: string, principal: Principal): Promise<void> {
    return this.table.run(async () => {
      checkEditable(this.get(name, principal), `The schedule "${name}"`);
      await this.#delete(name);
      await this.#options.stopRuns(name, "deleted");
    });
  }

  /** Points the agent's stored schedules at a renamed skill. A declared one finds the new name when it runs. */
  followSkill(agent: string, from: string, to: string): Promise<void> {
    return this.table.run(async () => {
      for (const row of this.list({ agents: [agent] }))
        if (row.source === "api" && row.skill === from) await this.table.save({ ...row, skill: to });
    });
  }

  /** Adds to a declared schedule the state in its row. */
  #withState(schedule: ScheduleRow): ScheduleRow {
    const row = this.table.get(schedule.name);
    if (schedule.source === "api" || !row) return schedule;
    const { authors, paused_by } = row;
    const enabled = paused_by === null ? schedule.enabled : 0;
    return { ...schedule, authors, paused_by, enabled, next_at: enabled ? row.next_at : null };
  }

  async #saveState(declared: ScheduleRow, changes?: Partial<ScheduleRow>): Promise<void> {
    const { name, schedule, timezone, enabled, source } = declared;
    const row = this.table.get(name) ?? { ...declared, message: null };
    const keepsTime = row.enabled && row.next_at !== null && !isRetimed(row, declared);
    if (keepsTime && enabled && row.source === source && !changes) return;
    const next_at = keepsTime ? row.next_at : firstDue({ ...declared, enabled: 0 });
    await this.table.save({ ...row, schedule, timezone, enabled, source, next_at, ...changes });
  }

  async #pauseOrResume(name: string, { enabled, ...others }: ScheduleChanges, principal: Principal): Promise<void> {
    const declared = this.#byName.get(name) as ScheduleRow;
    const isEdit = enabled === undefined || Object.values(others).some((value) => value !== undefined);
    if (isEdit || (enabled && !declared.enabled)) checkEditable(declared, `The schedule "${name}"`);
    if (!enabled) return this.#saveState(declared, { paused_by: principal.name });
    // The times that were missed during the pause are not caught up.
    if (this.table.get(name)?.paused_by)
      await this.#saveState(declared, { paused_by: null, next_at: firstDue({ ...declared, enabled: 0 }) });
  }

  async #delete(name: string): Promise<void> {
    await this.#options.db.transaction().execute(async (db) => {
      await db.deleteFrom("schedules").where("name", "=", name).execute();
      await db.deleteFrom("schedule_runs").where("schedule", "=", name).execute();
    });
    this.table.set(name, undefined);
  }

  async #changed(before: ScheduleRow, changes: ScheduleChanges, principal: Principal): Promise<ScheduleRow> {
    const row = changedSchedule(before, changes, principal);
    // A stored abbreviation stays as it is, so that its schedule can still be edited and paused.
    if (row.timezone !== before.timezone) checkUnambiguous(row.timezone);
    const { enabled, tags, ...settings } = changes;
    // Disabling must work even if the schedule's agent, skill or channel no longer exists.
    if (enabled !== false || Object.values(settings).some((value) => value !== undefined)) {
      checkReferences(row, principal, this.#options);
      if (row.skill) await this.#options.skills.get(row.agent, row.skill);
    }
    const next = firstDue(row);
    return { ...row, next_at: row.enabled ? (isRetimed(before, row) ? next : (before.next_at ?? next)) : null };
  }
}
