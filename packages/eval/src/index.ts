export { type Comparison, compare } from "./compare.js";
export { type Evals, type EvalsOptions, openEvals } from "./evals.js";
export { judgePrompt } from "./judging/judge-prompt.js";
export { decide, type Evidence } from "./rule/rule.js";
export type { JudgedPair } from "./rule/tally.js";
export {
  type Decision,
  type Sample,
  type Task,
  type Thresholds,
  thresholdsSchema,
  type VariantRequest,
} from "./schemas.js";
export type { Subjects, Trial } from "./subjects.js";
export { EVAL_SCHEMA } from "./tables.js";
