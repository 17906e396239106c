import { join } from "node:path";
import { expect, test } from "vitest";
import { agentGateway } from "../../../server/test/support/agents.js";
import { JUDGE, judgeAll, taskFile } from "../../../server/test/support/evals.js";
import { putFiles } from "../../../server/test/support/management.js";
import { progressLine } from "../../src/eval-report.js";
import { postern } from "../support/cli.js";

test("a run started by CLI and judged over MCP tells a better, a worse and a flaky candidate apart", async () => {
  const gateway = await agentGateway(({ model, said }) => {
    if (model === "flaky" && Number(said.slice(5)) >= 4) return { status: 400, message: "Out of order" };
    return { better: "a full answer", flaky: "a full answer", worse: "no" }[model] ?? "an answer";
  });
  const { home } = gateway;
  putFiles(home, { "tasks.jsonl": taskFile(12) });
  expect(await postern(home, "tasks", "import", "set", join(home, "tasks.jsonl"))).toMatchObject({ status: 0 });
  const candidates = ["better", "model=worse name=cheap", "flaky"].flatMap((each) => ["--candidate", each]);
  const started = await postern(home, "eval", "run", "set", ...candidates, "--k", "1", "--thresholds", '{"cost": 0.5}');
  expect(started).toMatchObject({ status: 0, stderr: expect.stringContaining("postern eval stop 1") });
  expect(started.stdout).toContain("36 of 36 pairs sampled, 56 items to judge; 7040 tokens");
  expect(started.stdout).not.toContain("Win rate");

  const { call } = await gateway.manager("legacy", JUDGE);
  const [{ item_id }] = (await call("eval_pending")).items;
  const remote = ["--url", gateway.url, { env: { POSTERN_KEY: await gateway.key({ scopes: JUDGE }) } }];
  const [pair, blind] = await Promise.all([
    postern(home, "eval", "pair", String(item_id), ...remote),
    postern(home, "eval", "watch", "1", ...remote),
  ]);
  expect(pair.stdout).toMatch(/^user: task \d+\n\n── a ──\n.+\n\n── b ──\n.+\n$/);
  expect(blind.stdout).toMatch(/^failures +pass$/m);
  expect(blind.stdout).not.toMatch(/better|cheap|flaky|tokens/);
  expect((await postern(home, "audit", "export", "--name", "worse")).stdout.trim().split("\n")).toHaveLength(12);

  await judgeAll(call, 1);
  const summary = await call("eval_summary", { run_id: 1 });
  expect(summary).toMatchObject({ status: "closed", thresholds: { cost: 0.5 } });
  expect(summary.candidates.map(({ verdict }) => verdict)).toEqual(["upgrade", "downgrade", "downgrade"]);
  const { stdout } = await postern(home, "eval", "summary", "1");
  for (const line of [
    "Candidate 1, better (better at openai): UPGRADE\nIt won 12 and lost 0 of 12 decided tasks (p = 0.00024, where 0.017 is needed).",
    "Win rate  100% (95% interval 73.5% to 100%)",
    "Candidate 2, cheap (worse at openai): DOWNGRADE\nIt won 0 and lost 12",
    "Candidate 3, flaky (flaky at openai): DOWNGRADE\nIt failed the gate on failures.",
    "8 of the candidate's samples failed",
  ])
    expect(stdout).toContain(line);
  expect(stdout).toMatch(/^odd +6 +0 +0$/m);
  expect(stdout).toMatch(/^length +24 +0 +0$.*^length +0 +24 +0$/ms);
  expect((await postern(home, "eval", "verdicts", "1", "--limit", "1")).stdout).toContain("(56 in all)");
});

test("the progress bar fills with the pairs sampled", () => {
  expect(progressLine({ run_id: 4, pairs_sampled: 2, pairs_planned: 7, tokens: 150 })).toBe(
    `Run 4 ${"█".repeat(8)}${"░".repeat(22)} 2/7 pairs, 150 tokens`,
  );
});
