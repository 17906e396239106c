import { duplicateReporter, type ReportFault } from "@postern/core";
import { z } from "zod";
import { faultInAccess } from "./access-changes.js";
import { accessFields, accessIn, groupName, keyName, memberFields, userField } from "./access-fields.js";

export const groupFields = {
  name: groupName,
  description: z.string().max(1000).default("").describe("Who or what it is for"),
  ...accessFields,
};

const groupSchema = z.strictObject(groupFields);
const keySchema = z.strictObject({ name: keyName, user: userField.optional(), ...memberFields });

export type GroupConfig = z.output<typeof groupSchema>;
export type KeyConfig = z.output<typeof keySchema>;

function checkEntries(entries: (GroupConfig | KeyConfig)[], context: z.RefinementCtx): void {
  const report: ReportFault = (path, message) => context.addIssue({ code: "custom", path: [...path], message });
  const checkName = duplicateReporter(report);
  for (const [at, entry] of entries.entries()) {
    const fault = faultInAccess(accessIn(entry));
    if (fault) report([at, "tools"], fault);
    checkName([at, "name"], entry.name);
  }
}

/** The `[[groups]]` and `[[keys]]` tables. */
export const accessConfigFields = {
  groups: z.array(groupSchema).superRefine(checkEntries).default([]),
  keys: z.array(keySchema).superRefine(checkEntries).default([]),
};
