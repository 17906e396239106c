import { AppWindow } from "lucide-react";
import type { ReactNode } from "react";
import { mentions } from "../../mentions";
import { can, useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Tabs } from "../../ui/tabs";
import { Time } from "../../ui/time";
import { AccessSummary, AuditLink } from "./access-facts";
import { Invitations, Invite } from "./invitations";
import { TimeOrNever } from "./keys";
import { whyAddress } from "./tool-access";

function Authorizations({ search }: { search: string }): ReactNode {
  const none = (
    <Empty icon={AppWindow} title="No client has signed in.">
      Give a client <code>{new URL("mcp", location.href).href}</code>, and it opens a page on which you let it in.
    </Empty>
  );
  return (
    <Card>
      <Loaded query={useRead("authorizations.list", {})}>
        {(rows) => (
          <Table
            rows={rows.filter(({ client, person, endpoint }) => mentions(search, client, person, endpoint))}
            keyOf={({ id }) => id}
            fill="Access"
            empty={rows.length > 0 ? "No client matches." : none}
            columns={{
              Client: ({ id, client, endpoint }) => (
                <>
                  {can("why") ? <a href={whyAddress(id)}>{client}</a> : client} <small>at {endpoint}</small>
                </>
              ),
              Status: ({ status, expires_at }) => <Badge until={expires_at}>{status}</Badge>,
              Person: ({ person }) => <AuditLink by={{ person }}>{person}</AuditLink>,
              Access: ({ scopes, tools }) => (
                <>
                  {scopes.includes("tools:call") && !tools && "All their tools "}
                  <AccessSummary scopes={scopes} tools={tools ?? []} />
                </>
              ),
              "Signed in": ({ created_at }) => <Time of={created_at} />,
              "Last used": ({ last_used_at }) => <TimeOrNever of={last_used_at} />,
            }}
            actions={({ id, client, person }) => (
              <Action
                operation="authorizations.revoke"
                input={{ id }}
                kind="danger"
                confirm={`Sign "${client}" out for ${person}?`}
                consequences={<p>It stops working at once. They can sign it in again.</p>}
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
  const [search, searchBox] = useSearchBox("Search clients and people");
  const searched = (list: ReactNode): ReactNode => (
    <>
      <div className="row">{searchBox}</div>
      {list}
    </>
  );
  return (
    <Page
      title="Clients"
      about="The clients that people have signed in. A client's name is its own claim."
      actions={<Invite />}
    >
      <Tabs
        of={{
          clients: { title: "Signed in", content: searched(<Authorizations search={search} />) },
          invitations: can("invitations.list") && {
            title: "Invited people",
            content: searched(<Invitations search={search} />),
          },
        }}
      />
    </Page>
  );
}
