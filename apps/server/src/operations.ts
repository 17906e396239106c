// The operation table. It loads no database, transport or SDK, so the CLI can read it and still start quickly.
import {
  agentOperations,
  kvOperations,
  scheduleOperations,
  sessionOperations,
  turnOperations,
} from "@postern/agents/operations";
import type { Approvals } from "@postern/approvals";
import { approvalOperations } from "@postern/approvals/operations";
import { auditOperations } from "@postern/audit/operations";
import {
  type Download,
  type Emitter,
  OPERATOR,
  type Operation,
  operationsOn,
  PosternError,
  suggest,
  VERSION,
} from "@postern/core";
import { connectionOperations, credentialOperations } from "@postern/credentials/operations";
import { judgingOperations, runOperations, taskSetOperations } from "@postern/eval/operations";
import { installOperations } from "@postern/installer/operations";
import type { UpstreamManager } from "@postern/mcp-manager";
import { overrideOperations, serverOperations } from "@postern/mcp-manager/operations";
import type { Json } from "@postern/mcp-wire";
import { authorizationOperations } from "@postern/oauth-server/operations";
import type { ConsoleSessions, Keyring } from "@postern/scopes";
import {
  dependentsOperation,
  groupOperations,
  invitationOperations,
  keyOperations,
  whyOperation,
} from "@postern/scopes/operations";
import { skillOperations } from "@postern/skill-journal/operations";
import type { ToolResult } from "@postern/tool-registry";
import { toolOperations } from "@postern/tool-registry/operations";
import { toolkitOperations, virtualServerOperations } from "@postern/toolkits/operations";
import { z } from "zod";
import { HOSTED_SNIPPETS, type Snippet, snippetsAt } from "./client-snippets.js";
import { configOperations } from "./config/operations.js";
import { examine, findingView } from "./doctor.js";
import type { Events } from "./events.js";

export { eventFile } from "@postern/audit/operations";
export { type Home, homeAt } from "@postern/home/layout";
export type { Variable } from "@postern/installer/operations";
export type { SessionView } from "./auth/session-cookie.js";
export { claudeDesktopSnippet, HOSTED_SNIPPETS, SNIPPETS, type Snippet } from "./client-snippets.js";
export { type Field, fieldsOf, fromText } from "./http/fields.js";

interface GatewayServices {
  upstreams: UpstreamManager;
  keys: Keyring;
  approvals: Approvals;
  consoleSessions: ConsoleSessions;
  oauthServer: { isEnabled(): boolean };
  oidc: { acceptsTokens: boolean };
  events: Pick<Emitter<Events<never>>, "listeners">;
  ownCommand: readonly [string, ...string[]] | undefined;
  publicUrl(): string;
  consoleUrl(page: string): string | undefined;
}

const defineOperation = operationsOn<GatewayServices>();

const gatewayOperations = [
  defineOperation({
    name: "status",
    description: "Show whether the gateway is running, and where clients reach it.",
    scope: "tools:read",
    input: z.strictObject({}),
    output: z.object({
      version: z.string(),
      running: z.boolean(),
      emergency_stop: z.boolean(),
      url: z.string(),
      sign_in: z.boolean().describe("Whether any client can sign in at this gateway, and so needs no key"),
      servers: z.int(),
      connected: z.int(),
      idle: z.int().describe("Servers that are healthy, and start when they are called"),
      keys: z.int(),
    }),
    http: { method: "GET", path: "/api/v1/status" },
    handler: (_, { publicUrl, upstreams, keys, approvals, oauthServer }) => ({
      version: VERSION,
      running: upstreams.started,
      emergency_stop: approvals.stop.current !== undefined,
      url: publicUrl(),
      sign_in: oauthServer.isEnabled(),
      servers: upstreams.list().length,
      connected: upstreams.list().filter(({ upstream }) => upstream.status.state === "connected").length,
      idle: upstreams.list().filter(({ upstream }) => upstream.status.state === "idle").length,
      keys: keys.list().filter(({ row }) => row.revoked_at === null).length,
    }),
  }),
  defineOperation({
    name: "doctor",
    description:
      "Look for what is wrong with postern.toml, the database, the home, the servers, the keys and the skills.",
    scope: "admin",
    input: z.strictObject({}),
    output: z.array(findingView),
    http: { method: "GET", path: "/api/v1/doctor" },
    handler: (_, { events }) => examine(events.listeners("doctor")),
  }),
  defineOperation({
    name: "console",
    description: "Give a one-time link that signs a browser in to the console, as whoever asks.",
    scope: "admin",
    input: z.strictObject({}),
    output: z.object({ url: z.string() }),
    http: { method: "POST", path: "/api/v1/console-links" },
    live: true,
    handler(_, { consoleSessions, consoleUrl }, { principal, via }) {
      // Otherwise the operator's console session could renew itself for ever with new links.
      if (principal === OPERATOR && via === "rest")
        throw new PosternError("forbidden", "Run this on the gateway's host.");
      const url = consoleUrl(`link/${consoleSessions.links.issue(consoleSessions.credentialOf(principal))}`);
      if (url) return { url };
      throw new PosternError("not_found", "This gateway serves no console.");
    },
  }),
  defineOperation({
    name: "clients",
    description: "Show what each kind of client needs to reach this gateway, with YOUR_KEY for its key.",
    scope: "tools:read",
    orScope: "tools:call",
    input: z.strictObject({
      sign_in: z.boolean().optional().describe("The clients that can sign in here, with what they need to do so"),
    }),
    output: z.array(
      z.object({
        client: z.string(),
        place: z.string(),
        text: z.string(),
        sign_in: z.string().optional().describe("How to begin signing in, once the text is in place"),
      }),
    ),
    http: { method: "GET", path: "/api/v1/clients" },
    handler({ sign_in }, { publicUrl, ownCommand, oauthServer }) {
      const url = publicUrl();
      const hosted = sign_in && url.startsWith("https:") && HOSTED_SNIPPETS;
      return Object.entries<Snippet>({ ...snippetsAt(url, ownCommand), ...hosted })
        .filter(([, { signIn }]) => !sign_in || (signIn && oauthServer.isEnabled()))
        .map(([client, { place, text, signIn }]) => ({
          client,
          place,
          text: text(`${url}/mcp`, sign_in ? undefined : "YOUR_KEY"),
          ...(sign_in && { sign_in: signIn }),
        }));
    },
  }),
] as const;

export const OPERATIONS = [
  ...keyOperations,
  ...groupOperations,
  ...invitationOperations,
  ...authorizationOperations,
  whyOperation,
  dependentsOperation,
  ...serverOperations,
  ...installOperations,
  ...toolOperations,
  ...overrideOperations,
  ...toolkitOperations,
  ...credentialOperations,
  ...connectionOperations,
  ...virtualServerOperations,
  ...approvalOperations,
  ...skillOperations,
  ...agentOperations,
  ...sessionOperations,
  ...turnOperations,
  ...kvOperations,
  ...scheduleOperations,
  ...taskSetOperations,
  ...runOperations,
  ...judgingOperations,
  ...auditOperations,
  ...gatewayOperations,
  ...configOperations,
] as const;

export function operationNamed(name: string): Operation {
  const operation = OPERATIONS.find((known) => known.name === name);
  if (operation) return operation as Operation;
  const names = OPERATIONS.map((known) => known.name);
  throw new PosternError("not_found", `There is no operation "${name}".${suggest(name, names)}`);
}

type Named<Name> = (typeof OPERATIONS)[number] extends infer Each
  ? Each extends { name: infer Names; input: z.ZodType; output: z.ZodType }
    ? Name extends Names
      ? Each
      : never
    : never
  : never;

/** A handler's output as its caller gets it: JSON that was held as text arrives as plain values. */
type Parsed<Value> =
  Value extends Json<infer Inner> ? Inner : Value extends object ? { [Key in keyof Value]: Parsed<Value[Key]> } : Value;

export type OperationName = (typeof OPERATIONS)[number]["name"];
export type InputOf<Name extends OperationName> = z.input<Named<Name>["input"]>;
export type OutputOf<Name extends OperationName> = Name extends "tools.call"
  ? ToolResult
  : Name extends "audit.download"
    ? Download
    : Parsed<z.output<Named<Name>["output"]>>;
