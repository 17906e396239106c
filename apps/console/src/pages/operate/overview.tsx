import { type ReactNode, useState } from "react";
import { count, counted, dollars, duration, spend } from "../../format";
import { caller, can, useRead } from "../../queries";
import { href, useAddress, withParams } from "../../route";
import { Button } from "../../ui/button";
import { Select } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Notice, Warnings } from "../../ui/notice";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { ServerTable } from "../catalogue/servers";
import { PERIODS } from "./audit-filters";
import { Chart } from "./chart";
import { FirstSteps } from "./first-steps";

const BUSIEST = 8;
/** Set in the browser's storage once the first steps are closed, so that they don't open by themselves again. */
const STEPS_CLOSED = "first-steps-closed";

/** Whether no client has connected yet. The key that is signed in here does not count. */
function useIsNew(): boolean {
  const keys = useRead("keys.list", {}, { every: false }).data;
  const clients = useRead("authorizations.list", {}, { every: false }).data;
  return clients?.length === 0 && !!keys?.every(({ name, last_used_at }) => !last_used_at || name === caller()?.name);
}

function HeldCalls(): ReactNode {
  const held = useRead("approvals.list", { limit: 1 }, { every: false }).data?.total;
  return (
    !!held && (
      <Notice tone="warn">
        <a href={href("approvals")}>{counted(held, "calls")}</a> {held === 1 ? "is" : "are"} waiting for approval.
      </Notice>
    )
  );
}

export function Overview(): ReactNode {
  const [{ since, client }, setAddress] = useAddress({ since: "24h", client: "" });
  const status = useRead("status", {}).data;
  // Refreshed rarely, since this query scans every call in the period.
  const every = since.endsWith("h") ? 30_000 : 600_000;
  const telemetry = useRead("audit.telemetry", { since, slots: 24 }, { every });
  const costs = useRead("costs.summary", { since, slots: 24, group_by: "" }, { every }).data;
  // Once open, the steps stay until they are finished, since the last of them shows that a client has connected.
  const [guiding, setGuiding] = useState<boolean>();
  const isNew = useIsNew() && !localStorage.getItem(STEPS_CLOSED);
  if (guiding === undefined && (isNew || client) && can("keys.create")) setGuiding(true);
  const isBlank = guiding && !telemetry.data?.total.calls && !costs?.known_cost_usd;
  const events = (name: string, total: number, status?: string): ReactNode =>
    total > 0 && can("audit.events") ? (
      <a href={withParams(href("audit"), { name, category: "tool_call", status, since })}>{count(total)}</a>
    ) : (
      count(total)
    );

  return (
    <Page
      title="Overview"
      about={
        status && (
          <>
            Serving MCP at <code>{status.url}/mcp</code>
          </>
        )
      }
      actions={
        <>
          {can("audit.telemetry") && !isBlank && (
            <Select label="Period" value={since} options={PERIODS} onChange={(since) => setAddress({ since })} />
          )}
          {can("keys.create") && !guiding && <Button onClick={() => setGuiding(true)}>Connect a client</Button>}
        </>
      }
    >
      <HeldCalls />
      {guiding && status && (
        <FirstSteps
          status={status}
          onClose={() => {
            localStorage.setItem(STEPS_CLOSED, "true");
            setGuiding(false);
            setAddress({ client: "" }, { replace: true });
          }}
        />
      )}
      <Warnings of={costs?.warnings} />
      <Loaded query={telemetry}>
        {({ total, by_time = [] }) =>
          !isBlank && (
            <div className="charts">
              <Chart
                title="Calls"
                headline={count(total.calls)}
                format={count}
                points={by_time.map(({ at, calls }) => ({ at, value: calls }))}
              />
              <Chart
                title="Errors"
                tone="bad"
                headline={count(total.failures)}
                format={count}
                points={by_time.map(({ at, failures }) => ({ at, value: failures }))}
              />
              <Chart
                title="Latency, p95"
                headline={duration(total.p95_ms)}
                format={duration}
                points={by_time.map(({ at, p95_ms }) => ({ at, value: p95_ms }))}
              />
              {costs && (
                <Chart
                  title="Model spend"
                  headline={spend(costs)}
                  format={dollars}
                  points={(costs.by_time ?? []).map(({ at, known_cost_usd }) => ({ at, value: known_cost_usd }))}
                />
              )}
            </div>
          )
        }
      </Loaded>
      {can("servers.list") && !(guiding && status?.servers === 0) && (
        <Card title="Servers">
          <ServerTable />
        </Card>
      )}
      {telemetry.data && !isBlank && (
        <Card
          title="Busiest tools"
          about={telemetry.data.by_tool.length > BUSIEST && `The ${BUSIEST} with the most calls.`}
        >
          <Table
            rows={telemetry.data.by_tool.slice(0, BUSIEST)}
            paging={false}
            keyOf={({ name }) => name}
            fill="Tool"
            empty="No calls in this period."
            columns={{
              Tool: ({ name }) => <a href={href("tools", name)}>{name}</a>,
              Calls: ({ name, calls }) => events(name, calls),
              Errors: ({ name, failures }) => events(name, failures, "error"),
              Refused: ({ name, denials }) => events(name, denials, "denied,held"),
              Median: ({ p50_ms }) => duration(p50_ms),
              p95: ({ p95_ms }) => duration(p95_ms),
            }}
          />
        </Card>
      )}
    </Page>
  );
}
