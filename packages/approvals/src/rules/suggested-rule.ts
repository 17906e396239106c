import { z } from "zod";
import type { Approval } from "../queue/approval-table.js";
import type { ApprovalRow } from "../tables.js";

/** Longer arguments are content, which no later call will repeat. */
const MAX_CONDITION_CHARS = 1000;
/** Names that CEL does not take after a dot. */
const NOT_A_FIELD =
  /^(?:true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$|^\d|\W|^$/;

export const suggestedRuleView = z
  .object({
    caller: z.string(),
    tools: z.array(z.string()),
    when: z.string().nullable().describe("True of exactly these arguments. Null if they are too long to write out"),
  })
  .nullable()
  .describe("What to give rules.add, to approve such calls. Null for a script, and for a call that a rule holds");

/** No approving rule lifts a script's or a rule's hold, and a name that reads as a pattern would cover others too. */
export const ruleCanAllow = ({ caller, tool, script_id, held_because }: ApprovalRow): boolean =>
  script_id === null && !held_because.startsWith("the rule ") && !/\*|^!/.test(tool) && !caller.includes("*");

/** The rule that would approve a held call. JSON's literals are also CEL's. */
export function suggestedRule(approval: Approval): z.output<typeof suggestedRuleView> {
  if (!ruleCanAllow(approval)) return null;
  const { caller, tool, arguments: args } = approval;
  const rule = { caller, tools: [tool], when: null };
  if (args.text.length > MAX_CONDITION_CHARS) return rule;
  const tests = [...args.members].map(
    ([name, { text }]) => `args${NOT_A_FIELD.test(name) ? `[${JSON.stringify(name)}]` : `.${name}`} == ${text}`,
  );
  return { ...rule, when: [...tests, `size(args) == ${tests.length}`].join(" && ") };
}
