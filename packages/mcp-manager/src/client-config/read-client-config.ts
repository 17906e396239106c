import { mapStrings, messageOf, PosternError, parseInput, parseToml } from "@postern/core";
import { isObject, type JsonObject } from "@postern/mcp-wire";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { z } from "zod";
import { type ServerSettings, serverSettings } from "../settings/server-settings.js";
import { leftOut, letters, member } from "./keys.js";
import { runnable } from "./local-server.js";
import { accountSettingsFrom } from "./oauth-settings.js";
import { expanded, type Lookup, lookupIn } from "./placeholders.js";

/** One server in a client's file: its settings, or why it can't be taken. */
export interface FoundServer {
  name: string;
  settings?: ServerSettings;
  notes: string[];
}

const TRANSPORTS: Record<string, string> = { streamablehttp: "http", local: "stdio" };

/** Maps clients' config keys, normalised by `letters`, to Postern's setting names. */
const KEYS: Record<string, string> = {
  type: "transport",
  transport: "transport",
  transporttype: "transport",
  command: "command",
  args: "args",
  env: "env",
  cwd: "cwd",
  url: "url",
  serverurl: "url",
  headers: "headers",
  httpheaders: "headers",
  enabled: "enabled",
  disabledtools: "disabled_tools",
  excludetools: "disabled_tools",
};

function parseJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  if (!errors[0]) return value;
  const fault = printParseErrorCode(errors[0].error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const line = text.slice(0, errors[0].offset).split("\n").length;
  throw new PosternError("invalid_input", `The file is not valid JSON: ${fault} on line ${line}.`);
}

interface ServerTable {
  servers: JsonObject;
  /** The folder of the Claude Code project that it belongs to. */
  project?: string;
}

/** Most clients use `mcpServers`, Codex `mcp_servers`, and VS Code `servers` or, in its settings, `mcp.servers`. */
function serverTables(file: unknown): ServerTable[] {
  const projects = member(file, "projects");
  const perProject = Object.entries(isObject(projects) ? projects : {}).map(([project, settings]) => ({
    servers: member(settings, "mcpservers"),
    project,
  }));
  const general = [member(file, "mcpservers"), member(file, "servers"), member(member(file, "mcp"), "servers")];
  return [...general.map((servers) => ({ servers })), ...perProject].filter((table): table is ServerTable =>
    isObject(table.servers),
  );
}

/** Gemini CLI disables servers through separate `mcp.allowed` and `mcp.excluded` lists. */
function isTurnedOff(file: unknown, name: string): boolean {
  const [allowed, excluded] = ["allowed", "excluded"].map((list) => member(member(file, "mcp"), list));
  const isAllowed = !Array.isArray(allowed) || allowed.length === 0 || allowed.includes(name);
  return !isAllowed || (Array.isArray(excluded) && excluded.includes(name));
}

/** A client's allow-list, as `disabled_tools`. As in the clients, a tool that is on both lists is disabled. */
function allToolsBut(allowList: unknown, disabled: string[] = []): string[] {
  const names = parseInput(z.array(z.string()), allowList, "its list of allowed tools is not valid")
    // Gemini CLI reads `name(anything)` as `name`.
    .map((entry) => entry.replace(/\(.*/s, ""))
    // To the clients `*` is no wildcard, so such an entry allows nothing.
    .filter((name) => name !== "" && !name.includes("*") && !disabled.includes(name));
  return ["*", ...new Set(names.map((name) => `!${name}`))];
}

interface EntryContext {
  variable: Lookup;
  hasPlaceholders: boolean;
  turnedOff: boolean;
  folder: string | undefined;
  notes: string[];
}

function settingsFrom(entry: unknown, context: EntryContext): ServerSettings {
  const { variable, notes } = context;
  if (!isObject(entry)) throw new PosternError("invalid_input", "its entry is not an object");
  let settings: JsonObject = {};
  const added: { env?: JsonObject; headers?: JsonObject } = {};
  let oauth: JsonObject = {};
  let httpUrl: unknown;
  let allowed: unknown;
  for (const [key, value] of Object.entries(entry).filter(([, value]) => value !== null)) {
    const name = letters(key);
    const ours = Object.hasOwn(KEYS, name) ? KEYS[name] : undefined;
    if (ours === "transport") settings.transport = TRANSPORTS[letters(String(value))] ?? value;
    else if (ours) settings[ours] = value;
    else if (name === "disabled") settings.enabled = typeof value === "boolean" ? !value : value;
    else if (name === "bearertokenenvvar")
      added.headers = { ...added.headers, Authorization: `Bearer ${variable(String(value))}` };
    else if (name === "envhttpheaders" && isObject(value))
      added.headers = { ...added.headers, ...(mapStrings(value, (text) => variable(text)) as JsonObject) };
    else if (name === "envvars" && Array.isArray(value))
      added.env = Object.fromEntries(
        value.map((item) => String(member(item, "name") ?? item)).map((name) => [name, variable(name)]),
      );
    else if (name === "envfile")
      throw new PosternError("invalid_input", `"${key}" is not read. Put its variables under "env"`);
    else if (name === "enabledtools" || name === "includetools") allowed = value;
    else if (name === "httpurl") httpUrl = value;
    else if ((name === "oauth" || name === "auth") && isObject(value)) oauth = { ...oauth, ...value };
    else if (name === "scopes" || name === "oauthresource") oauth[key] = value;
    else notes.push(leftOut(key));
  }
  // Gemini CLI's `httpUrl` takes precedence over its `url`.
  if (httpUrl) settings = { ...settings, url: httpUrl, transport: "http" };
  const written = String(settings.command);
  if (context.hasPlaceholders) settings = expanded(settings, variable);
  if (settings.url)
    Object.assign(settings, accountSettingsFrom(context.hasPlaceholders ? expanded(oauth, variable) : oauth, notes));
  else notes.push(...Object.keys(oauth).map(leftOut));
  if (added.headers) settings.headers = { ...(settings.headers as JsonObject), ...added.headers };
  if (added.env) settings.env = { ...added.env, ...(settings.env as JsonObject) };
  // To VS Code, null means that the variable is not set.
  if (isObject(settings.env))
    settings.env = Object.fromEntries(Object.entries(settings.env).filter(([, value]) => value !== null));
  if (context.turnedOff) settings.enabled = false;
  const valid = parseInput(serverSettings, settings, "its settings are not valid");
  if (allowed !== undefined) valid.disabled_tools = allToolsBut(allowed, valid.disabled_tools);
  return valid.command ? runnable({ ...valid, command: valid.command }, { ...context, written }) : valid;
}

/** The servers in a configuration file of Claude Desktop, Claude Code, Cursor, VS Code, Codex or Gemini CLI. */
export function readClientConfig(text: string, variables: Record<string, string>): FoundServer[] {
  const source = text.replace(/^\uFEFF/, "");
  // The one TOML file is Codex's, which has no placeholders.
  const isJson = /^\s*[{/]/.test(source);
  const file = isJson
    ? parseJson(source)
    : parseToml(source, 'The file does not begin with "{" as JSON would, and', "invalid_input");
  const tables = serverTables(file);
  const variable = lookupIn(variables);
  if (tables.length === 0) {
    throw new PosternError("invalid_input", 'The file has no "mcpServers", "servers" or "mcp_servers" section.');
  }
  return tables.flatMap(({ servers, project }) =>
    Object.entries(servers).map(([name, entry]) => {
      const notes: string[] = [];
      const folder = project ?? variables.workspaceFolder ?? variables.PWD;
      const context = { variable, hasPlaceholders: isJson, turnedOff: isTurnedOff(file, name), folder, notes };
      try {
        return { name, settings: settingsFrom(entry, context), notes };
      } catch (error) {
        return { name, notes: [messageOf(error), ...notes] };
      }
    }),
  );
}
