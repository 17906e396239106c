import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../api";
import { FormButton } from "../../forms/form-button";
import { href } from "../../route";
import { Action } from "../../ui/action";
import { Arguments } from "../../ui/arguments";
import { Badge, Badges } from "../../ui/badge";
import { Card, Facts } from "../../ui/page";
import { Time } from "../../ui/time";
import { toast } from "../../ui/toast";
import { RuleFromCall } from "./rule-forms";
import { ScriptCalls, type Terms } from "./script-calls";

type Shown = { approval: OutputOf<"approvals.show"> };

export const callerOf = ({ caller, client }: Shown["approval"]): string =>
  client ? `${caller} in “${client}”` : caller;

const mayRun = ({ status }: Shown["approval"]): boolean => status === "pending" || status === "approved";

export function ApprovalStatus({ approval }: Shown): ReactNode {
  return <Badge until={mayRun(approval) ? approval.expires_at : null}>{approval.status}</Badge>;
}

/** For an approval that its caller has not used yet. */
export function TakeBack({ approval: { id, status, tool } }: Shown): ReactNode {
  return (
    status === "approved" && (
      <FormButton
        operation="approvals.deny"
        fixed={{ id }}
        title={`Take back the approval of ${tool}`}
        about="The call has not run yet. It will be denied."
        fields={{ reason: { help: "The caller is told this." } }}
        submit="Take it back"
        danger
      >
        Take back
      </FormButton>
    )
  );
}

export function HeldCall({ approval }: Shown): ReactNode {
  const { id, status, tool, effects, held_because, decided_by, reason } = approval;
  const [terms, setTerms] = useState<Terms>({});
  return (
    <Card
      title={
        <a className="title-link" href={href("approvals", id)}>
          {tool}
        </a>
      }
      about={
        <>
          Asked by <strong>{callerOf(approval)}</strong> <Time of={approval.created_at} />
        </>
      }
      actions={<ApprovalStatus approval={approval} />}
    >
      <Facts
        of={{
          "Held because": held_because,
          Effects: effects.length > 0 && <Badges of={effects} />,
          Expires: mayRun(approval) && <Time of={approval.expires_at} />,
          "Decided by": decided_by && (
            <>
              {decided_by} <Time of={approval.decided_at} />
            </>
          ),
          Reason: reason,
        }}
      />
      {approval.script_id ? (
        <ScriptCalls approval={approval} terms={terms} onChange={setTerms} />
      ) : (
        <Arguments of={approval.arguments} />
      )}
      <div className="row decide">
        {status === "pending" && (
          <>
            <Action
              operation="approvals.approve"
              input={{ id, ...terms }}
              kind="primary"
              disabled={terms.calls?.length === 0}
              onDone={() => toast(`Approved ${tool}.`, "good")}
            >
              {terms.calls ? `Approve ${terms.calls.length} of them` : "Approve"}
            </Action>
            <FormButton
              operation="approvals.deny"
              fixed={{ id }}
              kind="danger"
              title={`Deny ${tool}`}
              about={`Asked by ${callerOf(approval)}.`}
              fields={{ reason: { help: "The caller is told this." } }}
              submit="Deny the call"
            >
              Deny
            </FormButton>
          </>
        )}
        <TakeBack approval={approval} />
        <RuleFromCall approval={approval} />
      </div>
    </Card>
  );
}
