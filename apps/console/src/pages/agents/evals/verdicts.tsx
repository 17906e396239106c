import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { Badge } from "../../../ui/badge";
import { Loaded } from "../../../ui/loaded";
import { Card } from "../../../ui/page";
import { usePagedRead } from "../../../ui/paging";
import { Table } from "../../../ui/table";

/** Each judge's verdicts and notes, with the sides revealed. For a run whose judging has closed. */
export function Verdicts({ run }: { run: OutputOf<"eval.summary"> }): ReactNode {
  const [query, paging] = usePagedRead("eval.verdicts", { run_id: run.run_id }, { every: false, size: 20 });
  const candidateOf = (number: number) => run.candidates.find(({ candidate }) => candidate === number);
  const nameOf = (side: string, candidate: number): string =>
    (side === "baseline" ? run.baseline : candidateOf(candidate)?.variant)?.name ?? side;
  return (
    <Card title="Verdicts and notes">
      <Loaded query={query}>
        {({ verdicts }) => (
          <Table
            rows={verdicts}
            paging={paging}
            keyOf={({ item_id, judge }) => `${item_id} ${judge}`}
            fill="Task"
            empty="Nobody judged this run."
            columns={{
              Task: ({ task, candidate, notes }) => (
                <>
                  <p>
                    <span className="muted">Task {task}</span>{" "}
                    {candidateOf(candidate)?.tally?.per_task.find((each) => each.task === task)?.prompt}
                  </p>
                  {notes && <p className="prose trace muted">{notes}</p>}
                </>
              ),
              Better: ({ winner, candidate }) => (winner === "tie" ? <Badge>tie</Badge> : nameOf(winner, candidate)),
              "Shown as A": ({ a, candidate }) => nameOf(a, candidate),
              "Shown as B": ({ a, candidate }) => nameOf(a === "baseline" ? "candidate" : "baseline", candidate),
              Judge: ({ judge }) => judge,
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
