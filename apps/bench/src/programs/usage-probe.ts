// Preloaded into each measured gateway: tells over IPC what the process has used.
import { isMainThread } from "node:worker_threads";
import type { Usage } from "../bench/usage.js";

if (isMainThread && process.send) {
  // `fork` would hand these flags, and so this probe, to the gateway's children.
  process.execArgv = process.execArgv.filter((flag) => flag !== `--import=${import.meta.url}`);

  process.on("message", (question) => {
    if (question === "memory") process.send?.(process.memoryUsage());
    if (question !== "usage") return;
    const { user, system } = process.cpuUsage();
    process.send?.({ cpuMicros: user + system, rssBytes: process.memoryUsage.rss() } satisfies Usage);
  });
  // A benchmark that was killed outright leaves no gateway behind.
  process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));
  process.channel?.unref();
}
