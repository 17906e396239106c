export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: object;
  annotations: { readOnlyHint: boolean };
}

export interface TicketSearch {
  project: string;
  query: string;
  state: string;
  labels: string[];
  limit: number;
}

const TICKET_SEARCH_SCHEMA = {
  type: "object",
  properties: {
    project: { type: "string", pattern: "^[\\w.-]+/[\\w.-]+$", description: "The project, as owner/name" },
    query: { type: "string", minLength: 1, maxLength: 256, description: "Words to look for in titles and bodies" },
    state: { type: "string", enum: ["open", "closed", "all"], description: "Which tickets to include" },
    labels: { type: "array", items: { type: "string" }, maxItems: 20, description: "Labels that must all be set" },
    limit: { type: "integer", minimum: 1, maximum: 100, description: "The most tickets to return" },
  },
  required: ["project", "query"],
  additionalProperties: false,
};

export const READING_TOOL: ToolDefinition = {
  name: "find_tickets",
  description: "Searches a project's tickets.",
  inputSchema: TICKET_SEARCH_SCHEMA,
  annotations: { readOnlyHint: true },
};

/** Does the reading tool's work, so that only a gateway's treatment of writes tells the two apart. */
export const WRITING_TOOL: ToolDefinition = {
  name: "save_search",
  description: "Searches a project's tickets and saves the search.",
  inputSchema: TICKET_SEARCH_SCHEMA,
  annotations: { readOnlyHint: false },
};

/** The bearer token without which the fixture API refuses a request. */
export const API_TOKEN = "fixture-api-token-0123456789";

export const LARGE_TOOL: ToolDefinition = {
  name: "read_large",
  description: "Returns a large result of some shape.",
  inputSchema: { type: "object", properties: { shape: { type: "string" } } },
  annotations: { readOnlyHint: true },
};

export interface Upload {
  path: string;
  content?: string;
  rows?: object[];
}

const ROW_SCHEMA = {
  type: "object",
  properties: { id: { type: "integer" }, name: { type: "string" }, tags: { type: "array", items: { type: "string" } } },
  required: ["id", "name"],
};

export const UPLOAD_TOOL: ToolDefinition = {
  name: "upload",
  description: "Saves a file's content, or rows.",
  inputSchema: {
    type: "object",
    properties: { path: { type: "string" }, content: { type: "string" }, rows: { type: "array", items: ROW_SCHEMA } },
    required: ["path"],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: false },
};

export const uploadAnswer = ({ path, content, rows }: Upload): string =>
  `Saved ${(content ?? rows)?.length} to ${path}`;

/** Depends on the query, so that a reply sent to the wrong caller is caught. */
export function searchAnswer({ project, query }: TicketSearch): string {
  return `2 tickets in ${project} match "${query}":\n#412 Retry uploads that time out\n#398 Show progress for large files`;
}

/** A little over 1 MB of text that needs escaping in JSON and doesn't fit in Latin-1. */
export function buildLog(): string {
  const lines: string[] = [];
  for (let n = 0, bytes = 0; bytes < 1_000_000; n++) {
    const time = new Date(Date.UTC(2026, 0, 1) + n * 137).toISOString();
    const line = `${time} ${logMessage(n)}\n`;
    lines.push(line);
    bytes += Buffer.byteLength(line);
  }
  return lines.join("");
}

function logMessage(n: number): string {
  if (n % 40 === 0) return `INFO  ✓ suite ${n / 40} passed — reviewed by Zoë Müller (東京)`;
  if (n % 7 === 0) return `WARN  option "retries" is deprecated, use "attempts"\n\tat load (src\\config.ts:${n % 300})`;
  if (n % 3 === 0) return `DEBUG fetched the manifest of package ${n % 211} from the cache, ${(n * 31) % 9000} bytes`;
  return `INFO  compiled src/modules/part-${n % 97}/index.ts with ${n % 13} imports in ${(n * 17) % 400} ms`;
}

const SERVICES = ["billing", "calendar", "chat", "crm", "deploy", "docs", "drive", "mail", "metrics", "tracker"];
const THINGS = ["account", "comment", "event", "file", "folder", "label", "member", "note", "report", "webhook"];
const READING_VERBS = ["get", "list", "search", "count", "export"];
const WRITING_VERBS = ["create", "update", "delete", "archive", "share"];

/** 1,000 tools, no two with the same schema. */
export function catalogueTools(): ToolDefinition[] {
  const verbs = [...READING_VERBS, ...WRITING_VERBS];
  return SERVICES.flatMap((service) =>
    THINGS.flatMap((thing) => verbs.map((verb, index) => catalogueTool(service, thing, verb, 2 + (index % 5)))),
  );
}

function catalogueTool(service: string, thing: string, verb: string, propertyCount: number): ToolDefinition {
  const properties = Object.entries({
    workspace: { type: "string", description: `The ${service} workspace, by name or id` },
    [`${thing}_id`]: { type: "string", minLength: 1, description: `The id of the ${thing} to ${verb}` },
    format: { type: "string", enum: ["summary", "full", "raw"], description: "How much detail to return" },
    fields: { type: "array", items: { type: "string" }, description: `Which fields of the ${thing} to include` },
    page_size: { type: "integer", minimum: 1, maximum: 200, default: 50, description: "Results on each page" },
    period: {
      type: "object",
      description: "Only what changed in this period",
      properties: { from: { type: "string", format: "date-time" }, to: { type: "string", format: "date-time" } },
    },
  });
  return {
    name: `${service}_${verb}_${thing}`,
    description:
      `Use this to ${verb} a ${thing} in the ${service} service. It needs access to the workspace, and fails with ` +
      `"not found" otherwise.\nThe answer has the ${thing}'s id, its owner and the time of its last change.`,
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(properties.slice(0, propertyCount)),
      required: ["workspace"],
    },
    annotations: { readOnlyHint: READING_VERBS.includes(verb) },
  };
}
