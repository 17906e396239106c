import { type Answering, Cancellation, type Peers, PosternError, settlesWithin } from "@postern/core";
import type { Exchange, HeaderMap, Sink } from "./exchange.js";
import type { Limits } from "./limits.js";

interface Forwarded {
  method: string;
  url: string;
  headers: HeaderMap;
  body: string;
}

interface Answered {
  status: number;
  headers: HeaderMap;
  /** Absent for a stream, whose pieces have come as events. */
  body?: string;
}

type Fetch = (request: Request) => Promise<Response>;

type Piece = { headers: HeaderMap } | { text: string };

const TOPIC = "request";
const OWN_SITE = "http://localhost";

/** The site has been checked here, and may be a name that only this replica goes by. Another origin stays another. */
function headersOf(exchange: Exchange): HeaderMap {
  const isOwn = URL.parse(exchange.header("origin") ?? "")?.host === (exchange.header("host") ?? "");
  return {
    ...exchange.headers(),
    host: "localhost",
    ...(isOwn && { origin: OWN_SITE }),
    "accept-encoding": "identity",
  };
}

/** Passes a request to the replica that holds what it is about, and answers those that are passed here. */
export class Forwarder {
  readonly #peers: Peers;
  readonly #limits: Limits;
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(peers: Peers, limits: Limits) {
    this.#peers = peers;
    this.#limits = limits;
  }

  /** Has `replica` answer, credentials and all. False if it is this one or has stopped, and then nothing was done. */
  async forward(replica: string | undefined, exchange: Exchange, body: string): Promise<boolean> {
    return replica !== undefined && replica !== this.#peers.id && this.#track(this.#pass(replica, exchange, body));
  }

  serve(fetch: Fetch): void {
    this.#peers.on<Forwarded>(TOPIC, (request, answering) => this.#track(answer(fetch, request, answering)));
  }

  /** Resolves when what is under way in either direction has ended, or at `limits.shutdown_timeout`. */
  async drain(): Promise<void> {
    await settlesWithin(Promise.allSettled(this.#underWay), this.#limits.shutdown_timeout);
  }

  #track<Result>(work: Promise<Result>): Promise<Result> {
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }

  async #pass(replica: string, exchange: Exchange, body: string): Promise<boolean> {
    const request: Forwarded = { method: exchange.method, url: exchange.url, headers: headersOf(exchange), body };
    const cancellation = new Cancellation();
    const giveUp = (): void => cancellation.cancel(new PosternError("cancelled", "The client hung up."));
    exchange.onHangUp(giveUp);
    let sink: Sink | undefined;
    const onEvent = (piece: Piece): void => {
      if ("headers" in piece) sink = exchange.stream(piece.headers);
      else sink?.write(piece.text);
    };
    try {
      const answered = await this.#peers.ask<Answered, Piece>(replica, TOPIC, request, { onEvent, cancellation });
      if (sink) sink.end();
      else exchange.respond(answered.status, answered.headers, answered.body);
    } catch (thrown) {
      if (sink) sink.destroy();
      else if (PosternError.from(thrown).code === "not_found") return false;
      else throw thrown;
    }
    return true;
  }
}

async function answer(
  fetch: Fetch,
  { method, url, headers, body }: Forwarded,
  { emit, cancellation }: Answering,
): Promise<Answered> {
  const init = { method, headers, body: body || null, signal: cancellation.signal };
  const response = await fetch(new Request(new URL(url, OWN_SITE), init));
  const head = { status: response.status, headers: Object.fromEntries(response.headers) };
  if (!response.body || head.headers["content-type"] !== "text/event-stream")
    return { ...head, body: await response.text() };
  await emit({ headers: head.headers });
  const texts = response.body.pipeThrough(new TextDecoderStream());
  await texts
    .pipeTo(new WritableStream({ write: (text) => emit({ text }) }), { signal: cancellation.signal })
    .catch((cause) => Promise.reject(new PosternError("outcome_unknown", "A forwarded stream broke.", { cause })));
  return head;
}
