import { Agent, createServer, request as httpRequest, IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { messageOf } from "@postern/core";
import { canonicalHost, formatHostPattern, hasBody, parseHostPattern, RequestQueue } from "@postern/core/network";
import type { Destination, ProcessSecrets, Secret } from "./process-secrets.js";
import { headersOf, relayResponse, relayWebSocket } from "./responses.js";
import { decodedHeader, Substitution } from "./substitution.js";

const MAX_HEADER_BYTES = 131_072;
/** Hop-by-hop headers, and those that ask for compression, which would hide an echoed secret. */
const NOT_FORWARDED = [
  "connection",
  "keep-alive",
  "te",
  "expect",
  "upgrade",
  "http2-settings",
  "accept-encoding",
  "sec-websocket-extensions",
];

const isWebSocket = ({ method, headers }: IncomingMessage): boolean =>
  method === "GET" && /^websocket$/i.test(headers.upgrade ?? "") && /\bupgrade\b/i.test(headers.connection ?? "");

/** Node hands over the socket if `upgrade` is true. Any upgrade but to WebSocket is served as an ordinary request. */
class ProcessRequest extends IncomingMessage {
  get upgrade(): boolean {
    return isWebSocket(this) && !hasBody(this);
  }
  set upgrade(_: boolean) {}
}

export interface HttpRelayOptions {
  /** The process's end, with any TLS removed. */
  client: Socket;
  destination: Destination;
  secrets: ProcessSecrets;
  /** A connection to the destination, whatever a request names. With TLS, it has been verified. */
  connect(): Promise<Socket>;
}

/** Serves one connection's HTTP/1 requests, by sending each to the destination with its placeholders filled in. */
export class HttpRelay {
  readonly #options: HttpRelayOptions;
  readonly #agent: Agent;

  constructor(options: HttpRelayOptions) {
    this.#options = options;
    this.#agent = Object.assign(new Agent({ keepAlive: true, maxSockets: 1 }), {
      createConnection(_: object, done: (error: Error | null, socket?: Socket) => void): void {
        options.connect().then((socket) => {
          // The pool must drop an idle connection that the server has ended.
          socket.allowHalfOpen = false;
          done(null, socket.resume());
          if (options.client.destroyed) socket.destroy();
        }, done);
      },
    });
  }

  start(): void {
    const { client } = this.#options;
    const server = createServer({
      IncomingMessage: ProcessRequest,
      maxHeaderSize: MAX_HEADER_BYTES,
      // Timeouts are for the process and the real server to choose.
      keepAliveTimeout: 0,
      requestTimeout: 0,
    });
    const queue = new RequestQueue(client);
    server.on("request", (request, response) => queue.add(request, () => this.#serve(request, response)));
    server.on("upgrade", (request: ProcessRequest, _: Duplex, head: Buffer) => {
      client.unshift(head);
      queue.add(request, () => {
        const response = new ServerResponse(request);
        response.shouldKeepAlive = false;
        response.on("finish", () => client.end().resume()).assignSocket(client);
        return this.#serve(request, response);
      });
    });
    client.once("close", () => this.#agent.destroy());
    server.emit("connection", client);
    client.resume();
  }

  async #serve(request: ProcessRequest, response: ServerResponse): Promise<void> {
    const { client, destination, secrets } = this.#options;
    let masks: Substitution | undefined;
    try {
      const wanted = this.#secretsFor(request);
      const lookUp = async (): Promise<Map<string, string>> =>
        new Map(
          await Promise.all(wanted.map(async (each) => [each.placeholder, await secrets.valueOf(each)] as const)),
        );
      const send = async (values: Map<string, string>): Promise<[IncomingMessage, Substitution]> => {
        masks = new Substitution(values, secrets.known);
        const answer = await this.#send(request, response, masks);
        const status = answer.statusCode ?? 0;
        await Promise.all(wanted.map((each) => each.source.noteResponse(values.get(each.placeholder) ?? "", status)));
        return [answer, masks];
      };
      // An API may show a secret that it was sent earlier, so those that this request does not use are masked too.
      const unused = secrets.at(destination).filter((each) => !wanted.some((it) => it.provider === each.provider));
      await Promise.allSettled(unused.map((each) => secrets.valueOf(each)));
      const values = await lookUp();
      let [answer, used] = await send(values);
      // A request that was refused with 401 was not carried out, so it can go again. A body is not kept for that.
      const renewed = answer.statusCode === 401 && !hasBody(request) && (await lookUp().catch(() => values));
      if (renewed && [...renewed].some(([placeholder, value]) => values.get(placeholder) !== value)) {
        answer.destroy();
        [answer, used] = await send(renewed);
      }
      if (answer.statusCode !== 101) return await relayResponse(answer, response, used);
      response.detachSocket(client);
      await relayWebSocket(answer, client, used);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      // The process is shown a broken connection as it would see one without Postern.
      const isBroken = /^(?:ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE|ABORT_ERR)$/.test(code ?? "");
      const why = `Postern could not relay a request: ${masks?.mask(messageOf(error)) ?? messageOf(error)}`;
      if (!isBroken) secrets.note(destination, why);
      if (isBroken || response.headersSent || !response.socket) return void client.destroy();
      response.writeHead(502, "Bad Gateway", { "content-type": "text/plain", connection: "close" }).end(`${why}\n`);
    }
  }

  /** The secrets whose placeholders a request holds, and that it may be given. */
  #secretsFor(request: IncomingMessage): Secret[] {
    const { client, destination, secrets } = this.#options;
    const texts = [request.url ?? "", ...request.rawHeaders.flatMap((text) => [text, decodedHeader(text)])];
    const plain = `it is plain HTTP. To allow that, add ${formatHostPattern(destination)} to the credential's hosts`;
    return secrets.at(destination).filter(({ provider, placeholder, allowsPlainHttp }) => {
      if (!texts.some((text) => text.includes(placeholder))) return false;
      if (request.url?.split("?")[0]?.includes(placeholder))
        secrets.note(
          destination,
          `The credential "${provider}" is not put into a path, but only headers and the query`,
        );
      const fault = this.#faultOf(request) ?? (client instanceof TLSSocket || allowsPlainHttp ? undefined : plain);
      if (fault) secrets.note(destination, `A request was sent without the credential "${provider}", since ${fault}`);
      return !fault;
    });
  }

  /** One address may serve many sites, so a request that names another site could take the secret there. */
  #faultOf(request: IncomingMessage): string | undefined {
    const { client, destination } = this.#options;
    const { host, port } = destination;
    const { host: given = [], "x-forwarded-host": forwarded = [] } = request.headersDistinct;
    const namesDestination = (text: string | undefined): boolean => {
      const named = parseHostPattern(text ?? "");
      return named?.host === host && (named.port ?? port) === port;
    };
    const { servername } = client as { servername?: string | false };
    if (servername && canonicalHost(servername) !== host) return "its TLS handshake names another host";
    if (given.length !== 1 || ![...given, ...forwarded].every(namesDestination)) return "it names another host";
    if (!request.url?.startsWith("/")) return "its target is not a path";
    return request.method === "TRACE" ? "TRACE asks for an echo" : undefined;
  }

  /** Resolves with the response's head. After a 101, its socket holds the rest. */
  #send(request: ProcessRequest, response: ServerResponse, substitution: Substitution): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      if (this.#options.client.destroyed) return reject(Object.assign(new Error("aborted"), { code: "ECONNRESET" }));
      const outgoing = httpRequest({
        agent: this.#agent,
        method: request.method,
        path: substitution.target(request.url ?? "/"),
        setHost: false,
        maxHeaderSize: MAX_HEADER_BYTES,
      });
      outgoing.on("error", reject).on("response", (answer) => resolve(answer.on("error", () => {})));
      outgoing.on("close", () => reject(new Error("the server switched protocols")));
      const abandon = (): void => void (response.writableFinished || outgoing.destroy());
      response.once("close", abandon);
      for (const [name, text] of headersOf(request, NOT_FORWARDED))
        outgoing.appendHeader(name, substitution.header(text));
      outgoing.setHeader("Accept-Encoding", "identity");
      if (request.upgrade) {
        outgoing.setHeader("Connection", "Upgrade").setHeader("Upgrade", "websocket");
        outgoing.on("upgrade", (answer, socket, head) => {
          // Node has taken its own error listener off the socket.
          socket.on("error", () => {}).unshift(head);
          this.#options.client.once("close", () => socket.destroy());
          resolve(answer);
        });
      }
      if (!hasBody(request)) return void outgoing.end();
      outgoing.flushHeaders();
      // A server may answer before it has read the body, and Node then stops passing on the socket's "drain".
      outgoing.once("response", ({ socket }) => {
        if (request.readableEnded) return;
        const onDrain = (): boolean => outgoing.emit("drain");
        socket.on("drain", onDrain);
        request.once("end", () => socket.off("drain", onDrain));
      });
      // If the server hangs up instead, the rest is discarded, so that the process's connection goes on.
      request.pipe(outgoing).once("close", () => request.resume());
    });
  }
}
