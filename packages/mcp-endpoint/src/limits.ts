import { byteSize, type Limits as CoreLimits, count, type LimitsOf, timeout } from "@postern/core";

export const endpointLimits = {
  question_timeout: timeout.prefault("10m").describe("A client's answer to an upstream's question"),
  sessions_per_key: count
    .default(1000)
    .describe("MCP sessions and subscription streams for one key; at the limit, its idlest session ends"),
  subscriptions_per_session: count.default(1000).describe("Resources that one session or stream may watch"),
  stream_backlog: byteSize.prefault("4MiB").describe("Notifications queued for a client that is not reading"),
  keep_alive: timeout.prefault("15s").describe("The longest silence on a stream to a client"),
};

export type Limits = CoreLimits & LimitsOf<typeof endpointLimits>;
