import { pageFields, totalFields, totalOf, word } from "@postern/core";
import { z } from "zod";
import { candidateView, responseView, thresholdsSchema, variantView, verdictView, WINNERS } from "../schemas.js";
import { defineOperation, oneRun, runId, statusOf, statusView } from "./define.js";

const itemId = z.int().positive().describe("An item from eval_pending");
const winners = z
  .record(z.string().max(64), word(WINNERS))
  .refine((given) => Object.keys(given).length <= 32, "at most 32");

const winnersAsText = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    return context.addIssue("not JSON");
  }
});

export const judgingOperations = [
  defineOperation({
    name: "eval.status",
    description: "Show how far a run has come in sampling and in judging.",
    scope: "eval:read",
    ...oneRun,
    output: statusView,
    http: { method: "GET", path: "/api/v1/eval/runs/{run_id}" },
    mcp: "eval_run_status",
    handler: async ({ run_id }, { evals }, { principal }) =>
      statusOf(await evals.runs.get(run_id, principal), evals, principal),
  }),
  defineOperation({
    name: "eval.pending",
    description:
      "List the blinded items that wait for a verdict, in shuffled order. A run offers none while it is sampling.",
    scope: "eval:read",
    input: z.strictObject({
      run_id: runId.optional().describe("Only this run's"),
      sample_n: z.int().min(1).max(500).optional().describe("Draw this many at random"),
      ...pageFields(50, 500),
    }),
    output: z.object({ items: z.array(z.object({ item_id: z.int(), run_id: z.int() })), ...totalFields }),
    http: { method: "GET", path: "/api/v1/eval/pending" },
    mcp: "eval_pending",
    async handler(request, { evals }, { principal }) {
      const { items, total } = await evals.judging.pending(request, principal);
      return { items, total, has_more: request.offset + items.length < total };
    },
  }),
  defineOperation({
    name: "eval.pair",
    description: "Show one item: a task, and two responses with their tool traces. Nothing says which side is which.",
    scope: "eval:read",
    input: z.strictObject({ item_id: itemId }),
    output: z.object({
      item_id: z.int(),
      task: z.object({
        prompt: z.string(),
        category: z.string(),
        notes: z.string(),
        history: z.array(z.object({ role: z.string(), content: z.string() })),
      }),
      a: responseView,
      b: responseView,
    }),
    http: { method: "GET", path: "/api/v1/eval/items/{item_id}" },
    mcp: "eval_get_pair",
    cli: { arguments: ["item_id"] },
    handler: ({ item_id }, { evals }, { principal }) => evals.judging.pair(item_id, principal),
  }),
  defineOperation({
    name: "eval.verdict",
    description: "Record which response of an item is better. The key is the judge, and its latest verdict counts.",
    scope: "eval:write",
    input: z.strictObject({
      item_id: itemId,
      winner: word([...WINNERS, "undo"]).describe(
        'The better response. "undo" takes back your last verdict on the item',
      ),
      notes: z.string().max(10_000).optional().describe("Why"),
      dimensions: z
        .union([winners, winnersAsText.pipe(winners)])
        .optional()
        .describe('A winner for each, such as {"task_success": "a"}'),
    }),
    output: z.object({ item_id: z.int(), judge: z.string(), judging_closed: z.boolean() }),
    http: { method: "POST", path: "/api/v1/eval/items/{item_id}/verdicts", status: 201 },
    mcp: "eval_verdict",
    cli: { arguments: ["item_id", "winner"] },
    async handler({ item_id, winner, ...reasons }, { evals: { judging } }, { principal }) {
      if (winner === "undo") await judging.undo({ item_id }, principal);
      const judging_closed = winner !== "undo" && (await judging.record(item_id, { winner, ...reasons }, principal));
      return { item_id, judge: principal.name, judging_closed };
    },
  }),
  defineOperation({
    name: "eval.undo",
    description: "Take back your last verdict in a run whose judging is open.",
    scope: "eval:write",
    ...oneRun,
    output: z.object({
      item_id: z.int(),
      taken_back: z.enum(WINNERS),
      counts_again: z.enum(WINNERS).nullable().describe("Your earlier verdict on the item"),
      judge: z.string(),
    }),
    http: { method: "POST", path: "/api/v1/eval/runs/{run_id}/undo" },
    handler: async (run, { evals }, { principal }) => ({
      ...(await evals.judging.undo(run, principal)),
      judge: principal.name,
    }),
  }),
  defineOperation({
    name: "eval.summary",
    description:
      "Unblind a run and apply the decision rule. Until judging closes it shows only progress and the gate on failures.",
    scope: "eval:read",
    ...oneRun,
    output: statusView.omit({ candidates: true }).extend({
      thresholds: thresholdsSchema,
      baseline: variantView.optional(),
      candidates: z.array(candidateView),
    }),
    http: { method: "GET", path: "/api/v1/eval/runs/{run_id}/summary" },
    mcp: "eval_summary",
    async handler({ run_id }, { evals }, { principal }) {
      const run = await evals.runs.get(run_id, principal);
      return {
        ...(await statusOf(run, evals, principal)),
        thresholds: run.plan.thresholds,
        ...(await evals.summarise(run, principal)),
      };
    },
  }),
  defineOperation({
    name: "eval.verdicts",
    description: "List each judge's latest verdicts, unblinded and with their notes, once a run's judging has closed.",
    scope: "eval:read",
    ...oneRun,
    input: oneRun.input.extend({
      ...pageFields(50, 500),
    }),
    output: z.object({ verdicts: z.array(verdictView), ...totalFields }),
    http: { method: "GET", path: "/api/v1/eval/runs/{run_id}/verdicts" },
    async handler({ run_id, ...page }, { evals }, { principal }) {
      const { verdicts, total } = await evals.verdicts(await evals.runs.get(run_id, principal), page);
      return { verdicts, ...totalOf(total, page) };
    },
  }),
] as const;
