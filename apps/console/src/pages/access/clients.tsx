import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { FormButton } from "../../forms/form-button";
import { can, useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { CopyBlock } from "../../ui/code";
import { Loaded } from "../../ui/loaded";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Tabs } from "../../ui/tabs";
import { Time } from "../../ui/time";

function invited({ person, invitation, url }: OutputOf<"invitations.create">): ReactNode {
  return (
    <CopyBlock
      title={`Send this to ${person}. It works once, and is shown only now.`}
      text={url ?? invitation}
      copy="Copy invitation"
    />
  );
}

function Invitations(): ReactNode {
  return (
    <Card>
      <Loaded query={useRead("invitations.list", {})}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={({ person }) => person}
            fill="Groups"
            empty="Nobody has been invited."
            columns={{
              Person: ({ person }) => person,
              Groups: ({ groups }) => groups.join(", "),
              Accepted: ({ accepted_at }) => (accepted_at ? <Time of={accepted_at} /> : "not yet"),
              "Invitation expires": ({ open_until }) => (open_until ? <Time of={open_until} /> : "–"),
            }}
            actions={({ person }) => (
              <Action
                operation="invitations.revoke"
                input={{ person }}
                kind="danger"
                confirm={`End the access of "${person}"? Their clients stop working at once.`}
              >
                Revoke
              </Action>
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Authorizations(): ReactNode {
  return (
    <Card>
      <Loaded query={useRead("authorizations.list", {})}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={({ id }) => id}
            fill="Has"
            empty="No client has signed in. Give one the gateway's MCP URL."
            columns={{
              Client: ({ client, status }) => (
                <>
                  {client} {status === "suspended" && <Badge>suspended</Badge>}
                </>
              ),
              Person: ({ person }) => person,
              Endpoint: ({ endpoint }) => endpoint,
              Has: ({ scopes, tools }) =>
                scopes.flatMap((scope) => (scope === "tools:call" ? (tools ?? "all their tools") : scope)).join(", "),
              "Last used": ({ last_used_at }) => (last_used_at ? <Time of={last_used_at} /> : "never"),
            }}
            actions={({ id, client, person }) => (
              <Action
                operation="authorizations.revoke"
                input={{ id }}
                kind="danger"
                confirm={`Sign "${client}" out for ${person}? It stops working at once.`}
              >
                Revoke
              </Action>
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Clients(): ReactNode {
  const invite = (
    <FormButton
      operation="invitations.create"
      kind="primary"
      fields={{ person: {}, groups: {} }}
      submit="Invite"
      secret={invited}
    >
      Invite a person
    </FormButton>
  );
  return (
    <Page
      title="Clients"
      about="The clients that people have signed in. A client's name is its own claim."
      actions={invite}
    >
      <Tabs
        of={{
          clients: { title: "Signed in", content: <Authorizations /> },
          invitations: can("invitations.list") && { title: "Invited people", content: <Invitations /> },
        }}
      />
    </Page>
  );
}
