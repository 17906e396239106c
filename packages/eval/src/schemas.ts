import { word } from "@postern/core";
import { z } from "zod";

export const WINNERS = ["a", "b", "tie"] as const;
export const RUN_STATUSES = ["running", "stopped", "judging", "closed"] as const;

export const DEFAULT_SAMPLES_PER_TASK = 3;
export const DEFAULT_CONCURRENCY = 4;

export type Winner = (typeof WINNERS)[number];

const text = z.string().transform((given) => given.replace(/\r\n?/g, "\n").trim());

export const taskSchema = z.strictObject({
  prompt: text.pipe(z.string().min(1)),
  category: text
    .default("")
    .transform((category) => category.normalize("NFKC").toLowerCase().replace(/\.$/, "") || "general"),
  notes: text.default(""),
  history: z
    .array(z.strictObject({ role: word(["user", "assistant"]), content: text.pipe(z.string().min(1)) }))
    .default([]),
});

/** `marked_by` is the taint of the conversation that the task was drawn from. */
export type Task = z.output<typeof taskSchema> & { marked_by?: string | undefined };

/** A variant: the overrides that one side applies to the agent's current settings. */
export const variantSchema = z.strictObject({
  name: z.string().min(1).max(64).optional(),
  provider: z.string().min(1).optional(),
  model: z.string().min(1).optional(),
  skill_revision: z.coerce.number().int().positive().optional(),
});

export type VariantRequest = z.output<typeof variantSchema>;

export const variantView = z.object({
  name: z.string(),
  provider: z.string(),
  model: z.string(),
  skill_revision: z.int().nullable(),
});

export type Variant = z.output<typeof variantView>;

const share = z.number().min(0).max(1);

export const thresholdsSchema = z.strictObject({
  failures: share.default(0.02).describe("The rise allowed in the share of samples that fail"),
  rejected_calls: share.default(0.02).describe("The rise allowed in the share of tool calls that are rejected"),
  rounds: z.number().min(0).default(0.2).describe("The rise allowed in rounds, as a share of the baseline's"),
  cost: z.number().min(0).default(0.25).describe("The rise allowed in cost, as a share of the baseline's"),
  gate_alpha: share.default(0.0125).describe("The level of each gate's test"),
  win_rate: share.min(0.5).default(0.55).describe("The share of decided tasks that must be won"),
  alpha: share.default(0.05).describe("The level of the sign test, shared among the candidates"),
  min_decided_tasks: z.int().min(1).default(10).describe("Tasks that the judge must have decided"),
  min_pairs: z.int().min(1).default(10).describe("Pairs that must be sampled, and judged"),
  min_coverage: share.default(0.8).describe("The share of pairs that must be sampled, and of those offered, judged"),
});

export type Thresholds = z.output<typeof thresholdsSchema>;

export const responseView = z.object({
  response: z.string(),
  tool_trace: z.array(z.object({ tool: z.string(), arguments: z.string(), outcome: z.string(), result: z.string() })),
});

export type Response = z.output<typeof responseView>;

/** The measurements of a sample that the gates compare. */
export interface Measures {
  /** Why the variant gave no answer; null if it answered. */
  failure: string | null;
  rounds: number;
  calls: number;
  rejected_calls: number;
  tokens: number;
  /** Null if any price is unknown. */
  cost_usd: number | null;
}

/** One variant's answer to one task, with its measurements. */
export interface Sample extends Measures, Response {
  known_cost_usd: number;
  /** What its replies of unknown cost may have cost. Only caps count it. */
  estimated_usd?: number;
  /** Strings to mask because they could identify the side, such as its tool calls' ids. */
  identifyingStrings?: string[];
}

const gateView = z.object({
  name: z.enum(["failures", "rejected_calls", "rounds", "cost"]),
  unit: z.enum(["share", "rounds", "usd", "tokens"]).describe("Cost is in tokens where a price is unknown"),
  baseline: z.number(),
  candidate: z.number(),
  limit: z.number().describe("The threshold for the candidate"),
  p_value: z.number(),
  status: z.enum(["pass", "caution", "fail"]).describe('"caution" is past the limit, but not significantly'),
});

export type Gate = z.output<typeof gateView>;

const score = { wins: z.int(), losses: z.int(), ties: z.int() };

const tallyView = z.object({
  tasks: z.object({ ...score, decided_by_judge: z.int() }),
  pairs: z.object({ ...score, forfeited_by_baseline: z.int(), forfeited_by_candidate: z.int() }),
  win_rate: z.number().nullable().describe("Of decided tasks"),
  interval: z.object({ low: z.number(), high: z.number() }).describe("95%, exact"),
  p_better: z.number(),
  p_worse: z.number(),
  alpha: z.number().describe("Corrected for the number of candidates"),
  position: z.object({
    chose_a: z.number().nullable().describe("Of the verdicts that chose a side; 0.5 is no bias"),
    orders_agree: z.number().nullable().describe("Of the judged pairs"),
  }),
  categories: z.array(z.object({ category: z.string(), ...score })),
  per_task: z.array(z.object({ task: z.int(), category: z.string(), prompt: z.string(), ...score })),
});

export type Tally = z.output<typeof tallyView>;

const decisionView = z.object({
  verdict: z.enum(["upgrade", "downgrade", "no_regressions", "inconclusive"]),
  reason: z.string(),
  pairs: z.object({ planned: z.int(), sampled: z.int(), offered: z.int(), judged: z.int() }),
  gates: z.array(gateView),
  tally: tallyView.optional().describe("Once judging has closed"),
});

export type Decision = z.output<typeof decisionView>;

const failureView = z.object({ side: z.enum(["baseline", "candidate"]), reason: z.string(), samples: z.int() });

/** A decision as one key may see it. */
export const candidateView = decisionView.extend({
  candidate: z.int(),
  variant: variantView.optional(),
  gates: z
    .array(gateView.partial().required({ name: true, status: true }))
    .describe("Until judging closes, only the status of the gate on failures"),
  failures: z
    .array(failureView)
    .optional()
    .describe("Once judging has closed, the commonest reasons that samples failed for"),
  dimensions: z
    .array(z.object({ dimension: z.string(), ...score }))
    .optional()
    .describe("Once judging has closed, the verdicts on each of the commonest dimensions. The rule does not use them"),
});

export type Candidate = z.output<typeof candidateView>;

const favoured = z.enum(["baseline", "candidate", "tie"]);

export const verdictView = z.object({
  item_id: z.int(),
  candidate: z.int(),
  task: z.int(),
  judge: z.string(),
  a: z.enum(["baseline", "candidate"]).describe('The side that the judge saw as "a"'),
  winner: favoured,
  notes: z.string().nullable(),
  dimensions: z.record(z.string(), favoured),
  at: z.string(),
});

export type UnblindedVerdict = z.output<typeof verdictView>;
