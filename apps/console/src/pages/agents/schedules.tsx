import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { duration } from "../../format";
import { EditAndDelete } from "../../forms/edit-and-delete";
import { FormButton } from "../../forms/form-button";
import { mentions } from "../../mentions";
import { can, useRead } from "../../queries";
import { go, href } from "../../route";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Facts, Page } from "../../ui/page";
import { usePagedRead } from "../../ui/paging";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { ChannelPicker, WhenPicker } from "./pickers";
import { trialResult } from "./trial";

type Row = OutputOf<"schedules.list">["schedules"][number];

const LIVE = { every: 3000 };
const MODES = { isolated: "A new one for each run", shared: "One that all runs continue" };
const TRIGGERS = { schedule: "Its schedule", "catch-up": "Catching up", manual: "Run now" };

const FIELDS = {
  schedule: {
    label: "When",
    widget: WhenPicker,
    help: "Pick a time, or write cron: minute, hour, day, month, weekday.",
  },
  timezone: { help: "By default, the gateway's." },
  agent: { help: "By default, the channel's agent or the one named default." },
  skill: { help: "Give a skill to carry out, a message, or both." },
  message: { help: "What to tell the agent." },
  channel: { widget: ChannelPicker, help: "Where to deliver the reply." },
  session_mode: { label: "Conversation", options: MODES, help: "", more: true },
  session_tier: { label: "Permission tier", help: "It can only be lower than the agent's.", more: true },
  enabled: false,
} as const;

/** A schedule that exists always has these. */
const EDITED_FIELDS = {
  ...FIELDS,
  schedule: { ...FIELDS.schedule, required: true },
  agent: { required: true, help: "" },
  session_mode: { ...FIELDS.session_mode, required: true },
};

function ScheduleList({ schedules }: { schedules: Row[] }): ReactNode {
  const [search, box] = useSearchBox("Search schedules");
  if (schedules.length === 0)
    return (
      <Empty icon={CalendarClock} title="No schedules yet.">
        A schedule has an agent carry out a skill, or answer a message, at set times.
      </Empty>
    );
  const matches = ({ name, agent, skill, message, tags }: Row): boolean =>
    mentions(search, name, agent, skill, message, ...tags);
  return (
    <>
      <div className="row">{box}</div>
      <Table
        rows={schedules.filter(matches)}
        keyOf={({ name }) => name}
        fill="Does"
        empty="No schedule matches."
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
    </>
  );
}

export function Schedules(): ReactNode {
  const create = (
    <FormButton
      operation="schedules.create"
      kind="primary"
      fields={{ name: { placeholder: "morning-report", help: "" }, ...FIELDS }}
      onDone={({ name }) => go("schedules", name)}
    >
      New schedule
    </FormButton>
  );
  return (
    <Page title="Schedules" about="Turns that agents take at set times." actions={create}>
      <Card>
        <Loaded query={useRead("schedules.list", {}, LIVE)}>{(list) => <ScheduleList {...list} />}</Loaded>
      </Card>
    </Page>
  );
}

function Runs({ name }: { name: string }): ReactNode {
  const [query, paging] = usePagedRead("schedules.runs", { name }, { ...LIVE, size: 20 });
  return (
    <Card title="Past runs">
      <Loaded query={query}>
        {({ runs }) => (
          <Table
            rows={runs}
            paging={paging}
            keyOf={({ id }) => id}
            fill="Detail"
            empty="It has not run yet."
            columns={{
              Started: ({ started_at }) => <Time of={started_at} />,
              Status: ({ status }) => <Badge>{status}</Badge>,
              "Started by": ({ trigger }) => TRIGGERS[trigger],
              Agent: ({ agent }) => agent,
              Took: ({ started_at, ended_at }) =>
                duration(ended_at ? Date.parse(ended_at) - Date.parse(started_at) : null),
              Detail: ({ detail }) => detail,
            }}
            actions={({ conversation_id, approval_ids: [held] }) => (
              <>
                {held && can("approvals.show") && <a href={href("approvals", held)}>Held call</a>}
                {conversation_id && can("sessions.messages") && (
                  <a href={href("conversations", conversation_id)}>Conversation</a>
                )}
              </>
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}

/** The time on a clock in the schedule's zone, from `2027-07-01T07:00:00+02:00[Europe/Paris]`. */
const wallTime = (time: string): string =>
  new Date(`${time.slice(0, 19)}Z`).toLocaleString("en-GB", {
    timeZone: "UTC",
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  });

function Details({ of: schedule }: { of: Row }): ReactNode {
  const { agent, skill, message, next_run, next_runs, timezone } = schedule;
  return (
    <div className="columns">
      <Card title="Settings">
        <Facts
          of={{
            When: <code>{schedule.schedule}</code>,
            "Time zone": timezone,
            Agent: agent,
            Skill: skill && (can("skills.get") ? <a href={href("skills", agent, skill)}>{skill}</a> : skill),
            Message: message && <span className="prose">{message}</span>,
            Channel: schedule.channel,
            Conversation: MODES[schedule.session_mode],
            "Permission tier": schedule.session_tier,
            Tags: schedule.tags.join(", "),
            Owner: schedule.owner,
            "Paused by": schedule.paused_by,
          }}
        />
      </Card>
      <Card title="Next runs" about={next_run ? `In ${timezone}` : "None is planned."}>
        {next_run && (
          <div>
            {next_runs.map((time) => (
              <div key={time}>{wallTime(time)}</div>
            ))}
          </div>
        )}
      </Card>
    </div>
  );
}

function Controls({ of: schedule }: { of: Row }): ReactNode {
  const { name, source, enabled, paused_by } = schedule;
  return (
    <>
      <EditAndDelete
        of="schedules"
        which={{ name }}
        current={schedule}
        fields={EDITED_FIELDS}
        about="You become its owner, and it runs only while your key works."
        consequences={<p>Its list of runs goes with it. Their conversations, costs and audit events stay.</p>}
        onDeleted={() => go("schedules")}
      />
      {/* One that postern.toml disables can be enabled only there. */}
      {(source === "api" || enabled || paused_by) && (
        <Action operation="schedules.update" input={{ name, enabled: !enabled }}>
          {enabled ? "Pause" : "Enable"}
        </Action>
      )}
      <FormButton
        operation="schedules.try"
        fixed={{ name }}
        about="Runs it once with a real model, but runs no tool that writes."
        submit="Try it"
        result={trialResult}
      >
        Try
      </FormButton>
      <Action operation="schedules.run" input={{ name }} kind="primary">
        Run now
      </Action>
    </>
  );
}

export function Schedule({ name }: { name: string }): ReactNode {
  const query = useRead("schedules.list", {}, LIVE);
  const schedule = query.data?.schedules.find((each) => each.name === name);
  return (
    <Page
      title={name}
      badge={schedule && <Badge>{schedule.enabled ? "active" : "paused"}</Badge>}
      actions={schedule && <Controls of={schedule} />}
    >
      <Loaded query={query}>
        {() =>
          schedule ? (
            <>
              <Details of={schedule} />
              <Runs name={name} />
            </>
          ) : (
            <Card>
              <Empty>There is no such schedule.</Empty>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
