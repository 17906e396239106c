import { setTimeout as sleep } from "node:timers/promises";
import { type Dispatcher, Pool } from "undici";
import { type Era, LEGACY, VERSION_KEY } from "./eras.js";

const REPLY_TIMEOUT_MS = 15_000;
const READY_TIMEOUT_MS = 20_000;
const IDENTITY = { name: "bench", version: "1.0.0" };

// All ids have as many digits as this one, so replies that differ only in their id have the same length.
const FIRST_ID = 100_000_000;

export interface Request {
  method: string;
  params?: { name?: string; [field: string]: unknown };
}

export interface Reply {
  /** The id of the request that this answers. */
  id: number;
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

/** One client over kept-alive connections. The SDK's would cost more than most of the gateways it measures. */
export class McpClient {
  toolCalls = 0;
  readonly #era: Era;
  readonly #pools: Pool[];
  readonly #headers: Record<string, string>;
  #nextId = FIRST_ID;
  #posts = 0;

  /** Several origins take its requests in turn, as behind a load balancer. */
  constructor(origins: string | string[], era: Era, key: string | undefined) {
    this.#era = era;
    const timeouts = { headersTimeout: REPLY_TIMEOUT_MS, bodyTimeout: REPLY_TIMEOUT_MS };
    this.#pools = [origins].flat().map((origin) => new Pool(origin, timeouts));
    this.#headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": era,
      ...(key && { authorization: `Bearer ${key}` }),
    };
  }

  /** Makes the era's opening exchange. False when the server doesn't speak this era. */
  async open(): Promise<boolean> {
    if (this.#era !== LEGACY) {
      const reply = await this.send({ method: "server/discover" });
      return !isRefusal(reply) && readResult<Discovery>(reply).supportedVersions.includes(this.#era);
    }
    const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo: IDENTITY };
    const reply = await this.send({ method: "initialize", params });
    if (isRefusal(reply) || readResult<Handshake>(reply).protocolVersion !== LEGACY) return false;
    const session = reply.headers["mcp-session-id"];
    if (typeof session === "string") this.#headers["mcp-session-id"] = session;
    await this.#post(0, this.#headers, { jsonrpc: "2.0", method: "notifications/initialized" });
    return true;
  }

  send({ method, params }: Request): Promise<Reply> {
    const id = this.#nextId++;
    if (method === "tools/call") this.toolCalls++;
    if (this.#era === LEGACY) return this.#post(id, this.#headers, { jsonrpc: "2.0", id, method, params });

    const headers: Record<string, string> = { ...this.#headers, "mcp-method": method };
    if (params?.name) headers["mcp-name"] = params.name;
    const _meta = {
      [VERSION_KEY]: this.#era,
      "io.modelcontextprotocol/clientInfo": IDENTITY,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    return this.#post(id, headers, { jsonrpc: "2.0", id, method, params: { ...params, _meta } });
  }

  async close(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.destroy()));
  }

  #post(id: number, headers: Record<string, string>, message: object): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let head: Pick<Reply, "status" | "headers">;
      const handler: Dispatcher.DispatchHandler = {
        // undici tells its current handler interface from the old one by this method.
        onRequestStart: () => {},
        onResponseStart: (_, status, headers) => {
          head = { status, headers };
        },
        onResponseData: (_, chunk) => void chunks.push(chunk),
        onResponseEnd: () => resolve({ id, status: head.status, headers: head.headers, body: Buffer.concat(chunks) }),
        onResponseError: (_, error) => reject(error),
      };
      const pool = this.#pools[this.#posts++ % this.#pools.length] as Pool;
      pool.dispatch({ method: "POST", path: "/mcp", headers, body: JSON.stringify(message) }, handler);
    });
  }
}

interface Discovery {
  supportedVersions: string[];
}

interface Handshake {
  protocolVersion: string;
}

function isRefusal({ status }: Reply): boolean {
  return status === 400 || status === 404;
}

/** The result in a JSON or event-stream reply. Throws unless it is a success under the request's id. */
export function readResult<Result>(reply: Reply): Result {
  const text = reply.body.toString();
  const streamed = String(reply.headers["content-type"]).startsWith("text/event-stream");
  const json = streamed ? text.slice(text.lastIndexOf("\ndata:") + 1).match(/^data:([^\n]*)/)?.[1] : text;
  const message = reply.status === 200 && json ? (JSON.parse(json) as { id?: unknown; result?: Result }) : undefined;
  if (message?.id === reply.id && message.result) return message.result;
  throw new Error(`expected a result for request ${reply.id}, but got HTTP ${reply.status}: ${text.slice(0, 300)}`);
}

/** A gateway may listen before its upstream has connected. */
export async function untilToolsAreListed(client: McpClient): Promise<void> {
  const deadline = Date.now() + READY_TIMEOUT_MS;
  while (readResult<{ tools: unknown[] }>(await client.send({ method: "tools/list" })).tools.length === 0) {
    if (Date.now() > deadline) throw new Error("it lists none of the upstream's tools");
    await sleep(100);
  }
}
