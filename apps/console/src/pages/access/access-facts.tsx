import type { ReactNode } from "react";
import { ScopeLabel } from "../../forms/scopes";
import { can } from "../../queries";
import { href, withParams } from "../../route";
import { Badge } from "../../ui/badge";
import { Facts } from "../../ui/page";
import { APPROVALS, type Group, Names } from "./access-form";

type Access = Omit<Group, "name" | "description" | "source" | "members">;

const IN_A_ROW = 2;
const UNITS: Record<string, string> = { "1s": "second", "1m": "minute", "1h": "hour", "1d": "day" };

export function GroupLinks({ of }: { of: readonly string[] }): ReactNode {
  return (
    of.length > 0 && (
      <span className="names">
        {of.map((name) => (
          <a key={name} href={href("groups", name)}>
            {name}
          </a>
        ))}
      </span>
    )
  );
}

export function AuditLink({ by, children }: { by: Record<string, string>; children: string }): ReactNode {
  return can("audit.events") ? <a href={withParams(href("audit"), by)}>{children}</a> : children;
}

/** Grants, short enough for a table's row. */
export function AccessSummary({ scopes, tools }: Pick<Access, "scopes" | "tools">): ReactNode {
  if (scopes.includes("admin")) return <Badge tone="warn">administrator</Badge>;
  const all = [...tools, ...scopes.filter((scope) => scope !== "tools:call")];
  return all.length > 0 && <Names of={all.slice(0, IN_A_ROW)} more={all.length - IN_A_ROW} />;
}

/** `patterns` labels the tool patterns. */
export function AccessFacts({ of, patterns = "Tools" }: { of: Access; patterns?: string }): ReactNode {
  const { scopes, tools, approval, rate_limit, result_limit, agents, roles } = of;
  return (
    <Facts
      of={{
        Permissions:
          scopes.length === 0
            ? "None"
            : scopes.map((scope) => (
                <div key={scope}>
                  <ScopeLabel scope={scope} />
                </div>
              )),
        [patterns]: tools.length > 0 && <Names of={tools} />,
        "Needs approval": APPROVALS[approval].split("\n")[0],
        "Rate limit": rate_limit?.replace(/\/(.*)/, (_, period) => ` per ${UNITS[period] ?? period}`) ?? "None",
        "Largest result": result_limit,
        Agents: agents && (agents.join(", ") || "None"),
        Roles: roles.join(", "),
      }}
    />
  );
}
