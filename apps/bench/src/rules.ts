// Measures what rules add to a call, in CPU time, with 10,000 keys, 100 groups and 1,000 rules.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createGateway, defineTool, type Gateway, z } from "@postern/server";

const { values } = parseArgs({
  options: { rounds: { type: "string", default: "41" }, keys: { type: "string", default: "10000" } },
});
const [ROUNDS, KEYS] = [Number(values.rounds), Number(values.keys)];
const GROUPS = 100;
const CALLS_AT_ONCE = 16;
const CALLS_PER_ROUND = 1600;
const ARGUMENTS = { amount: 50, path: "/srv/handbook/leave.md", to: ["ann@example.com", "Bo <bo@example.com>"] };

/** Each case is a tool. Every group has each case's rule, and as many for other tools as make up 1,000. */
const CASES = {
  no_rule: undefined,
  hold_amount: { list: "hold", when: "args.amount > 100" },
  deny_path: { list: "deny", when: '!within(args.path, "/srv/handbook")' },
  hold_mail: { list: "hold", when: '!args.to.all(to, domain(to) == "example.com")' },
  approve_amount: { list: "auto_approve", when: "args.amount <= 100" },
} as const;

const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

async function open(home: string, withRules: boolean): Promise<{ gateway: Gateway; secrets: string[] }> {
  const rules = Object.entries(CASES).flatMap(([tool, rule]) => (rule ? [{ ...rule, tool }] : []));
  while (rules.length < 1000 / GROUPS) rules.push({ ...CASES.hold_amount, tool: `other_${rules.length}_*` });
  const declared = (list: string): { caller: string; tools: string[]; when: string }[] =>
    range(withRules ? GROUPS : 0).flatMap((group) =>
      rules.flatMap(({ tool, when, ...rule }) => (rule.list === list ? [{ caller: `group:g${group}`, tools: [tool], when }] : [])),
    );
  const input = z.object({ amount: z.number(), path: z.string(), to: z.array(z.string()) });
  const gateway = await createGateway({
    home,
    tools: Object.keys(CASES).map((name) => {
      const dangerous = withRules && name === "approve_amount";
      return defineTool({ name, description: name, input, effects: "write", dangerous, handler: () => "done" });
    }),
    config: {
      groups: range(GROUPS).map((at) => ({ name: `g${at}`, scopes: ["tools:call"], tools: ["*"] })),
      approvals: { deny: declared("deny"), hold: declared("hold"), auto_approve: declared("auto_approve") },
    },
  });
  const secrets: string[] = [];
  for (const at of range(KEYS))
    secrets.push((await gateway.run("keys.create", { name: `k${at}`, groups: [`g${at % GROUPS}`] })).key);
  return { gateway, secrets };
}
