import {
  hasScope,
  isNegation,
  isoTime,
  moment,
  PosternError,
  periodFields,
  unsetField,
  withUnset,
  word,
} from "@postern/core";
import { jsonObject } from "@postern/mcp-wire";
import { z } from "zod";
import { RULE_ACTIONS, type Rule, type RuleAction, type RuleSettings, ruleFields } from "../rules/rule.js";
import { checkTargets, problemFinder } from "../rules/targets.js";
import type { TrialCall } from "../rules/trial.js";
import { type ApprovalServices, defineOperation } from "./define.js";
import { givenCall, recordedCalls } from "./trial-calls.js";

const ruleView = z.object({
  id: z.string(),
  source: z.enum(["config", "api"]),
  action: z.enum(RULE_ACTIONS),
  caller: z.string(),
  tools: z.array(z.string()),
  when: z.string().nullable(),
  reason: z.string().nullable(),
  expires_at: z.string().nullable(),
});

function ruleViewOf(rule: Rule): z.output<typeof ruleView> {
  const { id, source, action, caller, tools, when = null, reason = null, expiresAt } = rule;
  return { id, source, action, caller, tools, when, reason, expires_at: isoTime(expiresAt) };
}

const newRule = {
  action: word(RULE_ACTIONS).optional().describe("What it does with the calls that it applies to; by default approve"),
  ...ruleFields,
  expires: moment("ahead").optional().describe('When it ends: "2h", or a date'),
};

/** A reason is what a refused caller is told, so a rule that has one was hardly meant to approve by default. */
function actionOf({ action, reason }: { action?: RuleAction | undefined; reason?: string | undefined }): RuleAction {
  if (action || reason === undefined) return action ?? "approve";
  throw new PosternError("invalid_input", "action: a rule with a reason must say what it does: deny, hold or approve.");
}

/** Refuses a rule for an unknown caller. Gives warnings of patterns and conditions that can match nothing. */
function warningsFor(settings: RuleSettings, services: ApprovalServices): string[] {
  const unmatched = checkTargets(settings, services);
  return [...unmatched, ...services.approvals.trial(settings).slips(services.registry.catalogue.allTools)];
}

const ruleId = z.string().describe("The rule's id");

const triedCall = z.object({
  at: z.string(),
  caller: z.string(),
  tool: z.string(),
  outcome: z.enum([...RULE_ACTIONS, "none"]).describe("The rule's action, or none if it would not apply"),
  failure: z.string().nullable().describe("Why the condition could not be evaluated"),
  uncertain: z.string().nullable().describe("Why a real call might get another answer"),
  arguments: z.string().describe("JSON text"),
});

export const ruleOperations = [
  defineOperation({
    name: "rules.add",
    description: "Add a rule that approves, holds or denies a caller's calls to some tools, always or on a condition.",
    scope: "admin",
    input: z.strictObject(newRule),
    output: ruleView.extend({ warnings: z.array(z.string()) }),
    http: { method: "POST", path: "/api/v1/approval-rules", status: 201 },
    cli: { arguments: ["caller"] },
    handler: ({ expires = null, ...given }, services) =>
      // Under the keys' lock, so that the key can't be revoked between the check and the write.
      services.keys.withNames(async () => {
        const settings = { ...given, action: actionOf(given), expiresAt: expires };
        const warnings = warningsFor(settings, services);
        return { ...ruleViewOf(await services.approvals.rules.add(settings)), warnings };
      }),
  }),
  defineOperation({
    name: "rules.update",
    description: "Change a rule. One that has no name gets a new id.",
    scope: "admin",
    input: z.strictObject({
      id: ruleId,
      ...z.object(newRule).partial().shape,
      action: word(RULE_ACTIONS).optional().describe("What it does with the calls that it applies to"),
      unset: unsetField("when", "reason", "expires"),
    }),
    output: ruleView.extend({ warnings: z.array(z.string()) }),
    http: { method: "PATCH", path: "/api/v1/approval-rules/{id}" },
    cli: { arguments: ["id"] },
    handler: ({ id, ...given }, services) =>
      services.keys.withNames(async () => {
        const changes = withUnset(given);
        let warnings: string[] = [];
        const rule = await services.approvals.rules.update(id, (current) => {
          const {
            action = current.action,
            caller = current.caller,
            tools = current.tools,
            name = current.name,
          } = changes;
          const { when = current.when, reason = current.reason, expires: expiresAt = current.expiresAt } = changes;
          const settings = {
            name,
            action,
            caller,
            tools,
            when: when ?? undefined,
            reason: reason ?? undefined,
            expiresAt,
          };
          warnings = warningsFor(settings, services);
          return settings;
        });
        return { ...ruleViewOf(rule), warnings };
      }),
  }),
  defineOperation({
    name: "rules.test",
    description: "Try a rule without saving it: on the given arguments, or else on the audit log's recent calls.",
    scope: "admin",
    input: z.strictObject({
      ...newRule,
      arguments: jsonObject.optional().describe("A call's arguments, as a JSON object"),
      tool: z
        .string()
        .min(1)
        .optional()
        .describe("With arguments: the tool; by default the first that the rule covers"),
      as: z.string().min(1).optional().describe("With arguments: who calls; by default the rule's caller"),
      at: moment("ago").optional().describe("With arguments: the time of the call; by default now"),
      tainted: z.boolean().optional().describe("Whether the caller has received untrusted content"),
      since: periodFields.since.describe('Only logged calls from this time, or this long ago ("24h")'),
      limit: z.int().min(1).max(1000).default(20).describe("How many logged calls"),
    }),
    output: z.object({ calls: z.array(triedCall), warnings: z.array(z.string()) }),
    http: { method: "POST", path: "/api/v1/approval-rules/test" },
    cli: { arguments: ["caller"], columns: Object.keys(triedCall.shape) },
    verbatim: ["arguments"],
    writeOnly: ["arguments"],
    async handler(input, services, { principal: viewer }) {
      const { arguments: args, tool, as, at, tainted, since, limit, expires, ...rule } = input;
      const settings = { ...rule, action: actionOf(rule), expiresAt: null };
      if (!args && (tool ?? as ?? at) !== undefined)
        throw new PosternError("invalid_input", "tool, as and at describe a given call, so give its arguments too.");
      const trial = services.approvals.trial(settings);
      const warnings = warningsFor(settings, services);
      const calls: z.output<typeof triedCall>[] = [];
      const tryOn = (call: TrialCall): number =>
        calls.push({
          at: isoTime(call.at),
          caller: call.principal.name,
          tool: call.tool.name,
          ...trial.run(call),
          arguments: call.arguments.text,
        });
      if (args) {
        const covered = services.registry.catalogue.tools.find((each) => trial.coversTool(each));
        const name = tool ?? covered?.name ?? String(settings.tools.find((pattern) => !isNegation(pattern)));
        const given = { caller: as ?? settings.caller, tool: name, arguments: args, at: at ?? Date.now() };
        const call = givenCall({ ...given, tainted: tainted ?? false }, services);
        if (!trial.covers(call)) warnings.push("The rule is not for this caller and tool.");
        tryOn(call);
      } else {
        for await (const call of recordedCalls(trial, { since, viewer, tainted }, services))
          if (tryOn(call) === limit) break;
        if (calls.length === 0)
          warnings.push("The rule covers no recent call in the audit log. Give arguments to try.");
      }
      return { calls, warnings };
    },
  }),
  defineOperation({
    name: "rules.list",
    description: "List the rules in force: those that deny, then those that hold, then those that approve.",
    scope: "approvals:read",
    input: z.strictObject({
      check: z.boolean().optional().describe("With admin: also say which callers and tools match nothing now"),
    }),
    output: z.array(ruleView.extend({ problems: z.array(z.string()).optional() })),
    http: { method: "GET", path: "/api/v1/approval-rules" },
    cli: { columns: ["id", "source", "action", "caller", "tools", "expires_at", "when", "reason", "problems?"] },
    handler({ check }, services, { principal }) {
      // The problems suggest other keys' and tools' names.
      if (check && !hasScope(principal, "admin"))
        throw new PosternError("forbidden", "check: it needs the admin scope.");
      const problemsOf = check && problemFinder(services);
      return services.approvals.rules
        .list()
        .map((rule) => ({ ...ruleViewOf(rule), ...(problemsOf && { problems: problemsOf(rule) }) }));
    },
  }),
  defineOperation({
    name: "rules.remove",
    description: "End a rule.",
    scope: "admin",
    input: z.strictObject({ id: ruleId }),
    output: ruleView,
    http: { method: "DELETE", path: "/api/v1/approval-rules/{id}" },
    cli: { arguments: ["id"] },
    handler: async ({ id }, { approvals }) => ruleViewOf(await approvals.rules.remove(id)),
  }),
] as const;
