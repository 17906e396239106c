import {
  type Answering,
  Cancellation,
  hasScope,
  type Invocation,
  mayUseAgent,
  type Peers,
  PosternError,
  type Principal,
  settlesWithin,
} from "@postern/core";
import type { TurnResult, TurnServices } from "../turn/turn.js";
import { reportOf, type TurnReport } from "../turn/turn-report.js";
import { type ActiveJobs, type JobState, MAX_STOP_WAIT_MS, type TurnJob } from "./active-jobs.js";
import type { Conversations } from "./conversations.js";
import type { LoggedEvent } from "./turn-log.js";
import type { TurnOutcome, TurnOutcomes } from "./turn-outcomes.js";
import type { TurnGuards } from "./turn-queue.js";

interface LiveTurnsOptions extends Pick<TurnServices, "policy">, Pick<TurnGuards, "permits"> {
  peers: Peers | undefined;
  jobs: ActiveJobs;
  outcomes: TurnOutcomes;
  conversations: Conversations;
}

interface TurnAddress {
  conversation_id: string;
  turn_id?: string | undefined;
}

/** What the replica that has a turn sends to a follower. */
interface Batch {
  events: (LoggedEvent | { type: "conversation"; [field: string]: unknown })[];
  taintedBy: string | undefined;
}

interface Progress extends TurnReport {
  status: TurnResult["status"] | "running" | "awaiting_approval" | "idle";
  reply: string;
  approval_ids: string[];
}

export type JoinOutput = Progress &
  Partial<Pick<TurnOutcome, "ended">> & { conversation_id: string; agent: string; events?: Batch["events"] };

const FOLLOW = "follow turn";
const STOP = "stop turn";
const CHECK_ACCESS_MS = 1000;
const IDLE: Progress = { status: "idle", reply: "", approval_ids: [], ...reportOf(undefined) };

/** A schedule's owner is its runs' speaker, but is sent nothing of them. */
const sentMessage = (turn: JobState, { id }: Principal): boolean => turn.speakerId === id && !turn.run;

function progressOf({ turn }: TurnJob): Progress {
  const approval_ids = [...(turn?.awaited ?? [])];
  const status = approval_ids.length > 0 ? "awaiting_approval" : "running";
  return { status, reply: "", approval_ids, ...reportOf(turn) };
}

/** Joins and stops the turns that are under way, on whichever replica has them. */
export class LiveTurns {
  readonly #options: LiveTurnsOptions;

  constructor(options: LiveTurnsOptions) {
    this.#options = options;
    options.peers?.on<[string, boolean]>(FOLLOW, ([id, toEnd], answering) => this.#followHere(id, toEnd, answering));
    options.peers?.on<[string, string]>(STOP, ([id, by]) => this.#stopHere(id, by));
  }

  /** A caller that streams gets the events so far, and then the rest. Any other gets the events so far, at once. */
  async join(address: TurnAddress, { principal, emit, cancellation: hangUp }: Invocation): Promise<JoinOutput> {
    const { peers, policy, permits } = this.#options;
    const { conversation_id } = address;
    const { turn, agent } = await this.#find(address, principal, "sessions:read");
    if (!turn) return this.#ended(address, agent, principal);

    const cancellation = new Cancellation();
    hangUp?.onCancel((reason) => cancellation.cancel(reason));
    const checkAccess = (): void => {
      if (permits(principal.id, "sessions:read", agent)) return;
      if (sentMessage(turn, principal) && permits(principal.id, "chat", agent)) return;
      cancellation.cancel(new PosternError("forbidden", `"${principal.name}" may no longer read this conversation.`));
    };
    const events: Batch["events"] = [];
    const onEvent = (batch: Batch): void => {
      checkAccess();
      if (cancellation.reason) return;
      if (batch.taintedBy) policy.taint(principal, batch.taintedBy);
      for (const event of batch.events) emit ? emit(event) : events.push(event);
    };
    const checker = setInterval(checkAccess, CHECK_ACCESS_MS).unref();
    const toEnd = emit !== undefined;
    const following =
      peers && turn.replica !== peers.id
        ? peers.ask<Progress, Batch>(turn.replica, FOLLOW, [turn.id, toEnd], { onEvent, cancellation })
        : this.#followHere(turn.id, toEnd, { emit: async (batch) => onEvent(batch as Batch), cancellation });
    const progress = await following.finally(() => clearInterval(checker));
    if (cancellation.reason) throw cancellation.reason;
    if (progress.status === "idle") return this.#ended({ conversation_id, turn_id: turn.id }, agent, principal);
    return { conversation_id, agent, ...progress, ...(!emit && { events }) };
  }

  /** Returns whether there was a turn to stop. Its pending approvals are cancelled with it. */
  async stop(address: TurnAddress, principal: Principal): Promise<boolean> {
    const { peers } = this.#options;
    const { turn } = await this.#find(address, principal, "sessions:write");
    if (!turn) return false;
    if (peers && turn.replica !== peers.id) return peers.ask(turn.replica, STOP, [turn.id, principal.name]);
    return this.#stopHere(turn.id, principal.name);
  }

  /** How the named turn ended, or else the last one. Without `sessions:read`, only of the principal's own. */
  async #ended({ conversation_id, turn_id }: TurnAddress, agent: string, principal: Principal): Promise<JoinOutput> {
    const { jobs, outcomes, conversations, policy } = this.#options;
    const speakerId = hasScope(principal, "sessions:read") ? undefined : principal.id;
    const outcome = await outcomes.last(conversation_id, { turnId: turn_id, speakerId });
    // A turn that has begun since the caller looked has no outcome yet, like one that a crash cut off.
    if (outcome?.ended.error && (await jobs.states()).some(({ id }) => id === outcome.ended.turn_id))
      return { conversation_id, agent, ...IDLE, status: "running" };
    const taintedBy = outcome?.reply && (await conversations.find(conversation_id))?.marked_by;
    if (taintedBy) policy.taint(principal, taintedBy);
    return { conversation_id, agent, ...IDLE, ...outcome };
  }

  /** The named turn, or else the one at the head of the queue. Only its sender may have it without `scope`. */
  async #find(
    { conversation_id, turn_id }: TurnAddress,
    principal: Principal,
    scope: "sessions:read" | "sessions:write",
  ): Promise<{ turn: JobState | undefined; agent: string }> {
    const { jobs, conversations } = this.#options;
    const candidates = (await jobs.states()).filter(
      ({ id, conversationId, agent }) =>
        conversationId === conversation_id && agent && mayUseAgent(principal, agent) && id === (turn_id ?? id),
    );
    const turn = candidates.find(({ begun }) => begun) ?? candidates[0];
    // A new conversation is stored only once its first turn has begun.
    const { agent, owner_id } = turn
      ? { agent: turn.agent as string, owner_id: null }
      : await conversations.get(conversation_id, principal.agents);
    const isOwn = hasScope(principal, "chat") && (turn ? sentMessage(turn, principal) : owner_id === principal.id);
    if (isOwn || hasScope(principal, scope)) return { turn, agent };
    throw new PosternError("forbidden", `A turn that was not begun with this key needs the scope "${scope}".`);
  }

  async #followHere(id: string, toEnd: boolean, { emit, cancellation }: Answering): Promise<Progress> {
    const job = this.#options.jobs.turnNamed(id);
    if (!job) return IDLE;
    const { conversationId: conversation_id, agent, message, afterMessageId: after_message_id } = job;
    const opening: Batch["events"] = [
      { type: "conversation", conversation_id, agent, turn_id: id, message, after_message_id },
    ];
    const send = (events: LoggedEvent[]): Promise<void> =>
      emit({ events: [...opening.splice(0), ...events], taintedBy: job.transcript?.taintedBy } satisfies Batch);
    if (!toEnd) {
      const progress = progressOf(job);
      await send(job.log.soFar());
      return progress;
    }
    await job.log.follow(send, cancellation);
    const { status, reply } = await job.done;
    return { ...progressOf(job), status, reply };
  }

  async #stopHere(id: string, by: string): Promise<boolean> {
    const job = this.#options.jobs.turnNamed(id);
    if (!job) return false;
    job.cancellation.cancel(new PosternError("cancelled", `"${by}" asked the turn to stop.`));
    await settlesWithin(job.done, MAX_STOP_WAIT_MS);
    return true;
  }
}
