import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { MODERN, VERSION_KEY } from "../bench/eras.js";

const agent = new Agent({ keepAlive: true });

/** The server answered, with a status that is not a success. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, body: string) {
    super(`HTTP ${status}: ${body}`);
    this.status = status;
  }
}

export interface Sent {
  method?: string;
  headers?: Record<string, string>;
  body?: unknown;
  signal?: AbortSignal | undefined;
}

/** One request with a key. Gives the body, and rejects unless the status is a success. */
export function send(url: string, key: string, { method = "POST", headers, body, signal }: Sent): Promise<string> {
  const all = {
    authorization: `Bearer ${key}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...headers,
  };
  return new Promise((resolve, reject) => {
    request(url, { method, agent, headers: all, signal }, (response) =>
      text(response).then(
        (said) =>
          Number(response.statusCode) < 300 ? resolve(said) : reject(new Refusal(Number(response.statusCode), said)),
        reject,
      ),
    )
      .on("error", reject)
      .end(body === undefined ? undefined : JSON.stringify(body));
  });
}

/** One request of the 2026 era, which needs no session. */
export function mcp(
  url: string,
  key: string,
  method: string,
  params: { name?: string; arguments?: unknown } = {},
  signal?: AbortSignal,
): Promise<string> {
  const _meta = { [VERSION_KEY]: MODERN, "io.modelcontextprotocol/clientCapabilities": {} };
  const headers = {
    "mcp-protocol-version": MODERN,
    "mcp-method": method,
    ...(params.name && { "mcp-name": params.name }),
  };
  return send(url, key, { headers, body: { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } }, signal });
}
