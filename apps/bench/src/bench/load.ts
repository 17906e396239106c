import type { McpClient } from "./client.js";
import type { Exchange } from "./exchanges.js";

export interface Load {
  client: McpClient;
  callers: number;
  nextExchange(): Exchange;
}

/** A load ends at whichever comes first. Calls in flight by then are finished and counted. */
export interface Bounds {
  calls: number;
  ms: number;
}

/** Each caller asks again as soon as its reply is checked. Resolves to every call's latency in milliseconds. */
export async function applyLoad({ client, callers, nextExchange }: Load, bounds: Bounds): Promise<number[]> {
  const latencies: number[] = [];
  const deadline = performance.now() + bounds.ms;
  let remaining = bounds.calls;

  const caller = async (): Promise<void> => {
    while (remaining-- > 0 && performance.now() < deadline) {
      const { request, check } = nextExchange();
      const sent = performance.now();
      const reply = await client.send(request);
      latencies.push(performance.now() - sent);
      check(reply);
    }
  };
  try {
    await Promise.all(Array.from({ length: callers }, caller));
  } finally {
    // One caller's failure stops the rest.
    remaining = 0;
  }
  return latencies;
}
