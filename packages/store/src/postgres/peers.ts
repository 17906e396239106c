import { randomUUID } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type Answering,
  type Asking,
  Cancellation,
  type ErrorCode,
  type Logger,
  type Peers,
  PosternError,
  Serial,
} from "@postern/core";
import { type Kysely, sql } from "kysely";
import type { Sealer, Store } from "../store.js";
import type { Feed, Member } from "./feed.js";
import { Records } from "./records.js";

export interface PeersOptions {
  id: string;
  db: Kysely<unknown>;
  feed: Feed;
  logger: Logger;
  watch: Store["watch"];
}

type Message = { from: string; body?: unknown } & (
  | { kind: "tell"; topic: string }
  | { kind: "ask"; topic: string; call: string; pid: number }
  | { kind: "event" | "cancel"; call: string }
  | { kind: "answer"; call: string; error?: { code: ErrorCode; message: string } }
);

interface Asked {
  of: Member;
  onEvent(event: unknown): void;
  resolve(answer: unknown): void;
  reject(error: PosternError): void;
}

/** A NOTIFY payload must be under 8,000 bytes. A longer message is stored, and the payload carries its key. */
const MAX_NOTICE = 7900;
const STORED = "stored message ";
const STORED_FOR_MS = 60_000;
const SEAL_CONTEXT = "message";

export const channelOf = (replica = "all"): string => `postern_${replica}`;

/** Messages between replicas, sent in order by NOTIFY. Encrypted, since any database user can listen and notify. */
export class PostgresPeers implements Peers {
  readonly id: string;
  readonly records: Records;
  sealWith: (sealer: Sealer) => void = () => {};
  readonly #options: PeersOptions;
  readonly #sealer = new Promise<Sealer>((resolve) => (this.sealWith = resolve));
  readonly #sent = new Serial();
  readonly #received = new Serial();
  readonly #handlers = new Map<string, (body: never, answering: Answering) => unknown>();
  readonly #asked = new Map<string, Asked>();
  readonly #answering = new Map<string, { pid: number; cancellation: Cancellation }>();

  constructor(options: PeersOptions) {
    this.id = options.id;
    this.#options = options;
    this.records = new Records(options.db, this.#sealer, options.watch);
  }

  async others(): Promise<string[]> {
    return (await this.#members()).others.map(({ id }) => id);
  }

  on<Body>(topic: string, handler: (body: Body, answering: Answering) => unknown): () => void {
    this.#handlers.set(topic, handler);
    return () => void (this.#handlers.get(topic) === handler && this.#handlers.delete(topic));
  }

  tell(topic: string, body: unknown): Promise<void> {
    return this.#send(undefined, { kind: "tell", from: this.id, topic, body });
  }

  async ask<Answer, Event>(replica: string, topic: string, body: unknown, asking?: Asking<Event>): Promise<Answer> {
    const { own, others } = await this.#members();
    const member = others.findLast(({ id }) => id === replica);
    if (member) return this.#ask(own, member, topic, body, asking);
    throw new PosternError("not_found", `The replica ${replica} has stopped.`);
  }

  async askAll<Answer>(topic: string, body?: unknown): Promise<Answer[]> {
    const { own, others } = await this.#members();
    const askOne = (member: Member): Promise<Answer | undefined> =>
      this.#ask<Answer, never>(own, member, topic, body).catch((error: PosternError) =>
        error.code === "outcome_unknown" ? undefined : Promise.reject(error),
      );
    const answers = await Promise.all(others.map(askOne));
    return answers.filter((answer) => answer !== undefined);
  }

  /** Resolves once the queued messages have been sent. */
  async allSent(): Promise<void> {
    await nextTurn();
    await this.#sent.run(() => {});
  }

  hear(notice: string): Promise<void> {
    return this.#received
      .run(async () => {
        const message = notice.startsWith(STORED)
          ? await this.records.read<Message>(notice)
          : (await this.#sealer).unseal<Message>(notice, SEAL_CONTEXT);
        if (message && message.from !== this.id) this.#take(message);
      })
      .catch((err: unknown) => this.#options.logger.warn({ err }, "A message between replicas could not be read"));
  }

  /** Fails requests to, and cancels requests from, replicas that have gone. With no `members`, that is all of them. */
  async dropAbsent(members?: () => Promise<Member[]>): Promise<void> {
    const [asked, answering] = [[...this.#asked.values()], [...this.#answering.values()]];
    const present = (await members?.()) ?? [];
    // Handle received messages first: a replica may have answered just before it left.
    if (members) await this.#received.run(() => {});
    const gone = new PosternError("outcome_unknown", "Touch was lost with another replica, which may have acted.");
    // Compared by connection: a replica that reconnects, however soon, has abandoned its requests.
    const pids = new Set(present.map(({ pid }) => pid));
    for (const { of, reject } of asked) if (!pids.has(of.pid)) reject(gone);
    for (const { pid, cancellation } of answering) if (!pids.has(pid)) cancellation.cancel(gone);
  }

  async #members(): Promise<{ own: Member; others: Member[] }> {
    const all = await this.#options.feed.members();
    return { own: all.find(({ isOwn }) => isOwn) as Member, others: all.filter(({ id }) => id !== this.id) };
  }

  #ask<Answer, Event>(
    own: Member,
    of: Member,
    topic: string,
    body: unknown,
    asking: Asking<Event> = {},
  ): Promise<Answer> {
    const [call, from] = [randomUUID(), this.id];
    return new Promise<unknown>((resolve, reject) => {
      this.#asked.set(call, { of, resolve, reject, onEvent: (event) => asking.onEvent?.(event as Event) });
      this.#send(of.id, { kind: "ask", from, pid: own.pid, call, topic, body }).catch(reject);
      asking.cancellation?.onCancel((reason) => {
        if (this.#asked.has(call)) this.#send(of.id, { kind: "cancel", from, call }).catch(() => {});
        reject(reason);
      });
    }).finally(() => this.#asked.delete(call)) as Promise<Answer>;
  }

  #take(message: Message): void {
    if (message.kind === "tell" || message.kind === "ask") {
      this.#answer(message).catch((err: unknown) =>
        this.#options.logger.warn({ err, topic: message.topic }, "Another replica could not be answered"),
      );
    } else if (message.kind === "cancel")
      this.#answering.get(message.call)?.cancellation.cancel(new PosternError("cancelled", "The client hung up."));
    else if (message.kind !== "answer") this.#asked.get(message.call)?.onEvent(message.body);
    else if (!message.error) this.#asked.get(message.call)?.resolve(message.body);
    else this.#asked.get(message.call)?.reject(new PosternError(message.error.code, message.error.message));
  }

  async #answer(message: Message & { topic: string }): Promise<void> {
    const { from, topic, body } = message;
    const cancellation = new Cancellation();
    const handle = async (emit: Answering["emit"]): Promise<unknown> =>
      this.#handlers.get(topic)?.(body as never, { emit, cancellation });
    if (message.kind !== "ask") return void (await handle(async () => {}));

    const head = { from: this.id, call: message.call };
    this.#answering.set(head.call, { pid: message.pid, cancellation });
    const outcome = await handle((event) => this.#send(from, { ...head, kind: "event", body: event })).then(
      (answer) => ({ body: answer }),
      (thrown) => {
        const { code, message } = PosternError.reported(thrown, this.#options.logger, { topic });
        return { error: { code, message } };
      },
    );
    this.#answering.delete(head.call);
    // The asker waits while this replica's feed is up. If the answer can't be sent, drop the feed to end that wait.
    await this.#send(from, { ...head, kind: "answer", ...outcome }).catch((cause) => this.#options.feed.reset(cause));
  }

  #send(to: string | undefined, message: Message): Promise<void> {
    return this.#sent.run(async () => {
      let notice = await (await this.#sealer).seal(message, SEAL_CONTEXT);
      if (notice.length > MAX_NOTICE) {
        notice = STORED + randomUUID();
        await this.records.create(notice, message, Date.now() + STORED_FOR_MS);
      }
      await sql`select pg_notify(${channelOf(to)}, ${notice})`.execute(this.#options.db);
    });
  }
}
