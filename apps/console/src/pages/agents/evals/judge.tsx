import { type ReactNode, useState } from "react";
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

const CHOICES = [
  { key: "a", winner: "a", label: "A is better" },
  { key: "t", winner: "tie", label: "Tie" },
  { key: "b", winner: "b", label: "B is better" },
];

function Item({ id }: { id: number }): ReactNode {
  const pair = useRead("eval.pair", { item_id: id }, { every: false });
  const [notes, setNotes] = useState("");
  const { mutateAsync, isPending, isSuccess } = useWrite("eval.verdict");
  const ready = pair.data !== undefined && !isPending && !isSuccess;
  const decide = (winner: string): Promise<unknown> => mutateAsync({ item_id: id, winner, notes: notes || undefined });

  return (
    <Loaded query={pair}>
      {({ task, a, b }) => (
        <>
          <Card title="Task" actions={<Badge>{task.category}</Badge>}>
            {keyed(task.history, ({ role, content }) => (
              <p className="prose muted">
                {role}: {content}
              </p>
            ))}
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
          <div className="row decide">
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
  const [undone, setUndone] = useState(0);
  const queue = useRead("eval.pending", { run_id: runId, limit: 1 }, { every: false });
  return (
    <Page
      title={`Judging run ${runId}`}
      about={queue.data && `${count(queue.data.total)} left. Each pair comes twice, in opposite orders.`}
      actions={
        Boolean(queue.data?.total) && (
          <Action operation="eval.undo" input={{ run_id: runId }} onDone={() => setUndone(undone + 1)}>
            Take back my last verdict
          </Action>
        )
      }
    >
      <Loaded query={queue}>
        {({ items: [item] }) =>
          item ? (
            <Item key={`${item.item_id} ${undone}`} id={item.item_id} />
          ) : (
            <Card>
              <Empty>
                Nothing is waiting. <a href={href("evals", runId)}>See the verdict</a>
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
