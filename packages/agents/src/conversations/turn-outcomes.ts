import { PosternError } from "@postern/core";
import type { Store } from "@postern/store";
import type { Database } from "../tables.js";
import type { TurnResult } from "../turn/turn.js";
import { reportOf, type TurnReport } from "../turn/turn-report.js";
import type { ChatResult, TurnJob } from "./active-jobs.js";

export interface TurnOutcome extends TurnReport {
  reply: string;
  ended: { turn_id: string; status: TurnResult["status"] | "failed"; error?: string };
}

const failureOf = (turn_id: string, error: string) => ({
  reply: "",
  ended: { turn_id, status: "failed" as const, error },
});

/** Keeps how each message's turn ended, for a sender who was no longer waiting by then. */
export class TurnOutcomes {
  readonly #db: Database;
  readonly #store: Store;

  constructor(db: Database, store: Store) {
    this.#db = db;
    this.#store = store;
  }

  /** Takes the turn. Its row is written first, so that after a crash an earlier turn does not pass for the last. */
  async record(job: TurnJob, take: () => Promise<ChatResult>): Promise<ChatResult> {
    await this.#insert(job);
    const result = await take().catch(async (thrown: unknown) => {
      await this.#fail(job, thrown);
      throw thrown;
    });
    await this.#end(job, { reply: result.reply, ended: { turn_id: job.id, status: result.status } });
    return result;
  }

  /** For a turn that was stopped in the queue. */
  async recordDropped(job: TurnJob, reason: unknown): Promise<void> {
    await this.#insert(job);
    await this.#fail(job, reason);
  }

  /** The last of a conversation's turns that fits. Call it when none is under way. */
  async last(
    conversationId: string,
    { turnId, speakerId }: { turnId: string | undefined; speakerId: string | undefined },
  ): Promise<TurnOutcome | undefined> {
    let query = this.#db.selectFrom("turns").selectAll().where("conversation_id", "=", conversationId);
    if (turnId !== undefined) query = query.where("turn_id", "=", turnId);
    if (speakerId !== undefined) query = query.where("speaker_id", "=", speakerId);
    const row = await query.orderBy("id", "desc").limit(1).executeTakeFirst();
    if (!row) return undefined;
    if (row.outcome) return JSON.parse(row.outcome);
    return { ...reportOf(undefined), ...failureOf(row.turn_id, "The gateway stopped during this turn.") };
  }

  clear(conversationId: string): Promise<unknown> {
    return this.#db.deleteFrom("turns").where("conversation_id", "=", conversationId).execute();
  }

  #insert({ id: turn_id, conversationId: conversation_id, speakerId: speaker_id }: TurnJob): Promise<unknown> {
    return this.#store.append([
      this.#db.insertInto("turns").values({ turn_id, conversation_id, speaker_id }).compile(),
    ]);
  }

  #end(job: TurnJob, how: Pick<TurnOutcome, "reply" | "ended">): Promise<unknown> {
    const outcome = JSON.stringify({ ...reportOf(job.turn), ...how });
    return this.#store.append([this.#db.updateTable("turns").set({ outcome }).where("turn_id", "=", job.id).compile()]);
  }

  #fail(job: TurnJob, thrown: unknown): Promise<unknown> {
    return this.#end(job, failureOf(job.id, PosternError.from(thrown).message));
  }
}
