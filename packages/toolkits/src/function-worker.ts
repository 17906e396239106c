import { type ChildProcess, spawn } from "node:child_process";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { type Cancellation, PosternError, settlesWithin } from "@postern/core";
import { childEnvironment, inheritedProxies } from "@postern/core/network";
import { LineReader, secretsOf } from "@postern/mcp-wire";
import { FUNCTION_HOST, type HostReply, type HostRequest } from "./function-host.js";
import type { Limits } from "./limits.js";

/** How long a function that was told to abort gets to stop, before its process is killed. */
const ABORT_GRACE_MS = 500;
/** How long its pipes are read after it has ended. */
const LAST_WORDS_MS = 250;

/** A process that runs one module's function, one call at a time, so that killing it ends that call alone. */
export class FunctionWorker {
  readonly file: string;
  /** When the file was last changed, as it was when this started. */
  readonly version: number;
  readonly gone: Promise<void>;
  alive = true;
  readonly #child: ChildProcess;
  #call: { resolve(reply: HostReply): void; reject(error: PosternError): void } | undefined;

  constructor(file: string, version: number, limits: Limits, onOutput: (line: string) => void) {
    this.file = file;
    this.version = version;
    const heap = `--max-old-space-size=${Math.ceil(limits.function_memory / 2 ** 20)}`;
    const args = [
      heap,
      "--input-type=module",
      "--eval",
      FUNCTION_HOST,
      pathToFileURL(file).href,
      String(limits.function_memory),
    ];
    const child = spawn(process.execPath, args, {
      cwd: dirname(file),
      env: childEnvironment({}),
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    this.#child = child;

    const proxySecrets = secretsOf({ env: inheritedProxies() }).all;
    let outOfMemory = false;
    for (const output of [child.stdout, child.stderr]) {
      const line = (bytes: Buffer): void => {
        outOfMemory ||= bytes.includes("out of memory");
        onOutput(proxySecrets.text(bytes.toString()));
      };
      const reader = new LineReader({ maxBytes: () => 16_384, line, oversized() {} });
      output?.on("data", (chunk: Buffer) => reader.feed(chunk));
    }
    child.on("message", (reply: HostReply) => {
      if (reply?.spent) this.kill();
      this.#call?.resolve(Object(reply));
    });
    // What it started may hold its pipes open, and they must close for us to hear its last words.
    child.on("exit", () => {
      this.kill();
      // A daemon has left the group, and would hold them for ever.
      const cut = setTimeout(() => {
        for (const output of [child.stdout, child.stderr]) output?.destroy();
      }, LAST_WORDS_MS);
      child.on("close", () => clearTimeout(cut));
    });
    this.gone = new Promise((resolve) => {
      const ended = (how: string): void => {
        this.alive = false;
        const cause = outOfMemory ? `it used more than limits.function_memory (${limits.function_memory} bytes)` : how;
        this.#call?.reject(new PosternError("outcome_unknown", `The function crashed: ${cause}.`));
        resolve();
      };
      child.on("error", ({ message }) => ended(message));
      child.on("close", (status, signal) =>
        ended(signal ? `it was ended by ${signal}` : `it exited with status ${status}`),
      );
    });
  }

  /** Settles once the process is free again, or dead. */
  run(request: HostRequest, cancellation: Cancellation): Promise<HostReply> {
    let running = true;
    const reply = new Promise<HostReply>((resolve, reject) => {
      this.#call = { resolve, reject };
      this.#child.send(request, () => {});
    }).finally(() => {
      running = false;
      this.#call = undefined;
    });
    cancellation.onCancel(async () => {
      if (!running) return;
      this.#child.send({}, () => {});
      if (!(await settlesWithin(reply, ABORT_GRACE_MS))) this.kill();
    });
    return reply;
  }

  kill(): void {
    this.alive = false;
    try {
      process.kill(-(this.#child.pid ?? Number.NaN), "SIGKILL");
    } catch {
      // Nothing of its group is left.
    }
  }
}
