import { setTimeout as sleep } from "node:timers/promises";
import { McpClient, untilToolsAreListed } from "../bench/client.js";
import type { Era } from "../bench/eras.js";
import { smallCalls } from "../bench/exchanges.js";
import { median } from "../bench/figures.js";
import { READING_TOOL, WRITING_TOOL } from "../bench/fixture-tools.js";
import { applyLoad, type Load } from "../bench/load.js";
import { countAuditEvents } from "../harness/postern.js";
import { type Deployment, TOOL_PREFIX, type Totals } from "./deployment.js";

const TOOLS = { Read: READING_TOOL, Write: WRITING_TOOL };
const LOADS: Record<string, Pick<Load, "callers" | "everyMs">> = {
  "100 a second": { callers: 1, everyMs: 10 },
  "1 caller": { callers: 1 },
  "32 callers": { callers: 32 },
};
/** Whole blocks of the audit log, so that the few calls that follow are not charged with indexing one. */
const WARM_UP = { calls: 8192, ms: 10_000 };
const MAX_CALLS = 500_000;
/** A full block of the audit log is indexed a second later, which is part of what its calls cost. */
const SETTLE_MS = 1400;

export interface CallCost {
  title: string;
  callsPerSecond: number;
  p50Ms: number;
  perCall: Totals;
}

/** What each counter rose by, divided by `divisor`. */
export function growth(before: Totals, after: Totals, divisor: number): Totals {
  const names = Object.keys(after) as (keyof Totals)[];
  return Object.fromEntries(names.map((name) => [name, (Number(after[name]) - Number(before[name])) / divisor]));
}

export async function untilServing({ gateways }: Deployment, era: Era): Promise<void> {
  for (const { url, key } of gateways) {
    const client = new McpClient(url, era, key);
    await client.open();
    await untilToolsAreListed(client).finally(() => client.close());
  }
}

/** Totals over one stretch of `ms` for each load, since a median of short rounds would leave out periodic work. */
export async function measureCalls(deployment: Deployment, era: Era, ms: number): Promise<CallCost[]> {
  const { gateways, read } = deployment;
  await untilServing(deployment, era);
  const origins = gateways.map(({ url }) => url);
  const client = new McpClient(origins, era, gateways[0].key);
  const scripts = Object.entries(TOOLS).map(([name, tool]) => [name, smallCalls(tool)(TOOL_PREFIX)] as const);
  const costs: CallCost[] = [];
  try {
    if (!(await client.open())) throw new Error(`The gateway refused a ${era} client.`);
    const earlierEvents = await countAuditEvents(gateways[0]);
    const warmUp = { ...WARM_UP, calls: WARM_UP.calls * gateways.length };
    for (const [, nextExchange] of scripts) await applyLoad({ client, callers: 32, nextExchange }, warmUp);
    await sleep(SETTLE_MS);

    for (const [loadName, load] of Object.entries(LOADS)) {
      for (const [toolName, nextExchange] of scripts) {
        const before = await read();
        const started = performance.now();
        const latencies = await applyLoad({ client, nextExchange, ...load }, { calls: MAX_CALLS, ms });
        const callsPerSecond = (1000 * latencies.length) / (performance.now() - started);
        // Among so few calls, the cost of idling meanwhile would show.
        if (!load.everyMs) await sleep(SETTLE_MS);
        const perCall = growth(before, await read(), latencies.length);
        costs.push({ title: `${toolName}, ${loadName}`, callsPerSecond, p50Ms: median(latencies), perCall });
      }
    }
    const events = (await countAuditEvents(gateways[0])) - earlierEvents;
    if (events < client.toolCalls) throw new Error(`${client.toolCalls} calls left only ${events} audit events.`);
    return costs;
  } finally {
    await client.close();
  }
}
