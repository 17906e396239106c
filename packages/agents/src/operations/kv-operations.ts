import { duration, isoTime, type Principal, pageFields } from "@postern/core";
import { z } from "zod";
import type { Agents } from "../agents.js";
import type { KvEntry } from "../kv.js";
import { agentName, defineOperation } from "./define.js";

const MAX_TTL_MS = 36_500 * 86_400_000;

const key = z.string().min(1).max(256).describe("The key");
const entryView = z.object({
  key: z.string(),
  value: z.string(),
  expires_at: z.string().nullable(),
  untrusted: z.boolean(),
});

/** Reading a value that a tainted principal wrote taints the reader. */
function read(
  { key, value, expires_at, marked_by }: KvEntry,
  { policy }: Agents,
  reader: Principal,
): z.output<typeof entryView> {
  if (marked_by) policy.taint(reader, marked_by);
  return { key, value, expires_at: isoTime(expires_at), untrusted: marked_by !== null };
}

const byKey = { input: z.strictObject({ agent: agentName, key }), cli: { arguments: ["agent", "key"] } } as const;
const PATH = "/api/v1/agents/{agent}/kv";

export const kvOperations = [
  defineOperation({
    name: "kv.get",
    description: "Read a value from the agent's key-value memory. It is null if there is none.",
    scope: "kv:read",
    ...byKey,
    output: entryView.extend({ value: z.string().nullable(), found: z.boolean() }),
    http: { method: "GET", path: `${PATH}/{key}` },
    mcp: "kv_get",
    async handler({ agent, key }, { agents }, { principal }) {
      const entry = await agents.kv.get(agents.get(agent, principal).name, key);
      return entry
        ? { ...read(entry, agents, principal), found: true }
        : { key, value: null, expires_at: null, untrusted: false, found: false };
    },
  }),
  defineOperation({
    name: "kv.set",
    description: "Store a value in the agent's key-value memory.",
    scope: "kv:write",
    input: z.strictObject({
      agent: agentName,
      key,
      value: z.string().describe("The value"),
      ttl: duration
        .refine((ms) => ms <= MAX_TTL_MS, "must be at most 36500d")
        .optional()
        .describe('How long it is kept, such as "1h"; by default for good'),
    }),
    output: z.object({ key: z.string(), expires_at: z.string().nullable() }),
    http: { method: "PUT", path: `${PATH}/{key}` },
    mcp: "kv_set",
    cli: { arguments: ["agent", "key", "value"] },
    writeOnly: ["value"],
    async handler({ agent, key, value, ttl }, { agents }, { principal }) {
      const entry = await agents.kv.set(
        agents.get(agent, principal).name,
        key,
        value,
        ttl,
        agents.policy.taintedBy(principal),
      );
      return { key, expires_at: isoTime(entry.expires_at) };
    },
  }),
  defineOperation({
    name: "kv.list",
    description: "List keys and values in the agent's key-value memory.",
    scope: "kv:read",
    input: z.strictObject({
      agent: agentName,
      prefix: z.string().default("").describe("Only keys that begin so"),
      ...pageFields(200, 10_000),
    }),
    output: z.object({ entries: z.array(entryView), has_more: z.boolean() }),
    http: { method: "GET", path: PATH },
    mcp: "kv_list",
    cli: { arguments: ["agent", "prefix"], columns: ["key", "expires_at", "untrusted", "value"] },
    async handler({ agent, prefix, limit, offset }, { agents }, { principal }) {
      const entries = await agents.kv.list(agents.get(agent, principal).name, prefix, limit + 1, offset);
      return {
        entries: entries.slice(0, limit).map((entry) => read(entry, agents, principal)),
        has_more: entries.length > limit,
      };
    },
  }),
  defineOperation({
    name: "kv.delete",
    description: "Delete a key from the agent's key-value memory.",
    scope: "kv:write",
    ...byKey,
    output: z.object({ key: z.string(), deleted: z.boolean() }),
    http: { method: "DELETE", path: `${PATH}/{key}` },
    mcp: "kv_delete",
    handler: async ({ agent, key }, { agents }, { principal }) => ({
      key,
      deleted: await agents.kv.delete(agents.get(agent, principal).name, key),
    }),
  }),
] as const;
