import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";

/** Has a server listen on a free loopback port, and returns the port. */
export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

const PORTS_PER_WORKER = 500;
let handedOut = process.pid;

/**
 * A loopback port on which nothing listens. Each test worker has a range of its own, below the ports that the system
 * gives out, so that no other test can take this one before it is used.
 */
export async function freePort(): Promise<number> {
  const worker = Number(process.env.VITEST_POOL_ID ?? 0) % 24;
  for (let tries = 0; tries < PORTS_PER_WORKER; tries++) {
    const port = 20_000 + worker * PORTS_PER_WORKER + (handedOut++ % PORTS_PER_WORKER);
    const server = createServer().listen(port, "127.0.0.1");
    const isFree = await once(server, "listening").then(Boolean, () => false);
    if (isFree) return once(server.close(), "close").then(() => port);
  }
  throw new Error("No loopback port is free.");
}
