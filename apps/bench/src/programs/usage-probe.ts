// Preloaded into each measured gateway: tells over IPC what the process has used.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { isMainThread } from "node:worker_threads";
import type { Usage } from "../bench/usage.js";

/** What is still held after a full collection, in the heap and in Buffers. */
function liveBytes(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc(); gc()");
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

if (isMainThread && process.send) {
  // `fork` would hand these flags, and so this probe, to the gateway's children.
  process.execArgv = process.execArgv.filter((flag) => flag !== `--import=${import.meta.url}`);

  process.on("message", (question) => {
    if (question === "live") process.send?.(liveBytes());
    if (question !== "usage") return;
    const { user, system } = process.cpuUsage();
    process.send?.({ cpuMicros: user + system, rssBytes: process.memoryUsage.rss() } satisfies Usage);
  });
  // A benchmark that was killed outright leaves no gateway behind.
  process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
  process.channel?.unref();
}
