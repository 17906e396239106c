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
  worker: Worker;
  queue: Serial;
  waiting: number;
  /** The caller whose tests are queued. */
  owner: string;
  idle: NodeJS.Timeout;
}

/** Tests regular expressions that might backtrack catastrophically on worker threads, with a time limit and a queue per caller. */
export class PatternRunner {
  readonly #lanes = new Set<PatternWorker>();

  /** Undefined when the tests ran out of time. */
  async run(tests: PatternTest[], owner: string): Promise<boolean[] | undefined> {
    const lane = this.#workerFor(owner);
    if (lane.waiting++ === 0) lane.worker.ref();
    try {
      return await lane.queue.run(async () => {
        lane.worker.postMessage(tests);
        return (await once(lane.worker, "message"))[0];
      });
    } finally {
      if (--lane.waiting === 0) lane.worker.unref();
      lane.idle.refresh();
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#lanes].map((lane) => lane.queue.run(() => this.#end(lane))));
  }

  #workerFor(owner: string): PatternWorker {
    const lanes = [...this.#lanes].sort((a, b) => a.waiting - b.waiting);
    const own = lanes.find((lane) => lane.owner === owner);
    if (own) return own;
    const [quietest] = lanes;
    if (quietest?.waiting === 0) quietest.owner = owner;
    if (quietest && (quietest.waiting === 0 || lanes.length >= MAX_WORKERS)) return quietest;
    const worker = new Worker(WORKER_SOURCE, { eval: true, env: {}, execArgv: [] });
    const idle = setTimeout(() => lane.waiting === 0 && this.#end(lane), IDLE_MS).unref();
    const lane: PatternWorker = { worker, queue: new Serial(), waiting: 0, owner, idle };
    this.#lanes.add(lane);
    return lane;
  }

  #end(lane: PatternWorker): Promise<number> {
    clearTimeout(lane.idle);
    this.#lanes.delete(lane);
    return lane.worker.terminate();
  }
}
