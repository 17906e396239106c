import { EFFECTS, isoTime, moment, operationsOn, PosternError, suggest, VIAS, word } from "@postern/core";
import { jsonObject } from "@postern/mcp-wire";
import { matcherFor } from "@postern/scopes";
import type { Registry, Source } from "@postern/tool-registry";
import { z } from "zod";
import type { Approvals } from "./approvals.js";
import { ruleFields } from "./config.js";
import { readable } from "./definition-change.js";
import type { Approval } from "./queue.js";
import type { Rule } from "./rules.js";
import { APPROVAL_STATUSES } from "./statuses.js";

export interface ApprovalServices {
  approvals: Approvals;
  registry: Registry;
  keys: { withNames<Result>(work: (names: string[]) => Promise<Result>): Promise<Result> };
  people: { isLive(principalId: string): boolean };
  agents: { roster: { list(principal: object): { name: string }[] } };
  upstreams: { get(id: string): { upstream: Source } };
}

const defineOperation = operationsOn<ApprovalServices>();

const id = z.string().describe("The approval's id");
const reason = z.string().max(1000).optional();

const approvalView = z.object({
  id: z.string(),
  status: z.enum(APPROVAL_STATUSES),
  caller: z.string(),
  source: z.enum(VIAS),
  tool: z.string(),
  server: z.string().nullable(),
  effects: z.array(z.enum(EFFECTS)),
  held_because: z.string(),
  arguments: jsonObject.describe("Whole and exact"),
  created_at: z.string(),
  expires_at: z.string(),
  decided_by: z.string().nullable(),
  decided_at: z.string().nullable(),
  reason: z.string().nullable(),
});

function viewOf({ fingerprint, caller_id, caused_by, ...approval }: Approval): z.output<typeof approvalView> {
  const { effects, created_at, expires_at, decided_at } = approval;
  return {
    ...approval,
    effects: JSON.parse(effects),
    created_at: isoTime(created_at),
    expires_at: isoTime(expires_at),
    decided_at: isoTime(decided_at),
  };
}

const ruleView = z.object({
  id: z.string(),
  source: z.enum(["config", "api"]),
  ...ruleFields,
  expires_at: z.string().nullable(),
});
const ruleViewOf = ({ expiresAt, ...rule }: Rule): z.output<typeof ruleView> => ({
  ...rule,
  expires_at: isoTime(expiresAt),
});

const stopView = z.object({
  stopped: z.boolean(),
  since: z.string().nullable(),
  by: z.string().nullable(),
  reason: z.string().nullable(),
});

function stopViewOf({ stop: { current } }: Approvals): z.output<typeof stopView> {
  return {
    stopped: Boolean(current),
    since: isoTime(current?.stopped_at ?? null),
    by: current?.stopped_by ?? null,
    reason: current?.reason ?? null,
  };
}

async function connected(id: string, { upstreams }: ApprovalServices): Promise<Source> {
  const { upstream } = upstreams.get(id);
  await upstream.starting;
  await upstream.freshen("tools");
  return upstream;
}

/** A rule for a name that nobody has would lie in wait for whoever takes it. A pattern is meant for later callers too. */
function checkCaller(caller: string, keyNames: string[], { agents, people }: ApprovalServices): string[] {
  const names = [...keyNames, ...agents.roster.list({}).map(({ name }) => `agent:${name}`)];
  // An issuer does not list its people, so any may exist.
  if (names.some(matcherFor([caller])) || people.isLive(caller)) return [];
  const nobody = `"${caller}" matches no key, agent or person`;
  if (caller.includes("*")) return [`${nobody} so far.`];
  const hint = names.includes(`agent:${caller}`) ? ` Did you mean "agent:${caller}"?` : suggest(caller, names);
  throw new PosternError("not_found", `${nobody}.${hint || " Create the key first."}`);
}

const STATUS_AFTER = { approve: "approved", deny: "denied" } as const;
const decision = { scope: "approvals:write", output: approvalView, cli: { arguments: ["id"] } } as const;
const serverId = z.string().describe("The server's id");

export const approvalOperations = [
  defineOperation({
    name: "approvals.list",
    description: "List calls that are waiting for approval, newest first.",
    scope: "approvals:read",
    input: z.strictObject({
      status: word([...APPROVAL_STATUSES, "all"])
        .default("pending")
        .describe("Those with another status"),
      limit: z.int().min(1).max(1000).default(100).describe("How many"),
    }),
    output: z.object({ approvals: z.array(approvalView) }),
    http: { method: "GET", path: "/api/v1/approvals" },
    mcp: "approval_list",
    cli: { columns: ["id", "status", "caller", "tool", "held_because", "arguments"] },
    handler: async ({ status, limit }, { approvals }) => ({
      approvals: (await approvals.queue.list(status === "all" ? undefined : status, limit)).map(viewOf),
    }),
  }),
  defineOperation({
    name: "approvals.show",
    description: "Show a held call: its full arguments, its effects, and why it was held.",
    scope: "approvals:read",
    input: z.strictObject({ id }),
    output: approvalView,
    http: { method: "GET", path: "/api/v1/approvals/{id}" },
    cli: { arguments: ["id"] },
    handler: async ({ id }, { approvals }) => viewOf(await approvals.queue.get(id)),
  }),
  ...(["approve", "deny"] as const).map((action) =>
    defineOperation({
      name: `approvals.${action}`,
      description:
        action === "approve"
          ? "Let a held call run, once."
          : "Refuse a held call, or take back an approval that has not been used.",
      ...decision,
      input: z.strictObject({ id, reason: reason.describe("Why; a denial's reason goes to the caller") }),
      http: { method: "POST", path: `/api/v1/approvals/{id}/${action}` },
      handler: async ({ id, reason }, { approvals }, call) =>
        viewOf(await approvals.queue.decide(id, STATUS_AFTER[action], reason, call)),
    }),
  ),
  defineOperation({
    name: "approvals.resolve",
    description: "Approve or deny a held call. No key can resolve a call that it caused.",
    ...decision,
    input: z.strictObject({
      id,
      action: word(["approve", "deny"]).describe("The decision"),
      reason: reason.describe("Why; a denial's reason goes to the caller"),
    }),
    http: { method: "POST", path: "/api/v1/approvals/{id}/resolve" },
    mcp: "approval_resolve",
    cli: { arguments: ["id", "action"] },
    handler: async ({ id, action, reason }, { approvals }, call) =>
      viewOf(await approvals.queue.decide(id, STATUS_AFTER[action], reason, call)),
  }),
  defineOperation({
    name: "rules.add",
    description: "Approve a caller's calls to some tools without asking, for a time or for good.",
    scope: "admin",
    input: z.strictObject({
      ...ruleFields,
      expires: moment("ahead").optional().describe('When it ends: "2h", or a date'),
    }),
    output: ruleView.extend({ warnings: z.array(z.string()) }),
    http: { method: "POST", path: "/api/v1/approval-rules", status: 201 },
    cli: { arguments: ["caller"] },
    handler: ({ caller, tools, expires }, services) =>
      services.keys.withNames(async (keyNames) => {
        const warnings = checkCaller(caller, keyNames, services);
        // Agents also have tools of their own, which are not in the catalogue.
        if (!/^agent:|\*/.test(caller)) warnings.push(...services.registry.catalogue.warningsFor(tools));
        return { ...ruleViewOf(await services.approvals.rules.add(caller, tools, expires ?? null)), warnings };
      }),
  }),
  defineOperation({
    name: "rules.list",
    description: "List the auto-approve rules in force.",
    scope: "approvals:read",
    input: z.strictObject({}),
    output: z.array(ruleView),
    http: { method: "GET", path: "/api/v1/approval-rules" },
    handler: (_, { approvals }) => approvals.rules.list().map(ruleViewOf),
  }),
  defineOperation({
    name: "rules.remove",
    description: "End an auto-approve rule.",
    scope: "admin",
    input: z.strictObject({ id: z.string().describe("The rule's id") }),
    output: ruleView,
    http: { method: "DELETE", path: "/api/v1/approval-rules/{id}" },
    cli: { arguments: ["id"] },
    handler: async ({ id }, { approvals }) => ruleViewOf(await approvals.rules.remove(id)),
  }),
  defineOperation({
    name: "servers.diff",
    description: "Show how an upstream's tools differ from their pins.",
    scope: "tools:read",
    input: z.strictObject({ id: serverId }),
    output: z.array(
      z.object({
        tool: z.string(),
        change: z.enum(["new", "prose", "definition"]),
        held: z.boolean(),
        diff: z.string(),
      }),
    ),
    http: { method: "GET", path: "/api/mcp/servers/{id}/diff" },
    cli: { arguments: ["id"] },
    live: true,
    async handler({ id }, services) {
      const source = await connected(id, services);
      const { structuredPatch } = await import("diff");
      return (await services.approvals.pins.review(source)).map(({ name, change, pinned, current }) => {
        const { hunks } = structuredPatch("", "", pinned ? `${readable(pinned)}\n` : "", `${readable(current)}\n`);
        const diff = hunks.map(({ lines }) => lines.join("\n")).join("\n…\n");
        return { tool: name, change, held: change !== "prose", diff: source.secrets.all.text(diff) };
      });
    },
  }),
  defineOperation({
    name: "servers.accept",
    description: "Pin an upstream's tools as they now are, and serve them.",
    scope: "admin",
    input: z.strictObject({
      id: serverId,
      tools: z.array(z.string()).optional().describe("Only these, by the names in the diff"),
    }),
    output: z.object({ id: z.string(), accepted: z.array(z.string()) }),
    http: { method: "POST", path: "/api/mcp/servers/{id}/accept" },
    cli: { arguments: ["id"] },
    live: true,
    async handler({ id, tools }, services) {
      const source = await connected(id, services);
      return { id: source.id, accepted: (await services.approvals.pins.accept(source, tools)).map(({ name }) => name) };
    },
  }),
  defineOperation({
    name: "panic",
    description: "Emergency stop: cancel every call in flight and refuse new ones, until resumed.",
    scope: "admin",
    input: z.strictObject({ reason: reason.describe("Why, for other administrators") }),
    output: stopView,
    http: { method: "POST", path: "/api/v1/panic" },
    mcp: "panic",
    handler: ({ reason }, { approvals }, { principal }) =>
      approvals.stop.pull(principal, reason).then(() => stopViewOf(approvals)),
  }),
  defineOperation({
    name: "panic-status",
    description: "Say whether the emergency stop is on.",
    scope: "admin",
    input: z.strictObject({}),
    output: stopView,
    http: { method: "GET", path: "/api/v1/panic" },
    mcp: "panic_status",
    handler: (_, { approvals }) => stopViewOf(approvals),
  }),
  defineOperation({
    name: "resume",
    description: "End the emergency stop.",
    scope: "admin",
    input: z.strictObject({}),
    output: stopView,
    http: { method: "POST", path: "/api/v1/resume" },
    mcp: "resume",
    handler: (_, { approvals }) => approvals.stop.release().then(() => stopViewOf(approvals)),
  }),
] as const;
