import { UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { routeOf } from "../../api";
import { present } from "../../forms/field-specs";
import { fieldsOf } from "../../forms/field-values";
import { WhoPicker } from "../../forms/pickers";
import { SchemaForm } from "../../forms/schema-form";
import { href, useAddress, withParams } from "../../route";
import { Badge } from "../../ui/badge";
import { Loaded } from "../../ui/loaded";
import { Notice } from "../../ui/notice";
import { Card, Empty, Facts, keyed, Page } from "../../ui/page";
import { GroupLinks } from "./access-facts";
import { APPROVALS } from "./access-form";
import { type CallerAccess, OUTCOMES, sentence, type ToolVerdict, useWhy, Verdicts, whyAddress } from "./tool-access";

const FIELDS = {
  caller: { label: "Who", help: "", placeholder: "A key, person, group or agent", widget: WhoPicker },
  tool: { help: "", placeholder: "All that they are granted" },
};

function Grant({ pattern, group }: ToolVerdict["grants"][number]): ReactNode {
  const takesAway = pattern.startsWith("!");
  return (
    <div>
      <Badge tone={takesAway ? "bad" : "good"}>{takesAway ? "takes it away" : "grants it"}</Badge>{" "}
      {pattern === "(admin)" ? "Being an administrator" : <code>{pattern}</code>}{" "}
      {group ? (
        <>
          from the group <GroupLinks of={[group]} />
        </>
      ) : (
        <small>its own</small>
      )}
    </div>
  );
}

const RULE_TONES = { deny: "bad", hold: "warn" } as const;

function Rule({ id, action, when, reason }: ToolVerdict["rules"][number]): ReactNode {
  return (
    <div>
      <Badge tone={RULE_TONES[action as keyof typeof RULE_TONES] ?? "good"}>{action}</Badge>{" "}
      <a href={withParams(href("rules"), { search: id })}>{id}</a>{" "}
      {when ? (
        <>
          when <code>{when}</code>
        </>
      ) : (
        "always"
      )}
      {reason && <p className="muted">{reason}</p>}
    </div>
  );
}

function Reasons({ of: { approval, scopes }, tool }: { of: CallerAccess; tool: ToolVerdict }): ReactNode {
  const { name, outcome, reason, grants, rules } = tool;
  const isSeen = outcome !== "hidden";
  const mayCall = scopes.includes("tools:call") || scopes.includes("admin");
  return (
    <>
      <Notice tone={OUTCOMES[outcome].tone} title={OUTCOMES[outcome].verdict}>
        {reason && sentence(reason)}
      </Notice>
      <Facts
        of={{
          Tool: (
            <a className="plain-link" href={href("tools", name)}>
              {name}
            </a>
          ),
          Permission: mayCall ? "It may call tools" : "It lacks the permission to call tools",
          Grants: grants.length > 0 ? keyed(grants, (grant) => <Grant {...grant} />) : undefined,
          Rules: isSeen && (rules.length > 0 ? keyed(rules, (rule) => <Rule {...rule} />) : "None applies"),
          "Needs approval": isSeen && APPROVALS[approval].split("\n")[0],
        }}
      />
    </>
  );
}

function Title({ name, client }: CallerAccess): ReactNode {
  if (client) return `${client.name}, signed in by ${name}`;
  if (name.startsWith("group:"))
    return (
      <>
        A member of <GroupLinks of={[name.replace("group:", "")]} />
      </>
    );
  return /[:(]/.test(name) ? (
    name
  ) : (
    <>
      The key <a href={href("keys", name)}>{name}</a>
    </>
  );
}

function Answer({ caller, tool }: Record<"caller" | "tool", string>): ReactNode {
  return (
    <Loaded query={useWhy({ caller, tool: tool || undefined })}>
      {({ callers }) =>
        keyed(callers, (each) => {
          const [first] = each.tools;
          const id = each.client?.authorization ?? each.name;
          return (
            <Card title={<Title {...each} />}>
              {tool && first && each.tools.length === 1 ? (
                <Reasons of={each} tool={first} />
              ) : // One list at a time, since its search and its page are in the address.
              callers.length === 1 || id === caller ? (
                <>
                  {each.problem && <Notice tone="warn">It can call nothing at present: {each.problem}.</Notice>}
                  <Verdicts caller={id} tools={each.tools} />
                </>
              ) : (
                <a href={whyAddress(id, tool)}>See its tools</a>
              )}
            </Card>
          );
        })
      }
    </Loaded>
  );
}

export function Why(): ReactNode {
  const [asked, ask] = useAddress({ caller: "", tool: "" });
  return (
    <Page title="Check access" about="Whether a key, person, group or agent can call a tool, and why.">
      <div className="question">
        <Card>
          <SchemaForm
            key={JSON.stringify(asked)}
            fields={present(fieldsOf(routeOf("why").input), FIELDS, true)}
            preset={asked}
            submit="Check"
            onSubmit={async (_, { caller = "", tool = "" }) => ask({ caller: caller.trim(), tool: tool.trim() })}
          />
        </Card>
      </div>
      {asked.caller ? (
        <Answer {...asked} />
      ) : (
        <Empty
          icon={UserCheck}
          title={asked.tool ? `Choose whose access to ${asked.tool} to check` : "Choose whose access to check"}
        >
          The answer comes from the same grants and rules that decide real calls. Nothing is called.
        </Empty>
      )}
    </Page>
  );
}
