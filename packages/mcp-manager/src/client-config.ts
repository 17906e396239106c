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

const letters = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, "");

function member(object: unknown, name: string): unknown {
  return isObject(object) ? Object.entries(object).find(([key]) => letters(key) === name)?.[1] : undefined;
}

function parseFile(text: string): unknown {
  const source = text.replace(/^\uFEFF/, "");
  if (!/^\s*[{/]/.test(source)) return parseToml(source, "The file", "invalid_input");
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(source, errors, { allowTrailingComma: true });
  if (!errors[0]) return value;
  const line = source.slice(0, errors[0].offset).split("\n").length;
  throw new PosternError(
    "invalid_input",
    `The file is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}.`,
  );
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

function settingsFrom(entry: unknown, variables: Record<string, string>, notes: string[]): ServerSettings {
  if (!isObject(entry)) throw new PosternError("invalid_input", "its entry is not an object");
  const variable = (name: string, fallback?: string): string => {
    const value = Object.hasOwn(variables, name) ? variables[name] : fallback;
    if (value !== undefined) return value;
    throw new PosternError("invalid_input", `it needs a value for "${name}". Give one with: --variables ${name}=VALUE`);
  };
  const expanded = mapStrings(entry, (text) =>
    text.replace(/\$\{(?:env:|input:)?([\w.-]+)(?::-([^}]*))?\}/g, (_, name, fallback) => variable(name, fallback)),
  ) as JsonObject;

  const settings: JsonObject = {};
  const added: { env?: JsonObject; headers?: JsonObject } = {};
  let allowListed = false;
  for (const [key, value] of Object.entries(expanded).filter(([, value]) => value !== null)) {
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
      added.env = Object.fromEntries(value.map((item) => [item, variable(String(item))]));
    else if (name === "envfile")
      throw new PosternError("invalid_input", `"${key}" is not read. Put its variables under "env"`);
    else if (name === "enabledtools") allowListed = true;
    else notes.push(`"${key}" has no counterpart, and was left out`);
  }
  for (const [field, extra] of Object.entries(added))
    settings[field] = { ...(settings[field] as JsonObject), ...extra };
  if (allowListed) {
    settings.enabled = false;
    notes.push("it allows only some tools, so it is left disabled: grant those tools to a key, then enable it");
  }
  return parseInput(serverSettings, settings, "its settings are not valid");
}

/** The servers in a configuration file of Claude Desktop, Claude Code, Cursor, VS Code or Codex. */
export function readClientConfig(text: string, variables: Record<string, string>): FoundServer[] {
  const tables = serverTables(parseFile(text));
  if (tables.length === 0) {
    throw new PosternError("invalid_input", 'The file has no "mcpServers", "servers" or "mcp_servers" section.');
  }
  return tables.flatMap(Object.entries).map(([name, entry]) => {
    const notes: string[] = [];
    try {
      return { name, settings: settingsFrom(entry, variables, notes), notes };
    } catch (error) {
      return { name, notes: [messageOf(error)] };
    }
  });
}
