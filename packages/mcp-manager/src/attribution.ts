import { InFlightSet, PosternError, type Principal } from "@postern/core";
import { type Caller, type ClientSession, canBeAsked } from "@postern/mcp-wire";

/** A caller's request, while it is at the server. */
export interface Call {
  readonly caller: Caller;
  /** The tool, prompt or resource. */
  readonly subject: string | undefined;
  /** Questions put to its client and not yet answered. */
  asking: number;
  /** Why a question could not be put to its client. */
  refusal?: PosternError;
}

/** A server may run on for a moment after a call is cancelled, and never says when it has stopped. */
const AFTERMATH_MS = 5000;
const MAX_ASKING_SUBJECTS = 1000;

const refusal = (why: string): PosternError =>
  new PosternError("conflict", `Postern can't tell whose call this question belongs to: ${why}`);

/**
 * Works out which client caused a log line or a question that names no request, as over stdio none does. A server may
 * speak after a call has ended, so timing proves nothing: the answer is a client only if no other could be meant.
 * Clients without a session can't be told apart, so each of their calls counts as a client of its own.
 */
export class Attribution {
  readonly #calls = new InFlightSet<Call>();
  /** The sessions that have made calls here, and whether each can be asked questions. */
  readonly #sessions = new Map<ClientSession, boolean>();
  /** The tools, prompts and resources that have, or may have, asked a question. */
  readonly #askers = new Set<Call["subject"]>();
  /** The last call that was cancelled, for each session, and under `undefined` for the calls without one. */
  readonly #abandonedAt = new Map<ClientSession | undefined, number>();
  /** The one principal that has ever used the connection; null once there have been two. */
  #onlyUser: Principal | null | undefined;

  /** Undefined while no call has been made here. */
  get onlyUser(): Principal | null | undefined {
    return this.#onlyUser;
  }

  /** One of the callers that are waiting here, if they are all the same principal. */
  get onlyCaller(): Caller | undefined {
    const callers = [...this.#calls].map(({ caller }) => caller);
    return callers.every(({ principal }) => principal.id === callers[0]?.principal.id) ? callers[0] : undefined;
  }

  begin(call: Call): void {
    const { principal, session } = call.caller;
    this.#onlyUser = this.#onlyUser === undefined || this.#onlyUser?.id === principal.id ? principal : null;
    this.#calls.add(call);
    if (!session || this.#onlyUser === null || this.#sessions.has(session)) return;
    this.#forgetThePast();
    this.#sessions.set(session, canBeAsked(call.caller.capabilities));
  }

  end(call: Call, abandoned: boolean): void {
    this.#calls.delete(call);
    if (abandoned && this.#onlyUser !== null) this.#abandonedAt.set(call.caller.session, performance.now());
  }

  /** The call or, outside any call, the session that a notification is for. Undefined if that can't be known. */
  listener(): Call | ClientSession | undefined {
    if (this.#onlyUser === null) return undefined;
    const calls = [...this.#calls];
    const listening = [...this.#sessions.keys()].filter(({ inUse }) => inUse);
    return this.#countClients(calls, listening) === 1 ? (calls.at(-1) ?? listening[0]) : undefined;
  }

  /** The call whose client a question is for, or why it must be refused. */
  asker(): Call | PosternError {
    if (this.#calls.size === 0)
      return new PosternError("unavailable", "Postern puts a question to a client only during that client's call.");
    if (this.#onlyUser === null)
      return refusal('several keys share this connection. Set isolation = "key" on this server to give each its own.');
    const calls = this.#mayHaveAsked();
    if (!calls.some(({ caller }) => canBeAsked(caller.capabilities))) return calls.at(-1) as Call;
    if (this.#askers.size < MAX_ASKING_SUBJECTS) for (const { subject } of calls) this.#askers.add(subject);
    const askable = [...this.#sessions].flatMap(([session, isAskable]) =>
      isAskable && !session.hasLeft ? [session] : [],
    );
    if (this.#countClients(calls, askable) > 1)
      return refusal("several clients of one key are using the server. Call again.");
    // They are all one session's. A tool tends to ask soon after it starts, and calls of one tool ask in order.
    const free = calls.filter(({ asking }) => asking === 0);
    return free.find(({ subject }) => subject === free.at(-1)?.subject) ?? (calls.at(-1) as Call);
  }

  /** Whether a call is likely to ask a question that, if it were sent now, would have to be refused. */
  wouldBeAmbiguous(caller: Caller, subject: Call["subject"]): boolean {
    if (this.#onlyUser === null || !this.#askers.has(subject) || !canBeAsked(caller.capabilities)) return false;
    this.#forgetThePast();
    const isOther = (session: ClientSession | undefined): boolean => !session || session !== caller.session;
    const running = [...this.#calls].filter(({ asking }) => asking === 0).map((call) => call.caller.session);
    return [...running, ...this.#abandonedAt.keys()].some(isOther);
  }

  /** A call without a session that is waiting for an answer is passed over, in favour of one that is known to ask. */
  #mayHaveAsked(): Call[] {
    const calls = [...this.#calls];
    const others = calls.filter(({ caller, asking }) => caller.session || asking === 0);
    return others.length > 0 && others.every(({ subject }) => this.#askers.has(subject)) ? others : calls;
  }

  /** How many clients could be meant: those of these calls, these sessions, and any that has just cancelled a call. */
  #countClients(calls: readonly Call[], sessions: readonly ClientSession[]): number {
    this.#forgetThePast();
    const inFlight = calls.map((call) => call.caller.session ?? call);
    return new Set([...inFlight, ...sessions, ...this.#abandonedAt.keys()]).size;
  }

  #forgetThePast(): void {
    for (const session of this.#sessions.keys()) if (session.hasLeft) this.#sessions.delete(session);
    for (const [session, at] of this.#abandonedAt)
      if (performance.now() - at > AFTERMATH_MS) this.#abandonedAt.delete(session);
  }
}
