import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, OPERATOR, PosternError, parseInput, silentLogger } from "@postern/core";
import { openSqliteStore, type Store } from "@postern/store";
import { z } from "zod";
import { openEvals } from "./evals.js";
import {
  type Candidate,
  DEFAULT_CONCURRENCY,
  DEFAULT_SAMPLES_PER_TASK,
  type Response,
  type Sample,
  type Task,
  taskSchema,
  thresholdsSchema,
  WINNERS,
  type Winner,
} from "./schemas.js";
import type { Subjects } from "./subjects.js";
import { identityOf } from "./tasks/task-file.js";

/** A variant's text, alone or with the measurements that the gates compare. */
type Answer = string | (Pick<Sample, "response"> & Partial<Omit<Sample, "known_cost_usd" | "estimated_usd">>);

export interface Comparison {
  /** Prompts, or whole tasks. */
  tasks: readonly (string | z.input<typeof taskSchema>)[];
  /** The variants' names, such as two models'. They are masked in everything that the judge sees. */
  baseline: string;
  candidate: string;
  /** Answers a task as the named variant. An error or an empty answer counts as that variant's failure. */
  run(variant: string, task: Task): Answer | Promise<Answer>;
  /** Picks the better response. It is given each pair twice, once in each order, in a shuffled queue. */
  judge(pair: { task: Task; a: Response; b: Response }): Winner | Promise<Winner>;
  /** Samples of each task on each side. */
  k?: number;
  /** Pairs that are sampled, or judged, at once. */
  concurrency?: number;
  thresholds?: z.input<typeof thresholdsSchema>;
}

const comparisonSchema = z.strictObject({
  tasks: z
    .array(z.preprocess((task) => (typeof task === "string" ? { prompt: task } : task), taskSchema))
    .min(1)
    .refine(
      (tasks) => new Set(tasks.map(identityOf)).size === tasks.length,
      "a task is repeated, and would be counted twice. To repeat tasks, raise k",
    ),
  baseline: z.string().min(1),
  candidate: z.string().min(1),
  run: z.function(),
  judge: z.function(),
  k: z.int().min(1).default(DEFAULT_SAMPLES_PER_TASK),
  concurrency: z.int().min(1).default(DEFAULT_CONCURRENCY),
  thresholds: thresholdsSchema.prefault({}),
});

const UNMEASURED = { tool_trace: [], rounds: 0, calls: 0, rejected_calls: 0, tokens: 0, cost_usd: null };
const NO_CAPS = { cap: { usd: Number.MAX_VALUE, tokens: Number.MAX_VALUE }, sampleCap: { usd: 0, tokens: 0 } };

function subjectsOf({ run }: Comparison): Subjects<string> {
  return {
    agentFor: () => "default",
    snapshotVariant: async (_, { model = "" }) => ({ provider: "", model, setup: model }),
    tasksFromConversations: async () => [],
    async run(variant, task) {
      try {
        const answer = await run(variant, task);
        const given = typeof answer === "string" ? { response: answer } : answer;
        const failure = given.response.trim() === "" ? "Its reply was empty." : null;
        return { ...UNMEASURED, failure, ...given, known_cost_usd: given.cost_usd ?? 0 };
      } catch (error) {
        return { ...UNMEASURED, response: "", failure: messageOf(error), known_cost_usd: 0 };
      }
    },
  };
}

async function compareIn(store: Store, comparison: Comparison): Promise<Candidate> {
  const { baseline, candidate, run, judge, ...plan } = parseInput(comparisonSchema, comparison, "Invalid comparison");
  const subjects = subjectsOf(comparison);
  const evals = await openEvals({ store, subjects, logger: silentLogger, isLive: () => true, checkOpen() {} });
  const { runner, runs, judging } = evals;
  const variants = [{ model: baseline }, { model: candidate }];
  const request = { ...plan, ...NO_CAPS, variants, agent: undefined, task_set: "" };
  const { id, pairs_planned } = await runner.begin(request, OPERATOR);
  await runner.waitUntilSampled(id);
  const { note } = await runs.get(id, OPERATOR);
  if (note) throw new PosternError("unavailable", `Sampling stopped early: ${note}`);

  const judgeItem = async ({ item_id }: { item_id: number }): Promise<void> => {
    const { task, a, b } = await judging.pair(item_id, OPERATOR);
    const winner = parseInput(z.enum(WINNERS), await comparison.judge({ task, a, b }), "Invalid verdict of the judge");
    await judging.record(item_id, { winner }, OPERATOR);
  };
  const { items } = await judging.pending({ limit: 2 * pairs_planned }, OPERATOR);
  while (items.length > 0) await Promise.all(items.splice(0, plan.concurrency).map(judgeItem));
  return (await evals.summarise(await runs.get(id, OPERATOR), OPERATOR)).candidates[0] as Candidate;
}

/** Samples two variants, has every pair judged blind, and decides. It works in a temporary database, and keeps nothing. */
export async function compare(comparison: Comparison): Promise<Candidate> {
  const folder = await mkdtemp(join(tmpdir(), "postern-eval-"));
  try {
    const store = openSqliteStore(join(folder, "eval.db"));
    return await compareIn(store, comparison).finally(() => store.close());
  } finally {
    await rm(folder, { recursive: true });
  }
}
