import type { Principal } from "@postern/core";
import type { Store } from "@postern/store";
import { Judging } from "./judging/judging.js";
import { type Summary, summarise } from "./results/summary.js";
import { verdictsOf } from "./results/verdicts.js";
import { Runner, type RunnerOptions } from "./runs/runner.js";
import { type Run, Runs } from "./runs/runs.js";
import { EVAL_SCHEMA, type Tables } from "./tables.js";
import { TaskSets } from "./tasks/task-sets.js";

export interface EvalsOptions extends Pick<RunnerOptions, "subjects" | "logger" | "isLive" | "checkOpen"> {
  store: Store;
}

export interface Evals {
  taskSets: TaskSets;
  runs: Runs;
  runner: Runner;
  judging: Judging;
  summarise(run: Run, principal: Principal): Promise<Summary>;
  verdicts(run: Run, page: { limit: number; offset: number }): ReturnType<typeof verdictsOf>;
}

/** Opens stored evals: task sets, resumable runs, the judging queue and summaries. */
export async function openEvals(options: EvalsOptions): Promise<Evals> {
  const { store, subjects } = options;
  const db = await store.tables<Tables>(EVAL_SCHEMA);
  const runs = new Runs(db, subjects);
  const judging = new Judging(db, runs);
  return {
    taskSets: new TaskSets(db, subjects),
    runs,
    runner: new Runner({ ...options, db, runs, judging }),
    judging,
    summarise: (run, principal) => summarise(store.reader<Tables>(), run, principal),
    verdicts: (run, page) => verdictsOf(store.reader<Tables>(), run, page),
  };
}
