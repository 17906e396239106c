import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useClock } from "../../clock";
import { counted } from "../../format";
import { useRead } from "../../queries";
import { href, withParams } from "../../route";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Page } from "../../ui/page";
import { Pager, usePagedRead } from "../../ui/paging";
import { Table } from "../../ui/table";
import { Tabs } from "../../ui/tabs";
import { Time } from "../../ui/time";
import { ApprovalStatus, callerOf, HeldCall, TakeBack } from "./held-call";

const LIVE = { every: 2000 };

export function LiveApproval({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRead("approvals.show", { id }, LIVE)}>
      {(approval) => <HeldCall key={id} approval={approval} />}
    </Loaded>
  );
}

export function Approval({ id }: { id: string }): ReactNode {
  return (
    <Page title="Approval" about={<code>{id}</code>}>
      <LiveApproval id={id} />
    </Page>
  );
}

function Waiting(): ReactNode {
  // Oldest first, so that a new call never shifts the button that is about to be clicked.
  const [query, paging] = usePagedRead("approvals.list", { oldest_first: true }, { ...LIVE, size: 20 });
  return (
    <Loaded query={query}>
      {({ approvals, total }) => (
        <div className="stack queue">
          {total === 0 && (
            <Card>
              <Empty icon={ShieldCheck} title="Nothing is waiting.">
                A call waits here if its tool is marked as dangerous, or if its key or a rule says so.
              </Empty>
            </Card>
          )}
          {approvals.map((approval) => (
            <HeldCall key={approval.id} approval={approval} />
          ))}
          <Pager paging={paging} shown={approvals.length} />
        </div>
      )}
    </Loaded>
  );
}

function Decided(): ReactNode {
  const [query, paging] = usePagedRead("approvals.list", { status: "decided" }, { size: 25 });
  return (
    <Card>
      <Loaded query={query}>
        {({ approvals }) => (
          <Table
            rows={approvals}
            paging={paging}
            keyOf={({ id }) => id}
            fill="Reason"
            empty="No call has been decided yet."
            columns={{
              Tool: ({ id, tool }) => <a href={href("approvals", id)}>{tool}</a>,
              Status: (approval) => <ApprovalStatus approval={approval} />,
              Caller: callerOf,
              "Decided by": ({ decided_by }) => decided_by,
              When: ({ decided_at, created_at }) => <Time of={decided_at ?? created_at} />,
              Reason: ({ reason }) => reason,
            }}
            actions={(approval) => <TakeBack approval={approval} />}
          />
        )}
      </Loaded>
    </Card>
  );
}

function ApprovingRules(): ReactNode {
  const rules = useRead("rules.list", {}).data;
  const approving = useClock(
    () =>
      rules?.filter(
        ({ action, expires_at }) => action === "approve" && (!expires_at || Date.parse(expires_at) > Date.now()),
      ).length,
  );
  if (approving === undefined) return null;
  if (approving === 0) return "No rule approves a call without asking.";
  return (
    <>
      <a href={withParams(href("rules"), { action: "approve" })}>{counted(approving, "rules")}</a>{" "}
      {approving === 1 ? "approves" : "approve"} calls without asking.
    </>
  );
}

export function Approvals(): ReactNode {
  const waiting = useRead("approvals.list", { limit: 1 }, { every: false }).data?.total;
  return (
    <Page
      title="Approvals"
      about={
        <>
          An approval covers one call, with exactly its arguments. <ApprovingRules />
        </>
      }
    >
      <Tabs
        of={{
          waiting: { title: "Waiting", count: waiting, content: <Waiting /> },
          decided: { title: "Recently decided", content: <Decided /> },
        }}
      />
    </Page>
  );
}
