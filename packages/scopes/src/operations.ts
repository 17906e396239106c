import { APPROVAL_POLICIES, isoTime, moment, operationsOn, PosternError, SCOPES } from "@postern/core";
import { z } from "zod";
import { accessFields, keyName as name } from "./access-fields.js";
import type { IssuedKey, Key, KeyCleanup, Keyring } from "./keyring.js";
import { formatRateLimit } from "./rate-limiter.js";

export interface KeyServices {
  keys: Keyring;
  registry: { catalogue: { warningsFor(patterns: readonly string[]): string[] } };
  approvals: { rules: { cleanupFor(caller: string): KeyCleanup } };
}

const defineOperation = operationsOn<KeyServices>();

const expires = moment("ahead").optional().describe('When it stops working: "30d", or a date');

const keyView = z.object({
  id: z.string(),
  name: z.string(),
  user: z.string().nullable(),
  hint: z.string().describe("The secret's first characters"),
  status: z.enum(["active", "expired", "revoked"]),
  scopes: z.array(z.enum(SCOPES)).readonly(),
  tools: z.array(z.string()).readonly(),
  roles: z.array(z.string()).readonly(),
  rate_limit: z.string().nullable(),
  agents: z.array(z.string()).readonly().nullable().describe("Null for all"),
  approval: z.enum(APPROVAL_POLICIES),
  created_at: z.string(),
  expires_at: z.string().nullable(),
  last_used_at: z.string().nullable(),
});

const issuedView = keyView.extend({
  key: z.string().describe("The secret, shown only now"),
  warnings: z.array(z.string()),
});

function viewOf({ row, principal }: Key): z.output<typeof keyView> {
  const expired = row.expires_at !== null && row.expires_at <= Date.now();
  return {
    id: row.id,
    name: row.name,
    user: principal.user ?? null,
    hint: row.hint,
    status: row.revoked_at !== null ? "revoked" : expired ? "expired" : "active",
    scopes: principal.scopes,
    tools: principal.tools,
    roles: principal.roles,
    rate_limit: principal.rateLimit ? formatRateLimit(principal.rateLimit) : null,
    agents: principal.agents ?? null,
    approval: principal.approval ?? "dangerous",
    created_at: isoTime(row.created_at),
    expires_at: isoTime(row.expires_at),
    last_used_at: isoTime(row.last_used_at),
  };
}

function issuedViewOf(key: IssuedKey, { registry }: KeyServices): z.output<typeof issuedView> {
  const { scopes, tools } = key.principal;
  const warnings = registry.catalogue.warningsFor(tools);
  if (!scopes.includes("admin") && scopes.includes("tools:call") !== tools.length > 0) {
    warnings.push('This key can call no tool: that takes both the scope "tools:call" and a tools pattern.');
  }
  return { key: key.secret, ...viewOf(key), warnings };
}

export const keyOperations = [
  defineOperation({
    name: "keys.create",
    description: "Make a key. Its secret is shown once, and only a hash of it is stored.",
    scope: "admin",
    input: z.strictObject({
      name,
      ...accessFields,
      user: z.string().trim().min(1).max(255).optional().describe("The person whose own upstream accounts it uses"),
      expires,
    }),
    output: issuedView,
    http: { method: "POST", path: "/api/v1/keys", status: 201 },
    cli: { arguments: ["name"] },
    async handler({ name, scopes, tools, roles, agents, approval, user, expires, rate_limit }, services) {
      if (scopes.includes("admin") && tools.length > 0) {
        throw new PosternError(
          "invalid_input",
          'A key with "admin" has every tool, so "tools" would not narrow it. Use the scope "tools:call".',
        );
      }
      const access = { scopes: [...new Set(scopes)], tools, roles, agents, approval, user, rateLimit: rate_limit };
      return issuedViewOf(await services.keys.create(name, access, expires), services);
    },
  }),
  defineOperation({
    name: "keys.list",
    description: "List keys, with when each was last used.",
    scope: "admin",
    input: z.strictObject({}),
    output: z.array(keyView),
    http: { method: "GET", path: "/api/v1/keys" },
    cli: { columns: ["name", "hint", "status", "scopes", "tools", "expires_at", "last_used_at"] },
    handler: (_, { keys }) => keys.refreshLastUsed().then(() => keys.list().map(viewOf)),
  }),
  defineOperation({
    name: "keys.rotate",
    description: "Give a key a new secret. The old one stops working at once.",
    scope: "admin",
    input: z.strictObject({ name, expires }),
    output: issuedView,
    http: { method: "POST", path: "/api/v1/keys/{name}/rotate" },
    cli: { arguments: ["name"] },
    handler: async ({ name, expires }, services) => issuedViewOf(await services.keys.rotate(name, expires), services),
  }),
  defineOperation({
    name: "keys.revoke",
    description: "Revoke a key, cancelling its calls, closing its streams and ending the stored rules that name it.",
    scope: "admin",
    input: z.strictObject({ name }),
    output: keyView.extend({ ended_rules: z.array(z.string()).describe("The ids of its auto-approve rules") }),
    http: { method: "DELETE", path: "/api/v1/keys/{name}" },
    cli: { arguments: ["name"] },
    async handler({ name }, { keys, approvals }) {
      const cleanup = approvals.rules.cleanupFor(name);
      return { ...viewOf(await keys.revoke(name, cleanup)), ended_rules: await cleanup.committed() };
    },
  }),
] as const;
