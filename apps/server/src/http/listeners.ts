import { hash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { messageOf, PosternError, settlesWithin } from "@postern/core";
import { byShortPath, type Home } from "@postern/home";
import { type Address, urlOf } from "../config/address.js";

export function listenerFor(app: { fetch: Parameters<typeof getRequestListener>[0] }): RequestListener {
  // The gateway may be embedded in another program, whose globals are not ours to replace.
  return getRequestListener(app.fetch, { overrideGlobalObjects: false, hostname: "localhost" });
}

export async function listenOn(address: Address, listener: RequestListener): Promise<Server> {
  // Outlast common proxies' and clients' idle timeouts, so that they close first and never reuse a closing socket.
  const server = createServer({ keepAliveTimeout: 75_000 }, listener);
  try {
    await once(server.listen(address.port, address.host), "listening");
    return server;
  } catch (cause) {
    const remedy = "Choose another address with --listen or api.listen.";
    throw new PosternError("unavailable", `Can't serve at ${urlOf(address)}: ${messageOf(cause)}. ${remedy}`);
  }
}

const digestOf = (text: string): string => hash("sha256", text);

/** Serves the local CLI on a socket, to whoever can read the home's token. The caller holds the home's lock. */
export async function listenOnSocket({ socket: path, socketToken }: Home, listener: RequestListener): Promise<Server> {
  // It outlasts a restart, so that a command that has just read it is not refused.
  if (!statSync(socketToken, { throwIfNoEntry: false })?.size)
    writeFileSync(socketToken, randomUUID(), { mode: 0o600 });
  const expected = digestOf(`Bearer ${readFileSync(socketToken, "utf8")}`);
  const refusal = JSON.stringify({
    error: { code: "unauthenticated", message: `The request lacks the token in ${socketToken}.` },
  });
  // Not rmSync: once Node has stat-ed a socket, its next imports fail to follow the links in node_modules.
  if (existsSync(path)) unlinkSync(path);
  const server = createServer((request, response) => {
    if (digestOf(request.headers.authorization ?? "") === expected) listener(request, response);
    else response.writeHead(401, { "content-type": "application/json" }).end(refusal);
  });
  await byShortPath(path, (short) => once(server.listen(short), "listening"));
  chmodSync(path, 0o600);
  return server.unref();
}

/** Stops accepting connections and runs `work`. Then gives replies 500 ms to finish, and closes all connections. */
export async function closeAround(servers: Server[], work: () => Promise<void>): Promise<void> {
  const closed = Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  await work();
  for (const server of servers) server.closeIdleConnections();
  await settlesWithin(closed, 500);
  for (const server of servers) server.closeAllConnections();
  await closed;
}
