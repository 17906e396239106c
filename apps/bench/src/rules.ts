// Measures the CPU time that rules add to a call, with 10,000 callers, 100 groups and 1,000 rules.
// Calls go straight to the pipeline, with its audit log on SQLite: the noise of HTTP would hide a microsecond.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { approvalLimits, approvalsSchema, openApprovals } from "@postern/approvals";
import { AuditLog, auditLimits } from "@postern/audit";
import { completeLimits, type Principal, silentLogger } from "@postern/core";
import { Vault } from "@postern/credentials";
import { type Caller, Json, type JsonObject } from "@postern/mcp-wire";
import { openSqliteStore } from "@postern/store";
import { defineTool, InProcessSource, Registry, type Tool, z } from "@postern/tool-registry";

const { values } = parseArgs({ options: { rounds: { type: "string", default: "101" } } });
const [CALLERS, GROUPS, RULES] = [10_000, 100, 1000];
const [CALLS_AT_ONCE, CALLS_PER_ROUND] = [20, 500];
const DECISION_PASSES = 10;
const ARGUMENTS = { amount: 50, path: "/srv/handbook/leave.md", to: ["ann@example.com", "Bo <bo@example.com>"] };

/** Each is a tool, with the rule that every group has for it. */
const CASES: Record<string, { list: string; when?: string } | undefined> = {
  no_rule: undefined,
  hold_amount: { list: "hold", when: "args.amount > 100" },
  deny_path: { list: "deny", when: '!within(args.path, "/srv/handbook")' },
  hold_mail: { list: "hold", when: '!args.to.all(to, domain(to) == "example.com")' },
  approve_amount: { list: "auto_approve", when: "args.amount <= 100" },
  approve_always: { list: "auto_approve" },
};

const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

const callers = range(CALLERS).map(
  (at): Principal => ({
    id: `key_${at}`,
    name: `k${at}`,
    groups: [`g${at % GROUPS}`],
    scopes: ["tools:call"],
    roles: [],
    tools: ["*"],
  }),
);

function declaredRules(): Record<string, object[]> {
  const perGroup = Object.entries(CASES).flatMap(([tool, rule]) => (rule ? [{ ...rule, tool }] : []));
  while (perGroup.length < RULES / GROUPS)
    perGroup.push({ list: "deny", when: "args.n > 1", tool: `other${perGroup.length}_*` });
  const lists: Record<string, object[]> = { deny: [], hold: [], auto_approve: [] };
  for (const group of range(GROUPS))
    for (const { list, when, tool } of perGroup) lists[list]?.push({ caller: `group:g${group}`, tools: [tool], when });
  return lists;
}

interface Contestant {
  /** Microseconds of CPU for each call. */
  round(tool: string, firstCaller: number, calls?: number): Promise<number>;
  /** The same for the policy's decision alone, which a busy machine disturbs far less. */
  decide(tool: string): number;
  close(): Promise<void>;
}

async function open(file: string, withRules: boolean): Promise<Contestant> {
  const store = openSqliteStore(file);
  const limits = { ...completeLimits({ ...approvalLimits, ...auditLimits }, {}), question_timeout: 60_000 };
  const audit = await AuditLog.open({ store, limits });
  const config = approvalsSchema.parse(withRules ? declaredRules() : {});
  const approvals = await openApprovals({
    store,
    audit,
    limits,
    vault: await Vault.open({ store, keyFile: `${file}.key` }),
    logger: silentLogger,
    config: () => config,
    writeWithAudit: (write) => audit.attachWrite(write),
    hasEnded: () => false,
    isDeclared: () => false,
    onPinsChange() {},
  });
  const registry = new Registry({ policy: approvals.policy, audit });
  const input = z.object({ amount: z.number(), path: z.string(), to: z.array(z.string()) });
  const tools = Object.entries(CASES).map(([name, rule]) => {
    // An approving rule is only consulted for a call that would be held.
    const dangerous = withRules && rule?.list === "auto_approve";
    return defineTool({ name, description: name, input, effects: "write", dangerous, handler: () => "done" });
  });
  await registry.addSource(new InProcessSource(tools));
  const call = async (tool: string, caller: number): Promise<void> => {
    const { isError, content } = await registry.callTool(callers[caller % CALLERS] as Principal, tool, ARGUMENTS);
    if (isError) throw new Error(JSON.stringify(content));
  };
  return {
    async round(tool, firstCaller, calls = CALLS_PER_ROUND) {
      const before = process.cpuUsage();
      for (let done = 0; done < calls; done += CALLS_AT_ONCE)
        await Promise.all(range(CALLS_AT_ONCE).map((at) => call(tool, firstCaller + done + at)));
      const { user, system } = process.cpuUsage(before);
      return (user + system) / calls;
    },
    decide(name) {
      const tool = registry.catalogue.tool(name) as Tool;
      const params = Json.of<JsonObject>({ arguments: ARGUMENTS });
      const calls = callers.map((principal) => ({
        tool,
        params,
        caller: { principal } as Caller,
        current: () => tool,
      }));
      const before = process.cpuUsage();
      for (let pass = 0; pass < DECISION_PASSES; pass++) for (const each of calls) void approvals.policy.admit(each);
      return process.cpuUsage(before).user / (DECISION_PASSES * CALLERS);
    },
    async close() {
      for (const part of [registry, approvals, audit, store]) await part.close();
    },
  };
}

const quantile = (figures: number[], share: number): string =>
  (figures.toSorted((a, b) => a - b)[Math.floor(figures.length * share)] as number).toFixed(1).padStart(5);

const folder = mkdtempSync(join(tmpdir(), "postern-bench-"));
const [plain, ruled] = [await open(join(folder, "plain.db"), false), await open(join(folder, "ruled.db"), true)];
try {
  console.log(`µs of CPU for a call; medians of ${values.rounds} pairs of rounds, which take turns to go first`);
  for (const tool of Object.keys(CASES)) {
    for (const contestant of [plain, ruled]) await contestant.round(tool, 0, CALLERS);
    const [without, added]: [number[], number[]] = [[], []];
    for (const round of range(Number(values.rounds))) {
      const times = new Map<Contestant, number>();
      for (const each of round % 2 ? [plain, ruled] : [ruled, plain])
        times.set(each, await each.round(tool, round * CALLS_PER_ROUND));
      without.push(Number(times.get(plain)));
      added.push(Number(times.get(ruled)) - Number(times.get(plain)));
    }
    const spread = `quartiles ${quantile(added, 0.25)} to ${quantile(added, 0.75)}`;
    console.log(
      `  ${tool.padEnd(16)} with no rules ${quantile(without, 0.5)}, added ${quantile(added, 0.5)} (${spread})`,
    );
  }
  console.log("µs of CPU for the decision alone, with the rules");
  for (const [tool, rule] of Object.entries(CASES)) {
    // A rule with no condition has nothing to evaluate: its cost is its audit event.
    if (!rule || rule.when) console.log(`  ${tool.padEnd(16)} ${ruled.decide(tool).toFixed(2)}`);
  }
} finally {
  await Promise.all([plain.close(), ruled.close()]);
  rmSync(folder, { recursive: true, force: true });
}
