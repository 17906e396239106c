// The program that runs one function. It is started from its own source text, so it may use nothing outside itself.

/** What the gateway sends. Without `args`, the running call is aborted. */
export interface HostRequest {
  args?: string;
  credentials?: unknown;
}

/** What the process replies. `mustRestart` means that the process should not be used again. */
export interface HostReply {
  text?: string;
  json?: string;
  error?: string;
  mustRestart?: boolean;
}

/** Arguments: the module's URL, and the memory limit in bytes. */
export const FUNCTION_HOST = `
  import { AsyncLocalStorage } from "node:async_hooks";
  import { Worker } from "node:worker_threads";
  const [moduleUrl, maxMemory] = process.argv.splice(1);

  // A watchdog for memory and for the gateway's death. It has a thread of its own, since a function that loops
  // would starve a timer.
  // The heap limit does not cover buffers.
  new Worker(\`
    const { writeSync } = require("node:fs");
    const parent = process.ppid;
    setInterval(() => {
      const bloated = process.memoryUsage.rss() > \${maxMemory};
      if (bloated) writeSync(2, "out of memory\\\\n");
      if (!bloated && process.ppid === parent) return;
      try {
        process.kill(-process.pid, "SIGKILL");
      } finally {
        // Under a launcher's wrapper, it may not lead its process group.
        process.kill(process.pid, "SIGKILL");
      }
    }, 25);
  \`, { eval: true, execArgv: [] }).unref();

  const owner = new AsyncLocalStorage();
  let current;
  let mustRestart = false;
  const finish = (call, reply) => {
    if (call !== current) return;
    current = undefined;
    process.send({ ...reply, mustRestart });
  };
  const describe = (error) => (error instanceof Error ? error.message : String(error));
  const asText = (_, value) => (typeof value === "bigint" ? String(value) : value);

  // What an earlier call left running may throw during a later one, which is not to blame.
  process.on("uncaughtException", (error) => {
    mustRestart = true;
    if (current) finish(owner.getStore() ?? current, { error: describe(error) });
    else console.error(error);
  });
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ args, credentials }) => {
    if (args === undefined) return current?.abort();
    const call = (current = new AbortController());
    try {
      const { default: run } = await import(moduleUrl).catch((error) => {
        mustRestart = true;
        throw error;
      });
      if (typeof run !== "function") throw new Error("The module's default export is not a function.");
      const value = await owner.run(call, run, JSON.parse(args), { credentials, signal: call.signal });
      finish(call, typeof value === "string" ? { text: value } : { json: JSON.stringify(value, asText) });
    } catch (error) {
      finish(call, { error: describe(error) });
    }
  });
`;
