import type { ReactNode } from "react";
import { count, switchedOff } from "../../format";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { href } from "../../route";
import { Badge } from "../../ui/badge";
import { Loaded } from "../../ui/loaded";
import { Card, Facts, Page } from "../../ui/page";
import { Table } from "../../ui/table";

export function AddServer({ primary }: { primary: boolean }): ReactNode {
  return (
    <>
      <FormButton
        operation="servers.import"
        fields={{ file: {} }}
        submit="Import"
        result={(servers) => (
          <Facts
            of={Object.fromEntries(servers.map(({ name, result, notes }) => [name, [result, ...notes].join(". ")]))}
          />
        )}
      >
        Import a file
      </FormButton>
      <FormButton
        operation="servers.add"
        kind={primary ? "primary" : undefined}
        fields={{ name: {}, url: {}, command: {}, args: {}, env: {} }}
        submit="Add"
      >
        Add server
      </FormButton>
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
          empty="No servers yet."
          columns={{
            Server: ({ id, name }) => <a href={href("servers", id)}>{name}</a>,
            Status: ({ status }) => <Badge>{status}</Badge>,
            Tools: ({ tool_count }) => count(tool_count),
            Transport: ({ transport }) => transport,
            Protocol: ({ protocol_version }) => protocol_version ?? "–",
            Detail: (server) => switchedOff(server) ?? server.error ?? server.problems[0] ?? server.server_info,
          }}
        />
      )}
    </Loaded>
  );
}

export function Servers(): ReactNode {
  return (
    <Page title="Servers" about="The MCP servers behind the gateway." actions={<AddServer primary />}>
      <Card>
        <ServerTable />
      </Card>
    </Page>
  );
}
