import type { ReactNode } from "react";
import { EditAndDelete } from "../../forms/edit-and-delete";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { Badge } from "../../ui/badge";
import { Loaded } from "../../ui/loaded";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";

export function Credentials(): ReactNode {
  return (
    <Page
      title="Credentials"
      about="Secrets that are added to calls on the way out. They are stored encrypted, and never shown."
      actions={
        <FormButton operation="credentials.create" kind="primary" fields={{ name: {}, type: {}, value: {}, hosts: {} }}>
          New credential
        </FormButton>
      }
    >
      <Card>
        <Loaded query={useRead("credentials.list", {})}>
          {(rows) => (
            <Table
              rows={rows}
              keyOf={({ name }) => name}
              fill="Used by"
              empty="No credentials yet."
              columns={{
                Name: ({ name }) => name,
                Type: ({ type }) => <Badge>{type}</Badge>,
                Secret: ({ value_env, value_file, source }) =>
                  value_env ? `$${value_env}` : (value_file ?? (source === "config" ? "declared" : "stored")),
                Hosts: ({ hosts }) => hosts?.join(", ") || "functions only",
                "Used by": ({ used_by }) => used_by.join(", ") || "–",
              }}
              actions={(row) => (
                <EditAndDelete
                  of="credentials"
                  which={{ name: row.name }}
                  current={row}
                  fields={{ value: {}, hosts: {} }}
                />
              )}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
