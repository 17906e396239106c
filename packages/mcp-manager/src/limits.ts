import { type Limits as CoreLimits, count, type LimitsOf, timeout } from "@postern/core";

export const upstreamLimits = {
  start_timeout: timeout.prefault("5m").describe("A slow upstream's start, before it is ended and tried again"),
  isolated_connections: count
    .default(64)
    .describe("Connections to one upstream, or processes of it, that keys have to themselves"),
  health_interval: timeout.prefault("30s").describe("Between checks on a quiet upstream"),
};

/** The optional ones are the tool registry's and the endpoint's, and are there when they share limits, as in the gateway. */
export type Limits = CoreLimits &
  LimitsOf<typeof upstreamLimits> & { call_timeout?: number; question_timeout?: number };
