import { Scale } from "lucide-react";
import type { ReactNode } from "react";
import { visible } from "../../exact-json";
import { mentions } from "../../mentions";
import { can, useRead } from "../../queries";
import { useAddress } from "../../route";
import { Action } from "../../ui/action";
import { Badge } from "../../ui/badge";
import { Select, useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Facts, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { EditRule, NewRule, type Rule, RuleAction } from "./rule-forms";

const ACTIONS = { deny: "Deny", hold: "Hold", approve: "Approve" };

const ONCE_REMOVED = {
  deny: "The calls that it denies may run again, waiting ones too.",
  hold: "The calls that it holds will run without a person, waiting ones too, unless something else holds them.",
  approve: "The calls that it approves will wait for a person again.",
};

function RuleButtons({ rule }: { rule: Rule }): ReactNode {
  const { id, source, action, caller, tools, when } = rule;
  if (source === "config") return <small>in postern.toml</small>;
  return (
    <>
      <EditRule rule={rule} />
      <Action
        operation="rules.remove"
        input={{ id }}
        kind="danger"
        confirm="Remove this rule?"
        consequences={
          <>
            <Facts of={{ Caller: caller, Tools: tools.join(", "), Condition: when && <code>{visible(when)}</code> }} />
            <p>{ONCE_REMOVED[action]}</p>
          </>
        }
      >
        Remove
      </Action>
    </>
  );
}

export function Rules(): ReactNode {
  const [search, box] = useSearchBox("Search rules", "search");
  const [chosen, choose] = useAddress({ action: "" });
  const isShown = ({ id, action, caller, tools, when, reason }: Rule): boolean =>
    [action, ""].includes(chosen.action) && mentions(search, id, caller, ...tools, when, reason);
  return (
    <Page title="Rules" about="Deny, hold or approve calls, by caller, tool and arguments." actions={<NewRule />}>
      <Card>
        <Loaded query={useRead("rules.list", { check: can("rules.add") })}>
          {(rules) =>
            rules.length === 0 ? (
              <Empty icon={Scale} title="No rule approves, holds or denies calls.">
                A rule can hold refunds over 100, or keep a group inside one folder.
              </Empty>
            ) : (
              <>
                <div className="row">
                  {box}
                  <Select
                    label="Show"
                    value={chosen.action}
                    options={ACTIONS}
                    any="Any action"
                    onChange={(action) => choose({ action })}
                  />
                </div>
                <Table
                  rows={rules.filter(isShown)}
                  keyOf={({ id }) => id}
                  fill="Calls"
                  empty="No rules match."
                  columns={{
                    Rule: ({ id, action }) => (
                      <>
                        <RuleAction of={action} /> <code>{id}</code>
                      </>
                    ),
                    Caller: ({ caller }) => (caller === "*" ? "anyone" : caller),
                    Calls: ({ tools, when, reason, problems }) => (
                      <div className="rule-calls">
                        <span>{tools.join(", ")}</span>
                        {when && <pre>if {visible(when)}</pre>}
                        {reason && <small>{reason}</small>}
                        {problems?.map((problem) => (
                          <p key={problem} className="rule-problem">
                            {problem}
                          </p>
                        ))}
                      </div>
                    ),
                    Status: ({ expires_at, problems }) =>
                      problems?.length ? (
                        <Badge tone="warn" until={expires_at}>
                          warning
                        </Badge>
                      ) : (
                        <Badge until={expires_at}>active</Badge>
                      ),
                    Ends: ({ expires_at }) => (expires_at ? <Time of={expires_at} /> : "never"),
                  }}
                  actions={(rule) => <RuleButtons rule={rule} />}
                />
              </>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
