import { hash } from "node:crypto";
import { isNegation, type Source, toolPattern } from "@postern/core";
import { z } from "zod";

/** In order of precedence. */
export const RULE_ACTIONS = ["deny", "hold", "approve"] as const;

export type RuleAction = (typeof RULE_ACTIONS)[number];

/** The list in `[approvals]` that declares the rules of each action. */
export const LIST_OF = { deny: "deny", hold: "hold", approve: "auto_approve" } as const;

export const GROUP_PREFIX = "group:";

export interface RuleSettings {
  name?: string | undefined;
  action: RuleAction;
  caller: string;
  tools: string[];
  when?: string | undefined;
  reason?: string | undefined;
  expiresAt: number | null;
}

export interface Rule extends Omit<RuleSettings, "name"> {
  id: string;
  source: Source;
}

const MAX_CONDITION_CHARS = 8192;

export const ruleFields = {
  caller: z
    .string()
    .min(1)
    .refine(
      (caller) => !isNegation(caller),
      "a caller can't begin with !. Leave some out with a condition on caller.name",
    )
    .describe("A key's name, group:NAME, agent:NAME or oidc:USER; * matches anything"),
  tools: z
    .array(toolPattern)
    .min(1)
    .refine(
      (tools) => tools.length === 0 || !tools.every(isNegation),
      'a !pattern only takes tools away. Add "*" for all the others',
    )
    .describe("Tool names; * matches anything, and !pattern leaves tools out"),
  when: z
    .string()
    .min(1)
    .max(MAX_CONDITION_CHARS)
    .optional()
    .describe("A CEL condition on args, tool, caller, tainted and now; by default the rule always applies"),
  reason: z.string().min(1).max(1000).optional().describe("Why; the caller of a denied or held call is told this"),
  name: z
    .string()
    .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "use up to 64 letters, digits and . _ -, starting with a letter or digit")
    .optional()
    .describe("Its id, which the audit log shows; by default one is made from its settings"),
};

/** An id made from what a rule says, so that it is the same wherever the rule stands, in a file or in the database. */
export function contentIdOf({ action, caller, tools, when, reason, expiresAt }: RuleSettings): string {
  return `rule_${hash("sha256", JSON.stringify([action, caller, tools, when, reason, expiresAt])).slice(0, 12)}`;
}

export const idOf = (settings: RuleSettings): string => settings.name ?? contentIdOf(settings);

export function isInForce({ expiresAt }: Rule): boolean {
  return expiresAt === null || expiresAt > Date.now();
}
