import { Cancellation, type Limits, type Peers, PosternError } from "@postern/core";
import type { Exchange, HeaderMap, Sink } from "./exchange.js";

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

type Piece = { headers: HeaderMap } | { text: string };

const TOPIC = "request";

/**
 * Has the replica that holds what a request is about answer it, credentials and all. False if that replica has
 * stopped, and then nothing has been sent or answered.
 */
export async function forward(
  { peers, limits }: { peers?: Peers | undefined; limits: Limits },
  replica: string | undefined,
  exchange: Exchange,
  body: string,
): Promise<boolean> {
  if (!peers || !replica || replica === peers.id) return false;
  // The host has been checked here, and may be a name that only this replica goes by.
  const headers = { ...exchange.headers(), host: "localhost", "accept-encoding": "identity" };
  const request: Forwarded = { method: exchange.method, url: exchange.url, headers, body };
  const cancellation = new Cancellation();
  const giveUp = (): void => cancellation.cancel(new PosternError("cancelled", "The client hung up."));
  exchange.onHangUp(giveUp);
  let sink: Sink | undefined;
  const onEvent = (piece: Piece): void => {
    if ("headers" in piece) sink = exchange.stream(piece.headers);
    else if (Number(sink?.backlog) > limits.stream_backlog + 2 * limits.message_size) giveUp();
    else sink?.write(piece.text);
  };
  try {
    const answer = await peers.ask<Answered, Piece>(replica, TOPIC, request, { onEvent, cancellation });
    if (sink) sink.end();
    else exchange.respond(answer.status, answer.headers, answer.body);
  } catch (thrown) {
    if (sink) sink.destroy();
    else if (PosternError.from(thrown).code === "not_found") return false;
    else throw thrown;
  }
  return true;
}

/** Answers the requests that other replicas forward. */
export function serveForwarded(peers: Peers, fetch: (request: Request) => Promise<Response>): void {
  peers.on<Forwarded>(TOPIC, async ({ method, url, headers, body }, { emit, cancellation }): Promise<Answered> => {
    const init = { method, headers, body: body || null, signal: cancellation.signal };
    const response = await fetch(new Request(new URL(url, "http://localhost"), init));
    const head = { status: response.status, headers: Object.fromEntries(response.headers) };
    if (!response.body || head.headers["content-type"] !== "text/event-stream")
      return { ...head, body: await response.text() };
    await emit({ headers: head.headers });
    const texts = response.body.pipeThrough(new TextDecoderStream());
    await texts
      .pipeTo(new WritableStream({ write: (text) => emit({ text }) }), { signal: cancellation.signal })
      .catch((cause) => Promise.reject(new PosternError("outcome_unknown", "A forwarded stream broke.", { cause })));
    return head;
  });
}
