import { type ReactNode, useEffect, useState } from "react";
import type { OutputOf } from "../../api";
import { duration } from "../../format";
import { can } from "../../queries";
import { href, navigate, useAddress, withParams } from "../../route";
import { Arguments } from "../../ui/arguments";
import { Badge } from "../../ui/badge";
import { Dialog } from "../../ui/dialog";
import { Select, useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Warnings } from "../../ui/notice";
import { Card, Facts, Page } from "../../ui/page";
import { type Paging, usePagedRead } from "../../ui/paging";
import { Table } from "../../ui/table";

type AuditEvent = OutputOf<"audit.events">["events"][number];

const FILTERS = {
  category: [
    "tool_call",
    "prompt",
    "resource",
    "llm",
    "schedule",
    "approval",
    "admin",
    "auth",
    "network",
  ] satisfies AuditEvent["category"][],
  status: ["ok", "error", "denied", "held", "cancelled", "input_required", "unknown"] satisfies AuditEvent["status"][],
  source: ["mcp", "rest", "cli", "library", "agent", "schedule", "eval"] satisfies AuditEvent["source"][],
  since: ["1h", "today", "24h", "7d", "30d"],
};
const when = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

function Detail({ event, onClose }: { event: AuditEvent; onClose(): void }): ReactNode {
  const { id, at, name, status, category, actor, source, server, agent, context, detail, duration_ms } = event;
  return (
    <Dialog title={name} onClose={onClose}>
      <Facts
        of={{
          Event: `${id}, ${category}`,
          At: at,
          Status: <Badge>{status}</Badge>,
          Actor: actor,
          Person: event.person,
          Groups: event.groups.join(", "),
          Through: source,
          Server: server,
          Agent: agent,
          Context: context,
          Took: duration_ms !== null && duration(duration_ms),
          Detail: detail,
        }}
      />
      {event.arguments && <Arguments of={event.arguments} />}
    </Dialog>
  );
}

export function Audit(): ReactNode {
  const [search, box] = useSearchBox("Search names, actors and arguments");
  const [chosen, choose] = useAddress<string>({ category: "", status: "", source: "", since: "" });
  const [live, setLive] = useState(true);
  const [opened, open] = useState<AuditEvent>();
  const [unblind, setUnblind] = useState(false);
  const filter = {
    ...Object.fromEntries(Object.entries(chosen).filter(([, value]) => value)),
    search: search || undefined,
    unblind: unblind || undefined,
  };
  // Leaving the first page fixes `until`, so that new events don't shift the offsets.
  const [{ until, page }, setAddress] = useAddress({ until: "", page: "1" });
  const isFirst = page === "1";
  const [query, paging] = usePagedRead(
    "audit.events",
    { ...filter, until: (!isFirst && until) || undefined },
    { every: live && isFirst && 2000 },
  );
  const turnTo: Paging["turnTo"] = (offset, options) => {
    const [newest] = isFirst ? (query.data?.events ?? []) : [];
    if (newest) setAddress({ until: new Date(Date.parse(newest.at) + 1).toISOString() }, { replace: true });
    paging.turnTo(offset, options);
  };

  return (
    <Page
      title="Audit"
      about="Every call, refusal and change."
      actions={
        <>
          {can("eval.verdict") && (
            <label className="check">
              <input type="checkbox" checked={unblind} onChange={() => setUnblind(!unblind)} /> Unblind evals
            </label>
          )}
          <label className="check">
            <input type="checkbox" checked={live} onChange={() => setLive(!live)} /> Live
          </label>
        </>
      }
    >
      <Card>
        <div className="row">
          {box}
          {Object.entries(FILTERS).map(([name, values]) => (
            <Select
              key={name}
              label={name}
              value={chosen[name] ?? ""}
              options={values}
              any={name === "since" ? "Any time" : `Any ${name}`}
              onChange={(value) => choose({ [name]: value })}
            />
          ))}
        </div>
        <Loaded query={query}>
          {({ events, warnings }) => (
            <>
              <Warnings of={warnings} />
              <Table
                rows={events}
                paging={{ ...paging, turnTo }}
                keyOf={({ id }) => id}
                fill="Detail"
                empty="No events match."
                columns={{
                  Time: ({ at }) => <span className="muted">{when.format(new Date(at))}</span>,
                  Name: (event) => (
                    <button type="button" className="link" onClick={() => open(event)}>
                      {event.name}
                    </button>
                  ),
                  Status: ({ status }) => <Badge>{status}</Badge>,
                  Actor: ({ actor }) => actor ?? "–",
                  Through: ({ source }) => source,
                  Took: ({ duration_ms }) => duration(duration_ms),
                  Detail: (event) => event.detail ?? event.arguments,
                }}
              />
            </>
          )}
        </Loaded>
      </Card>
      {opened && <Detail event={opened} onClose={() => open(undefined)} />}
    </Page>
  );
}

/** An address of the form `#/audit/SEARCH`. */
export function AuditSearch({ search }: { search: string }): ReactNode {
  useEffect(() => navigate(withParams(href("audit"), { q: search }), { replace: true }), [search]);
  return null;
}
