import type { ReactNode } from "react";
import { useRead } from "../queries";
import { EditAndDelete } from "../ui/edit-and-delete";
import { Loaded } from "../ui/loaded";
import { FormButton } from "../ui/operation-form";
import { Badge, Card, Page } from "../ui/parts";
import { Table } from "../ui/table";

export function Credentials(): ReactNode {
  return (
    <Page
      title="Credentials"
      about="Secrets that are added to calls on the way out. They are stored encrypted, and never shown."
      actions={
        <FormButton operation="credentials.create" kind="primary" first={["name", "type", "value", "hosts"]}>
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
                <EditAndDelete of="credentials" which={{ name: row.name }} current={row} first={["value", "hosts"]} />
              )}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
