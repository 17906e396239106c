import {
  AUDIT_CATEGORIES,
  AUDIT_STATUSES,
  hasScope,
  isoTime,
  oneOrMore,
  operationsOn,
  type Principal,
  periodFields,
  slotsField,
  slotsOf,
  unblindField,
  VIAS,
  word,
} from "@postern/core";
import { z } from "zod";
import type { AuditLog } from "./audit-log.js";
import { probesContent, unsearchedWarning, withhold } from "./blinded-runs.js";

export interface AuditServices {
  audit: AuditLog;
  registry: { catalogue: { tool(name: string): { names: readonly string[] } | undefined } };
  /** The keys and the sign-in that stand for a person. */
  actorsOf(person: string): Pick<Principal, "id" | "name">[];
  /** Warnings of the people and groups that are not known. With `hints`, they name ones that are. */
  unknownInFilter(filter: Record<"people" | "groups", string[]>, hints: boolean): string[];
}

const defineOperation = operationsOn<AuditServices>();

const eventView = z.object({
  id: z.int(),
  at: z.string().describe("When it was first recorded"),
  category: z.enum(AUDIT_CATEGORIES),
  name: z.string().describe("The tool, prompt, resource, model or operation"),
  server: z.string().nullable(),
  actor: z.string().nullable().describe("The key's name, or agent:NAME"),
  actor_id: z.string().nullable(),
  agent: z.string().nullable(),
  source: z.enum(VIAS),
  status: z.enum(AUDIT_STATUSES),
  duration_ms: z.number().nullable(),
  detail: z.string().nullable(),
  context: z
    .string()
    .nullable()
    .describe(
      "For an agent: its conversation, and the schedule and run or the key behind it. For an OAuth client: its authorization, id and name",
    ),
  arguments: z.string().nullable().describe("JSON text, redacted and bounded"),
  person: z.string().nullable().describe("The key's user, or the person who signed in"),
  groups: z.array(z.string()).describe("The actor's groups at the time"),
  result_bytes: z.int().nullable().describe("The size of the result that the caller was given"),
});

export const EVENT_COLUMNS: readonly string[] = Object.keys(eventView.shape);

const exclude_source = oneOrMore(word(VIAS)).optional().describe("Nothing that came through these interfaces");
const counts = z.record(z.string(), z.int());
const milliseconds = z.number().nullable();
const statistics = z.object({
  calls: z.int(),
  failures: z.int(),
  denials: z.int(),
  p50_ms: milliseconds,
  p95_ms: milliseconds,
  p99_ms: milliseconds,
  results: z.int().describe("The calls that gave a result"),
  result_bytes: z.int().describe("The total size of those results, as JSON in UTF-8"),
  mean_result_bytes: z.int().nullable(),
  max_result_bytes: z.int().nullable(),
});
const byName = z.array(z.object({ name: z.string(), ...statistics.shape }));

export const auditOperations = [
  defineOperation({
    name: "audit.events",
    description:
      "List audit events, newest first. Filters that take several values take them separated by commas, and * matches anything.",
    scope: "audit:read",
    input: z.strictObject({
      category: oneOrMore(word(AUDIT_CATEGORIES))
        .optional()
        .describe(`Only these kinds: ${AUDIT_CATEGORIES.join(", ")}`),
      name: z.string().optional().describe("Only this tool, prompt, resource, model or operation"),
      server: oneOrMore(z.string()).optional().describe("Only these upstreams"),
      actor: oneOrMore(z.string()).optional().describe("Only these keys, by name, or agent:NAME or oidc:USER"),
      person: oneOrMore(z.string()).optional().describe("Only these people, with any key or sign-in of theirs"),
      group: oneOrMore(z.string()).optional().describe("Only those who were in one of these groups at the time"),
      agent: oneOrMore(z.string()).optional().describe("Only these agents"),
      status: oneOrMore(word(AUDIT_STATUSES))
        .optional()
        .describe(`Only these outcomes: ${AUDIT_STATUSES.join(", ")}`),
      source: oneOrMore(word(VIAS))
        .optional()
        .describe(`Only these interfaces: ${VIAS.join(", ")}`),
      exclude_source,
      search: z.string().max(200).optional().describe("Text in the name, actor, detail, context or arguments"),
      ...periodFields,
      unblind: unblindField,
      after_id: z.int().min(0).optional().describe("Only events after this one, and then oldest first"),
      limit: z.int().min(1).max(10_000).default(50).describe("Events in a page"),
      offset: z.int().min(0).default(0).describe("Events to skip"),
    }),
    output: z.object({ events: z.array(eventView), has_more: z.boolean(), warnings: z.array(z.string()).optional() }),
    http: { method: "GET", path: "/api/v1/audit/events" },
    mcp: "audit_events",
    cli: { columns: ["at", "actor", "source", "name", "status", "duration_ms", "detail"] },
    async handler({ name, group, unblind, ...filter }, services, { principal: viewer }) {
      const { audit, registry, actorsOf, unknownInFilter } = services;
      const blinded = unblind ? [] : await audit.blindedRuns(viewer);
      const exceptRuns = probesContent({ ...filter, name: name ? [name] : [] }) ? blinded : [];
      const rows = await audit.events({
        ...filter,
        exceptRuns,
        viewer,
        // A tool that was renamed is recorded under its own name.
        name: name ? [name, ...(registry.catalogue.tool(name)?.names.slice(0, 1) ?? [])] : undefined,
        // The column holds a JSON list.
        groups: group?.flatMap((each) => [`[${JSON.stringify(each)}*`, `*,${JSON.stringify(each)}*`]),
        actorsOfPerson: filter.person?.flatMap(actorsOf),
        limit: filter.limit + 1,
      });
      const events = rows
        .slice(0, filter.limit)
        .map((row) => ({ ...withhold(row, blinded), at: isoTime(row.at), groups: JSON.parse(row.groups ?? "[]") }));
      // One that has gone may still have events, and is then no mistake.
      const unseen = (names: string[] = [], seen: unknown[]): string[] =>
        names.filter((each) => !each.includes("*") && !seen.includes(each));
      const people = unseen(
        filter.person,
        events.map(({ person }) => person),
      );
      const groups = unseen(
        group,
        events.flatMap((event) => event.groups),
      );
      const warnings = unknownInFilter({ people, groups }, hasScope(viewer, "admin"));
      if (exceptRuns.length > 0) warnings.push(unsearchedWarning(exceptRuns));
      return { events, has_more: rows.length > filter.limit, ...(warnings.length > 0 && { warnings }) };
    },
  }),
  defineOperation({
    name: "audit.summary",
    description: "Count audit events by category, status and source.",
    scope: "audit:read",
    input: z.strictObject({ ...periodFields, exclude_source }),
    output: z.object({ total: z.int(), by_category: counts, by_status: counts, by_source: counts }),
    http: { method: "GET", path: "/api/v1/audit/summary" },
    mcp: "audit_summary",
    async handler(filter, { audit }, { principal: viewer }) {
      const { category, status, source } = await audit.counts({ ...filter, viewer });
      return {
        total: Object.values(category).reduce((sum, count) => sum + count, 0),
        by_category: category,
        by_status: status,
        by_source: source,
      };
    },
  }),
  defineOperation({
    name: "audit.telemetry",
    description: "Show tool calls, failures, denials, latency percentiles and result sizes, by tool, server and key.",
    scope: "costs:read",
    input: z.strictObject({
      ...periodFields,
      slots: slotsField,
      sort: word(["calls", "result_bytes"])
        .optional()
        .describe('Each table has the top 100 by "calls", or by "result_bytes"'),
    }),
    output: z.object({
      total: statistics,
      by_tool: byName,
      by_server: byName,
      by_key: byName,
      has_more: z
        .object({ by_tool: z.boolean(), by_server: z.boolean(), by_key: z.boolean() })
        .describe("Whether each table leaves some out"),
      by_time: z.array(statistics.extend({ at: z.string() })).optional(),
    }),
    http: { method: "GET", path: "/api/v1/telemetry" },
    mcp: "telemetry_summary",
    handler: ({ sort, ...period }, { audit }, { principal: viewer }) =>
      audit.telemetry({ ...period, viewer }, slotsOf(period), sort),
  }),
] as const;
