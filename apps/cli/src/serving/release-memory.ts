import { channel } from "node:diagnostics_channel";

const CHECK_INTERVAL_MS = 1000;
/** The share of the last interval for which the event loop may have been busy. */
const MAX_UTILIZATION = 0.02;
/** The collection also discards optimised code, so after this many requests the quiet must last much longer. */
const REQUESTS_TO_WARM = 1000;
const QUIET_CHECKS_WHEN_WARM = 60;
const MIN_GROWTH_BYTES = 16 * 2 ** 20;
/** Collecting a larger heap would keep a call that arrives meanwhile waiting for too long. */
const MAX_HEAP_BYTES = 96 * 2 ** 20;

/** The inspector's collection, unlike `gc()`, also shrinks the heap. This session opens no port. */
async function collectGarbage(): Promise<void> {
  const { Session } = await import("node:inspector/promises");
  const session = new Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage");
  // Disconnecting from within the inspector's own callback would deadlock.
  await new Promise(setImmediate);
  session.disconnect();
}

/**
 * Gives memory back to the system when the process has grown and then gone quiet. A burst of work, such as a start,
 * grows V8's young generation by 30 MB, and V8 may keep that for as long as too little happens to cause a collection.
 */
export function releaseMemoryWhenQuiet(): void {
  let last = performance.eventLoopUtilization();
  let settledRss = 0;
  let quietChecks = 0;
  let requests = 0;
  const starts = channel("http.server.request.start");
  const count = (): void => {
    if (++requests === REQUESTS_TO_WARM) starts.unsubscribe(count);
  };
  starts.subscribe(count);
  const timer = setInterval(async () => {
    const { utilization } = performance.eventLoopUtilization(last);
    last = performance.eventLoopUtilization();
    quietChecks = utilization > MAX_UTILIZATION ? 0 : quietChecks + 1;
    if (quietChecks < (requests >= REQUESTS_TO_WARM ? QUIET_CHECKS_WHEN_WARM : 1)) return;
    const { rss, heapUsed } = process.memoryUsage();
    settledRss = Math.min(settledRss, rss);
    if (rss - settledRss < MIN_GROWTH_BYTES || heapUsed > MAX_HEAP_BYTES) return;
    // Node can be built without the inspector.
    await collectGarbage().catch(() => clearInterval(timer));
    settledRss = process.memoryUsage.rss();
  }, CHECK_INTERVAL_MS).unref();
}
