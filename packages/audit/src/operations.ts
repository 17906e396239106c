import { AUDIT_CATEGORIES, AUDIT_STATUSES, isoTime, moment, operationsOn, VIAS } from "@postern/core";
import { z } from "zod";
import type { AuditLog } from "./audit-log.js";

const defineOperation = operationsOn<{ audit: AuditLog }>();

const eventView = z.object({
  id: z.int(),
  at: z.string().describe("When it was first recorded"),
  category: z.enum(AUDIT_CATEGORIES),
  name: z.string().describe("The tool, prompt, resource or operation"),
  server: z.string().nullable(),
  actor: z.string().nullable().describe("The key's name"),
  actor_id: z.string().nullable(),
  source: z.enum(VIAS),
  status: z.enum(AUDIT_STATUSES),
  duration_ms: z.number().nullable(),
  detail: z.string().nullable(),
  arguments: z.string().nullable().describe("JSON text, redacted and bounded"),
});

export const auditOperations = [
  defineOperation({
    name: "audit.events",
    description: "List audit events, newest first.",
    scope: "audit:read",
    input: z.strictObject({
      category: z.enum(AUDIT_CATEGORIES).optional().describe("Only this kind of event"),
      name: z.string().optional().describe("Only this tool, prompt, resource or operation"),
      server: z.string().optional().describe("Only this upstream"),
      actor: z.string().optional().describe("Only the key with this name"),
      status: z.enum(AUDIT_STATUSES).optional().describe("Only this outcome"),
      source: z.enum(VIAS).optional().describe("Only what came through this interface"),
      exclude_source: z.enum(VIAS).optional().describe("Nothing that came through this interface"),
      search: z.string().max(200).optional().describe("Text in the name, actor, detail or arguments"),
      since: moment("ago").optional().describe('From this time, or this long ago ("24h")'),
      until: moment("ago").optional().describe("Before this time, or this long ago"),
      limit: z.int().min(1).max(10_000).default(50).describe("Events in a page"),
      offset: z.int().min(0).default(0).describe("Events to skip"),
    }),
    output: z.object({ events: z.array(eventView), has_more: z.boolean() }),
    http: { method: "GET", path: "/api/v1/audit/events" },
    cli: { columns: ["at", "actor", "source", "name", "status", "duration_ms", "detail"] },
    async handler(filter, { audit }) {
      const rows = await audit.events({ ...filter, limit: filter.limit + 1 });
      const events = rows.slice(0, filter.limit).map((row) => ({ ...row, at: isoTime(row.at) }));
      return { events, has_more: rows.length > filter.limit };
    },
  }),
] as const;
