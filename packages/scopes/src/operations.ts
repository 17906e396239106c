export type { AccessServices } from "./access/services.js";
export { groupOperations } from "./groups/group-operations.js";
export { keyOperations } from "./keys/key-operations.js";
