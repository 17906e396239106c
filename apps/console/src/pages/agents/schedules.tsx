import type { ReactNode } from "react";
import { duration } from "../../format";
import { EditAndDelete } from "../../forms/edit-and-delete";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { go, href } from "../../route";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { Loaded } from "../../ui/loaded";
import { Card, Facts, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { trialResult } from "./trial";

const FIRST = { schedule: {}, timezone: {}, agent: {}, skill: {}, message: {}, channel: {} };
const LIVE = { every: 3000 };

export function Schedules(): ReactNode {
  return (
    <Page
      title="Schedules"
      about="Turns that agents take at set times."
      actions={
        <FormButton operation="schedules.create" kind="primary" fields={{ name: {}, ...FIRST }}>
          New schedule
        </FormButton>
      }
    >
      <Card>
        <Loaded query={useRead("schedules.list", {}, LIVE)}>
          {({ schedules }) => (
            <Table
              rows={schedules}
              keyOf={({ name }) => name}
              fill="Does"
              empty="No schedules yet."
              columns={{
                Schedule: ({ name }) => <a href={href("schedules", name)}>{name}</a>,
                When: ({ schedule, timezone }) => (
                  <>
                    <code>{schedule}</code> <small>{timezone}</small>
                  </>
                ),
                Agent: ({ agent }) => agent,
                Does: ({ skill, message }) => skill ?? message,
                "Next run": ({ enabled, next_run }) => (enabled ? <Time of={next_run} /> : <Badge>paused</Badge>),
                "Last run": ({ last_run, last_status }) => (
                  <>
                    <Time of={last_run} /> {last_status && <Badge>{last_status}</Badge>}
                  </>
                ),
              }}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}

export function Schedule({ name }: { name: string }): ReactNode {
  const schedule = useRead("schedules.list", {}, LIVE).data?.schedules.find((each) => each.name === name);
  const actions = schedule && (
    <>
      {/* One that postern.toml disables can be enabled only there. */}
      {(schedule.source === "api" || schedule.enabled || schedule.paused_by) && (
        <Action operation="schedules.update" input={{ name, enabled: !schedule.enabled }}>
          {schedule.enabled ? "Pause" : "Enable"}
        </Action>
      )}
      <EditAndDelete
        of="schedules"
        which={{ name }}
        current={schedule}
        fields={FIRST}
        onDeleted={() => go("schedules")}
      />
      <FormButton operation="schedules.try" fixed={{ name }} result={trialResult}>
        Try
      </FormButton>
      <Action operation="schedules.run" input={{ name }} kind="primary">
        Run now
      </Action>
    </>
  );
  return (
    <Page title={name} actions={actions}>
      {schedule && (
        <Card>
          <Facts
            of={{
              When: (
                <>
                  <code>{schedule.schedule}</code> in {schedule.timezone}
                </>
              ),
              "Next runs": schedule.next_run
                ? schedule.next_runs.map((time) => <div key={time}>{time.replace("T", " ").replace("[", " [")}</div>)
                : "paused",
              Agent: schedule.agent,
              Skill: schedule.skill,
              Message: schedule.message,
              Channel: schedule.channel,
              Owner: schedule.owner,
              "Paused by": schedule.paused_by,
            }}
          />
        </Card>
      )}
      <Card title="Past runs">
        <Loaded query={useRead("schedules.runs", { name }, LIVE)}>
          {({ runs }) => (
            <Table
              rows={runs}
              keyOf={({ id }) => id}
              fill="Detail"
              empty="It has not run yet."
              columns={{
                Started: ({ started_at }) => <Time of={started_at} />,
                Status: ({ status }) => <Badge>{status}</Badge>,
                Agent: ({ agent }) => agent,
                Trigger: ({ trigger }) => trigger,
                Took: ({ started_at, ended_at }) =>
                  duration(ended_at ? Date.parse(ended_at) - Date.parse(started_at) : null),
                Detail: ({ detail }) => detail,
              }}
              actions={({ conversation_id }) =>
                conversation_id && <a href={href("conversations", conversation_id)}>Conversation</a>
              }
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
