import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** An HTTP server on loopback that keeps every request, closed when the test ends. */
export async function serveHttp(handler) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const seen = { method: request.method, url: request.url, headers: request.headers, body };
    requests.push(seen);
    await handler(seen, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

export function sendJson(response, value, status = 200, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof value === "string" ? value : JSON.stringify(value));
}
