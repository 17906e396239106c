import { ListFilter, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type OutputOf, routeOf } from "../../api";
import { type FieldSpecs, present } from "../../forms/field-specs";
import { fieldsOf } from "../../forms/field-values";
import { ActorPicker, AgentPicker, GroupPicker, ServerPicker, ToolPicker } from "../../forms/pickers";
import { SchemaForm } from "../../forms/schema-form";
import { useAddress } from "../../route";
import { Button } from "../../ui/button";
import { Dialog } from "../../ui/dialog";
import { Select, useSearchBox } from "../../ui/filters";

export type AuditEvent = OutputOf<"audit.events">["events"][number];

export const KINDS: Record<AuditEvent["category"], string> = {
  tool_call: "Tool call",
  prompt: "Prompt",
  resource: "Resource",
  llm: "Model request",
  schedule: "Schedule",
  approval: "Approval",
  admin: "Administration",
  auth: "Sign-in",
  network: "Network",
};

export const INTERFACES: Record<AuditEvent["source"], string> = {
  mcp: "MCP",
  rest: "REST",
  cli: "Command line",
  library: "Library",
  agent: "Agent",
  schedule: "Schedule",
  eval: "Eval",
  chat: "Chat app",
  sandbox: "Sandbox",
  signal: "Process signal",
};

export const PERIODS = { "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days" };

const STATUSES: AuditEvent["status"][] = ["ok", "error", "denied", "held", "cancelled", "input_required", "unknown"];

/** Filters that are always on the page. */
const MENUS = {
  category: { label: "Kind", any: "Any kind", options: KINDS },
  status: { label: "Status", any: "Any status", options: STATUSES },
  since: { label: "Period", any: "Any time", options: { today: "Today", ...PERIODS } },
};

/** Filters that are set in a dialog or by a link, and shown as chips. */
const CHIPS = {
  actor: { label: "Key", help: "Or agent:NAME, or oidc:USER.", widget: ActorPicker },
  person: { label: "Person", help: "With any key or sign-in of theirs." },
  group: { label: "Group", help: "Whoever was in it at the time.", widget: GroupPicker },
  name: { label: "Tool", help: "Or a prompt, resource, model or operation.", widget: ToolPicker },
  server: { label: "Server", help: "", widget: ServerPicker },
  agent: { label: "Agent", help: "", widget: AgentPicker, more: true },
  source: { label: "Through", help: "", options: INTERFACES, more: true },
  until: { label: "Before", help: "A date, or a time with its zone, such as 2030-01-31T09:00Z.", more: true },
} satisfies FieldSpecs;

const NONE = Object.fromEntries(Object.keys({ ...MENUS, ...CHIPS }).map((name) => [name, ""]));

type Filter = Record<string, string>;

function FilterDialog({ onClose }: { onClose(): void }): ReactNode {
  const [chosen, choose] = useAddress(NONE);
  const fields = fieldsOf(routeOf("audit.count").input)
    .filter(({ name }) => name in CHIPS)
    .map((field) =>
      field.name === "source" ? { ...field, kind: "choice" as const, choices: Object.keys(INTERFACES) } : field,
    );
  return (
    <Dialog title="Filter events" onClose={onClose}>
      <SchemaForm
        fields={present(fields, CHIPS, true)}
        preset={chosen}
        submit="Apply"
        onCancel={onClose}
        onSubmit={async (_, texts) => {
          choose(Object.fromEntries(fields.map(({ name }) => [name, texts[name]?.trim()])));
          onClose();
        }}
      />
    </Dialog>
  );
}

function Controls({ box }: { box: ReactNode }): ReactNode {
  const [chosen, choose] = useAddress(NONE);
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <div className="row">
        {box}
        {Object.entries(MENUS).map(([name, menu]) => (
          <Select key={name} {...menu} value={chosen[name] ?? ""} onChange={(value) => choose({ [name]: value })} />
        ))}
        <Button icon={ListFilter} onClick={() => setOpen(true)}>
          More filters
        </Button>
      </div>
      <div className="row">
        {Object.entries(CHIPS).map(
          ([name, { label }]) =>
            chosen[name] && (
              <span key={name} className="chip">
                {label}: {chosen[name]}
                <Button kind="quiet" icon={X} label={`Clear ${label}`} onClick={() => choose({ [name]: "" })} />
              </span>
            ),
        )}
      </div>
      {isOpen && <FilterDialog onClose={() => setOpen(false)} />}
    </>
  );
}

/** Gives the filters that are in the address, as the audit operations take them, and the controls that set them. */
export function useAuditFilters(): [Filter, ReactNode] {
  const [search, box] = useSearchBox("Search names, actors and arguments");
  const [chosen] = useAddress(NONE);
  const filter = Object.fromEntries(Object.entries({ ...chosen, search }).filter(([, value]) => value));
  return [filter, <Controls key="controls" box={box} />];
}
