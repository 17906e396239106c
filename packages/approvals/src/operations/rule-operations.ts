import { isoTime, matcherFor, moment, PosternError, suggest } from "@postern/core";
import { z } from "zod";
import { ruleFields } from "../config.js";
import type { Rule } from "../policy/rules.js";
import { type ApprovalServices, defineOperation } from "./define.js";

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

/** Refuses a rule for an unknown name, which anyone might take later. A pattern only gets a warning. */
function checkCaller(caller: string, keyNames: string[], { agents, oidc }: ApprovalServices): string[] {
  const names = [...keyNames, ...agents.roster.list({}).map(({ name }) => `agent:${name}`)];
  // OIDC users can't be listed, so any such name may exist.
  if (names.some(matcherFor([caller])) || oidc.isLive(caller)) return [];
  const nobody = `"${caller}" matches no key, agent or person`;
  if (caller.includes("*")) return [`${nobody} so far.`];
  const hint = names.includes(`agent:${caller}`) ? ` Did you mean "agent:${caller}"?` : suggest(caller, names);
  throw new PosternError("not_found", `${nobody}.${hint || " Create the key first."}`);
}

export const ruleOperations = [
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
] as const;
