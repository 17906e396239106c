export { judgingOperations } from "./operations/judging-operations.js";
export { runOperations } from "./operations/run-operations.js";
export { taskSetOperations } from "./operations/task-set-operations.js";
