import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { connect } from "node:net";
import { onTestFinished, vi } from "vitest";

export const PROXY_PASSWORD = "pr0xy#pass/w@rd";
const AUTHORIZATION = `Basic ${btoa(`ada:${PROXY_PASSWORD}`)}`;

/** Gives this process these proxy variables and no others. */
export function useProxyVariables(variables) {
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/**
 * A forward proxy on loopback that behaves as Squid does: it wants a password, tunnels only to port 443, and marks its
 * own errors. It reaches only the loopback servers that `route` has given a name.
 */
export async function startProxy() {
  const ports = new Map();
  const sockets = new Set();
  const seen = [];
  const server = createServer((request, response) => {
    const { "proxy-authorization": authorization, ...headers } = request.headers;
    const refuse = (status, error) => void response.writeHead(status, { "x-squid-error": `${error} 0` }).end();
    const url = URL.parse(request.url);
    seen.push(`${request.method} ${request.url}`);
    if (!url || url.host !== headers.host) return refuse(400, "ERR_INVALID_URL");
    if (authorization !== AUTHORIZATION) return void response.writeHead(407).end();
    if (!ports.has(url.hostname)) return refuse(503, "ERR_DNS_FAIL");
    const target = { host: "127.0.0.1", port: ports.get(url.hostname), path: url.pathname + url.search };
    const onward = forward({ ...target, method: request.method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    onward.on("error", () => (response.headersSent ? response.destroy() : refuse(502, "ERR_ZERO_SIZE_OBJECT")));
    response.on("close", () => onward.destroy());
    request.pipe(onward);
  });
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  server.on("connect", ({ url, headers }, socket) => {
    const [name, port] = url.split(":");
    const refuse = (status) => void socket.end(`HTTP/1.1 ${status} Refused\r\ncontent-length: 0\r\n\r\n`);
    seen.push(`CONNECT ${url}`);
    if (name === "silent.test") return;
    if (name === "hangs-up.test") return void socket.destroy();
    if (headers["proxy-authorization"] !== AUTHORIZATION) return refuse(407);
    if (port !== "443") return refuse(403);
    if (!ports.has(name)) return refuse(503);
    const onward = connect(ports.get(name), "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    });
    sockets.add(onward.on("error", () => socket.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(stop);
  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `http://ada:${encodeURIComponent(PROXY_PASSWORD)}@${host}`,
    seen,
    stop,
    /** Gives a loopback server a name that only this proxy knows, and returns its URL under that name. */
    route(name, url) {
      const { port, protocol, pathname } = new URL(url);
      ports.set(name, Number(port));
      return `${protocol}//${name}${pathname.replace(/\/$/, "")}`;
    },
  };
}
