import { dirname } from "node:path";
import { finished } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import { type Cancellation, messageOf, PosternError, settlesWithin } from "@postern/core";
import { childEnvironment } from "@postern/core/network";
import type { IpcChannel, LaunchedProcess, SecretSource } from "@postern/mcp-manager/launchers";
import { LineReader } from "@postern/mcp-wire";
import type { Limits } from "../../limits.js";
import { FUNCTION_HOST, type HostReply, type HostRequest } from "./function-host.js";
import type { FunctionLauncher } from "./function-launcher.js";

/** A person's account at a toolkit. */
export interface PersonalAccount extends SecretSource {
  /** The same for every call with this account. */
  readonly id: string;
}

export interface FunctionModule {
  readonly name: string;
  readonly file: string;
  /** Changes with the file, and with the function's settings. */
  readonly version: string;
  /** Set if the process serves one person, whose token fills in its `secrets`. */
  readonly account?: PersonalAccount | undefined;
}

export interface WorkerOptions {
  launcher: FunctionLauncher;
  limits: Limits;
  /** Returns the handler for each line that a new worker prints, or that its launcher notes. */
  outputOf(name: string, from?: "launcher"): (line: string) => void;
}

type ProcessWithIpc = LaunchedProcess & { ipc: IpcChannel };

/** How long a function that was told to abort gets to stop, before its process is killed. */
const ABORT_GRACE_MS = 500;
/** How long output is still read after the process exits. A daemon it started could hold the pipes open for ever. */
const OUTPUT_DRAIN_MS = 250;
const MAX_LINE_BYTES = 16_384;

async function launch(
  { name, file, account }: FunctionModule,
  { launcher, limits, outputOf }: WorkerOptions,
): Promise<ProcessWithIpc> {
  const heap = `--max-old-space-size=${Math.ceil(limits.function_memory / 2 ** 20)}`;
  const hostArgs = [pathToFileURL(file).href, String(limits.function_memory)];
  const args = [heap, "--input-type=module", "--eval", FUNCTION_HOST, ...hostArgs];
  try {
    const [command, env, cwd] = [process.execPath, childEnvironment({}), dirname(file)];
    const child = await launcher.launch({
      kind: "function",
      name,
      command,
      args,
      env,
      cwd,
      account,
      log: outputOf(name, "launcher"),
    });
    child.stdin.end();
    if (child.ipc) return child as ProcessWithIpc;
    await child.end({ force: true });
    throw new Error("its launcher gave it no IPC channel");
  } catch (cause) {
    throw new PosternError("unavailable", `The function ${name} can't be started: ${messageOf(cause)}.`, { cause });
  }
}

/** A process that runs one module's function, one call at a time, so that killing it ends that call alone. */
export class FunctionWorker {
  readonly module: FunctionModule;
  /** Resolves once the process has ended, or has failed to start. */
  readonly ended: Promise<void>;
  alive = true;
  readonly #launching: Promise<ProcessWithIpc>;
  #call: { resolve(reply: HostReply): void; reject(error: PosternError): void } | undefined;

  constructor(module: FunctionModule, options: WorkerOptions) {
    this.module = module;
    this.#launching = launch(module, options);
    this.ended = this.#launching.then(
      (child) => this.#supervise(child, options),
      // `run` reports the failure.
      () => this.kill(),
    );
  }

  /** Settles once the process is free again, or dead. */
  async run(request: HostRequest, cancellation: Cancellation): Promise<HostReply> {
    const { ipc } = await cancellation.race(this.#launching).catch((error: unknown) => {
      // The launcher may never answer, so the next call gets a new worker.
      this.kill();
      throw error;
    });
    if (cancellation.reason) throw cancellation.reason;
    let running = true;
    const reply = new Promise<HostReply>((resolve, reject) => {
      this.#call = { resolve, reject };
      ipc.send(request);
    }).finally(() => {
      running = false;
      this.#call = undefined;
    });
    cancellation.onCancel(async () => {
      if (!running) return;
      ipc.send({});
      if (!(await settlesWithin(reply, ABORT_GRACE_MS))) this.kill();
    });
    return reply;
  }

  kill(): void {
    this.alive = false;
    this.#launching.then((child) => child.end({ force: true })).catch(() => {});
  }

  /** Relays the process's output and replies until it exits, and then fails the call that it was running. */
  async #supervise(child: ProcessWithIpc, { limits, outputOf }: WorkerOptions): Promise<void> {
    const onOutput = outputOf(this.module.name);
    const outputs = [child.stdout, child.stderr];
    let outOfMemory = false;
    const line = (bytes: Buffer): void => {
      outOfMemory ||= bytes.includes("out of memory");
      onOutput(bytes.toString());
    };
    for (const output of outputs) {
      const reader = new LineReader({ maxBytes: () => MAX_LINE_BYTES, line, oversized() {} });
      output.on("data", (chunk: Buffer) => reader.feed(chunk));
    }
    child.ipc.onMessage((message) => {
      const reply: HostReply = Object(message);
      if (reply.mustRestart) this.kill();
      this.#call?.resolve(reply);
    });

    const { status, signal } = await child.exited;
    // The processes that it started may hold its pipes open.
    this.kill();
    await settlesWithin(
      Promise.allSettled(outputs.map((output) => finished(output, { writable: false }))),
      OUTPUT_DRAIN_MS,
    );
    for (const output of outputs) output.destroy();
    const exit = signal ? `it was ended by ${signal}` : `it exited with status ${status}`;
    const cause = outOfMemory ? `it used more than limits.function_memory (${limits.function_memory} bytes)` : exit;
    this.#call?.reject(new PosternError("outcome_unknown", `The function crashed: ${cause}.`));
  }
}
