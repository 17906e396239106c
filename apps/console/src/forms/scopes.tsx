import { type ReactNode, useState } from "react";
import type { OutputOf } from "../api";
import { linesOf, textOfItems } from "./field-values";
import type { WidgetProps } from "./widget";

export type Scope = OutputOf<"groups.list">[number]["scopes"][number];

/** What each scope allows, and the heading that it is under. The commonest have none. */
const SCOPES: Record<Scope, [allows: string, heading?: string]> = {
  "tools:call": ["Call the tools that it is granted"],
  admin: ["Administer everything, and call every tool"],
  "approvals:read": ["See held calls and their arguments", "Oversight"],
  "approvals:write": ["Approve and deny held calls", "Oversight"],
  "audit:read": ["Read everyone's audit events", "Oversight"],
  "costs:read": ["See telemetry and model costs", "Oversight"],
  "tools:read": ["See all servers, tools and toolkits", "Catalogue"],
  "tools:write": ["Reconnect, and switch off or on", "Catalogue"],
  chat: ["Chat with agents", "Agents"],
  "agents:read": ["See agents", "Agents"],
  "agents:write": ["Change agents", "Agents"],
  "sessions:read": ["Read conversations", "Agents"],
  "sessions:write": ["Stop, compact and clear conversations", "Agents"],
  "skills:read": ["Read skills and their history", "Agents"],
  "skills:write": ["Change and revert skills", "Agents"],
  "schedules:read": ["See schedules and their runs", "Agents"],
  "schedules:write": ["Change and run schedules", "Agents"],
  "channels:read": ["See channels", "Agents"],
  "channels:write": ["Act on channels and deliveries", "Agents"],
  "kv:read": ["Read agents' stored values", "Agents"],
  "kv:write": ["Change agents' stored values", "Agents"],
  "eval:read": ["Read evals' reports", "Evals"],
  "eval:write": ["Judge evals", "Evals"],
  "eval:run": ["Start and stop evals", "Evals"],
};

export function ScopeLabel({ scope }: { scope: Scope }): ReactNode {
  return (
    <span>
      {SCOPES[scope][0]} <small>{scope}</small>
    </span>
  );
}

/** Scopes by what each allows. All but the commonest are folded away, unless one of them is chosen. */
export function ScopeChoices({ field, text, control, onChange }: WidgetProps): ReactNode {
  const chosen = linesOf(text);
  const offered = (Object.keys(SCOPES) as Scope[]).filter((scope) => field.choices.includes(scope));
  const rarer = offered.filter((scope) => SCOPES[scope][1]);
  const ticked = rarer.filter((scope) => chosen.includes(scope)).length;
  const [startsOpen] = useState(ticked > 0);
  const toggle = (scope: Scope): void =>
    onChange(textOfItems(chosen.includes(scope) ? chosen.filter((each) => each !== scope) : [...chosen, scope]));
  const boxesUnder = (heading?: string): ReactNode =>
    offered
      .filter((scope) => SCOPES[scope][1] === heading)
      .map((scope) => (
        <label key={scope} className="check">
          <input type="checkbox" checked={chosen.includes(scope)} onChange={() => toggle(scope)} />
          <ScopeLabel scope={scope} />
        </label>
      ));
  return (
    <fieldset {...control} className="scopes">
      {boxesUnder()}
      <details open={startsOpen}>
        <summary>Other permissions{ticked > 0 && ` (${ticked} chosen)`}</summary>
        {[...new Set(rarer.map((scope) => SCOPES[scope][1]))].map((heading) => (
          <fieldset key={heading} className="rarer">
            <legend>{heading}</legend>
            {boxesUnder(heading)}
          </fieldset>
        ))}
      </details>
    </fieldset>
  );
}
