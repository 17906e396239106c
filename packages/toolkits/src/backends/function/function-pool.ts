import { statSync } from "node:fs";
import { join } from "node:path";
import { type Cancellation, PosternError, settlesWithin } from "@postern/core";
import type { Credentials } from "@postern/credentials";
import { Json, type JsonObject, jsonResult, replyTooLarge, toolError, toolResult } from "@postern/mcp-wire";
import { type FunctionModule, FunctionWorker, type PersonalAccount, type WorkerOptions } from "./function-worker.js";

interface FunctionPoolOptions extends WorkerOptions {
  /** The folder of modules. */
  folder: string;
}

/** A call that is waiting for a worker. */
interface Waiter extends FunctionModule {
  cancellation: Cancellation;
  resolve(worker: FunctionWorker): void;
}

const IDLE_MS = 600_000;

/** A pool of warm processes. One function may use at most half, so a function that hangs can't block the rest. */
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

  /** The credential providers in a function's `secrets`. */
  providersOf(name: string): string[] {
    return this.#options.launcher.providersOf?.(name) ?? [];
  }

  async call(
    name: string,
    args: Json,
    { credentials, account }: { credentials?: Credentials | undefined; account?: PersonalAccount | undefined },
    cancellation: Cancellation,
  ): Promise<Json<JsonObject>> {
    const { limits, launcher } = this.#options;
    const { file, version: changed } = this.find(name);
    if (changed === undefined) throw new PosternError("unavailable", `The module functions/${name}.mjs is missing.`);
    const version = `${changed} ${launcher.revisionOf?.(name)}`;
    const run = async (worker: FunctionWorker): ReturnType<FunctionWorker["run"]> => {
      try {
        return await worker.run({ args: args.text, credentials }, cancellation);
      } finally {
        this.#idle.push({ worker, since: performance.now() });
        this.#assign();
      }
    };
    const granted = new Promise<FunctionWorker>((resolve) =>
      this.#waiting.push({ name, file, version, account, cancellation, resolve }),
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
    const allEnded = Promise.all([...this.#workers].map(({ ended }) => ended));
    await settlesWithin(allEnded, this.#options.limits.shutdown_timeout);
  }

  /** Gives workers to the waiting calls, in order for each function. */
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

  /** An idle worker that has this version of the module and this account, or else a new one if the limits allow. */
  #workerFor({ name, file, version, account }: Waiter): FunctionWorker | undefined {
    for (const { worker } of this.#idle)
      if (worker.module.file === file && worker.module.version !== version) worker.kill();
    const hasModule = ({ alive, module }: FunctionWorker): boolean => alive && module.file === file;
    const warm = this.#idle.findLastIndex(
      ({ worker }) => hasModule(worker) && worker.module.account?.id === account?.id,
    );
    if (warm !== -1) return this.#idle.splice(warm, 1)[0]?.worker;

    const max = this.#options.limits.function_workers;
    const living = [...this.#workers].filter(({ alive }) => alive);
    const hasItsHalf = living.filter(hasModule).length >= Math.ceil(max / 2);
    if (hasItsHalf || living.length >= max) {
      // With its half in use, a function can only replace an idle process that it has for another person.
      const spare = this.#idle.find(({ worker }) => (hasItsHalf ? hasModule(worker) : worker.alive));
      if (!spare) return undefined;
      spare.worker.kill();
    }
    const worker = new FunctionWorker({ name, file, version, account }, this.#options);
    this.#workers.add(worker);
    void worker.ended.then(() => this.#workers.delete(worker));
    return worker;
  }
}
