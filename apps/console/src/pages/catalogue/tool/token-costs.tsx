import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { count, counted, percent } from "../../../format";
import { useRead } from "../../../queries";
import { href } from "../../../route";
import { Loaded } from "../../../ui/loaded";
import { Card } from "../../../ui/page";
import { usePaging } from "../../../ui/paging";
import { Table } from "../../../ui/table";
import { ToolLink } from "./tool-table";

type Costs = OutputOf<"tools.tokens">;

const sourcesIn = ({ servers, toolkits, virtual_servers }: Costs) =>
  [
    ...servers.map((each) => ({ ...each, kind: "server", address: href("servers", each.name) })),
    ...toolkits.map((each) => ({ ...each, kind: "toolkit", address: href("toolkits", each.name) })),
    ...virtual_servers.map((each) => ({ ...each, kind: "virtual server", address: href("virtual-servers") })),
  ].toSorted((a, b) => b.tokens - a.tokens);

function shareOf(tokens: number, total: number): string {
  if (total === 0) return percent(null);
  return tokens > 0 && tokens / total < 0.001 ? "under 0.1%" : percent(tokens / total);
}

export function TokenCosts(): ReactNode {
  const paging = usePaging("page", 25);
  const query = useRead("tools.tokens", { limit: paging.size, offset: paging.offset }, { every: 60_000, keep: true });
  return (
    <>
      {query.isLoading && <p className="muted">Counting the tokens of every tool…</p>}
      <Loaded query={query}>
        {(costs) => (
          <>
            <Card
              title={`${counted(costs.total.tokens, "tokens")} for ${counted(costs.total.tools, "tools")}`}
              about={`A model is sent its tool list in every round. To shrink it, switch tools off, override long descriptions, or use a virtual server that searches. Counted with ${costs.encoding}.`}
            >
              <Table
                rows={sourcesIn(costs)}
                keyOf={({ kind, name }) => `${kind} ${name}`}
                fill="Source"
                empty="No servers or toolkits have tools."
                columns={{
                  Source: ({ name, kind, address }) => (
                    <>
                      <a href={address}>{name}</a> <small>{kind}</small>
                    </>
                  ),
                  Tools: ({ tools }) => count(tools),
                  Tokens: ({ tokens }) => count(tokens),
                  "Of the whole": ({ tokens }) => shareOf(tokens, costs.total.tokens),
                }}
              />
            </Card>
            <Card title="Costliest tools">
              <Table
                rows={costs.tools}
                paging={{ ...paging, total: costs.total.tools }}
                keyOf={({ name }) => name}
                fill="Tool"
                empty="No tools yet."
                columns={{ Tool: ({ name }) => <ToolLink name={name} />, Tokens: ({ tokens }) => count(tokens) }}
              />
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
