import { randomBytes } from "node:crypto";
import { type Auditor, type Logger, PosternError, type Principal, type Scope } from "@postern/core";
import type { SkillJournal } from "@postern/skill-journal";
import type { Store } from "@postern/store";
import type { Channels } from "../channels.js";
import { newConversationId, type TurnGuards, type TurnQueue } from "../conversations/turn-queue.js";
import type { Database, RunRow, ScheduleRow } from "../tables.js";
import { nextTime } from "./next-time.js";
import { checkMaySpeak, messageFor, speaksInChannel } from "./schedule-rules.js";
import type { Schedules } from "./schedules.js";

export interface SchedulerOptions extends TurnGuards {
  store: Store;
  db: Database;
  schedules: Schedules;
  skills: Pick<SkillJournal, "currentName">;
  turns: TurnQueue;
  channels: Channels;
  audit: Auditor;
  logger: Logger;
  /** Whether that principal is a person who has had no token for `limits.person_absence`. */
  isAbsent(principalId: string): boolean;
}

export type RunState = RunRow & { approval_ids: string[] };

/** The longest wait between checks, since timers pause during system sleep and the clock may be changed. */
const MAX_SLEEP_MS = 30_000;
const PAUSED_SLEEP_MS = 500;
const LATE_MS = 60_000;
const RUNS_KEPT = 1000;

/**
 * Fires schedules. Before a run starts, its row is stored and the next due time is advanced, so that neither a restart
 * nor another replica repeats the run. The replica that executes a run holds a lock on the run's id.
 */
export class Scheduler {
  readonly #options: SchedulerOptions;
  readonly #running = new Set<Promise<void>>();
  #timer: NodeJS.Timeout | undefined;
  #startedAt: number | undefined;

  constructor(options: SchedulerOptions) {
    this.#options = options;
  }

  start(): void {
    this.#startedAt = Date.now();
    this.wake();
  }

  /** Records the runs that a crashed gateway left unfinished as interrupted. */
  async endInterrupted(): Promise<void> {
    await this.#options.schedules.table.run(() => this.#isRunning(undefined));
  }

  /** Checks for due schedules after `ms`. */
  wake(ms = 0): void {
    clearTimeout(this.#timer);
    if (this.#startedAt === undefined) return;
    const failed = (err: unknown): void => {
      this.#options.logger.error({ err }, "Schedules could not be fired");
      this.wake(MAX_SLEEP_MS / 10);
    };
    const fire = async (): Promise<void> => {
      await this.#options.store.catchUp();
      await this.#options.schedules.table.run(() => this.#fireDue());
    };
    this.#timer = setTimeout(() => fire().catch(failed), ms).unref();
  }

  runNow(name: string, by: Principal): Promise<RunRow> {
    return this.#options.schedules.table.run(async () => {
      const schedule = this.#options.schedules.get(name, by);
      checkMaySpeak(schedule, by);
      this.#options.checkOpen();
      if (await this.#isRunning(schedule.name))
        throw new PosternError("conflict", `"${schedule.name}" is already running.`);
      return this.#fire({ ...schedule, owner_id: by.id, owner: by.name }, "manual");
    });
  }

  /** A schedule's runs, newest first, each with the approvals that it is waiting for. */
  async runsOf(schedule: ScheduleRow, viewer: Principal, limit: number, offset = 0): Promise<RunState[]> {
    const { schedules, turns } = this.#options;
    const runs = await schedules.runs(schedule, viewer, limit, offset);
    const live = runs.some(({ status }) => status === "running") ? await turns.jobs.states() : [];
    return runs.map((run) => {
      const approval_ids = live.find((turn) => turn.run === run.id)?.approvalIds ?? [];
      if (approval_ids.length === 0) return { ...run, approval_ids };
      const detail = `Waiting for a person to run: postern approvals approve ${approval_ids[0]}`;
      return { ...run, status: "awaiting_approval", detail, approval_ids };
    });
  }

  /** Stops firing, and resolves once the runs under way have ended. */
  async stop(): Promise<void> {
    this.#startedAt = undefined;
    clearTimeout(this.#timer);
    await this.#options.schedules.table.idle();
    await Promise.all(this.#running);
  }

  async #fireDue(): Promise<void> {
    const { db, schedules, checkOpen } = this.#options;
    try {
      checkOpen();
    } catch {
      return this.wake(PAUSED_SLEEP_MS);
    }
    // Just after a reload, a row may still have the due time of an earlier declaration.
    await schedules.takeOver();
    const now = Date.now();
    for (const schedule of schedules.list({})) {
      if (this.#startedAt === undefined) return;
      const due = schedule.next_at;
      if (due === null || due > now) continue;
      // The next due time is after now, so one run catches up for all missed times.
      const next_at = nextTime(schedule.schedule, schedule.timezone, now, due);
      const stillDue = db.updateTable("schedules").where("name", "=", schedule.name).where("next_at", "=", due);
      if (!(await stillDue.set({ next_at }).executeTakeFirst()).numUpdatedRows) {
        // Another replica took the lock and changed the row. Don't await: the reload queues behind this pass.
        schedules.table.reload(schedule.name).catch(() => {});
        continue;
      }
      schedules.table.apply({ ...(schedules.table.get(schedule.name) as ScheduleRow), next_at });
      await this.#fire(schedule, due < this.#startedAt || now - due > LATE_MS ? "catch-up" : "schedule");
    }
    const next = schedules
      .list({})
      .reduce((first, { next_at }) => Math.min(first, next_at ?? first), now + MAX_SLEEP_MS);
    this.wake(Math.max(0, next - Date.now()));
  }

  /** Whether the named schedule, or any, is running. A run whose lock is free is recorded as interrupted. */
  async #isRunning(name: string | undefined): Promise<boolean> {
    const { db, store } = this.#options;
    const running = db.selectFrom("schedule_runs").select("id").where("status", "=", "running");
    let found = false;
    for (const { id } of await (name === undefined ? running : running.where("schedule", "=", name)).execute()) {
      const lock = await store.locks.tryTake(id);
      found ||= !lock;
      if (!lock) continue;
      const interrupted = db.updateTable("schedule_runs").where("id", "=", id).where("status", "=", "running");
      await interrupted
        .set({ status: "interrupted", detail: "The gateway stopped during the run." })
        .execute()
        .finally(lock.release);
    }
    return found;
  }

  async #fire(schedule: ScheduleRow, trigger: RunRow["trigger"]): Promise<RunRow> {
    const { db, store, logger } = this.#options;
    const { name, agent } = schedule;
    const obstacle = (await this.#isRunning(name)) ? "The run before it had not ended." : this.#ownerProblem(schedule);
    const started_at = Date.now();
    const outcome = obstacle
      ? ({ status: "skipped", ended_at: started_at } as const)
      : ({ status: "running", ended_at: null } as const);
    const run: RunRow = {
      id: `run_${randomBytes(8).toString("hex")}`,
      schedule: name,
      agent,
      trigger,
      started_at,
      conversation_id: null,
      detail: obstacle,
      ...outcome,
    };
    const kept = db
      .selectFrom("schedule_runs")
      .select("started_at")
      .where("schedule", "=", name)
      .orderBy("started_at", "desc")
      .limit(1)
      .offset(RUNS_KEPT);
    await db
      .deleteFrom("schedule_runs")
      .where("schedule", "=", name)
      .where("started_at", "<", kept)
      .where("status", "!=", "running")
      .execute();
    const record = (): Promise<unknown> => db.insertInto("schedule_runs").values(run).execute();
    if (obstacle) return record().then(() => run);
    run.conversation_id = this.#conversationOf(schedule);
    return new Promise((begun, failed) => {
      const finished: Promise<void> = store.locks
        .with(run.id, async () => {
          await record();
          begun(run);
          await this.#execute(schedule, run).catch((err: unknown) =>
            logger.error({ err, run: run.id }, "A run could not be recorded"),
          );
        })
        .catch(failed)
        .finally(() => this.#running.delete(finished));
      this.#running.add(finished);
    });
  }

  /** Why the schedule may not run in its owner's name. Null if it may. */
  #ownerProblem(schedule: ScheduleRow): string | null {
    const { owner, owner_id, agent } = schedule;
    const { isLive, isAbsent, permits } = this.#options;
    const remedy = "Update the schedule to take it over.";
    if (!isLive(owner_id)) return `The key "${owner}" that last changed it no longer works. ${remedy}`;
    if (isAbsent(owner_id))
      return `"${owner}", who last changed it, has not signed in within limits.person_absence. It runs again when they do. ${remedy}`;
    const needed: Scope[] = speaksInChannel(schedule) ? ["schedules:write", "sessions:write"] : ["schedules:write"];
    const lacking = needed.find((scope) => !permits(owner_id, scope, agent));
    return lacking
      ? `"${owner}", who last changed it, no longer has "${lacking}" for the agent "${agent}". ${remedy}`
      : null;
  }

  #conversationOf({ name, agent, session_mode, channel }: ScheduleRow): string {
    if (session_mode === "isolated") return newConversationId();
    return (
      this.#options.channels.list({}).find((each) => each.name === channel)?.conversation ?? `schedule:${agent}:${name}`
    );
  }

  async #execute(schedule: ScheduleRow, run: RunRow): Promise<void> {
    const { db, turns, channels, audit } = this.#options;
    const { name, agent, channel } = schedule;
    const conversationId = run.conversation_id as string;
    const speaker = { id: schedule.owner_id, name: schedule.owner };
    const denied = new Set<string>();
    let [status, detail]: [RunRow["status"], string] = ["failed", ""];
    try {
      const skill = schedule.skill && (await this.#options.skills.currentName(agent, schedule.skill));
      const job = turns.start({
        conversationId,
        agent,
        speaker,
        message: messageFor({ ...schedule, skill }),
        skill,
        shared: schedule.session_mode === "shared",
        alsoCausedBy: JSON.parse(schedule.authors),
        tier: schedule.session_tier,
        schedule: name,
        run: run.id,
        via: "schedule",
        onEvent(event) {
          if (event.type === "tool_result" && event.outcome === "denied") denied.add(event.name);
        },
      });
      const result = await job.done;
      const cost = job.turn?.budget.spend.cost_usd ?? null;
      const rounds = job.turn?.rounds ?? 0;
      detail = `${result.status} after ${rounds} ${rounds === 1 ? "round" : "rounds"} of tool calls; ${cost === null ? "cost unknown" : `$${cost}`}`;
      if (denied.size > 0) detail += `; denied: ${[...denied].join(", ")}`;
      for (const warning of job.turn?.warnings ?? []) detail += `. ${warning}`;
      if (channel) await channels.deliver(channels.get(channel, {}), conversationId, result.reply);
      status = result.status !== "completed" ? "failed" : denied.size > 0 ? "denied" : "ok";
    } catch (thrown) {
      detail = PosternError.from(thrown).message;
      if (this.#startedAt === undefined) status = "interrupted";
    }
    const ended_at = Date.now();
    const entry = {
      name,
      agent,
      principal: speaker,
      detail: `run=${run.id} conversation=${conversationId}: ${detail}`,
      durationMs: ended_at - run.started_at,
    };
    try {
      const outcome = status === "ok" || status === "denied" ? status : "error";
      await audit.record({ category: "schedule", via: "schedule", status: outcome, ...entry });
    } finally {
      // Stored last, so that once a run shows as ended the next one can start.
      await db.updateTable("schedule_runs").set({ status, detail, ended_at }).where("id", "=", run.id).execute();
    }
  }
}
