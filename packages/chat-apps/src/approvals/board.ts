import type { ApprovalRow } from "@postern/approvals";
import { PosternError } from "@postern/core";
import type { Message } from "../chat-api.js";
import type { AppContext } from "../context.js";
import type { PostRow } from "../tables.js";
import { pause, retryDelay } from "../waiting.js";
import { cardOf, headlineOf, summaryOf } from "./card.js";
import { FloodControl } from "./flood.js";

/** How often a summary may change, and how often gathered calls are looked at again. */
const SUMMARY_EVERY_MS = 1500;
const IDLE_MS = 3_600_000;
/** Lets a burst of changes be handled as one, off the path of the call that made them. */
const SETTLE_MS = 20;

type Post = Omit<PostRow, "app">;

/** One request that brings the chat closer to the queue. */
interface Step {
  key: string;
  run(): Promise<void>;
}

/**
 * Keeps a chat in step with the approval queue. It compares the two instead of sending a message for each event, so
 * whatever happened during an outage, a restart or another replica's lead is made up for in the same way.
 */
export class ApprovalBoard {
  readonly #context: AppContext;
  readonly #signal: AbortSignal;
  readonly #posts: Set<Post>;
  readonly #flood = new FloodControl<ApprovalRow>();
  readonly #sleepers = new Set<AbortController>();
  #summarisedAt = Number.NEGATIVE_INFINITY;

  /** `posts` are the stored cards and summaries. The board runs until `signal` is aborted. */
  constructor(context: AppContext, posts: Post[], signal: AbortSignal) {
    this.#context = context;
    this.#posts = new Set(posts);
    this.#signal = signal;
  }

  async run(): Promise<void> {
    const unsubscribe = this.#context.queue.onChange(() => this.wake());
    this.#signal.addEventListener("abort", () => this.wake());
    // Posts and edits have separate rate limits, so neither waits for the other.
    await Promise.all([this.#work(() => this.#postSteps()), this.#work(() => this.#editSteps())]);
    unsubscribe();
  }

  wake(): void {
    for (const sleeper of this.#sleepers) sleeper.abort();
    this.#sleepers.clear();
  }

  async #work(stepsOf: () => Step[]): Promise<void> {
    /** In the order of their last failure. Only these wait for a retry, so one that the app refuses holds up no other. */
    let failed: string[] = [];
    let [failures, retryAt] = [0, 0];
    while (!this.#signal.aborted) {
      const [step] = stepsOf().sort((one, other) => failed.indexOf(one.key) - failed.indexOf(other.key));
      if (!step) [failed, failures] = [[], 0];
      const wait = step ? (failed.includes(step.key) ? retryAt - performance.now() : 0) : IDLE_MS;
      if (!step || wait > 0) {
        await this.#sleep(wait);
        continue;
      }
      failed = failed.filter((key) => key !== step.key);
      try {
        await step.run();
      } catch (thrown) {
        if (this.#signal.aborted) return;
        if (failures++ === 0)
          this.#context.warn("A held call's message could not be sent, and will be tried again", thrown);
        failed.push(step.key);
        retryAt = performance.now() + retryDelay(failures, thrown);
      }
    }
  }

  async #sleep(ms: number): Promise<void> {
    const sleeper = new AbortController();
    this.#sleepers.add(sleeper);
    await pause(this.#summary() ? Math.min(ms, SUMMARY_EVERY_MS) : ms, sleeper.signal);
    this.#sleepers.delete(sleeper);
    await pause(SETTLE_MS, this.#signal);
  }

  #summary(): Post | undefined {
    return [...this.#posts].find(({ kind }) => kind === "summary");
  }

  #sorted(chat: string | undefined): { toPost: ApprovalRow[]; gathered: ApprovalRow[] } {
    const pending = chat ? this.#context.queue.unused().filter(({ status }) => status === "pending") : [];
    const cards = [...this.#posts].filter((post) => post.chat === chat);
    return this.#flood.sort(pending, new Map(cards.map((post) => [post.approval_id ?? "", post.posted_at])));
  }

  #postSteps(): Step[] {
    const chat = this.#context.settings().approvals_to;
    if (!chat) return [];
    const { toPost, gathered } = this.#sorted(chat);
    const steps = toPost.map(({ id }) => ({ key: id, run: () => this.#postCard(chat, id) }));
    if (gathered.length === 0 || this.#summary()) return steps;
    return [...steps, { key: "summary", run: () => this.#postSummary(chat, gathered) }];
  }

  #editSteps(): Step[] {
    const unused = new Map(this.#context.queue.unused().map((approval) => [approval.id, approval]));
    const steps = [...this.#posts].flatMap((post) => {
      const approval = unused.get(post.approval_id ?? "");
      if (post.kind !== "card" || (approval && headlineOf(approval) === post.shown)) return [];
      return { key: post.message_id, run: () => this.#updateCard(post) };
    });
    const summary = this.#summary();
    if (!summary || performance.now() - this.#summarisedAt < SUMMARY_EVERY_MS) return steps;
    const { approvals_to } = this.#context.settings();
    const gathered = summary.chat === approvals_to ? this.#sorted(approvals_to).gathered : [];
    const message = summaryOf(gathered, this.#context);
    const shown = JSON.stringify(message);
    if (shown === summary.shown) return steps;
    const run = (): Promise<void> => {
      this.#summarisedAt = performance.now();
      return this.#edit(summary, message, shown, gathered.length === 0);
    };
    return [...steps, { key: "summary", run }];
  }

  async #postCard(chat: string, id: string): Promise<void> {
    const approval = await this.#context.queue.get(id);
    const post = { chat, kind: "card", approval_id: id, shown: headlineOf(approval) } as const;
    await this.#post(post, cardOf(approval, this.#context));
  }

  #postSummary(chat: string, gathered: ApprovalRow[]): Promise<void> {
    const message = summaryOf(gathered, this.#context);
    return this.#post({ chat, kind: "summary", approval_id: null, shown: JSON.stringify(message) }, message);
  }

  async #post(about: Omit<Post, "message_id" | "posted_at">, message: Message): Promise<void> {
    const message_id = await this.#context.outbox.post(about.chat, message, this.#signal);
    const post = { ...about, message_id, posted_at: Date.now() };
    this.#posts.add(post);
    await this.#context.records.save(post);
    // The call may have been decided meanwhile.
    this.wake();
  }

  async #updateCard(post: Post): Promise<void> {
    const approval = await this.#context.queue.get(post.approval_id as string).catch((thrown: unknown) => {
      if (!(thrown instanceof PosternError && thrown.code === "not_found")) throw thrown;
    });
    if (!approval) return this.#edit(post, { text: "This call is no longer waiting." }, "", true);
    const isLast = approval.status !== "pending" && approval.status !== "approved";
    return this.#edit(post, cardOf(approval, this.#context), headlineOf(approval), isLast);
  }

  async #edit(post: Post, message: Message, shown: string, isLast: boolean): Promise<void> {
    const { outbox, records } = this.#context;
    if (shown !== post.shown) await outbox.edit(post.chat, post.message_id, message, this.#signal);
    post.shown = shown;
    await (isLast ? records.forget(post) : records.save(post));
    if (!isLast) return;
    this.#posts.delete(post);
    this.wake();
  }
}
