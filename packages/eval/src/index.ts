export { type Evals, type EvalsOptions, openEvals } from "./evals.js";
export { judgePrompt } from "./judge-prompt.js";
export { decide, type Evidence } from "./rule.js";
export {
  type Decision,
  type Sample,
  type Task,
  type Thresholds,
  thresholdsSchema,
  type VariantRequest,
} from "./shapes.js";
export type { Subjects, Trial } from "./subjects.js";
export { EVAL_SCHEMA } from "./tables.js";
export type { JudgedPair } from "./tally.js";
