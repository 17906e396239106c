import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Serial } from "@postern/core";

export interface PatternTest {
  pattern: RegExp;
  input: string;
}

const INLINE_STEPS = 1e6;
const TIME_LIMIT_MS = 500;
const MAX_WORKERS = 4;
const IDLE_MS = 60_000;

/**
 * The longest input on which a pattern surely takes under a million steps, however it backtracks. Each open-ended
 * repeat may multiply the work by the input's length, and each choice may double it; a repeated group, by anything.
 */
export function safeInputLength(source: string): number {
  if (/\\[1-9k]/.test(source)) return -1;
  const shape = source
    .replace(/\\[pP]\{[A-Z_a-z][\w=]*\}|\\u\{\w{1,6}\}|\\.|\[(?:\\.|[^\]\\])*\]/gs, "x")
    .replace(/\(\?(?:<?[:=!]|<\w+>)/g, "(");
  if (/\)[*+{]/.test(shape)) return -1;
  const count = (mark: RegExp): number => shape.match(mark)?.length ?? 0;
  const anchored = shape.startsWith("^") && !shape.includes("|");
  const degree = count(/[*+]|\{\d*,\d*\}/g) + (anchored ? 0 : 1);
  const onePass = [...shape.matchAll(/\{(\d+)/g)].reduce((steps, [, least]) => steps + Number(least), shape.length + 1);
  const room = INLINE_STEPS / onePass / 2 ** count(/[?|]/g);
  return room < 1 ? -1 : room ** (1 / Math.max(degree, 1));
}

const WORKER_SOURCE = `
  const { parentPort } = require("node:worker_threads");
  const { Script, createContext } = require("node:vm");
  const script = new Script("tests.map(({ pattern, input }) => pattern.test(input))");
  const context = createContext({});
  parentPort.on("message", (tests) => {
    context.tests = tests;
    try {
      parentPort.postMessage(script.runInContext(context, { timeout: ${TIME_LIMIT_MS} }));
    } catch {
      parentPort.postMessage(undefined);
    }
  });
`;

interface PatternWorker {
  thread: Worker;
  queue: Serial;
  waiting: number;
  /** The caller whose tests are queued. */
  owner: string;
  idle: NodeJS.Timeout;
}

/** Runs regexes that risk catastrophic backtracking on worker threads, with a time limit and a queue per caller. */
export class PatternRunner {
  readonly #workers = new Set<PatternWorker>();

  /** Undefined when the tests ran out of time. */
  async run(tests: PatternTest[], owner: string): Promise<boolean[] | undefined> {
    const worker = this.#workerFor(owner);
    if (worker.waiting++ === 0) worker.thread.ref();
    try {
      return await worker.queue.run(async () => {
        worker.thread.postMessage(tests);
        return (await once(worker.thread, "message"))[0];
      });
    } finally {
      if (--worker.waiting === 0) worker.thread.unref();
      worker.idle.refresh();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => worker.queue.run(() => this.#end(worker))));
  }

  #workerFor(owner: string): PatternWorker {
    const workers = [...this.#workers].sort((a, b) => a.waiting - b.waiting);
    const own = workers.find((worker) => worker.owner === owner);
    if (own) return own;
    const [quietest] = workers;
    if (quietest?.waiting === 0) quietest.owner = owner;
    if (quietest && (quietest.waiting === 0 || workers.length >= MAX_WORKERS)) return quietest;
    const thread = new Worker(WORKER_SOURCE, { eval: true, env: {}, execArgv: [] });
    const idle = setTimeout(() => worker.waiting === 0 && this.#end(worker), IDLE_MS).unref();
    const worker: PatternWorker = { thread, queue: new Serial(), waiting: 0, owner, idle };
    this.#workers.add(worker);
    return worker;
  }

  #end(worker: PatternWorker): Promise<number> {
    clearTimeout(worker.idle);
    this.#workers.delete(worker);
    return worker.thread.terminate();
  }
}
