import { hasScope, type Principal, type SwitchedOff, switchFields, switchView } from "@postern/core";
import { accountView, accountViewOf } from "@postern/mcp-wire";
import { z } from "zod";
import { programOf } from "../launchers/program-name.js";
import type { Server } from "../supervision/upstream-manager.js";
import { UPSTREAM_STATES } from "../supervision/upstream-status.js";

/** What the catalogue made of an upstream's listing. */
export interface CatalogueReport {
  report(
    serverId: string,
  ): Promise<{ prefix: string; tools: string[]; destructive: string[]; held: string[]; problems: string[] }>;
}

/** The servers and tools that are switched off at run time. */
export interface ServerSwitches {
  get(kind: "server", id: string): SwitchedOff | undefined;
  toolsOf(id: string): string[];
  turnOff(target: { kind: "server"; name: string }, by: string, reason: string | undefined): Promise<void>;
  turnOn(target: { kind: "server"; name: string }): Promise<void>;
  turnOnToolsOf(id: string, staysOff?: (tool: string) => boolean): Promise<void>;
}

const adminList = (meaning: string) => z.array(z.string()).describe(`${meaning}; for \`admin\` only`);

export const serverView = z.object({
  id: z.string(),
  name: z.string(),
  source: z.enum(["config", "api"]),
  status: z
    .enum(UPSTREAM_STATES)
    .describe('"idle" is healthy, and starts when called. "stopped" means that the gateway is not running'),
  error: z.string().nullable().describe("Why it is down, or slow"),
  stderr: z.array(z.string()).describe("While it is down or slow, the last lines that it printed; for `admin` only"),
  tool_count: z.int(),
  tools: z.array(z.string()).describe("The names of those that are served"),
  held_tools: z.array(z.string()).describe("Those that are new or changed, and are not served until that is accepted"),
  problems: z.array(z.string()).describe("What is left out, not validated or failing to start, and why"),
  warnings: z.array(z.string()).describe("What the request that was just made got wrong"),
  advice: z.array(z.string()).describe("Settings to consider"),
  server_info: z.string().nullable(),
  protocol_version: z.string().nullable(),
  enabled: z.boolean(),
  ...switchFields,
  transport: z.string(),
  command: z.string().nullable().describe("Its program; any words after that may be secrets"),
  package: z.string().nullable().describe("The installed package that has its command"),
  arg_count: z.int(),
  env_names: z.array(z.string()),
  sandbox: z.string().nullable().describe("How its command is confined"),
  read: adminList("Strict: the folders that it may read"),
  write: adminList("Strict: the folders that it may change"),
  hosts: adminList("Strict: what it may connect to"),
  roots: adminList("The folders that it is told of"),
  origin: z.string().nullable().describe("The URL's origin; the rest of it may be a secret"),
  header_names: z.array(z.string()),
  credential_provider_name: z.string().nullable(),
  ...accountView.shape,
  prefix: z.string(),
  isolation: z.enum(["shared", "key"]),
  idle_timeout: z.string().nullable(),
  disabled_tools: z.array(z.string()),
  dangerous_tools: z.array(z.string()),
  destructive_tools: z
    .array(z.string())
    .describe("Tools that call themselves destructive, and are not marked as dangerous"),
  pin: z.enum(["hold", "off"]),
  validate: z.boolean(),
  overridden_tools: z.array(z.string()).describe("Its tools that have an override"),
});

export type ServerView = z.output<typeof serverView>;

function isolationAdvice(transport: string): string {
  return (
    `Each key gets a ${transport === "stdio" ? "process" : "session"} of its own. isolation = "shared" is the better ` +
    "choice if the server keeps nothing for its caller, if all callers should see one state, or if it can't run twice."
  );
}

/** A stack trace's frames are left out, since they would push out the message above them. */
function lastPrinted({ log }: Server["upstream"]): string[] {
  const lines = log.last(40, "stderr").map(({ text }) => text);
  return lines.filter((line) => !/^\s+at .*[^{]$/.test(line)).slice(-10);
}

/** The output of `servers show`. It omits argument, variable and header values; only `admin` gets stderr and paths. */
export async function viewOf(
  { name, source, upstream }: Server,
  { registry, switches }: { registry: CatalogueReport; switches: ServerSwitches },
  viewer: Principal,
): Promise<ServerView> {
  const { id, settings, secrets } = upstream;
  const { prefix, tools, destructive, held, problems } = await registry.report(id);
  const { state, error, transport, isolation, negotiated, problems: ownProblems } = upstream.status;
  const forAdmin = (list: string[] = []): string[] => (hasScope(viewer, "admin") ? list : []);
  return {
    id,
    name,
    source,
    status: state,
    error: error ?? null,
    stderr: error && hasScope(viewer, "admin") ? lastPrinted(upstream) : [],
    tool_count: tools.length,
    tools,
    held_tools: held,
    problems: [...ownProblems, ...problems.map((problem) => secrets.all.text(problem))],
    warnings: [],
    advice:
      isolation === "key" && !settings.isolation && settings.credentials !== "per-user"
        ? [isolationAdvice(transport)]
        : [],
    server_info: negotiated?.serverInfo ?? null,
    protocol_version: negotiated?.version ?? null,
    enabled: settings.enabled ?? true,
    ...switchView(switches.get("server", id)),
    transport,
    command: settings.command ? programOf(settings.command) : null,
    package: settings.package || null,
    arg_count: settings.args?.length ?? 0,
    env_names: Object.keys(settings.env ?? {}),
    sandbox: settings.sandbox ?? (settings.command ? "standard" : null),
    read: forAdmin(settings.read),
    write: forAdmin(settings.write),
    hosts: forAdmin(settings.hosts),
    roots: forAdmin(settings.roots),
    origin: settings.url ? new URL(settings.url).origin : null,
    header_names: Object.keys(settings.headers ?? {}),
    credential_provider_name: settings.credential_provider_name || null,
    ...accountViewOf(settings),
    prefix,
    isolation,
    idle_timeout: settings.idle_timeout === "off" ? null : (settings.idle_timeout ?? null),
    disabled_tools: [...new Set([...(settings.disabled_tools ?? []), ...switches.toolsOf(id)])],
    dangerous_tools: settings.dangerous_tools ?? [],
    destructive_tools: destructive,
    pin: settings.pin ?? "hold",
    validate: settings.validate ?? true,
    overridden_tools: Object.keys(settings.overrides ?? {}),
  };
}
