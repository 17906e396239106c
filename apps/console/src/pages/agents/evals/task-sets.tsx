import type { ReactNode } from "react";
import { count, counted } from "../../../format";
import { FormButton } from "../../../forms/form-button";
import { useRead } from "../../../queries";
import { go, href } from "../../../route";
import { Action } from "../../../ui/action";
import { Loaded } from "../../../ui/loaded";
import { Card, Page } from "../../../ui/page";
import { usePagedRead } from "../../../ui/paging";
import { Table } from "../../../ui/table";
import { Time } from "../../../ui/time";
import { NewRun } from "./new-run";
import { TaskHistory } from "./task-history";

const originOf = ({ drawn_from }: { drawn_from: string | null }): string =>
  drawn_from ? `conversations of ${drawn_from}` : "a file";

function DeleteSet({ name }: { name: string }): ReactNode {
  return (
    <Action
      operation="tasks.delete"
      input={{ name }}
      kind="danger"
      confirm={`Delete "${name}"?`}
      consequences={<p>Runs keep their own copies of its tasks.</p>}
      onDone={() => go("evals")}
    >
      Delete
    </Action>
  );
}

export function TaskSets(): ReactNode {
  const actions = (
    <>
      <FormButton
        operation="tasks.draw"
        about="Makes tasks from an agent's latest conversations. Judges will see them."
        fields={{ name: { help: "" }, agent: {}, limit: { label: "Conversations", help: "How many to take." } }}
        submit="Draw"
      >
        Draw from conversations
      </FormButton>
      <FormButton
        operation="tasks.import"
        about="Each task has a prompt, and may have a category, notes for the judge and a history."
        fields={{
          name: { help: "" },
          file: {
            placeholder: '{"prompt": "Why is the build red?", "category": "triage"}',
            help: "One JSON object on each line, or CSV with a header.",
          },
        }}
        submit="Import"
      >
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
              Name: ({ name }) => <a href={href("evals", "task-sets", name)}>{name}</a>,
              Tasks: ({ size }) => count(size),
              From: originOf,
              Made: ({ created_at }) => <Time of={created_at} />,
            }}
            actions={({ name }) => <DeleteSet name={name} />}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function TaskSet({ name }: { name: string }): ReactNode {
  const [query, paging] = usePagedRead("tasks.show", { name });
  const set = query.data;
  return (
    <Page
      title={name}
      about={set && `${counted(set.size, "tasks")} from ${originOf(set)}.`}
      actions={
        set && (
          <>
            <DeleteSet name={name} />
            <NewRun taskSet={name} />
          </>
        )
      }
    >
      <Card>
        <Loaded query={query}>
          {({ tasks }) => (
            <Table
              rows={tasks.map((task, at) => ({ ...task, number: paging.offset + at + 1 }))}
              paging={paging}
              keyOf={({ number }) => number}
              fill="Task"
              empty="It has no tasks."
              columns={{
                Task: ({ number, prompt, history }) => (
                  <>
                    <TaskHistory of={history} />
                    <p className="prose">
                      <span className="muted">{number}.</span> {prompt}
                    </p>
                  </>
                ),
                Category: ({ category }) => category,
                "Notes for the judge": ({ notes }) => notes,
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
