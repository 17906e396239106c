import type { ReactNode } from "react";
import { count, counted, spend } from "../../format";
import { can, useRead } from "../../queries";
import { go, href, navigate, withParams } from "../../route";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { Button } from "../../ui/button";
import { Loaded } from "../../ui/loaded";
import { Warnings } from "../../ui/notice";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Chat } from "./chat/chat";

export function Agents(): ReactNode {
  const agents = useRead("agents.list", {});
  const costs = useRead("costs.summary", { since: "30d" }, { every: 60_000 }).data;
  const channels = useRead("channels.list", {}).data?.channels ?? [];
  if (!can("agents.list")) return <Chat agent="default" />;
  return (
    <Page title="Agents" about="Models that call tools through the gateway. They are declared in postern.toml.">
      <Card>
        <Loaded query={agents}>
          {({ agents: rows }) => (
            <Table
              rows={rows}
              keyOf={({ name }) => name}
              fill="Model"
              empty="This key may use no agent."
              columns={{
                Agent: ({ name }) => <a href={href("agents", name)}>{name}</a>,
                Tier: ({ permission_tier }) => <Badge>{permission_tier}</Badge>,
                Model: ({ provider, model }) =>
                  model ? `${model} at ${provider}` : "None yet. Set its llm_model in postern.toml.",
                Supervisor: ({ supervisor }) => supervisor ?? "–",
              }}
              actions={({ name }) => (
                <>
                  {can("sessions.list") && (
                    <Button onClick={() => navigate(withParams(href("conversations"), { agent: name }))}>
                      Conversations
                    </Button>
                  )}
                  {can("skills.list") && <Button onClick={() => go("skills", name)}>Skills</Button>}
                  {can("chat") && <Button onClick={() => go("agents", name)}>Chat</Button>}
                </>
              )}
            />
          )}
        </Loaded>
      </Card>
      {channels.length > 0 && (
        <Card title="Channels">
          <Table
            rows={channels}
            keyOf={({ name }) => name}
            fill="Last error"
            empty=""
            columns={{
              Channel: ({ name }) => name,
              Agent: ({ agent }) => agent,
              Delivery: ({ delivery }) => delivery ?? "–",
              Pending: ({ pending }) => pending,
              Failed: ({ failed }) => failed,
              "Last error": ({ last_error }) => last_error ?? "–",
            }}
            actions={({ name, failed }) =>
              failed > 0 && (
                <Action operation="channels.retry" input={{ name }}>
                  Retry
                </Action>
              )
            }
          />
        </Card>
      )}
      {costs && (
        <Card
          title="Spend in the last 30 days"
          about={costs.calls > 0 && `${counted(costs.calls, "requests")}, cost ${spend(costs)}`}
        >
          <Warnings of={costs.warnings} />
          <Table
            rows={costs.groups}
            keyOf={({ agent, model, schedule }) => `${agent} ${model} ${schedule}`}
            fill="Schedule"
            empty="No model has been called."
            columns={{
              Model: ({ model }) => model,
              Agent: ({ agent }) => agent,
              Schedule: ({ schedule }) => schedule ?? "–",
              Requests: ({ calls }) => count(calls),
              "Tokens in": ({ input_tokens }) => count(input_tokens),
              Cached: ({ cached_tokens }) => count(cached_tokens),
              "Tokens out": ({ output_tokens }) => count(output_tokens),
              Cost: spend,
            }}
          />
        </Card>
      )}
    </Page>
  );
}
