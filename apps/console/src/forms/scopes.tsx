import type { ReactNode } from "react";
import type { OutputOf } from "../api";
import { Checkboxes } from "./inputs";
import type { WidgetProps } from "./widget";

const SCOPES: Record<OutputOf<"groups.list">[number]["scopes"][number], string> = {
  "tools:call": "Call the tools that it is granted",
  admin: "Do everything, and call every tool",
  "tools:read": "See all servers, tools and toolkits",
  "tools:write": "Reconnect, and switch off or on",
  "approvals:read": "See held calls and their arguments",
  "approvals:write": "Approve and deny held calls",
  "audit:read": "Read everyone's audit events",
  "costs:read": "See telemetry and model costs",
  chat: "Chat with agents",
  "agents:read": "See agents",
  "agents:write": "Change agents",
  "sessions:read": "Read conversations",
  "sessions:write": "Stop, compact and clear them",
  "skills:read": "Read skills and their history",
  "skills:write": "Change and revert skills",
  "schedules:read": "See schedules and their runs",
  "schedules:write": "Change and run schedules",
  "channels:read": "See channels",
  "channels:write": "Act on channels and deliveries",
  "kv:read": "Read agents' stored values",
  "kv:write": "Change agents' stored values",
  "eval:read": "Read evals' reports",
  "eval:write": "Judge evals",
  "eval:run": "Start and stop evals",
};

/** Scopes with what each allows, the commonest first. */
export function ScopeChoices({ field, ...props }: WidgetProps): ReactNode {
  const choices = Object.keys(SCOPES).filter((scope) => field.choices.includes(scope));
  return <Checkboxes {...props} field={{ ...field, choices, options: SCOPES }} />;
}
