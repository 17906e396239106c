import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import type { Principal } from "@postern/core";
import { type Json, RpcCode } from "@postern/mcp-wire";
import { answerForFailure, inboundOf, rejection } from "./answers.js";
import type { Audience } from "./audience.js";
import type { EndpointOptions } from "./catalogue.js";
import { EventStream } from "./event-stream.js";
import type { Exchange } from "./exchange.js";
import { initialize, isRequest, serveLegacy, takeMessage } from "./legacy-methods.js";
import { PostOutlet, respond, sharedOutlet } from "./outlet.js";
import { Session } from "./session.js";

const MOST_IN_BATCH = 100;

function isInitialize(message: Json): boolean {
  return message.get("method")?.value === "initialize" && isRequest(message);
}

function accepts(exchange: Exchange, ...types: string[]): boolean {
  const accept = exchange.header("accept") ?? "*/*";
  if (types.every((type) => accept.includes(type)) || accept.includes("*/*")) return true;
  respond(exchange, rejection(406, RpcCode.Server, `Not Acceptable: the client must accept ${types.join(" and ")}`));
  return false;
}

/** The two transports of the 2025 era, Streamable HTTP and the older HTTP+SSE, over one table of sessions. */
export class LegacyTransport {
  readonly #options: EndpointOptions;
  readonly #audience: Audience;
  readonly #sessions = new Map<string, Session>();

  constructor(options: EndpointOptions, audience: Audience) {
    this.#options = options;
    this.#audience = audience;
  }

  post(exchange: Exchange, principal: Principal, body: Json): Promise<void> | void {
    if (!accepts(exchange, "application/json", "text/event-stream")) return;
    if (this.#options.stateless) return this.#postAlone(exchange, principal, body);
    if (isInitialize(body)) return this.#begin(exchange, principal, body);
    if (body.isArray && body.items.some(isInitialize)) {
      return respond(exchange, rejection(400, RpcCode.InvalidRequest, "initialize can't be part of a batch."));
    }
    const session = this.#find(exchange, principal, exchange.header("mcp-session-id"));
    if (session) return this.#postIn(session, exchange, body);
  }

  /** With no session to be cancelled through, a client that hangs up has cancelled. */
  async #postAlone(exchange: Exchange, principal: Principal, body: Json): Promise<void> {
    const session: Session = new Session(principal, this.#options, () => this.#audience.leave(session));
    this.#audience.join(session);
    exchange.onHangUp(() => session.close());
    await this.#postIn(session, exchange, body);
    session.close();
  }

  #postIn(session: Session, exchange: Exchange, body: Json): Promise<void> | void {
    if (isRequest(body)) {
      const outlet = new PostOutlet(exchange, this.#options.limits);
      return serveLegacy(this.#options, session, inboundOf(body, "legacy"), exchange, outlet);
    }
    const requests = this.#sort(exchange, session, body);
    if (requests?.length === 0) exchange.respond(202, {});
    else if (requests) {
      const stream = new EventStream(exchange, this.#options.limits);
      return this.#serveOn(stream, session, requests, exchange).then(() => stream.end());
    }
  }

  /** Opens the stream for what belongs to no request. */
  get(exchange: Exchange, principal: Principal): void {
    const session =
      accepts(exchange, "text/event-stream") && this.#find(exchange, principal, exchange.header("mcp-session-id"));
    if (!session) return;
    if (session.stream?.open)
      respond(exchange, rejection(409, RpcCode.Server, "Conflict: this session already has a stream open"));
    else session.attach(new EventStream(exchange, this.#options.limits));
  }

  delete(exchange: Exchange, principal: Principal): void {
    const session = this.#find(exchange, principal, exchange.header("mcp-session-id"));
    session?.close();
    if (session) exchange.respond(200, {});
  }

  /** HTTP+SSE: the stream is the session. */
  openSse(exchange: Exchange, principal: Principal): void {
    const session = this.#create(principal);
    const stream = new EventStream(exchange, this.#options.limits);
    // Unless it is known, the URL is relative, so that it holds under any mount point.
    stream.send(`${this.#options.sseUrl?.() ?? ""}?sessionId=${session.id}`, "endpoint");
    session.attach(stream);
    exchange.onHangUp(() => session.close());
  }

  postSse(exchange: Exchange, principal: Principal, body: Json): Promise<void> | void {
    const session = this.#find(exchange, principal, /[?&]sessionId=([^&]+)/.exec(exchange.url)?.[1]);
    const requests = session && this.#sort(exchange, session, body);
    if (!requests) return;
    exchange.respond(202, {});
    if (session.stream) return this.#serveOn(session.stream, session, requests, exchange);
  }

  async #begin(exchange: Exchange, principal: Principal, body: Json): Promise<void> {
    const request = inboundOf(body, "legacy");
    let session: Session | undefined;
    try {
      session = this.#create(principal);
      const answer = await initialize(this.#options, session, request);
      respond(exchange, { ...answer, headers: { "mcp-session-id": session.id } });
    } catch (thrown) {
      session?.close();
      const answer = answerForFailure(request, thrown, this.#options.logger);
      respond(exchange, { ...answer, status: answer.status ?? 400 });
    }
  }

  /** Takes a body's notifications and answers, and gives its requests; undefined if it had to be refused. */
  #sort(exchange: Exchange, session: Session, body: Json): Json[] | undefined {
    const messages = body.isArray ? body.items : [body];
    if (messages.length > MOST_IN_BATCH) {
      respond(exchange, rejection(400, RpcCode.InvalidRequest, `A batch may hold at most ${MOST_IN_BATCH} messages.`));
      return undefined;
    }
    for (const message of messages) if (!isRequest(message)) takeMessage(session, message);
    return messages.filter(isRequest);
  }

  async #serveOn(stream: EventStream, session: Session, requests: Json[], exchange: Exchange): Promise<void> {
    const outlet = sharedOutlet(stream);
    await Promise.all(
      requests.map((request) => serveLegacy(this.#options, session, inboundOf(request, "legacy"), exchange, outlet)),
    );
  }

  #create(principal: Principal): Session {
    const session: Session = new Session(principal, this.#options, () => {
      this.#sessions.delete(session.id);
      this.#audience.leave(session);
    });
    this.#audience.join(session);
    this.#sessions.set(session.id, session);
    session.expireWhenIdle();
    return session;
  }

  /** Answers the request itself if there is no such session. Another key's looks like none. */
  #find(exchange: Exchange, principal: Principal, id: string | undefined): Session | undefined {
    const session = id === undefined ? undefined : this.#sessions.get(id);
    const version = exchange.header("mcp-protocol-version");
    if (!id) respond(exchange, rejection(400, RpcCode.Server, "Bad Request: no session id. Send initialize first."));
    else if (session?.principal.id !== principal.id)
      respond(exchange, rejection(404, RpcCode.SessionNotFound, "Session not found"));
    else if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      const supported = SUPPORTED_PROTOCOL_VERSIONS.join(", ");
      respond(
        exchange,
        rejection(400, RpcCode.Server, `Unsupported protocol version: ${version} (supported: ${supported})`),
      );
    } else {
      session.usedAt = performance.now();
      if (session.principal !== principal) session.continueAs(principal);
      return session;
    }
    return undefined;
  }
}
