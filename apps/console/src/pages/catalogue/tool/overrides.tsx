import { PencilLine } from "lucide-react";
import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { Dependents } from "../../../forms/dependents";
import type { FieldSpecs } from "../../../forms/field-specs";
import { FormButton } from "../../../forms/form-button";
import { ParagraphInput } from "../../../forms/inputs";
import { useRead } from "../../../queries";
import { Action } from "../../../ui/action";
import { Loaded } from "../../../ui/loaded";
import { Card, Empty, Facts } from "../../../ui/page";
import { Table } from "../../../ui/table";
import { ToolLink } from "./tool-table";

export type Override = OutputOf<"overrides.list">[number];

const FIELDS = {
  name: { label: "Name for clients", help: "Grants, rules and calls that use its old name keep working." },
  description: { help: "What the model reads, in place of the server's text.", widget: ParagraphInput },
  fixed: {
    label: "Fixed arguments",
    help: "Always sent, and hidden from callers.",
    placeholder: '{ "owner": "acme" }',
    sensitive: true,
  },
  timeout: { label: "Time limit", help: "For each call, in place of the gateway's.", placeholder: "5m" },
  validate: { label: "Check arguments", help: "No leaves that to the server.", more: true },
} satisfies FieldSpecs;

const NONE = { name: null };

/** Sets or changes an upstream tool's override. The fields that postern.toml sets are left out. */
export function EditOverride({ tool, override }: { tool: string; override?: Override }): ReactNode {
  const declared = override?.declared ?? [];
  return (
    <FormButton
      operation="overrides.set"
      fixed={{ tool }}
      title={`Override ${tool}`}
      about={`Clients see the change at once. An empty field leaves the server's own.${declared.length > 0 ? ` Set in postern.toml: ${declared.join(", ")}.` : ""}`}
      current={override ?? NONE}
      extra={{ timeout: { type: "string" } }}
      fields={{ ...FIELDS, ...Object.fromEntries(declared.map((field) => [field, false])) }}
      preview={({ name = "" }) =>
        !declared.includes("name") && name !== (override?.name ?? "") && <Dependents kind="tool" name={tool} renaming />
      }
    >
      {override ? "Edit override" : "Override"}
    </FormButton>
  );
}

export function RemoveOverride({ override }: { override: Override }): ReactNode {
  const { tool, name, description, fixed_names, timeout, validate, declared } = override;
  const fields = Object.entries({ name, description, fixed: fixed_names[0] ?? null, timeout, validate });
  if (fields.every(([field, value]) => value === null || declared.includes(field)))
    return <small>in postern.toml</small>;
  return (
    <Action
      operation="overrides.remove"
      input={{ tool }}
      kind="danger"
      confirm={`Remove the override of ${tool}?`}
      consequences={
        <p>
          It is offered as its server defines it.
          {fixed_names.length > 0 && ` Callers can then choose ${fixed_names.join(", ")} themselves.`}
        </p>
      }
    >
      Remove
    </Action>
  );
}

export function OverrideFacts({ of }: { of: Override }): ReactNode {
  return (
    <Facts
      of={{
        Name: of.name && <code>{of.name}</code>,
        Description: of.description,
        Fixed: of.fixed_names.join(", "),
        Timeout: of.timeout,
        Arguments: of.validate !== null && (of.validate ? "Checked" : "Not checked"),
        Warning: of.warnings.join(" "),
      }}
    />
  );
}

export function Overrides(): ReactNode {
  return (
    <Card>
      <Loaded query={useRead("overrides.list", {})}>
        {(overrides) => (
          <Table
            rows={overrides}
            keyOf={({ tool }) => tool}
            fill="Changes"
            empty={
              <Empty icon={PencilLine} title="No overrides yet.">
                Open a server's tool to rename it, reword it, or fix some of its arguments.
              </Empty>
            }
            columns={{
              Tool: ({ tool }) => <ToolLink name={tool} />,
              Changes: (override) => <OverrideFacts of={override} />,
            }}
            actions={(override) => (
              <>
                <EditOverride tool={override.tool} override={override} />
                <RemoveOverride override={override} />
              </>
            )}
          />
        )}
      </Loaded>
    </Card>
  );
}
