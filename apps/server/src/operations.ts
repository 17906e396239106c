// The operation table. It loads no database, transport or SDK, so the CLI can read it and still start quickly.
import { agentOperations, kvOperations, scheduleOperations, sessionOperations } from "@postern/agents/operations";
import { approvalOperations } from "@postern/approvals/operations";
import { auditOperations } from "@postern/audit/operations";
import { operationsOn, VERSION } from "@postern/core";
import { connectionOperations, credentialOperations } from "@postern/credentials/operations";
import { judgingOperations, runOperations, taskSetOperations } from "@postern/eval/operations";
import { serverOperations } from "@postern/mcp-manager/operations";
import { keyOperations } from "@postern/scopes/operations";
import { skillOperations } from "@postern/skill-journal/operations";
import { toolOperations, virtualServerOperations } from "@postern/tool-registry/operations";
import { toolkitOperations } from "@postern/toolkits/operations";
import { z } from "zod";
import type { Services } from "./services.js";

export { EVENT_COLUMNS } from "@postern/audit/operations";
export { type Field, fieldsOf, fromText } from "./fields.js";
export { type Home, homeAt } from "./home.js";

const defineOperation = operationsOn<Services>();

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
      servers: z.int(),
      connected: z.int(),
      keys: z.int(),
    }),
    http: { method: "GET", path: "/api/v1/status" },
    handler: (_, { publicUrl, upstreams, keys, approvals }) => ({
      version: VERSION,
      running: upstreams.started,
      emergency_stop: approvals.stop.current !== undefined,
      url: publicUrl(),
      servers: upstreams.list().length,
      connected: upstreams.list().filter(({ upstream }) => upstream.status.state === "connected").length,
      keys: keys.list().filter(({ row }) => row.revoked_at === null).length,
    }),
  }),
  defineOperation({
    name: "reload",
    description: "Apply postern.toml as it now is, restarting only what changed.",
    scope: "admin",
    input: z.strictObject({}),
    output: z.object({ status: z.literal("reloaded"), warnings: z.array(z.string()) }),
    http: { method: "POST", path: "/api/v1/reload" },
    live: true,
    handler: async (_, services) => ({ status: "reloaded" as const, warnings: await services.reload() }),
  }),
] as const;

export const OPERATIONS = [
  ...keyOperations,
  ...serverOperations,
  ...toolOperations,
  ...toolkitOperations,
  ...credentialOperations,
  ...connectionOperations,
  ...virtualServerOperations,
  ...approvalOperations,
  ...skillOperations,
  ...agentOperations,
  ...sessionOperations,
  ...kvOperations,
  ...scheduleOperations,
  ...taskSetOperations,
  ...runOperations,
  ...judgingOperations,
  ...auditOperations,
  ...gatewayOperations,
] as const;

type Named<Name> = (typeof OPERATIONS)[number] extends infer Each
  ? Each extends { name: infer Names; input: z.ZodType; output: z.ZodType }
    ? Name extends Names
      ? Each
      : never
    : never
  : never;

export type OperationName = (typeof OPERATIONS)[number]["name"];
export type InputOf<Name extends OperationName> = z.input<Named<Name>["input"]>;
export type OutputOf<Name extends OperationName> = z.output<Named<Name>["output"]>;
