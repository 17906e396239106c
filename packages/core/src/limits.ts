import { z } from "zod";
import { byteSize, timeout } from "./input/quantities.js";

export const count = z.int().positive();

/** The limits that most packages read. Each package declares its own beside them, and the server joins them all. */
export const coreLimits = {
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
  shutdown_timeout: timeout.prefault("10s").describe("How long calls in flight may run on at shutdown"),
  session_timeout: timeout.prefault("30m").describe("An MCP session, or an isolated connection, left unused"),
};

/** Durations come out as milliseconds, and sizes as bytes. */
export type LimitsOf<Fields extends z.ZodRawShape> = z.output<z.ZodObject<Fields>>;

/** Shared by reference and read at each use, so that a reload changes it everywhere. */
export type Limits = LimitsOf<typeof coreLimits>;

/** The default values of the core limits and of `fields`. */
export function defaultLimits<Fields extends z.ZodRawShape = Record<never, never>>(
  fields?: Fields,
): Limits & LimitsOf<Fields> {
  return z.object({ ...coreLimits, ...fields }).parse({}) as Limits & LimitsOf<Fields>;
}

/** Adds missing defaults to `given` in place: a reload reaches readers by mutating that same object. */
export function completeLimits<Fields extends z.ZodRawShape>(
  fields: Fields,
  given: object = {},
): Limits & LimitsOf<Fields> {
  // A getter is not called: offline, the getter of a limit whose variable is unset throws.
  const present = Object.getOwnPropertyDescriptors(given);
  const missing = Object.entries(defaultLimits(fields)).filter(
    ([name]) => (present[name]?.get ?? present[name]?.value) === undefined,
  );
  return Object.assign(given, Object.fromEntries(missing)) as Limits & LimitsOf<Fields>;
}
