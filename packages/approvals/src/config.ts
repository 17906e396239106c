import { httpUrl, messageOf } from "@postern/core";
import { z } from "zod";
import { Condition } from "./conditions/condition.js";
import { LIST_OF, ruleFields } from "./rules/rule.js";

const declaredRule = z
  .strictObject({
    ...ruleFields,
    expires: z
      .union([z.iso.date(), z.iso.datetime({ offset: true })], {
        error: 'expected a date, or a time with its zone, in quotes: "2030-01-31T09:00:00Z"',
      })
      .optional()
      .describe("When it ends: a date, or a time with its zone"),
  })
  .superRefine(({ when }, context) => {
    try {
      if (when) new Condition(when);
    } catch (error) {
      context.addIssue({ code: "custom", path: ["when"], message: messageOf(error) });
    }
  });

const rules = z.array(declaredRule).default([]);

/** The `[approvals]` table. */
export const approvalsSchema = z
  .strictObject({
    deny: rules.describe("Rules that refuse calls. They beat all others"),
    hold: rules.describe("Rules that make calls wait for a person. They beat those that approve"),
    auto_approve: rules.describe("Rules that approve calls without asking"),
    webhook: z
      .strictObject({
        url: httpUrl.describe("Told when a call is waiting"),
        secret: z.string().min(16).describe("Signs each request, as Standard Webhooks describes"),
      })
      .optional(),
  })
  .superRefine((config, context) => {
    const names = new Set<string>();
    for (const list of Object.values(LIST_OF)) {
      for (const [at, { name }] of config[list].entries()) {
        if (name === undefined) continue;
        if (names.has(name))
          context.addIssue({ code: "custom", path: [list, at, "name"], message: `another rule is named "${name}"` });
        names.add(name);
      }
    }
  });

export type ApprovalsConfig = z.output<typeof approvalsSchema>;

export type DeclaredRules = Omit<ApprovalsConfig, "webhook">;
