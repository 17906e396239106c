export const APPROVAL_STATUSES = ["pending", "approved", "denied", "used", "expired", "cancelled"] as const;
