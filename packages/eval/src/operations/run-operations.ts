import { z } from "zod";
import { DEFAULT_CONCURRENCY, DEFAULT_SAMPLES_PER_TASK, thresholdsSchema, variantSchema } from "../schemas.js";
import { defineOperation, oneRun, statusOf, statusView } from "./define.js";

/** The default cap of one sample, as a share of its run's cap. */
const SAMPLE_SHARE = 1 / 20;
const DEFAULT_MAX_COST = 10;

const variant = z
  .string()
  .transform((text, context): unknown => {
    const settings = text
      .trim()
      .split(/\s+/)
      .map((setting) => (setting.includes("=") ? setting.split(/=(.*)/, 2) : ["model", setting]));
    const repeated = settings.find(([name], at) => settings.findIndex(([other]) => other === name) < at);
    if (repeated) context.addIssue(`"${text}" has more than one ${repeated[0]}. Give each candidate by itself`);
    return Object.fromEntries(settings);
  })
  .pipe(variantSchema);

const change = <Verb extends string>(verb: Verb, method: "stop" | "resume" | "closeJudging", description: string) =>
  defineOperation({
    name: `eval.${verb}` as const,
    description,
    scope: "eval:run",
    ...oneRun,
    output: statusView,
    http: { method: "POST", path: `/api/v1/eval/runs/{run_id}/${verb}` },
    ...(method === "resume" && { live: true as const }),
    async handler({ run_id }, { evals }, { principal }) {
      await evals.runner[method](run_id, principal);
      return statusOf(await evals.runs.get(run_id, principal), evals, principal);
    },
  });

export const runOperations = [
  defineOperation({
    name: "eval.run",
    description: "Start comparing candidates with a baseline on a task set. It spends real tokens.",
    scope: "eval:run",
    input: z.strictObject({
      task_set: z.string().describe("The task set's name"),
      agent: z.string().optional().describe("The agent that the variants are of"),
      candidates: z
        .array(variant)
        .min(1)
        .max(8)
        .describe('Each a model, or settings such as "provider=P model=M skill_revision=N name=X"'),
      baseline: variant.optional().describe("Written as a candidate is; by default the agent as it is"),
      k: z.int().min(1).max(100).default(DEFAULT_SAMPLES_PER_TASK).describe("Samples of each task on each side"),
      max_cost: z
        .number()
        .positive()
        .optional()
        .describe(`Dollars for the run. If given, every model needs a known price; by default ${DEFAULT_MAX_COST}`),
      max_tokens: z.int().min(100).default(20_000_000).describe("Tokens for the run"),
      max_sample_cost: z
        .number()
        .positive()
        .optional()
        .describe("Dollars for one sample; by default a twentieth of the run's"),
      max_sample_tokens: z
        .int()
        .positive()
        .optional()
        .describe("Tokens for one sample; by default a twentieth of the run's"),
      concurrency: z.int().min(1).max(32).default(DEFAULT_CONCURRENCY).describe("Pairs sampled at once"),
      thresholds: thresholdsSchema.prefault({}).describe("Changes to the decision rule"),
    }),
    output: statusView,
    http: { method: "POST", path: "/api/v1/eval/runs", status: 201 },
    cli: { arguments: ["task_set"] },
    live: true,
    async handler(input, { evals }, { principal }) {
      const { agent, task_set, baseline = {}, candidates, k, max_tokens, concurrency, thresholds } = input;
      const { max_cost = DEFAULT_MAX_COST } = input;
      const request = {
        agent,
        task_set,
        tasks: await evals.taskSets.tasksOf(task_set, principal),
        variants: [baseline, ...candidates],
        k,
        thresholds,
        concurrency,
        needsPrices: input.max_cost !== undefined || input.max_sample_cost !== undefined,
        cap: { usd: max_cost, tokens: max_tokens },
        sampleCap: {
          usd: input.max_sample_cost ?? max_cost * SAMPLE_SHARE,
          tokens: input.max_sample_tokens ?? Math.floor(max_tokens * SAMPLE_SHARE),
        },
      };
      return statusOf(await evals.runner.begin(request, principal), evals, principal);
    },
  }),
  defineOperation({
    name: "eval.list",
    description: "List eval runs, newest first.",
    scope: "eval:read",
    orScope: "eval:run",
    input: z.strictObject({}),
    output: z.object({ runs: z.array(statusView) }),
    http: { method: "GET", path: "/api/v1/eval/runs" },
    cli: {
      columns: [
        "run_id",
        "status",
        "agent",
        "task_set",
        "pairs_sampled",
        "pairs_planned",
        "pending_items",
        "created_at",
      ],
    },
    handler: async (_, { evals }, { principal }) => ({
      runs: await Promise.all((await evals.runs.list(principal)).map((run) => statusOf(run, evals, principal))),
    }),
  }),
  change("stop", "stop", "Stop a run. Its finished samples are kept."),
  change("resume", "resume", "Go on with a stopped run."),
  change("close", "closeJudging", "Close judging with the verdicts that there are, and seal them."),
  defineOperation({
    name: "eval.delete",
    description: "Delete a run that is not sampling, with its samples and verdicts.",
    scope: "eval:run",
    ...oneRun,
    output: z.object({ deleted: z.int() }),
    http: { method: "DELETE", path: "/api/v1/eval/runs/{run_id}" },
    async handler({ run_id }, { evals }, { principal }) {
      await evals.runner.delete(run_id, principal);
      return { deleted: run_id };
    },
  }),
] as const;
