import { hash } from "node:crypto";
import { type Peers, Serial, settlesWithin } from "@postern/core";
import { FEATURES, Json, type JsonObject, type LogLevel, replyIn } from "@postern/mcp-wire";
import type { EndpointOptions } from "./catalogue.js";
import type { Session } from "./session.js";

/** All of a session that any replica needs in order to serve it. */
export interface SessionRecord {
  capabilities: JsonObject;
  logLevel?: LogLevel | undefined;
  watched: string[];
  /** The replica at which its stream was opened, until the client hangs up. */
  streamAt?: string | undefined;
}

/** What reached one replica, and is for whichever has the question, the request or the stream. */
export type Word = { answer: string } | { cancel: string } | { send: string } | { usedWithinMs: number };

/** How often in a session timeout a record that is in use is extended. It is given two of those spans to spare. */
const EXTENSIONS = 4;
/** How long a new session waits for other replicas to agree to the end of an idle one. */
const RETIRE_WAIT_MS = 1000;

/** Ties one replica's copy of a 2025 session to the record that all replicas share. */
export class SharedSession {
  readonly #options: EndpointOptions;
  readonly #peers: Peers;
  readonly #key: string;
  readonly #stops: (() => void)[] = [];
  /** What is done to the stream waits for a claim of it that is under way. */
  readonly #stream = new Serial();
  #session: Session | undefined;
  #streamAt: string | undefined;
  #watched = new Set<string>();
  #keptFor: number | undefined;
  #left = false;

  constructor(options: EndpointOptions, peers: Peers, principalId: string, id: string) {
    this.#options = options;
    this.#peers = peers;
    this.#key = `session ${hash("sha256", JSON.stringify([id, principalId, options.name]))}`;
  }

  get streamsElsewhere(): boolean {
    return this.#streamAt !== undefined && this.#streamAt !== this.#peers.id;
  }

  /** Stores a session that has just begun here. */
  async create(session: Session): Promise<void> {
    const record: SessionRecord = { capabilities: session.capabilities.value, watched: [] };
    await this.#peers.records.create(this.#key, record, this.#expiry());
    await this.follow(() => session);
  }

  /** Keeps a copy in step with the record. `copy` is called only if there is one. */
  async follow(copy: () => Session): Promise<void> {
    let latest: SessionRecord | undefined;
    const stop = await this.#peers.records.follow<SessionRecord>(this.#key, (record) => {
      latest = record;
      if (this.#session) this.#apply(this.#session, record);
    });
    this.#stops.push(stop);
    try {
      if (latest) this.#adopt(copy(), latest);
    } finally {
      if (!this.#session) this.leave();
    }
  }

  update(change: (record: SessionRecord) => Partial<SessionRecord>): Promise<void> {
    return this.#peers.records.update<SessionRecord>(this.#key, (record) => ({ ...record, ...change(record) }));
  }

  /** Calls `open` once the stream is this replica's. One that is open at another ends. */
  claimStream(open: () => void): Promise<void> {
    return this.#stream.run(async () => {
      // If that replica has died, so has what it had to tell.
      if (this.streamsElsewhere) for (const feature of FEATURES) this.#session?.missed.add(feature);
      await this.update(() => ({ streamAt: this.#peers.id }));
      open();
    });
  }

  streamClosed(): void {
    const giveUp = async (): Promise<void> => {
      if (this.#left || this.#session?.stream?.open) return;
      await this.update(({ streamAt }) => (streamAt === this.#peers.id ? { streamAt: undefined } : {}));
    };
    this.#quietly(this.#stream.run(giveUp));
  }

  /** This copy's watches have ended, so the next change of the record starts each afresh. */
  watchesEnded(): void {
    this.#watched = new Set();
  }

  tell(word: Word): void {
    this.#quietly(this.#peers.tell(this.#key, word));
  }

  /** Ends the session on every replica. */
  remove(): Promise<void> {
    return this.#peers.records.remove(this.#key);
  }

  /** As `remove`, for a session that has ended whether or not that can be stored. */
  end(): void {
    if (!this.#left) this.#quietly(this.remove());
  }

  /** Ends a session that has been idle here for `idleMs`, unless another replica is serving it or has done since. */
  async removeUnlessUsed(idleMs: number): Promise<void> {
    const removal = this.#peers
      .askAll<boolean>(this.#key, { usedWithinMs: idleMs } satisfies Word)
      .then((used) => (used.includes(true) ? undefined : this.remove()));
    this.#quietly(removal);
    await settlesWithin(removal, RETIRE_WAIT_MS);
  }

  /** This replica's copy has gone. The session goes on. */
  leave(): void {
    this.#left = true;
    for (const stop of this.#stops.splice(0)) stop();
  }

  #adopt(session: Session, record: SessionRecord): void {
    if (session.ended) return this.end();
    this.#session = session;
    session.shared = this;
    session.capabilities = Json.of(record.capabilities);
    const keeper = setInterval(() => this.#keep(session), this.#options.limits.session_timeout / EXTENSIONS).unref();
    this.#stops.push(
      () => clearInterval(keeper),
      this.#peers.on<Word>(this.#key, (word) => this.#hear(session, word)),
    );
    // The request that brought it here counts as a use only if it is served.
    this.#keptFor = session.usedAt;
    setImmediate(() => this.#keep(session));
    this.#apply(session, record);
  }

  #apply(session: Session, record: SessionRecord | undefined): void {
    if (!record) return session.leave();
    session.logLevel = record.logLevel;
    const [before, watched] = [this.#watched, new Set(record.watched)];
    this.#watched = watched;
    for (const uri of before) if (!watched.has(uri)) session.watches.remove(uri);
    // The replica that took the subscription has told the client whether it can be had.
    for (const uri of watched) if (!before.has(uri)) session.watches.add(uri).catch(() => {});
    this.#streamAt = record.streamAt;
    if (!this.streamsElsewhere) return;
    session.endStream();
    session.tellMissed();
  }

  #hear(session: Session, word: Word): boolean | undefined {
    if ("usedWithinMs" in word) return session.inUse || performance.now() - session.usedAt < word.usedWithinMs;
    if ("cancel" in word) session.cancel(word.cancel);
    else if ("send" in word) this.#quietly(this.#stream.run(() => void session.emitHere(word.send)));
    else {
      const message = Json.trusted(word.answer);
      const reply = replyIn(message);
      if (reply) session.answered(message.get("id")?.text ?? "", reply);
    }
    return undefined;
  }

  #keep(session: Session): void {
    if (session.usedAt === this.#keptFor && !session.inUse) return;
    this.#keptFor = session.usedAt;
    this.#quietly(this.#peers.records.extend(this.#key, this.#expiry()));
  }

  #expiry(): number {
    return Date.now() + Math.ceil(this.#options.limits.session_timeout * (1 + 2 / EXTENSIONS));
  }

  #quietly(work: Promise<void>): void {
    work.catch((err: unknown) => this.#options.logger.warn({ err }, "Other replicas could not be told of a session"));
  }
}
