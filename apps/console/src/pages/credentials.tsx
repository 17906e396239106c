import type { ReactNode } from "react";
import { useRead } from "../queries";
import { Action } from "../ui/action";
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
                Secret: ({ value_env, value_file }) => (value_env ? `$${value_env}` : (value_file ?? "stored")),
                Hosts: ({ hosts }) => hosts?.join(", ") || "functions only",
                "Used by": ({ used_by }) => used_by.join(", ") || "–",
              }}
              actions={(row) => (
                <>
                  <FormButton
                    operation="credentials.update"
                    fixed={{ name: row.name }}
                    current={row}
                    first={["value", "hosts"]}
                  >
                    Edit
                  </FormButton>
                  <Action
                    operation="credentials.delete"
                    input={{ name: row.name }}
                    kind="danger"
                    confirm={`Delete "${row.name}"?`}
                  >
                    Delete
                  </Action>
                </>
              )}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
