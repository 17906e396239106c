import {
  createServer,
  type IncomingHttpHeaders,
  type OutgoingHttpHeaders,
  type Server,
  type ServerResponse,
} from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "./ports.js";

export interface SeenRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Has an HTTP server listen on loopback until the test ends, and returns its URL. */
export async function serveForTest(server: Server): Promise<string> {
  const port = await listenOnLoopback(server);
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${port}`;
}

/** An HTTP server on loopback that keeps every request, closed when the test ends. */
export async function serveHttp(handler: (request: SeenRequest, response: ServerResponse) => unknown) {
  const requests: SeenRequest[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const seen = { method: request.method ?? "", url: request.url ?? "", headers: request.headers, body };
    requests.push(seen);
    await handler(seen, response);
  });
  return { url: await serveForTest(server), requests, server };
}

/** Answers with JSON. A string is sent as it is. */
export function sendJson(
  response: ServerResponse,
  value: unknown,
  status = 200,
  headers: OutgoingHttpHeaders = {},
): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof value === "string" ? value : JSON.stringify(value));
}
