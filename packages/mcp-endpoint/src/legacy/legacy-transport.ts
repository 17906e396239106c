import { randomUUID } from "node:crypto";
import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { heldBy, holderOf, type Principal } from "@postern/core";
import { type Json, RpcCode } from "@postern/mcp-wire";
import { EventStream } from "../http/event-stream.js";
import type { Exchange } from "../http/exchange.js";
import { PostResponseWriter, respond, sharedStreamWriter } from "../http/response-writer.js";
import type { EndpointSettings } from "../options.js";
import { failureResponse, protocolError, rpcRequestOf } from "../responses.js";
import type { Subscribers } from "../subscribers.js";
import { initialize, isRequest, receiveMessage, serveLegacy } from "./legacy-methods.js";
import { Session } from "./session.js";
import { SharedSession } from "./shared-session.js";

const MAX_BATCH_SIZE = 100;
const SESSION_ID = /^[\da-f-]{36}$/;
const NO_SESSION = protocolError(404, RpcCode.SessionNotFound, "Session not found");

function isInitialize(message: Json): boolean {
  return message.get("method")?.value === "initialize" && isRequest(message);
}

function accepts(exchange: Exchange, ...types: string[]): boolean {
  const accept = exchange.header("accept") ?? "*/*";
  if (types.every((type) => accept.includes(type)) || accept.includes("*/*")) return true;
  respond(
    exchange,
    protocolError(406, RpcCode.Server, `Not Acceptable: the client must accept ${types.join(" and ")}`),
  );
  return false;
}

/** The two transports of the 2025 era, Streamable HTTP and the older HTTP+SSE, over one table of sessions. */
export class LegacyTransport {
  readonly #options: EndpointSettings;
  readonly #subscribers: Subscribers;
  readonly #sessions = new Map<string, Session>();
  /** Sessions that are being loaded from the replicas' shared records. */
  readonly #loading = new Map<string, Promise<void>>();

  constructor(options: EndpointSettings, subscribers: Subscribers) {
    this.#options = options;
    this.#subscribers = subscribers;
  }

  post(exchange: Exchange, principal: Principal, body: Json): Promise<void> | void {
    if (!accepts(exchange, "application/json", "text/event-stream")) return;
    if (this.#options.stateless) return this.#postStateless(exchange, principal, body);
    if (isInitialize(body)) return this.#begin(exchange, principal, body);
    if (body.isArray && body.items.some(isInitialize)) {
      return respond(exchange, protocolError(400, RpcCode.InvalidRequest, "initialize can't be part of a batch."));
    }
    return this.#inSession(exchange, principal, (session) => this.#postIn(session, exchange, body));
  }

  /** Without a session a client has no way to cancel, so hanging up counts as that. */
  async #postStateless(exchange: Exchange, principal: Principal, body: Json): Promise<void> {
    const session: Session = new Session("", principal, this.#options, () => this.#subscribers.delete(session));
    this.#subscribers.add(session);
    exchange.onHangUp(() => session.close());
    await this.#postIn(session, exchange, body);
    session.close();
  }

  #postIn(session: Session, exchange: Exchange, body: Json): Promise<void> | void {
    if (isRequest(body)) {
      const writer = new PostResponseWriter(exchange, this.#options.limits);
      return serveLegacy(this.#options, session, rpcRequestOf(body, "legacy"), exchange, writer);
    }
    const { requests, received } = this.#receive(exchange, session, body) ?? {};
    if (requests?.length === 0) return received?.then(() => exchange.respond(202, {}));
    if (requests) {
      const stream = new EventStream(exchange, this.#options.limits);
      return this.#serveOn(stream, session, requests, exchange).then(() => stream.end());
    }
  }

  /** Opens the session's stream for messages that belong to no request. */
  get(exchange: Exchange, principal: Principal): Promise<void> | void {
    if (!accepts(exchange, "text/event-stream")) return;
    return this.#inSession(exchange, principal, (session) => {
      const open = (): void => {
        if (session.ended) return respond(exchange, NO_SESSION);
        if (session.stream?.open)
          return respond(
            exchange,
            protocolError(409, RpcCode.Server, "Conflict: this session already has a stream open"),
          );
        session.attach(new EventStream(exchange, this.#options.limits));
        exchange.onHangUp(() => {
          session.usedAt = performance.now();
          session.shared?.streamClosed();
        });
      };
      return session.shared && !session.stream?.open ? session.shared.claimStream(open) : open();
    });
  }

  delete(exchange: Exchange, principal: Principal): Promise<void> | void {
    return this.#inSession(exchange, principal, async (session) => {
      await session.shared?.remove();
      session.closeLocally();
      exchange.respond(200, {});
    });
  }

  /** HTTP+SSE: the stream is the session. */
  openSse(exchange: Exchange, principal: Principal): void {
    const session = this.#create(heldBy(this.#options.peers, randomUUID()), principal);
    const stream = new EventStream(exchange, this.#options.limits);
    // Without `sseUrl` the URL is relative, so that it works under any mount point.
    stream.send(`${this.#options.sseUrl?.() ?? ""}?sessionId=${session.id}`, "endpoint");
    session.attach(stream);
    exchange.onHangUp(() => session.close());
  }

  async postSse(exchange: Exchange, principal: Principal, body: Json): Promise<void> {
    const id = /[?&]sessionId=([^&]+)/.exec(exchange.url)?.[1]?.replace(/%7e/i, "~");
    const { peers, forwarder } = this.#options;
    if (await forwarder?.forward(holderOf(peers, id ?? ""), exchange, body.text)) return;
    const session = this.#find(exchange, principal, id);
    const requests = session && this.#receive(exchange, session, body)?.requests;
    if (!requests) return;
    exchange.respond(202, {});
    if (session.stream) return this.#serveOn(session.stream, session, requests, exchange);
  }

  async #begin(exchange: Exchange, principal: Principal, body: Json): Promise<void> {
    const request = rpcRequestOf(body, "legacy");
    let session: Session | undefined;
    try {
      const roomMade = this.#subscribers.makeRoom(principal);
      session = this.#create(randomUUID(), principal);
      session.opening = true;
      const response = await initialize(this.#options, session, request);
      await this.#sharedSession(session.id, principal)?.create(session);
      await roomMade;
      session.opening = false;
      respond(exchange, { ...response, headers: { "mcp-session-id": session.id } });
    } catch (thrown) {
      session?.close();
      const response = failureResponse(request, thrown, this.#options.logger);
      respond(exchange, { ...response, status: response.status ?? 400 });
    }
  }

  /** Handles a body's notifications and replies, and returns its requests. Undefined if the body was refused. */
  #receive(
    exchange: Exchange,
    session: Session,
    body: Json,
  ): { requests: Json[]; received: Promise<unknown> } | undefined {
    const messages = body.isArray ? body.items : [body];
    if (messages.length > MAX_BATCH_SIZE) {
      respond(
        exchange,
        protocolError(400, RpcCode.InvalidRequest, `A batch may hold at most ${MAX_BATCH_SIZE} messages.`),
      );
      return undefined;
    }
    const received = Promise.all(messages.map((message) => isRequest(message) || receiveMessage(session, message)));
    return { requests: messages.filter(isRequest), received };
  }

  async #serveOn(stream: EventStream, session: Session, requests: Json[], exchange: Exchange): Promise<void> {
    const writer = sharedStreamWriter(stream);
    await Promise.all(
      requests.map((request) => serveLegacy(this.#options, session, rpcRequestOf(request, "legacy"), exchange, writer)),
    );
  }

  #create(id: string, principal: Principal): Session {
    const session: Session = new Session(id, principal, this.#options, () => {
      this.#sessions.delete(session.id);
      this.#subscribers.delete(session);
    });
    this.#subscribers.add(session);
    this.#sessions.set(session.id, session);
    session.expireWhenIdle();
    return session;
  }

  #sharedSession(id: string, principal: Principal): SharedSession | undefined {
    const { peers } = this.#options;
    return peers && new SharedSession(this.#options, peers, principal.id, id);
  }

  /** Runs `serve` in the session that a request names, which may have begun on another replica. */
  #inSession(
    exchange: Exchange,
    principal: Principal,
    serve: (session: Session) => Promise<void> | void,
  ): Promise<void> | void {
    const id = exchange.header("mcp-session-id");
    const serveIfFound = (): Promise<void> | void => {
      const session = this.#find(exchange, principal, id);
      return session && serve(session);
    };
    if (!this.#options.peers || !id || this.#sessions.has(id) || !SESSION_ID.test(id)) return serveIfFound();
    const key = id + principal.id;
    const loading =
      this.#loading.get(key) ??
      (this.#sharedSession(id, principal) as SharedSession)
        .follow(() => Object.assign(this.#create(id, principal), { opening: true }))
        .finally(() => this.#loading.delete(key));
    this.#loading.set(key, loading);
    return loading.then(() => {
      const copy = this.#sessions.get(id);
      if (copy?.principal.id === principal.id) copy.opening = false;
      return serveIfFound();
    });
  }

  /** Responds with the error if there is no such session. Another key's session counts as none. */
  #find(exchange: Exchange, principal: Principal, id: string | undefined): Session | undefined {
    const session = id === undefined ? undefined : this.#sessions.get(id);
    const version = exchange.header("mcp-protocol-version");
    if (!id)
      respond(exchange, protocolError(400, RpcCode.Server, "Bad Request: no session id. Send initialize first."));
    else if (session?.principal.id !== principal.id) respond(exchange, NO_SESSION);
    else if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      const supported = SUPPORTED_PROTOCOL_VERSIONS.join(", ");
      respond(
        exchange,
        protocolError(400, RpcCode.Server, `Unsupported protocol version: ${version} (supported: ${supported})`),
      );
    } else {
      session.usedAt = performance.now();
      // A person's new token may have other claims.
      if (session.principal !== principal) {
        session.switchPrincipal(principal);
        this.#options.catalogue.rewatch?.();
      }
      return session;
    }
    return undefined;
  }
}
