import { httpUrl } from "@postern/core";
import { z } from "zod";

export const ruleFields = {
  caller: z.string().min(1).describe("A key's name, or agent:NAME; * matches anything"),
  tools: z.array(z.string().min(1)).min(1).describe("Tool names; * matches anything"),
};

/** The `[approvals]` table. */
export const approvalsSchema = z.strictObject({
  auto_approve: z.array(z.strictObject(ruleFields)).default([]),
  webhook: z
    .strictObject({
      url: httpUrl.describe("Told when a call is waiting"),
      secret: z.string().min(16).describe("Signs each request, as Standard Webhooks describes"),
    })
    .optional(),
});

export type ApprovalsConfig = z.output<typeof approvalsSchema>;
