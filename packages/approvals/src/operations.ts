import { pinOperations } from "./operations/pin-operations.js";
import { queueOperations } from "./operations/queue-operations.js";
import { ruleOperations } from "./operations/rule-operations.js";
import { stopOperations } from "./operations/stop-operations.js";

export type { ApprovalServices } from "./operations/define.js";

export const approvalOperations = [...queueOperations, ...ruleOperations, ...pinOperations, ...stopOperations] as const;
