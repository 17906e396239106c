import { Cancellation, InFlightMap, messageOf, PosternError } from "@postern/core";
import { joined, LoginRequired } from "@postern/mcp-wire";
import type { HttpClient } from "./http-client.js";
import { HttpStatusError } from "./http-errors.js";
import { isEventStream, type Outbound, type Transport, type TransportEvents } from "./transport.js";

const ABANDONED = new PosternError("cancelled", "The request is no longer wanted.");

/** HTTP+SSE, from the 2024-11-05 revision: one stream brings everything, and names the address to post to. */
export class SseTransport implements Transport {
  readonly streamsPerRequest = false;
  readonly hasBackChannel = true;
  readonly keepsState = true;
  /** The requests whose posts the server has yet to accept. */
  readonly #posting = new InFlightMap<Cancellation>();
  readonly #http: HttpClient;
  readonly #events: TransportEvents;
  readonly #endpoint: Promise<string>;

  constructor(http: HttpClient, events: TransportEvents) {
    this.#http = http;
    this.#events = events;
    this.#endpoint = new Promise((named, refused) => {
      http
        .request({
          method: "GET",
          headers: { accept: "text/event-stream" },
          onEvent({ event, data }) {
            if (event === "endpoint") named(http.pathOf(data.toString()));
            else if (event === "message" && data.length > 0) events.message(data);
          },
        })
        .then(
          (response) =>
            events.closed(
              isEventStream(response) ? "its event stream ended" : new HttpStatusError(response.status).message,
            ),
          // Rejects with `LoginRequired` itself, since `closed` would keep only the error's text.
          (error: unknown) => (error instanceof LoginRequired ? refused(error) : events.closed(messageOf(error))),
        );
    });
    this.#endpoint.catch(() => {});
  }

  async send({ body, id }: Outbound): Promise<void> {
    const cancellation = new Cancellation();
    if (id !== undefined) this.#posting.set(id, cancellation);
    try {
      const headers = { "content-type": "application/json" };
      const path = await this.#endpoint;
      const { status } = await this.#http.request({ method: "POST", path, headers, body: joined(body), cancellation });
      if (status >= 300) throw new HttpStatusError(status);
    } catch (thrown) {
      if (id !== undefined) this.#events.failed(id, PosternError.from(thrown));
      this.#events.maybeDown();
    }
    if (id !== undefined) this.#posting.take(id);
  }

  release(id: number, abandoned: boolean): void {
    if (abandoned) this.#posting.take(id)?.cancel(ABANDONED);
  }

  close(): Promise<void> {
    return this.#http.close();
  }
}
