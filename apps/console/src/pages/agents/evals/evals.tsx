import type { ReactNode } from "react";
import { count, dollars } from "../../../format";
import { FormButton } from "../../../forms/form-button";
import { can, useRead } from "../../../queries";
import { go, href } from "../../../route";
import { Action } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Loaded } from "../../../ui/loaded";
import { Card, Page } from "../../../ui/page";
import { Table } from "../../../ui/table";
import { Time } from "../../../ui/time";

function TaskSets(): ReactNode {
  const actions = (
    <>
      <FormButton operation="tasks.draw" submit="Draw">
        Draw from conversations
      </FormButton>
      <FormButton operation="tasks.import" submit="Import">
        Import tasks
      </FormButton>
    </>
  );
  return (
    <Card title="Task sets" actions={actions}>
      <Loaded query={useRead("tasks.list", {})}>
        {({ task_sets }) => (
          <Table
            rows={task_sets}
            keyOf={({ name }) => name}
            fill="From"
            empty="A run needs a set of tasks."
            columns={{
              Name: ({ name }) => name,
              Tasks: ({ size }) => count(size),
              From: ({ drawn_from }) => (drawn_from ? `conversations of ${drawn_from}` : "a file"),
              Made: ({ created_at }) => <Time of={created_at} />,
            }}
            actions={({ name }) => (
              <Action operation="tasks.delete" input={{ name }} kind="danger" confirm={`Delete "${name}"?`}>
                Delete
              </Action>
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Evals(): ReactNode {
  const start = (
    <FormButton
      operation="eval.run"
      kind="primary"
      fields={{ task_set: {}, agent: {}, candidates: {}, k: {}, max_cost: {} }}
      submit="Start"
      onDone={({ run_id }) => go("evals", run_id)}
    >
      New run
    </FormButton>
  );
  return (
    <Page title="Evals" about="Blinded comparisons of an agent with its variants." actions={start}>
      <Card>
        <Loaded query={useRead("eval.list", {}, { every: 3000 })}>
          {({ runs }) => (
            <Table
              rows={runs}
              keyOf={({ run_id }) => run_id}
              fill="Tasks"
              empty="No runs yet."
              columns={{
                Run: ({ run_id }) => <a href={href("evals", run_id)}>Run {run_id}</a>,
                Status: ({ status }) => <Badge>{status}</Badge>,
                Agent: ({ agent }) => agent,
                Tasks: ({ task_set }) => task_set,
                Sampled: ({ pairs_sampled, pairs_planned }) => `${count(pairs_sampled)} of ${count(pairs_planned)}`,
                "To judge": ({ pending_items }) => count(pending_items),
                "Known cost": ({ known_cost_usd }) => (known_cost_usd === null ? "–" : dollars(known_cost_usd)),
                Started: ({ created_at }) => <Time of={created_at} />,
              }}
            />
          )}
        </Loaded>
      </Card>
      {can("tasks.list") && <TaskSets />}
    </Page>
  );
}
