import { type ReactNode, useEffect, useState } from "react";
import { count } from "../../../format";
import { useRead } from "../../../queries";
import { href } from "../../../route";
import { Action, useWrite } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Button } from "../../../ui/button";
import { Loaded } from "../../../ui/loaded";
import { Markdown } from "../../../ui/markdown";
import { Notice } from "../../../ui/notice";
import { Card, Empty, keyed, Page } from "../../../ui/page";
import { Trace } from "../trace";
import { Progress } from "./progress";
import { TaskHistory } from "./task-history";

const CHOICES = [
  { key: "a", winner: "a", label: "A is better" },
  { key: "t", winner: "tie", label: "Tie" },
  { key: "b", winner: "b", label: "B is better" },
];

function Item({ id, onDecided }: { id: number; onDecided(): void }): ReactNode {
  const pair = useRead("eval.pair", { item_id: id }, { every: false });
  const [notes, setNotes] = useState("");
  const { mutateAsync, isPending, isSuccess } = useWrite("eval.verdict", onDecided);
  const ready = pair.data !== undefined && !isPending && !isSuccess;
  const decide = (winner: string): Promise<unknown> => mutateAsync({ item_id: id, winner, notes: notes || undefined });
  // A pair is read from its top, however far down the last one was decided.
  useEffect(() => void scrollTo(0, 0), []);

  return (
    <Loaded query={pair}>
      {({ task, a, b }) => (
        <>
          <Card title="Task" actions={<Badge>{task.category}</Badge>}>
            <TaskHistory of={task.history} open />
            <p className="prose">{task.prompt}</p>
            {task.notes && <Notice>{task.notes}</Notice>}
          </Card>
          <div className="columns">
            {Object.entries({ A: a, B: b }).map(([side, { response, tool_trace }]) => (
              <Card key={side} title={`Response ${side}`}>
                {keyed(tool_trace, (call) => (
                  <Trace call={call} open={tool_trace.length <= 2} />
                ))}
                <Markdown>{response}</Markdown>
              </Card>
            ))}
          </div>
          <div className="row decide verdict-bar">
            <input
              className="grow"
              aria-label="Notes"
              placeholder="Notes, if any"
              value={notes}
              onChange={({ target }) => setNotes(target.value)}
            />
            {CHOICES.map(({ key, winner, label }) => (
              <Button key={key} subject={String(id)} shortcut={key} disabled={!ready} onClick={() => decide(winner)}>
                {label}
              </Button>
            ))}
          </div>
        </>
      )}
    </Loaded>
  );
}

export function Judge({ id }: { id: string }): ReactNode {
  const runId = Number(id);
  const queue = useRead("eval.pending", { run_id: runId, limit: 1 });
  const run = useRead("eval.status", { run_id: runId }).data;
  // The pair on the screen stays until this judge has decided it, even if another judge takes it off the queue.
  const [shown, show] = useState<{ item?: number | undefined; since: number; isDone: boolean }>(() => ({
    since: Date.now(),
    isDone: true,
  }));
  if (shown.isDone && queue.dataUpdatedAt > shown.since) {
    const item = queue.data?.items[0]?.item_id;
    show({ item, since: queue.dataUpdatedAt, isDone: item === undefined });
  }
  const [undone, setUndone] = useState(0);
  const isClosed = run?.status === "closed";
  const undo = run && !isClosed && run.pending_items < run.items && (
    <Action
      operation="eval.undo"
      input={{ run_id: runId }}
      onDone={({ item_id }) => {
        setUndone(undone + 1);
        show({ item: item_id, since: Date.now(), isDone: false });
      }}
    >
      Take back my last verdict
    </Action>
  );
  return (
    <Page
      title={`Judging run ${runId}`}
      crumbs={{ [`Run ${runId}`]: href("evals", runId) }}
      about={queue.data && `${count(queue.data.total)} left. Each pair comes twice, in opposite orders.`}
      actions={undo}
    >
      {run && !isClosed && <Progress done={run.items - run.pending_items} total={run.items} of="items judged" />}
      <Loaded query={queue}>
        {({ total }) =>
          shown.item !== undefined && !isClosed ? (
            <Item
              key={`${shown.item} ${undone}`}
              id={shown.item}
              onDecided={() => show({ ...shown, since: Date.now(), isDone: true })}
            />
          ) : (
            total === 0 && (
              <Card>
                <Empty actions={<a href={href("evals", runId)}>See the verdict</a>}>
                  {isClosed ? "Judging has closed." : "Nothing is waiting."}
                </Empty>
              </Card>
            )
          )
        }
      </Loaded>
    </Page>
  );
}
