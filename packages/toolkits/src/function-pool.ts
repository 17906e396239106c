import { statSync } from "node:fs";
import { join } from "node:path";
import { type Cancellation, PosternError } from "@postern/core";
import type { Credentials } from "@postern/credentials";
import { Json, type JsonObject, jsonResult, replyTooLarge, toolError, toolResult } from "@postern/mcp-wire";
import { FunctionWorker } from "./function-worker.js";
import type { Limits } from "./limits.js";

interface FunctionPoolOptions {
  /** The folder of modules. */
  folder: string;
  limits: Limits;
  /** Takes each line that a function prints. */
  onOutput(name: string, line: string): void;
}

interface Waiter {
  file: string;
  start(): FunctionWorker;
  version: number;
  cancellation: Cancellation;
  resolve(worker: FunctionWorker): void;
}

const IDLE_MS = 600_000;

/** Warm processes for functions. No function may take more than half of them, so one that hangs can't stop the rest. */
export class FunctionPool {
  readonly #options: FunctionPoolOptions;
  readonly #workers = new Set<FunctionWorker>();
  /** Longest idle first. */
  #idle: { worker: FunctionWorker; since: number }[] = [];
  #waiting: Waiter[] = [];
  readonly #reaper: NodeJS.Timeout;

  constructor(options: FunctionPoolOptions) {
    this.#options = options;
    this.#reaper = setInterval(() => {
      for (const { worker, since } of this.#idle) if (performance.now() - since > IDLE_MS) worker.kill();
    }, IDLE_MS / 10).unref();
  }

  /** The module's path and when it was last changed; no time if there is no such file. */
  find(name: string): { file: string; version: number | undefined } {
    const file = join(this.#options.folder, `${name}.mjs`);
    return { file, version: statSync(file, { throwIfNoEntry: false })?.ctimeMs };
  }

  async call(
    name: string,
    args: Json,
    credentials: Credentials | undefined,
    cancellation: Cancellation,
  ): Promise<Json<JsonObject>> {
    const { limits, onOutput } = this.#options;
    const { file, version } = this.find(name);
    if (version === undefined) throw new PosternError("unavailable", `The module functions/${name}.mjs is missing.`);
    const start = (): FunctionWorker => new FunctionWorker(file, version, limits, (line) => onOutput(name, line));
    const run = async (worker: FunctionWorker): ReturnType<FunctionWorker["run"]> => {
      try {
        if (cancellation.reason) throw cancellation.reason;
        return await worker.run({ args: args.text, credentials }, cancellation);
      } finally {
        this.#idle.push({ worker, since: performance.now() });
        this.#assign();
      }
    };
    const granted = new Promise<FunctionWorker>((resolve) =>
      this.#waiting.push({ file, version, start, cancellation, resolve }),
    );
    this.#assign();
    const { text, json, error } = await cancellation.race(granted.then(run));
    if ((text ?? json ?? error ?? "").length > limits.message_size) throw replyTooLarge(limits);
    if (error !== undefined) return toolError(error);
    return json === undefined
      ? toolResult(text)
      : jsonResult(Json.parse(json, { maxDepth: limits.message_depth, maxValues: limits.message_values }));
  }

  async close(): Promise<void> {
    clearInterval(this.#reaper);
    this.#waiting = [];
    for (const worker of this.#workers) worker.kill();
    await Promise.all([...this.#workers].map(({ gone }) => gone));
  }

  #assign(): void {
    this.#idle = this.#idle.filter(({ worker }) => worker.alive);
    const unserved = new Set<string>();
    this.#waiting = this.#waiting.filter((waiter) => {
      if (waiter.cancellation.reason) return false;
      const worker = unserved.has(waiter.file) ? undefined : this.#workerFor(waiter);
      if (worker) waiter.resolve(worker);
      else unserved.add(waiter.file);
      return !worker;
    });
  }

  #workerFor({ file, version, start }: Waiter): FunctionWorker | undefined {
    for (const { worker } of this.#idle) if (worker.file === file && worker.version !== version) worker.kill();
    const warm = this.#idle.findLastIndex(({ worker }) => worker.alive && worker.file === file);
    if (warm !== -1) return this.#idle.splice(warm, 1)[0]?.worker;

    const most = this.#options.limits.function_workers;
    const living = [...this.#workers].filter(({ alive }) => alive);
    if (living.filter((worker) => worker.file === file).length >= Math.ceil(most / 2)) return undefined;
    if (living.length >= most) {
      const spare = this.#idle.find(({ worker }) => worker.alive);
      if (!spare) return undefined;
      spare.worker.kill();
    }
    const worker = start();
    this.#workers.add(worker);
    void worker.gone.then(() => this.#workers.delete(worker));
    return worker;
  }
}
