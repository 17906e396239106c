export { type DependentServices, dependentsOperation, type Reference } from "./access/dependents-operation.js";
export type { AccessServices } from "./access/services.js";
export { type WhyServices, whyOperation } from "./access/why-operation.js";
export { groupOperations } from "./groups/group-operations.js";
export { type InvitationServices, invitationOperations } from "./invitations/invitation-operations.js";
export { keyOperations } from "./keys/key-operations.js";
