import { createServer, request as forward } from "node:http";
import { connect, type Socket } from "node:net";
import { onTestFinished, vi } from "vitest";
import { listenOnLoopback } from "./ports.js";

export const PROXY_PASSWORD = "pr0xy#pass/w@rd";
const AUTHORIZATION = `Basic ${btoa(`ada:${PROXY_PASSWORD}`)}`;

/** Gives this process these proxy variables and no others. */
export function useProxyVariables(variables: Record<string, string>): void {
  for (const name of Object.keys(process.env).filter((name) => /_proxy$/i.test(name))) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/**
 * A forward proxy on loopback that behaves as Squid does: it wants a password, tunnels only to port 443, and marks its
 * own errors. It reaches only the loopback servers that `route` has given a name.
 */
export async function startProxy() {
  const ports = new Map<string, number>();
  const sockets = new Set<Socket>();
  const seen: string[] = [];
  const server = createServer((request, response) => {
    const { "proxy-authorization": authorization, ...headers } = request.headers;
    const refuse = (status: number, error: string) =>
      void response.writeHead(status, { "x-squid-error": `${error} 0` }).end();
    const url = URL.canParse(request.url ?? "") ? new URL(request.url ?? "") : undefined;
    seen.push(`${request.method} ${request.url}`);
    if (!url || url.host !== headers.host) return refuse(400, "ERR_INVALID_URL");
    if (authorization !== AUTHORIZATION) return void response.writeHead(407).end();
    if (!ports.has(url.hostname)) return refuse(503, "ERR_DNS_FAIL");
    const target = { host: "127.0.0.1", port: ports.get(url.hostname), path: url.pathname + url.search };
    const onward = forward({ ...target, method: request.method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    onward.on("error", () => (response.headersSent ? response.destroy() : refuse(502, "ERR_ZERO_SIZE_OBJECT")));
    response.on("close", () => onward.destroy());
    request.pipe(onward);
  });
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  server.on("connect", ({ url = "", headers }, socket) => {
    const [name = "", port] = url.split(":");
    const refuse = (status: number) => void socket.end(`HTTP/1.1 ${status} Refused\r\ncontent-length: 0\r\n\r\n`);
    seen.push(`CONNECT ${url}`);
    if (name === "silent.test") return;
    if (name === "hangs-up.test") return void socket.destroy();
    if (headers["proxy-authorization"] !== AUTHORIZATION) return refuse(407);
    if (port !== "443") return refuse(403);
    const target = ports.get(name);
    if (!target) return refuse(503);
    const onward = connect(target, "127.0.0.1", () => {
      socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
      socket.pipe(onward).pipe(socket);
    });
    sockets.add(onward.on("error", () => socket.destroy()));
  });
  const stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(stop);
  const host = `127.0.0.1:${await listenOnLoopback(server)}`;
  return {
    host,
    url: `http://ada:${encodeURIComponent(PROXY_PASSWORD)}@${host}`,
    seen,
    stop,
    /** Gives a loopback server a name that only this proxy knows, and returns its URL under that name. */
    route(name: string, url: string): string {
      const { port, protocol, pathname } = new URL(url);
      ports.set(name, Number(port));
      return `${protocol}//${name}${pathname.replace(/\/$/, "")}`;
    },
  };
}
