import { InFlightSet, PosternError, type Principal, settlesWithin } from "@postern/core";
import {
  type Caller,
  type ClientSession,
  canBeAsked,
  type IdSequence,
  type Json,
  type JsonObject,
  Meta,
} from "@postern/mcp-wire";

/** A session, or else the `clientInfo` that a sessionless client gives. */
export type Client = ClientSession | string;

export function clientOf({ session }: Pick<Caller, "session">, params: Json<JsonObject> | undefined): Client {
  return session ?? params?.get("_meta")?.get(Meta.clientInfo)?.text ?? "";
}

/** Who may have caused a message. Sessionless clients with one `clientInfo` differ by their sequences of request ids. */
type Sender = Client | IdSequence;

const senderOf = (caller: Caller, params: Json<JsonObject>): Sender =>
  caller.sequence ?? (caller.via === "mcp" ? clientOf(caller, params) : caller.via);

/** Whether its calls can be told from those of another client with the same key and `clientInfo`. */
const isIdentified = ({ session, sequence, via }: Caller): boolean =>
  session !== undefined || via !== "mcp" || sequence?.isCounted === true;

/** A caller's request, while it is at the server. */
export interface Call {
  readonly caller: Caller;
  readonly client: Sender;
  /** The tool or prompt that it names. */
  readonly name: string | undefined;
  /** When it was sent, or its client last answered a question. */
  activeAt: number;
  /** Questions put to its client and not yet answered. */
  asking: number;
  /** Whether a question has arrived that this call may have caused. */
  mayHaveAsked: boolean;
  /** Whether that was so for the previous call of its tool. */
  followsQuestion: boolean;
  /** Why a question could not be put to its client. */
  refusal?: PosternError;
  /** Set while a question is held back to see whether this call ends. */
  onEnd?: (() => void)[];
}

const nameIn = (params: Json<JsonObject>): string | undefined => {
  const name = params.get("name")?.value;
  return typeof name === "string" ? name : undefined;
};

export function callOf(caller: Caller, params: Json<JsonObject>): Call {
  const client = senderOf(caller, params);
  const [name, activeAt] = [nameIn(params), performance.now()];
  return { caller, client, name, activeAt, asking: 0, mayHaveAsked: false, followsQuestion: false };
}

/** A server may go on working for a call after it has ended or been cancelled, and never says when it has stopped. */
const LATE_MESSAGE_MS = 5000;
/** A question that comes this soon after its call was sent, or its client answered, is taken as the call's own. */
const PROMPT_MS = 500;
const MAX_NAMES = 10_000;
/** Stands for a sessionless client that must not be taken for the next one with the same `clientInfo`. */
const ANYONE = "anyone";

const ambiguous = (why: string): PosternError =>
  new PosternError("conflict", `Postern can't tell whose call this question belongs to: ${why}`);

const outsideAnyCall = (): PosternError =>
  new PosternError("unavailable", "Postern puts a question to a client only during that client's call.");

/**
 * Works out which client caused a log message or a question (elicitation, sampling or roots) that is tied to no
 * request, as is always so over stdio. It picks a client only if there is no other candidate. A client is a candidate
 * during its call and for `LATE_MESSAGE_MS` after it. For a question that nothing ties to the running call, it is one
 * for as long as the connection lasts. Concurrent sessionless calls count as separate clients.
 */
export class Attribution {
  readonly #calls = new InFlightSet<Call>();
  /** When each client's last call ended. */
  readonly #endedAt = new Map<Sender, number>();
  #lastEndedAt = Number.NEGATIVE_INFINITY;
  /** The sessions that have made calls here, and whether each can be asked questions. */
  readonly #sessions = new Map<ClientSession, boolean>();
  /** Whether each tool or prompt asks: "maybe" if its last call was running when an ambiguous question came. */
  readonly #asks = new Map<Call["name"], "yes" | "maybe" | "no">();
  /** Whether the server has logged, or asked, after all calls had ended. */
  #logsLate = false;
  #asksLate = false;
  #onlyClient: Sender | null | undefined;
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
    this.#onlyClient = this.#onlyClient === undefined || this.#onlyClient === call.client ? call.client : null;
    this.#calls.add(call);
    call.followsQuestion = this.#asks.get(call.name) === "maybe";
    if (!session || this.#onlyUser === null || this.#sessions.has(session)) return;
    for (const known of this.#sessions.keys()) if (known.hasEnded) this.#sessions.delete(known);
    this.#sessions.set(session, canBeAsked(call.caller.capabilities));
  }

  /** "continued" is for a request that is only the first step of its caller's call. */
  end(call: Call, outcome: "answered" | "cancelled" | "continued"): void {
    this.#calls.delete(call);
    this.#lastEndedAt = performance.now();
    if (call.onEnd) for (const listener of call.onEnd) listener();
    if (this.#onlyUser === null || outcome === "continued") return;
    if (!isIdentified(call.caller)) this.#onlyClient = null;
    const client = call.caller.session ?? (outcome === "cancelled" || this.#asksLate ? ANYONE : call.client);
    if (!this.#endedAt.has(client)) this.#expire();
    this.#endedAt.set(client, this.#lastEndedAt);
    if (outcome === "answered" && !call.mayHaveAsked) this.#note(call, "no");
  }

  /** The call or, outside any call, the session that a notification is for. Undefined if that can't be known. */
  listener(): Call | ClientSession | undefined {
    if (!this.#onlyUser) return undefined;
    const calls = [...this.#calls];
    // A line just behind a reply is that call's last word, and does not show that the server logs of its own accord.
    this.#logsLate ||= calls.length === 0 && performance.now() - this.#lastEndedAt > PROMPT_MS;
    // A server that logs between calls may be logging for any client that it has ever had.
    if (this.#logsLate && this.#onlyClient === null) return undefined;
    const listening = [...this.#sessions.keys()].filter(({ inUse, hasEnded }) => inUse && !hasEnded);
    const client = calls.at(-1)?.client ?? listening[0];
    if (countClients(calls, listening) !== 1 || this.#otherHasJustEnded(client)) return undefined;
    return calls.at(-1) ?? listening[0];
  }

  /** The call that a question belongs to, or the error to refuse it with. A promise if deciding needs a wait. */
  asker(method: string): Call | PosternError | Promise<Call | PosternError> {
    if (this.#calls.size === 0) return this.#refuseLate(method);
    if (this.#onlyUser === null)
      return ambiguous(
        'several keys share this connection. Set isolation = "key" on this server to give each its own.',
      );
    const calls = this.#running();
    if (!calls.some(({ caller }) => canBeAsked(caller.capabilities))) return calls.at(-1) as Call;
    for (const each of calls) this.#note(each, "maybe");
    if (countClients(calls, []) > 1) return ambiguous("several calls of one key are using the server. Call again.");
    const askable = [...this.#sessions].flatMap(([session, can]) => (can && !session.hasEnded ? [session] : []));
    if (countClients(calls, askable) > 1)
      return ambiguous("several open sessions of one key share this connection. Give this client a key of its own.");

    // The calls are all one client's. A tool tends to ask soon after it starts, and calls of one tool ask in order.
    const free = calls.filter(({ asking }) => asking === 0);
    const call = free.find(({ name }) => name === free.at(-1)?.name) ?? (calls.at(-1) as Call);
    if (this.#otherHasJustEnded(isIdentified(call.caller) ? call.client : undefined))
      return ambiguous("it may come from another client's call, which has just ended. Call again.");
    const choose = (): Call => {
      if (calls.every(({ name }) => name === call.name)) this.#note(call, "yes");
      return call;
    };
    if (performance.now() - call.activeAt <= PROMPT_MS) return choose();
    const isExpected = call.followsQuestion || this.#asks.get(call.name) === "yes";
    if (this.#onlyClient === null) {
      const why = "it may come from an earlier call of another client.";
      if (this.#asksLate)
        return ambiguous(`${why} This server asks outside calls, so give this client a key of its own.`);
      return isExpected ? choose() : ambiguous(`${why} Call again.`);
    }
    if (call.caller.session || isExpected || this.#endedAt.size === 0) return choose();
    // Without a session, the call that just ended may have been another client's, whose ids did not show it. But a call
    // that asks waits for its answer: if this one ends while the question is held back, it did not ask.
    const hasEnded = new Promise<void>((ended) => {
      call.onEnd = [...(call.onEnd ?? []), ended];
    });
    return settlesWithin(hasEnded, LATE_MESSAGE_MS).then((ended) => (ended ? this.#refuseLate(method) : choose()));
  }

  /**
   * Whether a call should wait because a question of its own would have to be refused. One that is likely to ask waits
   * for all other candidates. With `untried`, so does a tool's first call, but only for calls that have already ended.
   */
  mustWait(caller: Caller, params: Json<JsonObject>, untried: boolean): boolean {
    if (!this.#onlyUser || !canBeAsked(caller.capabilities)) return false;
    const asks = this.#asks.get(nameIn(params));
    if (asks === "no" || !(asks || untried)) return false;
    const isInUse = [...this.#calls].some(({ client, asking }) => client !== caller.session && asking === 0);
    if (isInUse) return asks !== undefined;
    return this.#otherHasJustEnded(isIdentified(caller) ? senderOf(caller, params) : undefined);
  }

  /** The calls that may have asked. One that awaits its client's answer gives way to that client's next asking call. */
  #running(): Call[] {
    const calls = [...this.#calls];
    const next = calls.filter(({ caller, asking }) => caller.session || asking === 0);
    const mayAsk = next.length > 0 && next.every(({ name }) => (this.#asks.get(name) ?? "no") !== "no");
    return mayAsk && calls.every(({ client }) => client === calls[0]?.client) ? next : calls;
  }

  #refuseLate(method: string): PosternError {
    // Many servers ask for roots on a timer as they start, which says nothing about their tools.
    this.#asksLate ||= this.#onlyUser !== undefined && method !== "roots/list";
    return outsideAnyCall();
  }

  #note(call: Call, asks: "yes" | "maybe" | "no"): void {
    call.mayHaveAsked = asks !== "no";
    const known = this.#asks.get(call.name);
    if (known ? known !== "yes" : this.#asks.size < MAX_NAMES) this.#asks.set(call.name, asks);
  }

  #otherHasJustEnded(client: Sender | undefined): boolean {
    this.#expire();
    return [...this.#endedAt.keys()].some((other) => other !== client);
  }

  #expire(): void {
    const now = performance.now();
    for (const [client, at] of this.#endedAt) if (now - at > LATE_MESSAGE_MS) this.#endedAt.delete(client);
  }
}

function countClients(calls: readonly Call[], sessions: readonly ClientSession[]): number {
  return new Set([...calls.map((call) => call.caller.session ?? call), ...sessions]).size;
}
