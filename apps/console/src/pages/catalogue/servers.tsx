import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "../../format";
import { useRead } from "../../queries";
import { go, href } from "../../route";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { ImportServers, InstallServer, NewServer } from "./server/add-server";
import { ServerBadge, summaryOf } from "./server/status";

/** The three ways to get a server. */
export function AddServer({ primary, onAdded }: { primary: boolean; onAdded?(id: string): void }): ReactNode {
  return (
    <>
      <ImportServers />
      <InstallServer onAdded={onAdded} />
      <NewServer primary={primary} onAdded={onAdded} />
    </>
  );
}

export function ServerTable(): ReactNode {
  return (
    <Loaded query={useRead("servers.list", {})}>
      {(servers) => (
        <Table
          rows={servers}
          keyOf={({ id }) => id}
          fill="Detail"
          empty={
            <Empty icon={Server} title="No servers yet.">
              Add one by its URL or command, install a package, or import those that your client already has.
            </Empty>
          }
          columns={{
            Server: ({ id, name }) => <a href={href("servers", id)}>{name}</a>,
            Status: (server) => <ServerBadge of={server} />,
            Tools: ({ tool_count }) => count(tool_count),
            Runs: ({ origin, sandbox }) =>
              origin
                ? `at ${new URL(origin).host}`
                : sandbox === "off"
                  ? "here, no sandbox"
                  : `here, ${sandbox} sandbox`,
            Detail: summaryOf,
          }}
        />
      )}
    </Loaded>
  );
}

export function Servers(): ReactNode {
  return (
    <Page
      title="Servers"
      about="The MCP servers behind the gateway."
      actions={<AddServer primary onAdded={(id) => go("servers", id)} />}
    >
      <Card>
        <ServerTable />
      </Card>
    </Page>
  );
}
