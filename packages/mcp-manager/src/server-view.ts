import { z } from "zod";
import type { Server } from "./upstream-manager.js";
import { UPSTREAM_STATES } from "./upstream-states.js";

/** What the catalogue made of an upstream's listing. */
export interface CatalogueReport {
  report(serverId: string): Promise<{ prefix: string; tools: string[]; destructive: string[]; problems: string[] }>;
}

export const serverView = z.object({
  id: z.string(),
  name: z.string(),
  source: z.enum(["config", "api"]),
  status: z.enum(UPSTREAM_STATES).describe('"stopped" means that the gateway is not running'),
  error: z.string().nullable().describe("Why it is down"),
  stderr: z.array(z.string()).describe("While it is down, the last lines that it printed"),
  tool_count: z.int(),
  tools: z.array(z.string()).describe("The names of those that are served"),
  problems: z.array(z.string()).describe("What is left out or not validated, and why"),
  warnings: z.array(z.string()).describe("What the request that was just made got wrong"),
  server_info: z.string().nullable(),
  protocol_version: z.string().nullable(),
  enabled: z.boolean(),
  transport: z.string(),
  command: z.string().nullable(),
  arg_count: z.int(),
  env_names: z.array(z.string()),
  origin: z.string().nullable().describe("The URL's origin; the rest of it may be a secret"),
  header_names: z.array(z.string()),
  credential_provider_name: z.string().nullable(),
  credentials: z.enum(["shared", "per-user"]),
  prefix: z.string(),
  isolation: z.enum(["shared", "key"]),
  disabled_tools: z.array(z.string()),
  dangerous_tools: z.array(z.string()),
  destructive_tools: z
    .array(z.string())
    .describe("Tools that call themselves destructive, and are not marked as dangerous"),
  pin: z.enum(["hold", "off"]),
});

export type ServerView = z.output<typeof serverView>;

/** A server as anyone may be shown it: no value of its arguments, environment, headers or URL is here. */
export async function viewOf({ name, source, upstream }: Server, catalogue: CatalogueReport): Promise<ServerView> {
  const { id, settings, secrets } = upstream;
  const { prefix, tools, destructive, problems } = await catalogue.report(id);
  const { state, error, transport, greeting, problems: listingProblems } = upstream.status;
  return {
    id,
    name,
    source,
    status: state,
    error: error ?? null,
    stderr: state === "error" ? upstream.log.last(10, "stderr").map(({ text }) => text) : [],
    tool_count: tools.length,
    tools,
    problems: [...listingProblems, ...problems].map((problem) => secrets.all.text(problem)),
    warnings: [],
    server_info: greeting?.serverInfo ?? null,
    protocol_version: greeting?.version ?? null,
    enabled: settings.enabled ?? true,
    transport,
    command: settings.command ?? null,
    arg_count: settings.args?.length ?? 0,
    env_names: Object.keys(settings.env ?? {}),
    origin: settings.url ? new URL(settings.url).origin : null,
    header_names: Object.keys(settings.headers ?? {}),
    credential_provider_name: settings.credential_provider_name || null,
    credentials: settings.credentials ?? "shared",
    prefix,
    isolation: settings.isolation ?? "shared",
    disabled_tools: settings.disabled_tools ?? [],
    dangerous_tools: settings.dangerous_tools ?? [],
    destructive_tools: destructive,
    pin: settings.pin ?? "hold",
  };
}
