import { setTimeout as sleep } from "node:timers/promises";
import type { McpClient } from "./client.js";
import type { Exchange } from "./exchanges.js";

export interface Load {
  client: McpClient;
  callers: number;
  /** Paces each caller to one call in this long. */
  everyMs?: number;
  nextExchange(): Exchange;
}

/** A load ends at whichever comes first. Calls in flight by then are finished and counted. */
export interface Bounds {
  calls: number;
  ms: number;
}

/** Each caller asks again as soon as its reply is checked. Resolves to every call's latency in milliseconds. */
export async function applyLoad({ client, callers, everyMs, nextExchange }: Load, bounds: Bounds): Promise<number[]> {
  const latencies: number[] = [];
  const deadline = performance.now() + bounds.ms;
  let remaining = bounds.calls;

  const caller = async (): Promise<void> => {
    let due = performance.now();
    while (remaining-- > 0 && performance.now() < deadline) {
      const { request, check } = nextExchange();
      const sent = performance.now();
      const reply = await client.send(request);
      latencies.push(performance.now() - sent);
      check(reply);
      if (!everyMs) continue;
      due += everyMs;
      if (due > performance.now()) await sleep(due - performance.now());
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
