import { type Invocation, messageOf, operationsOn, PosternError, shellWord, switchReason } from "@postern/core";
import { z } from "zod";
import { LOG_STREAMS } from "./client/server-log.js";
import { programOf } from "./launchers/program-name.js";
import { installAdvice } from "./management/install-advice.js";
import { settingsFromForm } from "./management/server-form.js";
import {
  type CatalogueReport,
  type ServerSwitches,
  type ServerView,
  serverView,
  viewOf,
} from "./management/server-view.js";
import { changesFrom, editFields, lostEntries } from "./management/setting-edits.js";
import { settingsView, settingsViewOf } from "./management/settings-view.js";
import { checkLeavingStrict } from "./settings/sandbox-settings.js";
import { SECRET_FIELDS, type ServerSettings, settingFields } from "./settings/server-settings.js";
import type { Server, UpstreamManager } from "./supervision/upstream-manager.js";

export { type OverrideServices, overrideOperations } from "./overrides/override-operations.js";
export { formatPackage, isPinned, type PackageName, parsePackage } from "./settings/package-settings.js";
export { SECRET_FIELDS, serverView, settingFields };

export interface ServerServices {
  upstreams: UpstreamManager;
  registry: CatalogueReport;
  switches: ServerSwitches;
}

export interface SettingsServices extends ServerServices {
  /** The values that a declared server's table takes from environment variables. */
  variablesOfServer(id: string): string[];
}

const defineOperation = operationsOn<SettingsServices>();

const id = z.string().describe("The server's id");
const name = z.string().trim().min(1).max(100);
/** `secrets` names providers, but may be given a token by mistake. */
const WRITE_ONLY = [...SECRET_FIELDS, "secrets"] as const;
const byId = { input: z.strictObject({ id }), output: serverView, cli: { arguments: ["id"] } } as const;

/** Waits until the first connection attempt ends or proves slow, so that the returned view shows its outcome. */
async function settled(
  change: Server | Promise<Server>,
  services: ServerServices,
  { principal }: Invocation,
): Promise<ServerView> {
  const server = await change;
  await server.upstream.starting;
  return viewOf(server, services, principal);
}

const switchOf = (name: string) => ({ kind: "server", name }) as const;

/** A switch must not outlive its server, or pass to a new one with the same id. */
async function clearSwitches(id: string, { switches }: ServerServices): Promise<void> {
  await switches.turnOn(switchOf(id));
  await switches.turnOnToolsOf(id);
}

export async function addServer(name: string, settings: ServerSettings, services: ServerServices): Promise<Server> {
  await clearSwitches(services.upstreams.admit(name, settings), services);
  return services.upstreams.add(name, settings);
}

/** A warning if a server that has just been added or changed is not working. */
function warningIfDown({ id, status, error }: ServerView, done: "added" | "changed"): string | undefined {
  if (status === "needs_login") return `It was ${done}, and needs a login: postern servers login ${id}`;
  if (status === "connecting") return `It was ${done}, and ${error ?? "is starting"}. See: postern servers show ${id}`;
  return error ? `It was ${done}, but is down, and will be tried again: ${error}` : undefined;
}

/** What whoever adds a server should do next. */
function warningsOnAdding(view: ServerView): string[] {
  const { id, destructive_tools, dangerous_tools } = view;
  const down = warningIfDown(view, "added");
  if (down) return [down];
  if (destructive_tools.length === 0) return [];
  const command = `postern servers update ${id} --dangerous-tools ${shellWord([...dangerous_tools, ...destructive_tools].join(","))}`;
  return [
    `Some of its tools call themselves destructive, and will run unasked. To hold them for approval, mark them as dangerous. On a command line, run: ${command}`,
  ];
}

/** The view of a server that has just been added, with `warnings` and what to do next. */
export async function viewOfAdded(
  server: Server,
  services: ServerServices,
  call: Invocation,
  warnings: readonly string[] = [],
): Promise<ServerView> {
  const view = await settled(server, services, call);
  const advice = [...view.advice, ...installAdvice(server.settings)];
  return { ...view, advice, warnings: [...warnings, ...warningsOnAdding(view)] };
}

const importedView = z.object({
  name: z.string(),
  id: z.string().nullable(),
  result: z.enum(["added", "would add", "skipped"]),
  transport: z.string().nullable(),
  target: z.string().nullable().describe("Its command, or its URL's origin"),
  notes: z.array(z.string()),
});

export const serverOperations = [
  defineOperation({
    name: "servers.list",
    description: "List upstream servers, with their status.",
    scope: "tools:read",
    input: z.strictObject({}),
    output: z.array(serverView),
    http: { method: "GET", path: "/api/mcp/servers" },
    mcp: { name: "tool_list", listAs: "servers" },
    cli: {
      columns: [
        "id",
        "source",
        "transport",
        "status",
        "tool_count",
        "held_tools?",
        "disabled_by?",
        "disabled_at?",
        "error",
      ],
    },
    handler: (_, services, { principal }) =>
      Promise.all(services.upstreams.list().map((server) => viewOf(server, services, principal))),
  }),
  defineOperation({
    name: "servers.show",
    description: "Show one upstream's status and settings.",
    scope: "tools:read",
    ...byId,
    http: { method: "GET", path: "/api/mcp/servers/{id}" },
    mcp: { name: "tool_health", idAs: "name" },
    handler: ({ id }, services, { principal }) => viewOf(services.upstreams.get(id), services, principal),
  }),
  defineOperation({
    name: "servers.settings",
    description: "Show an upstream's settings as they are stored, with null in place of each secret.",
    scope: "admin",
    ...byId,
    output: settingsView,
    http: { method: "GET", path: "/api/mcp/servers/{id}/settings" },
    handler({ id }, { upstreams, variablesOfServer }) {
      const server = upstreams.get(id);
      return settingsViewOf(server, variablesOfServer(server.upstream.id));
    },
  }),
  defineOperation({
    name: "servers.add",
    description: "Add an upstream server and connect to it.",
    scope: "admin",
    input: z.strictObject({ name: name.describe("Its name, from which its id is made"), ...settingFields }),
    output: serverView,
    http: { method: "POST", path: "/api/mcp/servers", status: 201 },
    cli: { arguments: ["name"] },
    writeOnly: WRITE_ONLY,
    fromForm: settingsFromForm,
    async handler({ name, ...settings }, services, call) {
      const notes = services.upstreams.data.setAside(services.upstreams.admit(name, settings), settings);
      return viewOfAdded(await addServer(name, settings, services), services, call, notes);
    },
  }),
  defineOperation({
    name: "servers.update",
    description: "Change an upstream's settings. What is not named stays; set_env and the like change single entries.",
    scope: "tools:write",
    scopeCovers: ["id", "enabled", "disabled_tools"],
    input: z.strictObject({
      id,
      name: name.optional().describe("A new name; its id stays"),
      ...settingFields,
      ...editFields,
    }),
    output: serverView,
    http: { method: "PATCH", path: "/api/mcp/servers/{id}" },
    cli: { arguments: ["id"] },
    writeOnly: [...WRITE_ONLY, "set_env", "set_headers", "set_secrets", "set_args", "add_args"],
    fromForm: settingsFromForm,
    async handler({ id: given, ...edits }, services, call) {
      const { upstreams, switches } = services;
      const { upstream } = upstreams.get(given);
      const { enabled, disabled_tools = edits.unset?.includes("disabled_tools") ? [] : undefined } = edits;
      const warnings: string[] = [];
      await upstreams.update(upstream.id, (old) => {
        const changes = changesFrom(old, edits);
        warnings.push(...lostEntries(old, edits));
        checkLeavingStrict(upstream.id, old, changes);
        return changes;
      });
      if (enabled === true) await switches.turnOn(switchOf(upstream.id));
      if (enabled === false) await switches.turnOff(switchOf(upstream.id), call.principal.name, undefined);
      if (disabled_tools) await switches.turnOnToolsOf(upstream.id, (tool) => disabled_tools.includes(tool));
      const view = await settled(upstreams.get(upstream.id), services, call);
      const down = warningIfDown(view, "changed");
      return { ...view, warnings: down ? [...warnings, down] : warnings };
    },
  }),
  defineOperation({
    name: "servers.enable",
    description: "Switch an upstream on again, and connect to it.",
    scope: "tools:write",
    ...byId,
    http: { method: "POST", path: "/api/mcp/servers/{id}/enable" },
    async handler({ id }, services, call) {
      const { upstreams, switches } = services;
      const { source, settings, upstream } = upstreams.get(id);
      if (source === "api") await upstreams.update(id, () => ({ enabled: true }));
      await switches.turnOn(switchOf(upstream.id));
      if (source === "api" || settings.enabled !== false) return settled(upstreams.get(id), services, call);
      throw new PosternError(
        "conflict",
        `"${id}" is declared in postern.toml with enabled = false. Change it there, then run: postern reload`,
      );
    },
  }),
  defineOperation({
    name: "servers.disable",
    description: "Switch an upstream off, declared or not: cancel its calls and disconnect it, keeping its settings.",
    scope: "tools:write",
    ...byId,
    input: z.strictObject({ id, reason: switchReason }),
    http: { method: "POST", path: "/api/mcp/servers/{id}/disable" },
    async handler({ id, reason }, services, call) {
      const { upstreams, switches } = services;
      const { source, upstream } = upstreams.get(id);
      await switches.turnOff(switchOf(upstream.id), call.principal.name, reason);
      if (source === "api") await upstreams.update(id, () => ({ enabled: false }));
      await upstreams.refresh();
      return settled(upstreams.get(id), services, call);
    },
  }),
  defineOperation({
    name: "servers.reconnect",
    description: "Close an upstream's connections, then connect again from its stored settings.",
    scope: "tools:write",
    ...byId,
    http: { method: "POST", path: "/api/mcp/servers/{id}/reconnect" },
    mcp: { name: "tool_restart", idAs: "name" },
    live: true,
    handler: ({ id }, services, call) => settled(services.upstreams.reconnect(id), services, call),
  }),
  defineOperation({
    name: "servers.remove",
    description: "Disconnect an upstream and delete its settings.",
    scope: "admin",
    ...byId,
    output: z.object({ id: z.string(), status: z.literal("removed"), warnings: z.array(z.string()).optional() }),
    http: { method: "DELETE", path: "/api/mcp/servers/{id}" },
    async handler({ id }, services) {
      const { upstream, settings } = await services.upstreams.remove(id);
      const warnings = services.upstreams.data.setAside(upstream.id, settings);
      await clearSwitches(upstream.id, services);
      return { id: upstream.id, status: "removed" as const, ...(warnings.length > 0 && { warnings }) };
    },
  }),
  defineOperation({
    name: "servers.logs",
    description: "Show what an upstream last printed or logged, with its secrets taken out.",
    scope: "admin",
    input: z.strictObject({ id, limit: z.int().min(1).max(500).default(100).describe("How many lines") }),
    output: z.array(z.object({ at: z.string(), stream: z.enum(LOG_STREAMS), text: z.string() })),
    http: { method: "GET", path: "/api/mcp/servers/{id}/logs" },
    cli: { arguments: ["id"] },
    live: true,
    handler: ({ id, limit }, { upstreams }) => upstreams.get(id).upstream.log.last(limit),
  }),
  defineOperation({
    name: "servers.import",
    description: "Add the servers in a file of Claude Desktop, Claude Code, Cursor, VS Code, Codex or Gemini CLI.",
    scope: "admin",
    input: z.strictObject({
      file: z.string().describe("The client's configuration file"),
      dry_run: z.boolean().default(false).describe("Say what would be added, and add nothing"),
      variables: z.record(z.string(), z.string()).default({}).describe("Values for the file's placeholders"),
    }),
    output: z.array(importedView),
    http: { method: "POST", path: "/api/v1/servers/import" },
    cli: { arguments: ["file"], files: ["file"] },
    writeOnly: ["file", "variables"],
    async handler({ file, dry_run, variables }, services) {
      const { readClientConfig } = await import("./client-config/read-client-config.js");
      const views: z.output<typeof importedView>[] = [];
      for (const { name, settings, notes } of readClientConfig(file, variables)) {
        const view: (typeof views)[number] = {
          name,
          id: null,
          result: "skipped",
          transport: null,
          target: null,
          notes,
        };
        views.push(view);
        if (!settings) continue;
        view.transport = settings.transport ?? (settings.command ? "stdio" : "http");
        view.target = settings.command ? programOf(settings.command) : new URL(String(settings.url)).origin;
        try {
          const id = services.upstreams.admit(name, settings);
          if (views.some((earlier) => earlier.id === id)) throw new Error(`The file has another server "${id}".`);
          if (!dry_run) {
            notes.push(...services.upstreams.data.setAside(id, settings));
            await addServer(name, settings, services);
          }
          Object.assign(view, { id, result: dry_run ? "would add" : "added" });
          notes.push(...installAdvice(settings));
        } catch (error) {
          notes.push(messageOf(error));
        }
      }
      return views;
    },
  }),
] as const;
