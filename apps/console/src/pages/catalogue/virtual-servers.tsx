import type { ReactNode } from "react";
import { EditAndDelete } from "../../forms/edit-and-delete";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { Loaded } from "../../ui/loaded";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";

export function VirtualServers(): ReactNode {
  return (
    <Page
      title="Virtual servers"
      about="A selection of tools at an endpoint of its own. It narrows a key's grants, and never widens them."
      actions={
        <FormButton operation="virtual-servers.create" kind="primary">
          New virtual server
        </FormButton>
      }
    >
      <Card>
        <Loaded query={useRead("virtual-servers.list", {})}>
          {(rows) => (
            <Table
              rows={rows}
              keyOf={({ name }) => name}
              fill="Holds"
              empty="No virtual servers yet."
              columns={{
                Name: ({ name }) => name,
                Endpoint: ({ url }) => <code>{url}</code>,
                Discovery: ({ discovery }) => discovery,
                Holds: ({ toolkits, servers, tools }) => [...servers, ...toolkits, ...tools].join(", "),
              }}
              actions={(row) => (
                <EditAndDelete
                  of="virtual-servers"
                  which={{ name: row.name }}
                  current={row}
                  confirm={`Delete "${row.name}"? Its clients are disconnected.`}
                />
              )}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
