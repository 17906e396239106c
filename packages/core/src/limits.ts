import { z } from "zod";
import { byteSize, duration, timeout } from "./input/quantities.js";

const count = z.int().positive();

/** The `[limits]` table. Durations come out as milliseconds, and sizes as bytes. */
export const limitsSchema = z.strictObject({
  message_size: byteSize.prefault("32MiB").describe("One message, in either direction"),
  message_depth: count.max(2000).default(256).describe("How deeply one message may nest"),
  message_values: count
    .default(1_000_000)
    .describe("JSON values in one message, not counting the `structuredContent` of an upstream's result"),
  large_calls_memory: byteSize
    .prefault("384MiB")
    .describe(
      "Large requests in flight, once parsed, and as much again for unread replies; one key may have half of each",
    ),
  connect_timeout: timeout
    .prefault("20s")
    .describe("Connecting to one upstream, before it is reported as slow; and its answer to a ping or a list"),
  start_timeout: timeout.prefault("5m").describe("A slow upstream's start, before it is ended and tried again"),
  call_idle_timeout: timeout.optional().describe("A call that reports no progress; by default there is no such limit"),
  call_timeout: timeout.prefault("30m").describe("A call, in all"),
  question_timeout: timeout.prefault("10m").describe("A client's answer to an upstream's question"),
  calls_per_key: count.default(256).describe("Calls in flight for one key"),
  sessions_per_key: count
    .default(1000)
    .describe("MCP sessions and subscription streams for one key; at the limit, its idlest session ends"),
  subscriptions_per_session: count.default(1000).describe("Resources that one session or stream may watch"),
  session_timeout: timeout.prefault("30m").describe("An MCP session, or an isolated connection, left unused"),
  isolated_connections: count
    .default(64)
    .describe("Connections to one upstream, or processes of it, that keys have to themselves"),
  stream_backlog: byteSize.prefault("4MiB").describe("Notifications queued for a client that is not reading"),
  keep_alive: timeout.prefault("15s").describe("The longest silence on a stream to a client"),
  health_interval: timeout.prefault("30s").describe("Between checks on a quiet upstream"),
  shutdown_timeout: timeout.prefault("10s").describe("How long calls in flight may run on at shutdown"),
  approval_wait: timeout.prefault("45s").describe("How long a held call waits before it is told to come back"),
  approval_timeout: duration.prefault("1h").describe("How long an approval waits to be decided, and then to be used"),
  approvals_per_key: count.default(100).describe("Calls of one key that wait for approval"),
  approval_size: byteSize.prefault("1MiB").describe("The arguments of a call that needs approval"),
  untrusted_timeout: duration.prefault("30m").describe("How long a key stays marked after untrusted content"),
  login_timeout: duration.prefault("10m").describe("How long a link to log in or connect an account lasts"),
  console_session: duration.prefault("12h").describe("How long a browser stays signed in to the console"),
  function_memory: byteSize.prefault("256MiB").describe("The memory of one process that runs a function"),
  function_workers: count.default(16).describe("Processes that run functions; one function may have half of them"),
  skill_size: byteSize.prefault("1MiB").describe("One skill's Markdown file"),
  model_timeout: timeout.prefault("5m").describe("One request to a model"),
  agent_result_size: count.default(30_000).describe("Characters of one tool result that an agent is shown"),
  kv_value_size: byteSize.prefault("64KiB").describe("One KV value"),
  kv_keys_per_agent: count.default(10_000).describe("Keys in one agent's KV"),
  audit_retention: duration.prefault("90d").describe("How long audit events are kept"),
});

/** Shared by reference and read at each use, so that a reload changes it everywhere. */
export type Limits = z.output<typeof limitsSchema>;

export function defaultLimits(): Limits {
  return limitsSchema.parse({});
}
