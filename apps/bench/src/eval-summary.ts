// Times the summary of a large eval run, and how long it keeps the event loop from serving calls.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { OPERATOR, silentLogger } from "@postern/core";
import { openEvals, type Subjects, thresholdsSchema } from "@postern/eval";
import { createGateway } from "@postern/server";
import { openSqliteStore, type Store } from "@postern/store";
import { reportMedian } from "./harness/timing.js";

const { values } = parseArgs({ options: { pairs: { type: "string", default: "10000" } } });
const PAIRS = Number(values.pairs);
const GOAL_MS = 1000;
const RESPONSE = "The quarterly review is on the roadmap. ".repeat(50);

let samples = 0;

/** Answers at once with 2 kB, and fails one time in fifty. */
const subjects: Subjects = {
  agentFor: () => "default",
  snapshotVariant: async (_, { model = "incumbent" }) => ({ provider: "none", model, setup: {} }),
  tasksFromConversations: async () => [],
  async run() {
    const rounds = ++samples % 7;
    const cost = 0.001 * (1 + rounds);
    return {
      response: RESPONSE,
      tool_trace: [],
      failure: samples % 50 === 0 ? "It broke." : null,
      rounds,
      calls: rounds,
      rejected_calls: 0,
      tokens: 1000 * (1 + rounds),
      cost_usd: cost,
      known_cost_usd: cost,
    };
  },
};

/** Samples and judges a run with a task for each pair, which is the most work for a summary. Gives its id. */
async function fill(store: Store): Promise<number> {
  const guards = { isLive: (): boolean => true, checkOpen(): void {} };
  const { runner, runs, judging } = await openEvals({ store, subjects, logger: silentLogger, ...guards });
  const tasks = Array.from({ length: PAIRS }, (_, at) => ({
    prompt: `Task ${at}: ${RESPONSE.slice(0, 400)}`,
    category: `category ${at % 12}`,
    notes: "",
    history: [],
  }));
  const request = { agent: undefined, task_set: "bench", tasks, variants: [{}, { model: "rival" }], k: 1 };
  const caps = { cap: { usd: 1e6, tokens: 1e12 }, sampleCap: { usd: 1, tokens: 1e6 }, concurrency: 4 };
  const { id } = await runner.begin({ ...request, ...caps, thresholds: thresholdsSchema.parse({}) }, OPERATOR);
  while ((await runs.get(id, OPERATOR)).status === "running") await sleep(100);
  for (const { item_id } of (await judging.pending({ limit: 2 * PAIRS }, OPERATOR)).items)
    await judging.record(item_id, { winner: item_id % 2 ? "a" : "b" }, OPERATOR);
  return id;
}

const home = mkdtempSync(join(tmpdir(), "postern-bench-"));
try {
  const store = openSqliteStore(join(home, "postern.db"));
  const run_id = await fill(store).finally(() => store.close());
  const gateway = await createGateway({ home, config: {} });
  try {
    const { status, pairs_sampled } = await gateway.run("eval.status", { run_id });
    console.log(`${pairs_sampled.toLocaleString("en")} pairs, ${status} (medians of five)`);
    await reportMedian("the summary", () => gateway.run("eval.summary", { run_id }), GOAL_MS);
    await reportMedian("its status", () => gateway.run("eval.status", { run_id }));
  } finally {
    await gateway.close();
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
