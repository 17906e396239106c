import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../api";
import { FormButton } from "../../forms/form-button";
import { useRead } from "../../queries";
import { href } from "../../route";
import { Action } from "../../ui/action";
import { Arguments } from "../../ui/arguments";
import { Badge, Badges } from "../../ui/badge";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Facts, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { toast } from "../../ui/toast";
import { ScriptCalls, type Terms } from "./script-calls";

const callerOf = ({ caller, client }: { caller: string; client: string | null }): string =>
  client ? `${caller} in “${client}”` : caller;

const LIVE = { every: 2000 };

function HeldCall({ approval }: { approval: OutputOf<"approvals.show"> }): ReactNode {
  const { id, status, tool, source, effects, held_because, decided_by, reason } = approval;
  const [terms, setTerms] = useState<Terms>({});
  return (
    <Card title={tool} actions={<Badge until={status === "pending" ? approval.expires_at : null}>{status}</Badge>}>
      <Facts
        of={{
          Caller: (
            <>
              {callerOf(approval)}, by {source}, <Time of={approval.created_at} />
            </>
          ),
          "Held because": held_because,
          Effects: <Badges of={effects} />,
          Expires: status === "pending" && <Time of={approval.expires_at} />,
          "Decided by": decided_by,
          Reason: reason,
        }}
      />
      {approval.script_id ? (
        <ScriptCalls approval={approval} terms={terms} onChange={setTerms} />
      ) : (
        <Arguments of={approval.arguments} />
      )}
      {status === "pending" && (
        <div className="row decide">
          {terms.calls?.length !== 0 && (
            <Action
              operation="approvals.approve"
              input={{ id, ...terms }}
              kind="primary"
              onDone={() => toast(`Approved ${tool}.`, "good")}
            >
              {terms.calls ? `Approve ${terms.calls.length} of them` : "Approve"}
            </Action>
          )}
          <FormButton operation="approvals.deny" fixed={{ id }} kind="danger" submit="Deny the call">
            Deny
          </FormButton>
        </div>
      )}
    </Card>
  );
}

export function LiveApproval({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRead("approvals.show", { id }, LIVE)}>{(approval) => <HeldCall approval={approval} />}</Loaded>
  );
}

export function Approval({ id }: { id: string }): ReactNode {
  return (
    <Page title="Approval" about={<code>{id}</code>}>
      <LiveApproval id={id} />
    </Page>
  );
}

const ACTION_TONES = { deny: "bad", hold: "warn", approve: "good" } as const;

function Rules(): ReactNode {
  return (
    <Card
      title="Rules"
      actions={
        <FormButton operation="rules.add" fields={{ action: {}, caller: {}, tools: {}, when: {}, reason: {} }}>
          New rule
        </FormButton>
      }
    >
      <Loaded query={useRead("rules.list", {})}>
        {(rules) => (
          <Table
            rows={rules}
            keyOf={({ id }) => id}
            fill="Reason"
            empty="No rule approves, holds or denies calls."
            columns={{
              Id: ({ id }) => <code>{id}</code>,
              Action: ({ action }) => <Badge tone={ACTION_TONES[action]}>{action}</Badge>,
              Caller: ({ caller }) => caller,
              Tools: ({ tools }) => tools.join(", "),
              When: ({ when }) => (when ? <code>{when}</code> : "always"),
              Reason: ({ reason }) => reason ?? "–",
              Ends: ({ expires_at }) => <Time of={expires_at} />,
            }}
            actions={({ id, source }) =>
              source === "api" ? (
                <Action operation="rules.remove" input={{ id }} kind="danger">
                  Remove
                </Action>
              ) : (
                <small>in postern.toml</small>
              )
            }
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Approvals(): ReactNode {
  const recent = useRead("approvals.list", { status: "all", limit: 25 });
  return (
    <Page title="Approvals" about="Calls that wait for a person. An approval covers these exact arguments, once.">
      <Loaded query={useRead("approvals.list", {}, LIVE)}>
        {({ approvals }) =>
          approvals.length === 0 ? (
            <Card>
              <Empty>Nothing is waiting.</Empty>
            </Card>
          ) : (
            // Oldest first, so that a new approval never shifts the button that is about to be clicked.
            approvals
              .toSorted((a, b) => a.created_at.localeCompare(b.created_at))
              .map((approval) => <HeldCall key={approval.id} approval={approval} />)
          )
        }
      </Loaded>
      <Card title="Recently decided">
        <Loaded query={recent}>
          {({ approvals }) => (
            <Table
              rows={approvals.filter(({ status }) => status !== "pending")}
              keyOf={({ id }) => id}
              fill="Tool"
              empty="None yet."
              columns={{
                Tool: ({ id, tool }) => <a href={href("approvals", id)}>{tool}</a>,
                Status: ({ status }) => <Badge>{status}</Badge>,
                Caller: callerOf,
                "Decided by": ({ decided_by }) => decided_by ?? "–",
                Asked: ({ created_at }) => <Time of={created_at} />,
              }}
            />
          )}
        </Loaded>
      </Card>
      <Rules />
    </Page>
  );
}
