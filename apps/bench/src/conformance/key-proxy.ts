import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";

export interface KeyProxy {
  url: string;
  /** For each target, how many requests it has answered. */
  answered: readonly number[];
  stop(): Promise<void>;
}

/**
 * Gives each request to the next of `targets`, and adds the key, which the suite has no way to send. Every other header
 * passes as it came, Host and Origin above all, so that it is the target's own checks that are scored.
 */
export async function startKeyProxy(targets: string[], key: string): Promise<KeyProxy> {
  const answered = targets.map(() => 0);
  let requests = 0;
  const server = createServer((incoming, reply) => {
    const turn = requests++ % targets.length;
    const target = targets[turn] as string;
    const outgoing = request(target, {
      method: incoming.method,
      path: incoming.url,
      headers: [...incoming.rawHeaders, "Authorization", `Bearer ${key}`],
      // A connection each, so that none can time out at the target just as it is used again.
      agent: false,
    });
    outgoing.on("response", (response) => {
      answered[turn] = (answered[turn] ?? 0) + 1;
      reply.writeHead(response.statusCode ?? 502, response.rawHeaders).flushHeaders();
      pipeline(response, reply, () => {});
    });
    outgoing.on("error", (error) => {
      if (!reply.headersSent) reply.writeHead(502).end(`The key proxy got no reply from ${target}: ${error.message}`);
    });
    // In the 2026 era, hanging up is how a client cancels.
    reply.on("close", () => outgoing.destroy());
    incoming.pipe(outgoing);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    answered,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
