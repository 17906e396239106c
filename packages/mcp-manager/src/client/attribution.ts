import { InFlightSet, PosternError, type Principal, settlesWithin } from "@postern/core";
import { type Caller, type ClientSession, canBeAsked, type Json, type JsonObject, Meta } from "@postern/mcp-wire";

/** A session, or else all the sessionless clients that use one interface and give the same `clientInfo`. */
type Client = ClientSession | string;

/** A caller's request, while it is at the server. */
export interface Call {
  readonly caller: Caller;
  readonly client: Client;
  /** The tool, prompt or resource that it names, as JSON text. */
  readonly subject: string | undefined;
  /** When it was sent, or its client last answered a question. */
  activeAt: number;
  /** Questions put to its client and not yet answered. */
  asking: number;
  /** Whether a question has arrived that this call may have caused. */
  mayHaveAsked: boolean;
  /** Why a question could not be put to its client. */
  refusal?: PosternError;
  /** Set while a question is held back to see whether this call ends. */
  onEnd?: (() => void)[];
}

export function callOf(caller: Caller, params: Json<JsonObject>): Call {
  const client = caller.session ?? `${caller.via} ${params.get("_meta")?.get(Meta.clientInfo)?.text}`;
  const subject = (params.get("name") ?? params.get("uri"))?.text;
  return { caller, client, subject, activeAt: performance.now(), asking: 0, mayHaveAsked: false };
}

/** A server may go on working for a call after it has ended or been cancelled, and never says when it has stopped. */
const LATE_MESSAGE_MS = 5000;
/** A message that comes this soon after a call was sent, or its client answered, is taken to be that call's. */
const JUST_ACTIVE_MS = 500;
const MAX_ASKING_SUBJECTS = 1000;

const wasJustActive = ({ activeAt }: Call): boolean => performance.now() - activeAt <= JUST_ACTIVE_MS;

const ambiguous = (why: string): PosternError =>
  new PosternError("conflict", `Postern can't tell whose call this question belongs to: ${why}`);

const outsideAnyCall = (): PosternError =>
  new PosternError("unavailable", "Postern puts a question to a client only during that client's call.");

/** A set of clients, each of which expires `LATE_MESSAGE_MS` after it was last added. */
class RecentClients {
  /** Oldest first. */
  readonly #at = new Map<Client, number>();
  #newest: Client | undefined;

  add(client: Client): void {
    if (client !== this.#newest && !this.#at.delete(client)) this.#expire();
    this.#newest = client;
    this.#at.set(client, performance.now());
  }

  list(): Client[] {
    this.#expire();
    return [...this.#at.keys()];
  }

  #expire(): void {
    for (const [client, at] of this.#at) {
      if (performance.now() - at <= LATE_MESSAGE_MS) return;
      this.#at.delete(client);
    }
  }
}

/**
 * Works out which client caused a log message or a question (elicitation, sampling or roots) that is tied to no
 * request, as is always so over stdio. It picks a client only if there is no other candidate, and a client whose call
 * has just ended is still a candidate. Each concurrent sessionless call counts as a separate client.
 */
export class Attribution {
  readonly #calls = new InFlightSet<Call>();
  /** The sessions that have made calls here, and whether each can be asked questions. */
  readonly #sessions = new Map<ClientSession, boolean>();
  /** The tools, prompts and resources that have asked a question, or were running when an ambiguous one came. */
  readonly #askers = new Map<Call["subject"], "confirmed" | "suspected">();
  readonly #cancelled = new RecentClients();
  readonly #ended = new RecentClients();
  #onlyUser: Principal | null | undefined;

  /** The one principal that has ever called here: undefined before any call, and null once there have been two. */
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
    for (const known of this.#sessions.keys()) if (known.hasEnded) this.#sessions.delete(known);
    this.#sessions.set(session, canBeAsked(call.caller.capabilities));
  }

  /** "continued" is for a request that is only the first step of its caller's call. */
  end(call: Call, outcome: "answered" | "cancelled" | "continued"): void {
    this.#calls.delete(call);
    if (call.onEnd) for (const listener of call.onEnd) listener();
    if (this.#onlyUser === null || outcome === "continued") return;
    if (outcome === "cancelled") return this.#cancelled.add(call.client);
    this.#ended.add(call.client);
    if (!call.mayHaveAsked && this.#askers.get(call.subject) === "suspected") this.#askers.delete(call.subject);
  }

  /** The call or, outside any call, the session that a notification is for. Undefined if that can't be known. */
  listener(): Call | ClientSession | undefined {
    if (this.#onlyUser === null) return undefined;
    const calls = [...this.#calls];
    const listening = [...this.#sessions.keys()].filter(({ inUse, hasEnded }) => inUse && !hasEnded);
    if (this.#countClients(calls, listening) !== 1) return undefined;
    const call = calls.at(-1);
    const mayBeLate = !calls.some(wasJustActive) && this.#otherHasJustEnded(call?.client ?? listening[0]);
    return mayBeLate ? undefined : (call ?? listening[0]);
  }

  /** The call that a question belongs to, or the error to refuse it with. A promise if deciding needs a wait. */
  asker(): Call | PosternError | Promise<Call | PosternError> {
    if (this.#calls.size === 0) return outsideAnyCall();
    if (this.#onlyUser === null)
      return ambiguous(
        'several keys share this connection. Set isolation = "key" on this server to give each its own.',
      );
    const calls = this.#candidates();
    if (!calls.some(({ caller }) => canBeAsked(caller.capabilities))) return calls.at(-1) as Call;
    for (const candidate of calls) this.#noteAsker(candidate, "suspected");
    const askable = [...this.#sessions].flatMap(([session, isAskable]) =>
      isAskable && !session.hasEnded ? [session] : [],
    );
    if (this.#countClients(calls, askable) > 1)
      return ambiguous("several calls of one key are using the server. Call again.");

    // All candidates are one client's. A tool tends to ask soon after it starts, and calls of one tool ask in order.
    const free = calls.filter(({ asking }) => asking === 0);
    const call = free.find(({ subject }) => subject === free.at(-1)?.subject) ?? (calls.at(-1) as Call);
    const choose = (): Call => {
      if (calls.every(({ subject }) => subject === call.subject)) this.#noteAsker(call, "confirmed");
      return call;
    };
    if (calls.some((each) => wasJustActive(each) || this.#askers.get(each.subject) === "confirmed")) return choose();
    if (this.#otherHasJustEnded(call.client))
      return ambiguous("it may come from another client's call, which has just ended. Call again.");
    if (call.caller.session || this.#ended.list().length === 0) return choose();
    // The call that just ended may belong to another client with the same clientInfo. A call that asked would wait for
    // its answer, so hold the question back: if the running call ends meanwhile, it did not ask.
    return this.#endsWithin(call, LATE_MESSAGE_MS).then((hasEnded) => (hasEnded ? outsideAnyCall() : choose()));
  }

  /** Whether a call is likely to ask a question that, if the call were sent now, would have to be refused. */
  wouldBeAmbiguous(caller: Caller, params: Json<JsonObject>): boolean {
    if (this.#onlyUser === null || this.#askers.size === 0 || !canBeAsked(caller.capabilities)) return false;
    const { client, subject } = callOf(caller, params);
    const asks = this.#askers.get(subject);
    if (!asks) return false;
    if (asks === "suspected" && this.#otherHasJustEnded(client)) return true;
    const running = [...this.#calls].filter(({ asking }) => asking === 0).map((call) => call.client);
    return [...running, ...this.#cancelled.list()].some((other) => other !== caller.session);
  }

  /** The calls that may have asked. Skips sessionless calls awaiting an answer, if the rest are known askers. */
  #candidates(): Call[] {
    const calls = [...this.#calls];
    const others = calls.filter(({ caller, asking }) => caller.session || asking === 0);
    return others.length > 0 && others.every(({ subject }) => this.#askers.has(subject)) ? others : calls;
  }

  #noteAsker(call: Call, certainty: "confirmed" | "suspected"): void {
    call.mayHaveAsked = true;
    const known = this.#askers.get(call.subject);
    if (known ? known === "suspected" : this.#askers.size < MAX_ASKING_SUBJECTS)
      this.#askers.set(call.subject, certainty);
  }

  #otherHasJustEnded(client: Client | undefined): boolean {
    return this.#ended.list().some((other) => other !== client);
  }

  #endsWithin(call: Call, ms: number): Promise<boolean> {
    const listeners = call.onEnd ?? [];
    call.onEnd = listeners;
    return settlesWithin(new Promise<void>((ended) => listeners.push(ended)), ms);
  }

  /** Counts the candidate clients: those of `calls`, the `sessions`, and any that has just cancelled a call. */
  #countClients(calls: readonly Call[], sessions: readonly ClientSession[]): number {
    const inFlight = calls.map((call) => call.caller.session ?? call);
    return new Set([...inFlight, ...sessions, ...this.#cancelled.list()]).size;
  }
}
