import { type ReactNode, useState } from "react";
import { count, dollars, duration, spend } from "../../format";
import { can, useRead } from "../../queries";
import { href, useAddress } from "../../route";
import { Select } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Warnings } from "../../ui/notice";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { ServerTable } from "../catalogue/servers";
import { Chart } from "./chart";
import { FirstSteps } from "./first-steps";

const PERIODS = { "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days" };

export function Overview(): ReactNode {
  const [{ since }, setAddress] = useAddress({ since: "24h" });
  const status = useRead("status", {}).data;
  // Refreshed rarely, since this query scans every call in the period.
  const every = since.endsWith("h") ? 30_000 : 600_000;
  const telemetry = useRead("audit.telemetry", { since, slots: 24 }, { every });
  const costs = useRead("costs.summary", { since, slots: 24, group_by: "" }, { every }).data;
  // The getting-started steps stay until the page is left, since the last one comes after the first key is made.
  const [guiding, setGuiding] = useState(false);
  const clients = useRead("authorizations.list", {}).data;
  if (status?.keys === 0 && clients?.length === 0 && !guiding && can("keys.create")) setGuiding(true);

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
        can("audit.telemetry") && (
          <Select label="Period" value={since} options={PERIODS} onChange={(since) => setAddress({ since })} />
        )
      }
    >
      {guiding && status && <FirstSteps servers={status.servers} url={status.url} />}
      <Warnings of={costs?.warnings} />
      <Loaded query={telemetry}>
        {({ total, by_time = [] }) => (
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
        )}
      </Loaded>
      {can("servers.list") && (
        <Card title="Upstream servers">
          <ServerTable />
        </Card>
      )}
      {telemetry.data && (
        <Card title="Busiest tools">
          <Table
            rows={telemetry.data.by_tool.slice(0, 8)}
            keyOf={({ name }) => name}
            fill="Tool"
            empty="No calls in this period."
            columns={{
              Tool: ({ name }) => <a href={href("tools", name)}>{name}</a>,
              Calls: ({ calls }) => count(calls),
              Errors: ({ failures }) => count(failures),
              Refused: ({ denials }) => count(denials),
              p50: ({ p50_ms }) => duration(p50_ms),
              p95: ({ p95_ms }) => duration(p95_ms),
            }}
          />
        </Card>
      )}
    </Page>
  );
}
