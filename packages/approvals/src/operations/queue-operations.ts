import { EFFECTS, isoTime, pageFields, totalFields, totalOf, VIAS, word } from "@postern/core";
import { jsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import type { Approval } from "../queue/approval-table.js";
import type { ApprovalQueue } from "../queue/queue.js";
import { APPROVAL_STATUSES } from "../queue/statuses.js";
import { suggestedRule, suggestedRuleView } from "../rules/suggested-rule.js";
import { defineOperation, reason } from "./define.js";

const id = z.string().describe("The approval's id");

const approvalView = z.object({
  id: z.string(),
  status: z.enum(APPROVAL_STATUSES),
  caller: z.string(),
  client: z.string().nullable().describe("The OAuth client that made the call, by the name that it claims"),
  source: z.enum(VIAS),
  tool: z.string(),
  server: z.string().nullable(),
  effects: z.array(z.enum(EFFECTS)),
  held_because: z.string(),
  arguments: jsonObject.describe(
    "Whole and exact. For a script: its code, its calls that wait, each with a number, and its earlier writes",
  ),
  script_id: z.string().nullable().describe("Set if the approval is for the calls of a script"),
  granted: z
    .object({
      calls: z.array(z.int()),
      more: z.object({ tool: z.string(), calls: z.int() }).nullable(),
    })
    .nullable()
    .describe("Which of a script's calls were approved, and which further ones allowed"),
  created_at: z.string(),
  expires_at: z.string(),
  decided_by: z.string().nullable(),
  decided_at: z.string().nullable(),
  reason: z.string().nullable(),
  rule: suggestedRuleView,
});

function viewOf(stored: Approval, queue: ApprovalQueue): z.output<typeof approvalView> {
  const { fingerprint, call_digest, caller_id, caused_by, ...approval } = stored;
  const { effects, created_at, expires_at, decided_at } = approval;
  return {
    ...approval,
    client: queue.clientOf(caller_id),
    effects: JSON.parse(effects),
    granted: JSON.parse(approval.granted ?? "null"),
    created_at: isoTime(created_at),
    expires_at: isoTime(expires_at),
    decided_at: isoTime(decided_at),
    rule: suggestedRule(stored),
  };
}

const why = reason.describe("Why; a denial's reason goes to the caller");
const grantFields = {
  calls: z.array(z.int().min(1)).min(1).optional().describe("For a script: approve only the calls with these numbers"),
  allow_more: z
    .int()
    .min(1)
    .optional()
    .describe("For a script: also allow up to this many later calls to the same tool"),
  allow_tool: z.string().optional().describe("Which tool allow_more is for, if the approved calls are to several"),
};

const STATUS_AFTER = { approve: "approved", deny: "denied" } as const;
const decision = { scope: "approvals:write", output: approvalView, cli: { arguments: ["id"] } } as const;

export const queueOperations = [
  defineOperation({
    name: "approvals.list",
    description: "List calls that are waiting for approval, newest first.",
    scope: "approvals:read",
    input: z.strictObject({
      status: word([...APPROVAL_STATUSES, "decided", "all"])
        .default("pending")
        .describe('Those with another status. "decided" is all that no longer wait'),
      oldest_first: z.boolean().optional().describe("Reverse the order"),
      ...pageFields(100, 1000),
    }),
    output: z.object({ approvals: z.array(approvalView), ...totalFields }),
    http: { method: "GET", path: "/api/v1/approvals" },
    mcp: "approval_list",
    cli: { columns: ["id", "status", "caller", "client?", "tool", "held_because", "arguments"] },
    async handler({ status, oldest_first, ...page }, { approvals: { queue } }) {
      const { approvals, total } = await queue.list(status, page, oldest_first ? "asc" : "desc");
      return { approvals: approvals.map((each) => viewOf(each, queue)), ...totalOf(total, page) };
    },
  }),
  defineOperation({
    name: "approvals.show",
    description: "Show a held call: its full arguments, its effects, and why it was held.",
    scope: "approvals:read",
    input: z.strictObject({ id }),
    output: approvalView,
    http: { method: "GET", path: "/api/v1/approvals/{id}" },
    cli: { arguments: ["id"] },
    handler: async ({ id }, { approvals }) => viewOf(await approvals.queue.get(id), approvals.queue),
  }),
  defineOperation({
    name: "approvals.approve",
    description: "Let a held call run, once. For a script, let all or some of its waiting calls run.",
    ...decision,
    input: z.strictObject({ id, reason: why, ...grantFields }),
    http: { method: "POST", path: "/api/v1/approvals/{id}/approve" },
    handler: async ({ id, ...terms }, { approvals }, call) =>
      viewOf(await approvals.queue.decide(id, "approved", terms, call), approvals.queue),
  }),
  defineOperation({
    name: "approvals.deny",
    description: "Refuse a held call, or take back an approval that has not been used.",
    ...decision,
    input: z.strictObject({ id, reason: why }),
    http: { method: "POST", path: "/api/v1/approvals/{id}/deny" },
    handler: async ({ id, reason }, { approvals }, call) =>
      viewOf(await approvals.queue.decide(id, "denied", { reason }, call), approvals.queue),
  }),
  defineOperation({
    name: "approvals.resolve",
    description: "Approve or deny a held call. No key can resolve a call that it caused.",
    ...decision,
    input: z.strictObject({
      id,
      action: word(["approve", "deny"]).describe("The decision"),
      reason: why,
      ...grantFields,
    }),
    http: { method: "POST", path: "/api/v1/approvals/{id}/resolve" },
    mcp: "approval_resolve",
    cli: { arguments: ["id", "action"] },
    handler: async ({ id, action, ...terms }, { approvals }, call) =>
      viewOf(await approvals.queue.decide(id, STATUS_AFTER[action], terms, call), approvals.queue),
  }),
] as const;
