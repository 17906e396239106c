import { type Answering, Cancellation, type Limits, type Peers, PosternError, settlesWithin } from "@postern/core";
import type { Exchange, HeaderMap, Sink } from "./exchange.js";

interface ForwardedRequest {
  method: string;
  url: string;
  headers: HeaderMap;
  body: string;
}

interface ForwardedResponse {
  status: number;
  headers: HeaderMap;
  /** Absent for a stream, whose pieces have come as events. */
  body?: string;
}

type Fetch = (request: Request) => Promise<Response>;

type StreamEvent = { headers: HeaderMap } | { text: string };

const TOPIC = "request";
const OWN_ORIGIN = "http://localhost";

/** Rewrites Host (already checked) and a matching Origin to localhost, since the peer may not accept that name. */
function headersOf(exchange: Exchange): HeaderMap {
  const isOwn = URL.parse(exchange.header("origin") ?? "")?.host === (exchange.header("host") ?? "");
  return {
    ...exchange.headers(),
    host: "localhost",
    ...(isOwn && { origin: OWN_ORIGIN }),
    "accept-encoding": "identity",
  };
}

/** Forwards a request to the replica that holds its stream or parked call, and serves the requests forwarded here. */
export class Forwarder {
  readonly #peers: Peers;
  readonly #limits: Limits;
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(peers: Peers, limits: Limits) {
    this.#peers = peers;
    this.#limits = limits;
  }

  /** Has `replica` authenticate and serve the request. Returns false if that is this replica, or has stopped. */
  async forward(replica: string | undefined, exchange: Exchange, body: string): Promise<boolean> {
    return replica !== undefined && replica !== this.#peers.id && this.#track(this.#pass(replica, exchange, body));
  }

  serve(fetch: Fetch): void {
    this.#peers.on<ForwardedRequest>(TOPIC, (request, answering) => this.#track(answer(fetch, request, answering)));
  }

  /** Resolves when what is under way in either direction has ended, or at `limits.shutdown_timeout`. */
  async drain(): Promise<void> {
    await settlesWithin(Promise.allSettled(this.#inFlight), this.#limits.shutdown_timeout);
  }

  #track<Result>(work: Promise<Result>): Promise<Result> {
    this.#inFlight.add(work);
    return work.finally(() => this.#inFlight.delete(work));
  }

  async #pass(replica: string, exchange: Exchange, body: string): Promise<boolean> {
    const request: ForwardedRequest = {
      method: exchange.method,
      url: exchange.url,
      headers: headersOf(exchange),
      body,
    };
    const cancellation = new Cancellation();
    const giveUp = (): void => cancellation.cancel(new PosternError("cancelled", "The client hung up."));
    exchange.onHangUp(giveUp);
    let sink: Sink | undefined;
    const onEvent = (piece: StreamEvent): void => {
      if ("headers" in piece) sink = exchange.stream(piece.headers);
      else sink?.write(piece.text);
    };
    try {
      const answered = await this.#peers.ask<ForwardedResponse, StreamEvent>(replica, TOPIC, request, {
        onEvent,
        cancellation,
      });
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
  { method, url, headers, body }: ForwardedRequest,
  { emit, cancellation }: Answering,
): Promise<ForwardedResponse> {
  const init = { method, headers, body: body || null, signal: cancellation.signal };
  const response = await fetch(new Request(new URL(url, OWN_ORIGIN), init));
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
