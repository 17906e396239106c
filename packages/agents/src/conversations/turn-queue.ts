import { randomBytes } from "node:crypto";
import {
  Cancellation,
  hasScope,
  PosternError,
  type Principal,
  type Scope,
  settlesWithin,
  TIERS,
  type Tier,
  type Via,
} from "@postern/core";
import type { Store } from "@postern/store";
import type { Spend } from "../model/costs.js";
import { fallbacksOf, modelOf } from "../model/model.js";
import type { ConversationRow } from "../tables.js";
import type { Setup } from "../turn/setup.js";
import type { TurnTrigger } from "../turn/skill-selection.js";
import { Turn, type TurnEvent, type TurnServices } from "../turn/turn.js";
import { ActiveJobs, type ChatResult, type Job, type TurnJob } from "./active-jobs.js";
import { summaryOf } from "./compaction.js";
import type { Conversations, StoredMessage } from "./conversations.js";
import { unstoredTranscript } from "./messages.js";
import { TurnLog } from "./turn-log.js";
import type { TurnOutcomes } from "./turn-outcomes.js";

/** What decides whether a turn may start or go on. */
export interface TurnGuards {
  /** Throws during an emergency stop. */
  checkOpen(): void;
  /** Whether that principal's key still works. */
  isLive(principalId: string): boolean;
  /** Whether that principal still has the scope, for that agent. */
  permits(principalId: string, scope: Scope, agent: string): boolean;
}

export interface TurnQueueOptions extends TurnServices, TurnGuards {
  store: Store;
  conversations: Conversations;
  outcomes: TurnOutcomes;
  setupOf(agent: string): Promise<Setup>;
  /** Deletes what else is kept for a conversation that is being cleared. */
  onCleared(conversationId: string): Promise<void>;
}

export interface ChatRequest extends TurnTrigger {
  conversationId: string;
  agent: string;
  /** Who sent the message. If it starts a conversation, they own that conversation unless `shared` is set. */
  speaker: Pick<Principal, "id" | "name">;
  shared?: boolean;
  /** Other principals that led to the turn, such as a schedule's authors. */
  alsoCausedBy?: readonly string[];
  /** Called when the turn reaches the head of the queue. Throws if the speaker may not continue the conversation. */
  admit?(conversation: ConversationRow): void;
  /** The source of the speaker's taint, which the message passes on to the conversation. */
  taintedBy?: string | undefined;
  /** Used only if it is lower than the agent's own tier. */
  tier?: Tier | null;
  run?: string;
  /** Only reads are run, and the conversation is not stored. */
  dryRun?: boolean;
  via: Via;
  onEvent?(event: TurnEvent): void;
}

const CHECK_SPEAKER_MS = 1000;

const lockOf = (conversationId: string): string => `conversation ${conversationId}`;

export const newConversationId = (): string => `conv_${randomBytes(8).toString("hex")}`;

/** Throws unless the principal began the conversation, or has `sessions:write`. */
export function checkMayContinue(conversation: Pick<ConversationRow, "id" | "owner_id">, principal: Principal): void {
  if (conversation.owner_id === principal.id || hasScope(principal, "sessions:write")) return;
  throw new PosternError(
    "forbidden",
    `The conversation "${conversation.id}" was not begun with this key. Continuing it needs the scope "sessions:write".`,
  );
}

/** Queues turns, compactions and clears, so that each conversation has one at a time across all replicas. */
export class TurnQueue {
  readonly jobs: ActiveJobs;
  readonly #options: TurnQueueOptions;
  #closed = false;

  constructor(options: TurnQueueOptions) {
    this.#options = options;
    this.jobs = new ActiveJobs(options.store.peers);
  }

  /** Ends the turns that were left half done by a gateway that stopped. */
  async recover(): Promise<void> {
    const { store, conversations } = this.#options;
    for (const id of await conversations.busy()) {
      const lock = await store.locks.tryTake(lockOf(id));
      if (lock) await conversations.recover(id).finally(lock.release);
    }
  }

  start(request: ChatRequest): TurnJob {
    this.#options.checkOpen();
    const { conversationId, speaker, schedule, agent, run, message } = request;
    const outcomes = request.dryRun || run ? undefined : this.#options.outcomes;
    const work = (): Promise<ChatResult> => {
      // Polled, because no event fires when an idle key or user, such as a schedule's owner, loses access.
      const check = (): void => {
        if (!this.#options.isLive(speaker.id))
          job.cancellation.cancel(new PosternError("cancelled", `The key "${speaker.name}" no longer works.`));
        else if (schedule && !this.#options.permits(speaker.id, "schedules:write", request.agent))
          job.cancellation.cancel(
            new PosternError("cancelled", `"${speaker.name}" may no longer schedule "${request.agent}".`),
          );
      };
      const checker = setInterval(check, CHECK_SPEAKER_MS).unref();
      const take = (): Promise<ChatResult> => this.#takeTurn(request, job);
      return (outcomes?.record(job, take) ?? take()).finally(() => clearInterval(checker));
    };
    const queued = this.#enqueue(conversationId, speaker.id, work, (reason) => outcomes?.recordDropped(job, reason));
    const log = new TurnLog((id) => job.turn?.awaited.has(id) ?? false);
    const job: TurnJob = Object.assign(queued, { agent, schedule, run, message, log });
    void Promise.allSettled([job.done]).then(() => log.end());
    return job;
  }

  /** Cancels the conversation's running and queued work, then deletes its messages. */
  async clear(id: string, principal: Principal): Promise<number> {
    await this.jobs.stopAllIn(id);
    return this.#enqueue(id, principal.id, async () => {
      await this.#options.onCleared(id);
      await this.#options.outcomes.clear(id);
      return this.#options.conversations.clear(id);
    }).done;
  }

  /** Replaces the messages with a summary by the model. Nothing changes unless the summary is complete. */
  compact(
    { id, agent }: ConversationRow,
    principal: Principal,
    via: Via,
  ): Job<{ compacted: number; summary: string; spend: Spend }> {
    const { conversations, models, config, setupOf } = this.#options;
    return this.#enqueue(id, principal.id, async ({ cancellation }) => {
      const messages = await conversations.messages(id);
      if (messages.length < 2) throw new PosternError("conflict", `"${id}" is too short to compact.`);
      const settings = (await setupOf(agent)).agent;
      const { summary, spend } = await summaryOf(messages, models, {
        agent: settings,
        model: modelOf(settings, config()),
        fallbacks: fallbacksOf(settings, config()),
        purpose: `compaction of ${id}`,
        labels: { conversation: id, schedule: null, run: null, skill: null },
        principal,
        via,
        cancellation,
      });
      await conversations.replaceWith(id, summary);
      return { compacted: messages.length, summary, spend };
    });
  }

  /** Lets running turns finish within `shutdown_timeout`. Queued turns, and those that await approval, stop at once. */
  async close(): Promise<void> {
    const reason = new PosternError("unavailable", "The gateway is shutting down.");
    this.#closed = true;
    this.jobs.cancel(reason, ({ turn }) => !turn || turn.awaited.size > 0);
    await settlesWithin(this.jobs.allDone(), this.#options.limits.shutdown_timeout);
    this.jobs.cancel(reason);
    await this.jobs.allDone();
  }

  /** `onDropped` is awaited if the job ends before its work has begun. */
  #enqueue<Result>(
    conversationId: string,
    speakerId: string,
    work: (job: Job<Result>) => Promise<Result>,
    onDropped?: (reason: unknown) => Promise<void> | undefined,
  ): Job<Result> {
    if (this.#closed) throw new PosternError("unavailable", "The gateway is shutting down.");
    const max = this.#options.limits.calls_per_key;
    if (this.jobs.countOf(speakerId) >= max) {
      throw new PosternError("rate_limited", `This key already has ${max} turns under way (limits.calls_per_key).`, {
        retryAfterSeconds: 1,
      });
    }
    const cancellation = new Cancellation();
    const ahead = Promise.allSettled(this.jobs.jobsOf(conversationId).map(({ done }) => done));
    let hasBegun = false;
    const begin = (lost: Cancellation): Promise<Result> => {
      hasBegun = true;
      lost.onCancel((reason) => cancellation.cancel(reason));
      return work(job);
    };
    const done = cancellation
      .race(ahead)
      .then(() => this.#options.store.locks.with(lockOf(conversationId), begin, cancellation))
      .catch(async (thrown: unknown) => {
        if (!hasBegun) await onDropped?.(thrown);
        throw thrown;
      })
      .finally(() => this.jobs.delete(job));
    const job: Job<Result> = {
      id: `turn_${randomBytes(8).toString("hex")}`,
      conversationId,
      speakerId,
      cancellation,
      done,
    };
    this.jobs.add(job);
    return job;
  }

  async #takeTurn(request: ChatRequest, job: TurnJob): Promise<ChatResult> {
    const { conversations, setupOf } = this.#options;
    const { conversationId: id, agent, speaker, shared, message, dryRun } = request;
    const found = await conversations.find(id);
    if (found) request.admit?.(found);
    if (found && found.agent !== agent)
      throw new PosternError(
        "conflict",
        `The conversation "${id}" is with the agent "${found.agent}". Use another for "${agent}".`,
      );
    const causedBy = [
      ...new Set([...JSON.parse(found?.speakers ?? "[]"), speaker.id, ...(request.alsoCausedBy ?? [])]),
    ];
    const now = Date.now();
    const begun = {
      id,
      agent,
      owner_id: shared ? null : speaker.id,
      owner: shared ? null : speaker.name,
      marked_by: null,
      busy: 0,
      created_at: now,
      updated_at: now,
    };
    const transcript = dryRun
      ? unstoredTranscript([])
      : await conversations.transcriptOf({
          ...(found ?? begun),
          title: found?.title || [...message.slice(0, 160)].slice(0, 80).join(""),
          speakers: JSON.stringify(causedBy),
        });
    transcript.taintedBy ??= request.taintedBy;
    job.transcript = transcript;
    job.afterMessageId = (transcript.messages.at(-1) as StoredMessage | undefined)?.id ?? 0;

    const setup = await setupOf(agent);
    job.turn = new Turn(this.#options, {
      ...request,
      setup,
      transcript,
      causedBy,
      askedBy: speaker.name,
      tier: TIERS.find((tier) => tier === request.tier || tier === setup.agent.session_tier) as Tier,
      labels: { conversation: dryRun ? null : id, schedule: request.schedule ?? null, run: request.run ?? null },
      cancellation: job.cancellation,
      onEvent(event) {
        job.log.add(event);
        request.onEvent?.(event);
      },
    });
    // The config may have been reloaded while `setupOf` was reading the agent's skills.
    job.turn.stopIfAccessLost();
    try {
      return { ...(await job.turn.run()), taintedBy: transcript.taintedBy };
    } finally {
      await conversations.release(id);
    }
  }
}
