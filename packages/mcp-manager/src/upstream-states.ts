export const UPSTREAM_STATES = ["connecting", "connected", "needs_login", "error", "disabled", "stopped"] as const;

export type UpstreamState = (typeof UPSTREAM_STATES)[number];
