import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { dollars } from "../../../format";
import { can, useRead } from "../../../queries";
import { href } from "../../../route";
import { Badge } from "../../../ui/badge";
import { Loaded } from "../../../ui/loaded";
import { Card, Empty, Page } from "../../../ui/page";
import { Table } from "../../../ui/table";
import { Time } from "../../../ui/time";
import { NewRun } from "./new-run";
import { Progress } from "./progress";
import { TaskSets } from "./task-sets";

export function Evals(): ReactNode {
  return (
    <Page title="Evals" about="Blinded comparisons of an agent with its variants." actions={<NewRun />}>
      <Card>
        <Loaded query={useRead("eval.list", {}, { every: 3000 })}>
          {({ runs }) => (
            <Table
              rows={runs}
              keyOf={({ run_id }) => run_id}
              fill="Tasks"
              empty={
                <Empty icon={FlaskConical} title="No runs yet.">
                  A run has two models, or two versions of a skill, answer the same tasks for you to judge blind.
                </Empty>
              }
              columns={{
                Run: ({ run_id }) => <a href={href("evals", run_id)}>Run {run_id}</a>,
                Status: ({ status }) => <Badge>{status}</Badge>,
                Agent: ({ agent }) => agent,
                Tasks: ({ task_set }) => task_set,
                Progress: ({ status, pairs_sampled, pairs_planned, items, pending_items }) =>
                  status === "judging" ? (
                    <Progress done={items - pending_items} total={items} of="judged" />
                  ) : (
                    <Progress done={pairs_sampled} total={pairs_planned} of="sampled" />
                  ),
                "Known cost": ({ known_cost_usd }) => (known_cost_usd ? dollars(known_cost_usd) : "–"),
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
