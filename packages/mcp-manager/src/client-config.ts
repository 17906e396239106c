import { sep } from "node:path";
import { mapStrings, messageOf, PosternError, parseInput, parseToml } from "@postern/core";
import { isObject, type JsonObject } from "@postern/mcp-wire";
import { type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { type ServerSettings, serverSettings } from "./server-settings.js";

/** One server in a client's file: its settings, or why it can't be taken. */
export interface FoundServer {
  name: string;
  settings?: ServerSettings;
  notes: string[];
}

const TRANSPORTS: Record<string, string> = { streamablehttp: "http", local: "stdio" };

/** The keys that clients use, by their letters alone, under our names for them. */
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
  httpurl: "url",
  headers: "headers",
  httpheaders: "headers",
  enabled: "enabled",
  disabledtools: "disabled_tools",
};

/** `${NAME}` and `${NAME:-default}` of Claude Code, and the editors' `${env:NAME}`, `${input:id}` and the like. */
const PLACEHOLDER = /\$\{(?:(?:env|input|config|command|workspaceFolder):(?!-))?([\w.-]+|\/)(?::-([^}]*))?\}/g;

const letters = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, "");

function member(object: unknown, name: string): unknown {
  return isObject(object) ? Object.entries(object).find(([key]) => letters(key) === name)?.[1] : undefined;
}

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

/** Claude and Cursor use `mcpServers`, Codex `mcp_servers`, and VS Code `servers` or, in its settings, `mcp.servers`. */
function serverTables(file: unknown): JsonObject[] {
  const projects = member(file, "projects");
  const perProject = isObject(projects) ? Object.values(projects).map((project) => member(project, "mcpservers")) : [];
  return [
    member(file, "mcpservers"),
    member(file, "servers"),
    member(member(file, "mcp"), "servers"),
    ...perProject,
  ].filter(isObject);
}

type Lookup = (name: string, fallback?: string) => string;

function lookupIn(variables: Record<string, string>): Lookup {
  const known = new Map(Object.entries({ "/": sep, pathSeparator: sep, ...variables }));
  return (name, fallback) => {
    const value = known.get(name) ?? fallback;
    if (value !== undefined) return value;
    throw new PosternError("invalid_input", `it needs a value for "${name}". Give one with: --variables ${name}=VALUE`);
  };
}

function expanded(settings: JsonObject, variable: Lookup): JsonObject {
  const env = isObject(settings.env) ? settings.env : {};
  // An argument that names a value in the server's own `env` is for the server to fill in, as mcp-remote does.
  const isOwn = (name: string): boolean => Object.hasOwn(env, name) && !String(env[name]).includes("${");
  return mapStrings(settings, (text, [field]) =>
    text.replace(PLACEHOLDER, (whole, name, fallback) =>
      field === "args" && whole === `\${${name}}` && isOwn(name) ? whole : variable(name, fallback),
    ),
  ) as JsonObject;
}

function settingsFrom(entry: unknown, variable: Lookup, hasPlaceholders: boolean, notes: string[]): ServerSettings {
  if (!isObject(entry)) throw new PosternError("invalid_input", "its entry is not an object");
  let settings: JsonObject = {};
  const added: { env?: JsonObject; headers?: JsonObject } = {};
  let allowListed = false;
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
    else if (name === "enabledtools") allowListed = true;
    else notes.push(`"${key}" has no counterpart, and was left out`);
  }
  if (hasPlaceholders) settings = expanded(settings, variable);
  if (added.headers) settings.headers = { ...(settings.headers as JsonObject), ...added.headers };
  if (added.env) settings.env = { ...added.env, ...(settings.env as JsonObject) };
  // To VS Code, null means that the variable is not set.
  if (isObject(settings.env))
    settings.env = Object.fromEntries(Object.entries(settings.env).filter(([, value]) => value !== null));
  const { command, args, cwd } = settings;
  if ((cwd ? [cwd] : [command, args].flat()).some((word) => /^\.\.?(?:\/|$)/.test(String(word))))
    notes.push('it has a relative path, which is read from the gateway\'s working folder: set "cwd" to a full path');
  if (allowListed) {
    settings.enabled = false;
    notes.push("it allows only some tools, so it is left disabled: grant those tools to a key, then enable it");
  }
  return parseInput(serverSettings, settings, "its settings are not valid");
}

/** The servers in a configuration file of Claude Desktop, Claude Code, Cursor, VS Code or Codex. */
export function readClientConfig(text: string, variables: Record<string, string>): FoundServer[] {
  const source = text.replace(/^\uFEFF/, "");
  // The one TOML file is Codex's, which has no placeholders.
  const isJson = /^\s*[{/]/.test(source);
  const tables = serverTables(
    isJson
      ? parseJson(source)
      : parseToml(source, 'The file does not begin with "{" as JSON would, and', "invalid_input"),
  );
  const variable = lookupIn(variables);
  if (tables.length === 0) {
    throw new PosternError("invalid_input", 'The file has no "mcpServers", "servers" or "mcp_servers" section.');
  }
  return tables.flatMap(Object.entries).map(([name, entry]) => {
    const notes: string[] = [];
    try {
      return { name, settings: settingsFrom(entry, variable, isJson, notes), notes };
    } catch (error) {
      return { name, notes: [messageOf(error), ...notes] };
    }
  });
}
