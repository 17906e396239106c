import { isoTime, matcherFor, moment, PosternError, suggest, word } from "@postern/core";
import { z } from "zod";
import { RULE_ACTIONS, type Rule, ruleFields } from "../rules/rule.js";
import { type ApprovalServices, defineOperation } from "./define.js";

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

const action = word(RULE_ACTIONS).default("approve").describe("What it does with the calls that it applies to");

/** Refuses a rule for an unknown name, which anyone might take later. A pattern only gets a warning. */
function checkCaller(caller: string, keyNames: string[], { agents, oidc }: ApprovalServices): string[] {
  const names = [...keyNames, ...agents.roster.list({}).map(({ name }) => `agent:${name}`)];
  // OIDC users can't be listed, so any such name may exist.
  if (names.some(matcherFor([caller])) || caller.startsWith("group:") || oidc.isLive(caller)) return [];
  const nobody = `"${caller}" matches no key, agent or person`;
  if (caller.includes("*")) return [`${nobody} so far.`];
  const hint = names.includes(`agent:${caller}`) ? ` Did you mean "agent:${caller}"?` : suggest(caller, names);
  throw new PosternError("not_found", `${nobody}.${hint || " Create the key first."}`);
}

export const ruleOperations = [
  defineOperation({
    name: "rules.add",
    description: "Add a rule that approves, holds or denies a caller's calls to some tools, always or on a condition.",
    scope: "admin",
    input: z.strictObject({
      action,
      ...ruleFields,
      expires: moment("ahead").optional().describe('When it ends: "2h", or a date'),
    }),
    output: ruleView.extend({ warnings: z.array(z.string()) }),
    http: { method: "POST", path: "/api/v1/approval-rules", status: 201 },
    cli: { arguments: ["caller"] },
    handler: ({ expires = null, ...settings }, services) =>
      services.keys.withNames(async (keyNames) => {
        const { caller, tools } = settings;
        const warnings = checkCaller(caller, keyNames, services);
        // Agents also have tools of their own, which are not in the catalogue.
        if (!/^agent:|\*/.test(caller)) warnings.push(...services.registry.catalogue.warningsFor(tools));
        return { ...ruleViewOf(await services.approvals.rules.add({ ...settings, expiresAt: expires })), warnings };
      }),
  }),
  defineOperation({
    name: "rules.list",
    description: "List the rules in force: those that deny, then those that hold, then those that approve.",
    scope: "approvals:read",
    input: z.strictObject({}),
    output: z.array(ruleView),
    http: { method: "GET", path: "/api/v1/approval-rules" },
    handler: (_, { approvals }) => approvals.rules.list().map(ruleViewOf),
  }),
  defineOperation({
    name: "rules.remove",
    description: "End a rule.",
    scope: "admin",
    input: z.strictObject({ id: z.string().describe("The rule's id") }),
    output: ruleView,
    http: { method: "DELETE", path: "/api/v1/approval-rules/{id}" },
    cli: { arguments: ["id"] },
    handler: async ({ id }, { approvals }) => ruleViewOf(await approvals.rules.remove(id)),
  }),
] as const;
