import { isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { httpUrl, PosternError, parseDuration, slugOf, word } from "@postern/core";
import { accountFields, headerName, overrideFields } from "@postern/mcp-wire";
import { z } from "zod";
import { nameFaults } from "../overrides/name-faults.js";
import { packageFields } from "./package-settings.js";
import { checkSandboxSettings, sandboxFields } from "./sandbox-settings.js";
import { checkSecretSettings, LOCAL_ACCOUNT_FIELDS } from "./secret-settings.js";

const serverId = z
  .string()
  .max(32, "a server's id has at most 32 characters")
  // So that no server's names can begin with another's `mcp__id__`.
  .regex(/^[A-Za-z0-9]+(?:(?:_|-+)[A-Za-z0-9]+)*$/, "a server's id is letters and digits, joined by - or a single _");

/** "Project Tools" becomes "project-tools"; a name that is already a valid id stays as it is. */
export function idFromName(name: string): string {
  if (serverId.safeParse(name).success) return name;
  const slug = slugOf(name);
  if (slug) return slug;
  throw new PosternError("invalid_input", `name: "${name}" needs a Latin letter or digit, from which to make its id.`);
}

const noNul = z.string().regex(/^[^\0]*$/, "must not hold a NUL character");
/** Takes a number or a boolean as its text, since people write `PORT = 3000`. */
const scalar = (text: z.ZodString): z.ZodType<string, string> =>
  z.preprocess(
    (value) => (typeof value === "boolean" || Number.isSafeInteger(value) ? String(value) : value),
    text,
  ) as z.ZodType<string, string>;

const IDLE_TIMEOUT_FORM = 'expected a duration such as "30s", "10m" or "1h30m", or "off"';

/** Every setting of an upstream, all optional. */
export const settingFields = {
  transport: word(["stdio", "http", "sse"])
    .optional()
    .describe("By default stdio for a command; for a url, http and failing that sse"),
  command: noNul.min(1).optional().describe("The program to run"),
  args: z.array(scalar(noNul)).optional().describe("Its arguments"),
  env: z
    .record(z.string().regex(/^[^=\0]+$/, "is not a variable name"), scalar(noNul))
    .optional()
    .describe("Its environment, beside HOME, PATH, proxies, trust stores and the like"),
  cwd: noNul.min(1).optional().describe("Its working folder"),
  secret_values: z.array(noNul.min(1)).optional().describe("Values in its settings that are secret however they look"),
  ...packageFields,
  ...sandboxFields,
  roots: z
    .array(noNul.refine(isAbsolute, "must be an absolute path"))
    .optional()
    .describe("The folders that it is told of when it asks for roots, in place of any client's"),
  url: httpUrl.optional().describe("The server's address"),
  headers: z
    .record(headerName, scalar(z.string().regex(/^[\t\x20-\x7e]*$/, "must be one line of ASCII text")))
    .optional()
    .describe("Sent with every request"),
  credential_provider_name: z.string().optional().describe('A credential provider to authenticate with; "" for none'),
  ...accountFields,
  enabled: z.boolean().optional().describe("False keeps the settings but does not connect"),
  prefix: z
    .string()
    .regex(/^[\w-]{0,40}$/, "use up to 40 letters, digits, _ and -")
    .optional()
    .describe('Put before its names; by default mcp__ID__. "" leaves names and URIs alone'),
  disabled_tools: z.array(z.string()).optional().describe("Tools that nobody may see or call"),
  dangerous_tools: z.array(z.string()).optional().describe("Tools to mark as dangerous"),
  isolation: word(["shared", "key"])
    .optional()
    .describe('"key" gives each caller a connection of its own, and is the default where the server can keep state'),
  // Kept as text, since settings are stored, exported and parsed again.
  idle_timeout: z
    .string({ error: IDLE_TIMEOUT_FORM })
    .refine((text) => text === "off" || parseDuration(text) !== undefined, IDLE_TIMEOUT_FORM)
    .optional()
    .describe('Start it when it is called, and stop it when unused for this long, such as "10m". By default "off"'),
  pin: word(["hold", "off"])
    .optional()
    .describe('"hold", the default, keeps back tools that are new or changed; "off" serves them'),
  validate: z.boolean().optional().describe("False leaves checking its tools' arguments to the server"),
};

const PROCESS_FIELDS = [
  "command",
  "args",
  "env",
  "cwd",
  "package",
  "registry_name",
  "sandbox",
  "read",
  "write",
  "secrets",
] as const;
const NETWORK_FIELDS = [
  "url",
  "headers",
  "credential_provider_name",
  ...(Object.keys(accountFields) as (keyof typeof accountFields)[]),
] as const;

const REMOTE_ONLY_FIELDS = NETWORK_FIELDS.filter((field) => !LOCAL_ACCOUNT_FIELDS.includes(field));

export const SECRET_FIELDS = [
  "command",
  "args",
  "env",
  "url",
  "headers",
  "oauth_client_secret",
  "secret_values",
] as const;

const overrides = z
  .record(z.string(), z.strictObject(overrideFields))
  .optional()
  .describe("Changes to its tools, by its own name for each");

export const serverSettings = z.strictObject({ ...settingFields, overrides }).superRefine((settings, context) => {
  const { command, url, transport } = settings;
  if ((command === undefined) === (url === undefined)) return context.addIssue('give either "command" or "url"');
  if (command) checkSandboxSettings(settings, context);
  if (command) checkSecretSettings(settings, context);
  const [has, others] = command ? ["command", REMOTE_ONLY_FIELDS] : ["url", PROCESS_FIELDS];
  if (transport && (transport === "stdio") !== (has === "command")) {
    context.addIssue({ code: "custom", path: ["transport"], message: `"${transport}" does not go with "${has}"` });
  }
  for (const field of others.filter((field) => Object.keys(settings[field] ?? {}).length > 0)) {
    context.addIssue({ code: "custom", path: [field], message: `does not go with "${has}"` });
  }
});

export type ServerSettings = z.output<typeof serverSettings>;

/** The `[tools]` table. */
export const serversSchema = z.record(serverId, serverSettings).superRefine((servers, context) => {
  const ids = Object.keys(servers).map((id) => id.toLowerCase());
  const twice = ids.find((id, index) => ids.indexOf(id) !== index);
  if (twice) context.addIssue(`two servers are named "${twice}", but for letter case`);
  for (const { server, tool, fault } of nameFaults(servers))
    context.addIssue({ code: "custom", path: [server, "overrides", tool, "name"], message: fault });
});

/** Settings after some changes, in which null clears one. A move between a command and a URL drops what belonged to the other. */
export function changedSettings(settings: ServerSettings, changes: ServerSettings): ServerSettings {
  const moves = (changes.url && settings.command) || (changes.command && settings.url);
  const dropped: readonly string[] = moves ? [...PROCESS_FIELDS, ...NETWORK_FIELDS, "transport"] : [];
  const kept = Object.entries(settings).filter(([field]) => !dropped.includes(field));
  const merged = Object.fromEntries([...kept, ...Object.entries(changes).filter(([, value]) => value !== undefined)]);
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== null));
}

/** Writing one of these is the same as leaving it out. */
const IMPLIED_SETTINGS: Record<string, unknown> = {
  enabled: true,
  args: [],
  roots: [],
  env: {},
  headers: {},
  credentials: "shared",
  credential_provider_name: "",
  allow_home: false,
  sandbox: "standard",
  read: [],
  write: [],
  secrets: {},
  hosts: [],
};

/** The settings that can't change without connecting again. */
export function connectionSettings(settings: ServerSettings): object {
  const { prefix, disabled_tools, dangerous_tools, pin, validate, overrides, idle_timeout, ...connection } = settings;
  const isImplied = ([field, value]: [string, unknown]): boolean =>
    value === undefined || isDeepStrictEqual(value, IMPLIED_SETTINGS[field]);
  return Object.fromEntries(Object.entries(connection).filter((setting) => !isImplied(setting)));
}
