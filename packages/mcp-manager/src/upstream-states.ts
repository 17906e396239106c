export const UPSTREAM_STATES = ["connecting", "connected", "error", "disabled", "stopped"] as const;

export type UpstreamState = (typeof UPSTREAM_STATES)[number];
