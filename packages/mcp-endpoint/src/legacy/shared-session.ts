import { hash } from "node:crypto";
import { type Peers, Serial, settlesWithin } from "@postern/core";
import { FEATURES, Json, replyIn } from "@postern/mcp-wire";
import type { EndpointSettings } from "../options.js";
import type { PeerMessage, Replication, SessionRecord } from "./replication.js";
import { withEarlyCancellation } from "./request-tracker.js";
import type { Session } from "./session.js";

/** How often per `session_timeout` an active record's expiry is extended. The expiry has two intervals of slack. */
const EXTENSIONS_PER_TIMEOUT = 4;
/** The longest that a client's request waits for the other replicas to answer. */
const PEER_WAIT_MS = 1000;

/** Ties one replica's copy of a 2025 session to the record that all replicas share. */
export class SharedSession implements Replication {
  readonly #options: EndpointSettings;
  readonly #peers: Peers;
  readonly #key: string;
  readonly #stops: (() => void)[] = [];
  /** Runs stream operations in order, so that none overtakes `claimStream`. */
  readonly #stream = new Serial();
  #session: Session | undefined;
  #streamAt: string | undefined;
  #watched = new Set<string>();
  #extendedFor: number | undefined;
  #detached = false;

  constructor(options: EndpointSettings, peers: Peers, principalId: string, id: string) {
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

  /** Keeps a local session in step with the record. `copy` supplies it, and is called only if the record exists. */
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
      if (!this.#session) this.detach();
    }
  }

  update(change: (record: SessionRecord) => Partial<SessionRecord>): Promise<void> {
    return this.#peers.records.update<SessionRecord>(this.#key, (record) => ({ ...record, ...change(record) }));
  }

  claimStream(open: () => void): Promise<void> {
    return this.#stream.run(async () => {
      // The replica that had the stream may have died with notifications unsent.
      if (this.streamsElsewhere) for (const feature of FEATURES) this.#session?.missed.add(feature);
      await this.update(() => ({ streamAt: this.#peers.id }));
      open();
    });
  }

  streamClosed(): void {
    const giveUp = async (): Promise<void> => {
      if (this.#detached || this.#session?.stream?.open) return;
      await this.update(({ streamAt }) => (streamAt === this.#peers.id ? { streamAt: undefined } : {}));
    };
    void this.#logFailure(this.#stream.run(giveUp));
  }

  broadcast(message: PeerMessage): void {
    void this.#logFailure(this.#peers.tell(this.#key, message));
  }

  async cancel(key: string): Promise<void> {
    const ask = (): Promise<boolean[]> => this.#peers.askAll(this.#key, { cancel: key } satisfies PeerMessage);
    const spread = async (): Promise<void> => {
      if ((await ask()).includes(true)) return this.forgetCancel(key);
      await this.update(({ cancelledEarly = [] }) => ({ cancelledEarly: withEarlyCancellation(cancelledEarly, key) }));
      // The request may have arrived meanwhile, here or at a replica that loaded the session before that was stored.
      if ((await ask()).includes(true) || !this.#session?.requests.early.has(key)) await this.forgetCancel(key);
    };
    await settlesWithin(this.#logFailure(spread()), PEER_WAIT_MS);
  }

  async forgetCancel(key: string): Promise<void> {
    this.#session?.requests.early.delete(key);
    const forget = async (): Promise<void> => {
      await this.update(({ cancelledEarly }) => ({ cancelledEarly: cancelledEarly?.filter(([each]) => each !== key) }));
      await this.#peers.askAll(this.#key, { forgetCancel: key } satisfies PeerMessage);
    };
    await settlesWithin(this.#logFailure(forget()), PEER_WAIT_MS);
  }

  remove(): Promise<void> {
    return this.#peers.records.remove(this.#key);
  }

  end(): void {
    if (!this.#detached) void this.#logFailure(this.remove());
  }

  async removeUnlessUsed(idleMs: number): Promise<void> {
    const removal = this.#peers
      .askAll<boolean>(this.#key, { usedWithinMs: idleMs } satisfies PeerMessage)
      .then((used) => (used.includes(true) ? undefined : this.remove()));
    void this.#logFailure(removal);
    await settlesWithin(removal, PEER_WAIT_MS);
  }

  detach(): void {
    this.#detached = true;
    for (const stop of this.#stops.splice(0)) stop();
  }

  #adopt(session: Session, record: SessionRecord): void {
    if (session.ended) return this.end();
    this.#session = session;
    session.shared = this;
    session.capabilities = Json.of(record.capabilities);
    session.requests.early = new Map(record.cancelledEarly);
    const extender = setInterval(
      () => this.#extendIfUsed(session),
      this.#options.limits.session_timeout / EXTENSIONS_PER_TIMEOUT,
    ).unref();
    this.#stops.push(
      () => clearInterval(extender),
      this.#peers.on<PeerMessage>(this.#key, (message) => this.#receive(session, message)),
    );
    // The request that loaded the session here extends its expiry only if that request is served.
    this.#extendedFor = session.usedAt;
    setImmediate(() => this.#extendIfUsed(session));
    this.#apply(session, record);
  }

  #apply(session: Session, record: SessionRecord | undefined): void {
    if (!record) return session.closeLocally();
    session.logLevel = record.logLevel;
    const [before, watched] = [this.#watched, new Set(record.watched)];
    this.#watched = watched;
    for (const uri of before) if (!watched.has(uri)) session.subscriptions.remove(uri);
    // Failures are ignored: the replica that handled `resources/subscribe` has already answered the client.
    for (const uri of watched) if (!before.has(uri)) session.subscriptions.add(uri).catch(() => {});
    this.#streamAt = record.streamAt;
    if (!this.streamsElsewhere) return;
    session.endStream();
    session.sendMissed();
  }

  #receive(session: Session, message: PeerMessage): boolean | undefined {
    if ("usedWithinMs" in message) return session.inUse || performance.now() - session.usedAt < message.usedWithinMs;
    if ("cancel" in message) return session.requests.cancel(message.cancel);
    if ("forgetCancel" in message) session.requests.early.delete(message.forgetCancel);
    else if ("send" in message) void this.#logFailure(this.#stream.run(() => void session.emitHere(message.send)));
    else {
      const answer = Json.trusted(message.answer);
      const reply = replyIn(answer);
      if (reply) session.answered(answer.get("id")?.text ?? "", reply);
    }
    return undefined;
  }

  #extendIfUsed(session: Session): void {
    if (session.usedAt === this.#extendedFor && !session.inUse) return;
    this.#extendedFor = session.usedAt;
    void this.#logFailure(this.#peers.records.extend(this.#key, this.#expiry()));
  }

  #expiry(): number {
    return Date.now() + Math.ceil(this.#options.limits.session_timeout * (1 + 2 / EXTENSIONS_PER_TIMEOUT));
  }

  /** Logs a failure instead of rejecting. */
  #logFailure(work: Promise<void>): Promise<void> {
    return work.catch((err: unknown) =>
      this.#options.logger.warn({ err }, "Other replicas could not be told of a session"),
    );
  }
}
