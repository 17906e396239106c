import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { count, counted, dollars, percent, words } from "../../../format";
import { can, useRead } from "../../../queries";
import { go } from "../../../route";
import { Action } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Button } from "../../../ui/button";
import { Loaded } from "../../../ui/loaded";
import { Notice } from "../../../ui/notice";
import { Card, Facts, Page } from "../../../ui/page";
import { Table } from "../../../ui/table";
import { Progress } from "./progress";
import { Verdicts } from "./verdicts";

type Summary = OutputOf<"eval.summary">;
type Candidate = Summary["candidates"][number];
type Gate = Candidate["gates"][number];

const measure = ({ unit }: Gate, value: number | undefined): string =>
  value === undefined
    ? "–"
    : unit === "share"
      ? percent(value)
      : unit === "usd"
        ? dollars(value)
        : counted(Number(value.toPrecision(3)), unit ?? "");

/** The server withholds these while they could reveal which variant is on which side of a blinded pair. */
const used = ({ tokens, known_cost_usd }: Summary): string =>
  (tokens === null ? "" : `, ${count(tokens)} tokens`) +
  (known_cost_usd ? `, ${dollars(known_cost_usd)} where prices are known` : "");

const scoreOf = ({ wins, losses, ties }: Record<"wins" | "losses" | "ties", number>): string =>
  `${count(wins)} won, ${count(losses)} lost, ${count(ties)} tied`;

function Preference({ tally }: { tally: NonNullable<Candidate["tally"]> }): ReactNode {
  const {
    tasks,
    pairs,
    win_rate,
    interval: { low, high },
    position,
    categories,
  } = tally;
  return (
    <div className="columns">
      <div className="stack">
        <svg className="interval" role="img" aria-label="The win rate and its interval, beside an even split">
          <line x1="0" x2="100%" y1="11" y2="11" />
          <line x1="50%" x2="50%" y1="0" y2="22" />
          <rect x={percent(low)} width={percent(high - low)} y="6" height="10" rx="5" />
          {win_rate !== null && <circle cx={percent(Math.min(0.99, Math.max(0.01, win_rate)))} cy="11" r="5" />}
        </svg>
        <Facts
          of={{
            "Win rate": `${percent(win_rate)} (95% interval ${percent(low)} to ${percent(high)})`,
            Tasks: `${scoreOf(tasks)}; ${tasks.decided_by_judge} decided by the judge`,
            Forfeits: `${pairs.forfeited_by_baseline} by the baseline, ${pairs.forfeited_by_candidate} by the candidate`,
            Position: `first chosen ${percent(position.chose_a)}; orders agree on ${percent(position.orders_agree)}`,
          }}
        />
      </div>
      <Card>
        <Table
          rows={categories}
          keyOf={({ category }) => category}
          fill="Category"
          empty="No task was settled."
          columns={{
            Category: ({ category }) => category,
            Won: ({ wins }) => wins,
            Lost: ({ losses }) => losses,
            Tied: ({ ties }) => ties,
          }}
        />
      </Card>
    </div>
  );
}

function Verdict({
  of: { candidate, variant, verdict, reason, gates, tally, failures = [], dimensions = [] },
}: {
  of: Candidate;
}): ReactNode {
  return (
    <Card
      title={variant ? `${variant.name} at ${variant.provider}` : `Candidate ${candidate}`}
      actions={<Badge>{verdict}</Badge>}
    >
      <p>{reason}</p>
      {failures.length > 0 && (
        <Notice tone="bad" title="Why samples failed">
          {failures
            .map(({ side, reason: cause, samples }) => `${counted(samples, "samples")} of the ${side}: ${cause}`)
            .join("\n")}
        </Notice>
      )}
      {tally && <Preference tally={tally} />}
      {dimensions.length > 0 && (
        <Facts of={Object.fromEntries(dimensions.map((each) => [words(each.dimension), scoreOf(each)]))} />
      )}
      {gates.length === 1 && (
        <small>
          The other gates, all figures, judges' notes and the causes of failures are shown once judging closes.
        </small>
      )}
      <Table
        rows={gates}
        keyOf={({ name }) => name}
        fill="Gate"
        empty="Nothing could be measured."
        columns={{
          Gate: ({ name }) => words(name),
          Baseline: (gate) => measure(gate, gate.baseline),
          Candidate: (gate) => measure(gate, gate.candidate),
          Limit: (gate) => measure(gate, gate.limit),
          p: ({ p_value }) => p_value?.toPrecision(2) ?? "–",
          Result: ({ status }) => <Badge>{status}</Badge>,
        }}
      />
    </Card>
  );
}

function Controls({ run: { run_id, status, pending_items } }: { run: Summary }): ReactNode {
  const input = { run_id };
  if (status === "running")
    return (
      <Action operation="eval.stop" input={input}>
        Stop
      </Action>
    );
  return (
    <>
      {status === "stopped" && (
        <Action operation="eval.resume" input={input}>
          Resume sampling
        </Action>
      )}
      {status !== "closed" && (
        <Action operation="eval.close" input={input} confirm="Close judging, and seal the verdicts as they are?">
          Close judging
        </Action>
      )}
      <Action
        operation="eval.delete"
        input={input}
        kind="danger"
        confirm={`Delete run ${run_id}, with its samples and verdicts?`}
        onDone={() => go("evals")}
      >
        Delete
      </Action>
      {pending_items > 0 && can("eval.verdict") && (
        <Button kind="primary" onClick={() => go("evals", run_id, "judge")}>
          Judge {counted(pending_items, "items")}
        </Button>
      )}
    </>
  );
}

export function EvalRun({ id }: { id: string }): ReactNode {
  const runId = Number(id);
  const query = useRead("eval.summary", { run_id: runId }, { every: 3000 });
  if (!can("eval.summary")) return <Page title={`Run ${runId}`} about="Its report needs the scope eval:read." />;
  return (
    <Loaded query={query}>
      {(run) => (
        <Page
          title={`Run ${runId}`}
          badge={<Badge>{run.status}</Badge>}
          about={`${run.agent} on ${run.task_set}${run.baseline ? `, against ${run.baseline.name}` : ""}: ${count(run.pairs_sampled)} of ${count(run.pairs_planned)} pairs${used(run)}.`}
          actions={<Controls run={run} />}
        >
          {run.note && (
            <Notice tone="warn" title="Not every pair was sampled">
              {run.note}
            </Notice>
          )}
          {run.status !== "closed" && (
            <Card>
              <div className="columns">
                <Progress done={run.pairs_sampled} total={run.pairs_planned} of="pairs sampled" />
                {run.status !== "running" && (
                  <Progress done={run.items - run.pending_items} total={run.items} of="items judged" />
                )}
              </div>
            </Card>
          )}
          {run.candidates.map((candidate) => (
            <Verdict key={candidate.candidate} of={candidate} />
          ))}
          {run.status === "closed" && <Verdicts run={run} />}
        </Page>
      )}
    </Loaded>
  );
}
