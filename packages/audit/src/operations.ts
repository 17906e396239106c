import {
  AUDIT_CATEGORIES,
  AUDIT_STATUSES,
  type Download,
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
import { probesContent, unsearchedWarning } from "./blinded-runs.js";
import type { EventRow } from "./event-table.js";
import { eventFile, eventView, eventViewOf, FILE_TYPES } from "./operations/event-view.js";

export { eventFile };

export interface AuditServices {
  audit: AuditLog;
  registry: { catalogue: { tool(name: string): { names: readonly string[] } | undefined } };
  /** The keys and the sign-in that stand for a person. */
  actorsOf(person: string): Pick<Principal, "id" | "name">[];
  /** Warnings of the people and groups that are not known. With `hints`, they name ones that are. */
  unknownInFilter(filter: Record<"people" | "groups", string[]>, hints: boolean): string[];
}

const defineOperation = operationsOn<AuditServices>();

const exclude_source = oneOrMore(word(VIAS)).optional().describe("Nothing that came through these interfaces");
const filterFields = {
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
};

/** The query for some filters, and the eval runs whose model requests are withheld from the viewer. */
async function filterFor(
  { name, group, unblind, ...given }: z.output<z.ZodObject<typeof filterFields>>,
  { audit, registry, actorsOf }: AuditServices,
  viewer: Principal,
) {
  const blinded = unblind ? [] : await audit.blindedRuns(viewer);
  const filter = {
    ...given,
    exceptRuns: probesContent({ ...given, name: name ? [name] : [] }) ? blinded : [],
    viewer,
    // A tool that was renamed is recorded under its own name.
    name: name ? [name, ...(registry.catalogue.tool(name)?.names.slice(0, 1) ?? [])] : undefined,
    // The column holds a JSON list.
    groups: group?.flatMap((each) => [`[${JSON.stringify(each)}*`, `*,${JSON.stringify(each)}*`]),
    actorsOfPerson: given.person?.flatMap(actorsOf),
  };
  return { filter, blinded };
}

const EVENTS_READ_AT_ONCE = 1000;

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
      ...filterFields,
      after_id: z.int().min(0).optional().describe("Only events after this one, and then oldest first"),
      limit: z.int().min(1).max(10_000).default(50).describe("Events in a page"),
      offset: z.int().min(0).default(0).describe("Events to skip"),
    }),
    output: z.object({ events: z.array(eventView), has_more: z.boolean(), warnings: z.array(z.string()).optional() }),
    http: { method: "GET", path: "/api/v1/audit/events" },
    mcp: "audit_events",
    cli: { columns: ["at", "actor", "source", "name", "status", "duration_ms", "detail"] },
    async handler({ after_id, limit, offset, ...given }, services, { principal: viewer }) {
      const { audit, unknownInFilter } = services;
      const { filter, blinded } = await filterFor(given, services, viewer);
      const rows = await audit.events({ ...filter, after_id, offset, limit: limit + 1 });
      const events = rows.slice(0, limit).map((row) => eventViewOf(row, blinded));
      // One that has gone may still have events, and is then no mistake.
      const unseen = (names: string[] = [], seen: unknown[]): string[] =>
        names.filter((each) => !each.includes("*") && !seen.includes(each));
      const people = unseen(
        filter.person,
        events.map(({ person }) => person),
      );
      const groups = unseen(
        given.group,
        events.flatMap((event) => event.groups),
      );
      const warnings = unknownInFilter({ people, groups }, hasScope(viewer, "admin"));
      if (filter.exceptRuns.length > 0) warnings.push(unsearchedWarning(filter.exceptRuns));
      return { events, has_more: rows.length > limit, ...(warnings.length > 0 && { warnings }) };
    },
  }),
  defineOperation({
    name: "audit.count",
    description: "Count the audit events that match some filters.",
    scope: "audit:read",
    input: z.strictObject(filterFields),
    output: z.object({
      total: z.int(),
      exact: z.boolean().describe("False if counting stopped, so there may be more"),
    }),
    http: { method: "GET", path: "/api/v1/audit/count" },
    handler: async (given, services, { principal }) =>
      services.audit.total((await filterFor(given, services, principal)).filter),
  }),
  defineOperation({
    name: "audit.download",
    description: "Give every matching event as a file, oldest first. On a command line, use audit export.",
    scope: "audit:read",
    input: z.strictObject({
      ...filterFields,
      format: word(["jsonl", "csv"]).default("jsonl").describe("The file's format"),
    }),
    output: z.custom<Download>(),
    http: { method: "GET", path: "/api/v1/audit/download", download: true },
    async handler({ format, ...given }, services, { principal }) {
      const { filter, blinded } = await filterFor(given, services, principal);
      // So that it ends, however busy the gateway is.
      const until = Math.min(filter.until ?? Number.POSITIVE_INFINITY, Date.now() + 1);
      async function* pages(): AsyncGenerator<unknown[]> {
        for (let after_id: number | undefined = 0; after_id !== undefined; ) {
          const rows: EventRow[] = await services.audit.events({
            ...filter,
            until,
            after_id,
            limit: EVENTS_READ_AT_ONCE,
          });
          yield rows.map((row) => eventViewOf(row, blinded));
          after_id = rows[EVENTS_READ_AT_ONCE - 1]?.id;
        }
      }
      const filename = `audit-${isoTime(Date.now()).slice(0, 10)}.${format}`;
      return { filename, content_type: FILE_TYPES[format], text: eventFile(pages(), format) };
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
