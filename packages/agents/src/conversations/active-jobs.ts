import {
  type AccessChange,
  type Cancellation,
  hasScope,
  mayUseAgent,
  type Peers,
  PosternError,
  type Principal,
  settlesWithin,
} from "@postern/core";
import type { Turn, TurnResult } from "../turn/turn.js";
import type { Transcript } from "./messages.js";
import type { TurnLog } from "./turn-log.js";

/** Work on one conversation: queued, or under way. */
export interface Job<Result> {
  readonly id: string;
  readonly conversationId: string;
  readonly speakerId: string;
  readonly cancellation: Cancellation;
  readonly done: Promise<Result>;
  /** Set for a turn, from when it is queued. */
  agent?: string;
  turn?: Turn;
  /** The schedule whose run this is. */
  schedule?: string | null | undefined;
  run?: string | undefined;
}

export interface TurnJob extends Job<ChatResult> {
  readonly message: string;
  readonly log: TurnLog;
  /** Set, like `afterMessageId`, once the turn has begun. */
  transcript?: Transcript;
  /** The last message that was stored before the turn, or 0. */
  afterMessageId?: number;
}

/** A job as other replicas are told of it. */
export interface JobState extends Pick<Job<unknown>, "id" | "conversationId" | "speakerId" | "run"> {
  replica: string;
  agent: string | undefined;
  begun: boolean;
  approvalIds: string[];
}

export type ChatResult = TurnResult & { taintedBy: string | undefined };

/** The state of each conversation that is not idle. */
export type Activity = Map<string, "running" | "awaiting_approval">;

const ACTIVITY = "activity";
const CLEARED = "conversation cleared";
const SCHEDULE_ENDED = "schedule ended";
export const MAX_STOP_WAIT_MS = 2000;

/** The jobs that are queued or under way here: reports them to other replicas, and stops them. */
export class ActiveJobs {
  readonly #peers: Peers | undefined;
  readonly #jobs = new Set<Job<unknown>>();

  constructor(peers: Peers | undefined) {
    this.#peers = peers;
    peers?.on(ACTIVITY, () => this.#statesHere());
    peers?.on<string>(CLEARED, (id) => this.#stopIn(id));
    peers?.on<[string, string]>(SCHEDULE_ENDED, ([name, how]) => this.#stopRunsHere(name, how));
  }

  add(job: Job<unknown>): void {
    this.#jobs.add(job);
  }

  delete(job: Job<unknown>): void {
    this.#jobs.delete(job);
  }

  countOf(speakerId: string): number {
    return [...this.#jobs].filter((job) => job.speakerId === speakerId).length;
  }

  allDone(): Promise<unknown> {
    return Promise.allSettled([...this.#jobs].map(({ done }) => done));
  }

  /** The queued and running work of every replica. */
  async states(): Promise<JobState[]> {
    const elsewhere = (await this.#peers?.askAll<JobState[]>(ACTIVITY)) ?? [];
    return [this.#statesHere(), ...elsewhere].flat();
  }

  async activity(): Promise<Activity> {
    const activity: Activity = new Map();
    for (const { conversationId: id, approvalIds } of await this.states())
      if (approvalIds.length > 0) activity.set(id, "awaiting_approval");
      else if (!activity.has(id)) activity.set(id, "running");
    return activity;
  }

  jobsOf(conversationId: string): Job<unknown>[] {
    return [...this.#jobs].filter((job) => job.conversationId === conversationId);
  }

  turnNamed(id: string): TurnJob | undefined {
    return [...this.#jobs].find((job): job is TurnJob => job.id === id && "log" in job);
  }

  /** Stops a schedule's run on any replica, which also cancels its held calls. */
  async stopRunsOf(schedule: string, how: "deleted" | "disabled"): Promise<void> {
    await Promise.all([this.#stopRunsHere(schedule, how), this.#peers?.askAll(SCHEDULE_ENDED, [schedule, how])]);
  }

  /** Stops a conversation's work on every replica, as it is about to be cleared. */
  async stopAllIn(conversationId: string): Promise<void> {
    await this.#peers?.askAll(CLEARED, conversationId);
    this.#stopIn(conversationId);
  }

  cancel(reason: PosternError, which: (job: Job<unknown>) => boolean = () => true): void {
    for (const job of this.#jobs) if (which(job)) job.cancellation.cancel(reason);
  }

  /** Stops the turns of agents that were removed, or that have lost some access or their tier. */
  stopIfAccessLost(): void {
    for (const { turn } of this.#jobs) turn?.stopIfAccessLost();
  }

  /** Stops the turns that were asked for by a key or person who may no longer chat with that agent. */
  stopIfSpeakerLostAccess(changes: readonly AccessChange[]): void {
    const mayChat = (principal: Principal, agent: string): boolean =>
      hasScope(principal, "chat") && mayUseAgent(principal, agent);
    for (const { speakerId, agent, schedule, cancellation } of this.#jobs) {
      const change = changes.find(({ before }) => before.id === speakerId);
      if (change && agent && !schedule && mayChat(change.before, agent) && !mayChat(change.after, agent))
        cancellation.cancel(
          new PosternError("cancelled", `"${change.after.name}" may no longer chat with "${agent}".`),
        );
    }
  }

  #statesHere(): JobState[] {
    const replica = this.#peers?.id ?? "";
    return [...this.#jobs].map(({ id, conversationId, speakerId, agent, run, turn }) => {
      const approvalIds = [...(turn?.awaited ?? [])];
      return { id, conversationId, speakerId, agent, run, replica, begun: turn !== undefined, approvalIds };
    });
  }

  async #stopRunsHere(schedule: string, how: string): Promise<void> {
    const runs = [...this.#jobs].filter((job) => job.schedule === schedule);
    for (const { cancellation } of runs)
      cancellation.cancel(new PosternError("cancelled", `The schedule "${schedule}" was ${how}.`));
    await settlesWithin(Promise.allSettled(runs.map(({ done }) => done)), MAX_STOP_WAIT_MS);
  }

  #stopIn(id: string): void {
    this.cancel(new PosternError("cancelled", "The conversation was cleared."), (job) => job.conversationId === id);
  }
}
