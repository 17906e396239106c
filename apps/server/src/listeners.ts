import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { messageOf, PosternError, settlesWithin } from "@postern/core";
import type { Hono } from "hono";
import { type Address, urlOf } from "./address.js";

/** The least that any system allows in a socket's path. Node cuts a longer one short without a word. */
const LONGEST_SOCKET_PATH = 100;

export function listenerFor(app: Hono): RequestListener {
  // The gateway may be a guest in another program, whose globals are not ours to replace.
  return getRequestListener(app.fetch, { overrideGlobalObjects: false, hostname: "localhost" });
}

export async function listenOn(address: Address, listener: RequestListener): Promise<Server> {
  // Longer than the idle timeouts of common proxies and clients, so that they close first and no request meets a closing socket.
  const server = createServer({ keepAliveTimeout: 75_000 }, listener);
  try {
    await once(server.listen(address.port, address.host), "listening");
    return server;
  } catch (cause) {
    const remedy = "Choose another address with --listen or api.listen.";
    throw new PosternError("unavailable", `Can't serve at ${urlOf(address)}: ${messageOf(cause)}. ${remedy}`);
  }
}

/** Serves the local CLI on a socket that only the home's owner can reach. The caller holds the home's lock. */
export async function listenOnSocket(path: string, listener: RequestListener): Promise<Server> {
  const elsewhere = Buffer.byteLength(path) > LONGEST_SOCKET_PATH ? mkdtempSync(join(tmpdir(), "postern-")) : undefined;
  const actual = elsewhere ? join(elsewhere, "sock") : path;
  rmSync(path, { force: true });
  const server = createServer(listener);
  await once(server.listen(actual), "listening");
  chmodSync(actual, 0o600);
  if (elsewhere) {
    symlinkSync(actual, path);
    server.on("close", () => rmSync(elsewhere, { recursive: true, force: true }));
  }
  return server.unref();
}

/** Stops accepting at once. Once `work` is done, gives replies a moment to leave and then drops what is still open. */
export async function closeAround(servers: Server[], work: () => Promise<void>): Promise<void> {
  const closed = Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  await work();
  for (const server of servers) server.closeIdleConnections();
  await settlesWithin(closed, 500);
  for (const server of servers) server.closeAllConnections();
  await closed;
}
