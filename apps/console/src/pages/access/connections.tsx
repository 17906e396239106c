import type { ReactNode } from "react";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Loaded } from "../../ui/loaded";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";

export function Connections(): ReactNode {
  const connect = (
    <FormButton
      operation="connections.connect"
      kind="primary"
      submit="Connect"
      result={({ url }) =>
        url ? (
          <p className="prose">
            The person whose account it is goes on at <a href={url}>{url}</a>
          </p>
        ) : (
          <p>Connected.</p>
        )
      }
    >
      Connect an account
    </FormButton>
  );
  return (
    <Page
      title="Connections"
      about="Accounts at upstreams and toolkits: people's own, and servers' shared logins."
      actions={connect}
    >
      <Card>
        <Loaded query={useRead("connections.list", {})}>
          {(rows) => (
            <Table
              rows={rows}
              keyOf={({ target, user }) => `${target} ${user}`}
              fill="Scopes"
              empty="No accounts are connected."
              columns={{
                At: ({ target }) => target,
                Whose: ({ user }) => user ?? "shared",
                By: ({ issuer }) => issuer ?? "personal token",
                Scopes: ({ scope }) => scope ?? "–",
                Connected: ({ connected_at }) => <Time of={connected_at} />,
              }}
              actions={({ target, user }) =>
                user ? (
                  <Action
                    operation="connections.revoke"
                    input={{ target, user }}
                    kind="danger"
                    confirm={`Delete the tokens of "${user}" for "${target}"?`}
                  >
                    Revoke
                  </Action>
                ) : (
                  <Action
                    operation="servers.logout"
                    input={{ id: target }}
                    kind="danger"
                    confirm={`Log out of "${target}"? Its tools stop working.`}
                  >
                    Log out
                  </Action>
                )
              }
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
