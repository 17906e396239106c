import { MailPlus } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { ExpiryInput } from "../../forms/expiry";
import { textOfItems } from "../../forms/field-values";
import { FormButton } from "../../forms/form-button";
import { mentions } from "../../mentions";
import { useRead } from "../../queries";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { CopyBlock } from "../../ui/code";
import { Loaded } from "../../ui/loaded";
import { Card, Empty } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { AuditLink, GroupLinks } from "./access-facts";

type Invited = OutputOf<"invitations.list">[number];

function invited({ person, invitation, url }: OutputOf<"invitations.create">): ReactNode {
  return (
    <CopyBlock
      title={`Send this to ${person}. It works once, and is shown only now.`}
      text={url ?? invitation}
      copy="Copy invitation"
    />
  );
}

export function Invite({ again }: { again?: Invited }): ReactNode {
  return (
    <FormButton
      operation="invitations.create"
      {...(again ? { fixed: { person: again.person }, title: `Invite ${again.person} again` } : { kind: "primary" })}
      about="They get a link that works once. With it they sign in, and connect clients without a key."
      fields={{
        person: { help: "Their name in the audit log and in rules.", placeholder: "ann@example.com" },
        groups: { help: "They get all that these groups give, and nothing else.", required: true },
        expires: { label: "The link expires", help: "", widget: ExpiryInput, required: true },
      }}
      preset={{ groups: textOfItems(again?.groups ?? []), expires: "7d" }}
      submit="Invite"
      secret={invited}
    >
      {again ? "Invite again" : "Invite a person"}
    </FormButton>
  );
}

export function Invitations({ search }: { search: string }): ReactNode {
  const none = (
    <Empty icon={MailPlus} title="Nobody has been invited.">
      An invited person needs no key, and has what their groups give.
    </Empty>
  );
  return (
    <Card>
      <Loaded query={useRead("invitations.list", {})}>
        {(rows) => (
          <Table
            rows={rows.filter(({ person, groups }) => mentions(search, person, ...groups))}
            keyOf={({ person }) => person}
            fill="Groups"
            empty={rows.length > 0 ? "Nobody matches." : none}
            columns={{
              Person: ({ person }) => <AuditLink by={{ person }}>{person}</AuditLink>,
              Groups: ({ groups }) => <GroupLinks of={groups} />,
              Status: ({ accepted_at, open_until }) =>
                accepted_at ? (
                  <Badge tone="good">accepted</Badge>
                ) : (
                  <Badge until={open_until}>{open_until ? "pending" : "expired"}</Badge>
                ),
              Invited: ({ invited_at }) => <Time of={invited_at} />,
              "Link expires": ({ open_until }) => open_until && <Time of={open_until} />,
            }}
            actions={(row) => (
              <>
                <Invite again={row} />
                <Action
                  operation="invitations.revoke"
                  input={{ person: row.person }}
                  kind="danger"
                  confirm={`End the access of "${row.person}"?`}
                  consequences={<p>Their invitations, browsers and signed-in clients stop working at once.</p>}
                >
                  Revoke
                </Action>
              </>
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}
