import type { ComponentType } from "react";
import { Combobox, type Option } from "../../forms/combobox";
import type { WidgetProps } from "../../forms/widget";
import { useRead } from "../../queries";

/** Offers keys and agents. A rule may also name a group or anyone, and the audit log has revoked keys too. */
function callerPicker(use: "rule" | "audit"): ComponentType<WidgetProps> {
  function useOptions(search: string, enabled: boolean): { options: Option[] } {
    const keys = useRead("keys.list", {}, { enabled }).data ?? [];
    const agents = useRead("agents.list", {}, { enabled }).data?.agents ?? [];
    const groups = useRead("groups.list", {}, { enabled: enabled && use === "rule" }).data ?? [];
    const names = keys.flatMap(({ name, status }) => (use === "audit" || status !== "revoked" ? name : []));
    const options = [
      ...(use === "rule" ? [{ value: "*", about: "Anyone" }] : []),
      ...(use === "rule" ? groups : []).map(({ name }) => ({ value: `group:${name}`, about: "Group" })),
      ...[...new Set(names)].map((value) => ({ value, about: "Key" })),
      ...agents.map(({ name }) => ({ value: `agent:${name}`, about: "Agent" })),
    ];
    return { options: options.filter(({ value }) => value.toLowerCase().includes(search.toLowerCase())) };
  }
  return (props) => <Combobox {...props} useOptions={useOptions} />;
}

export const RuleCallerPicker = callerPicker("rule");
export const ActorPicker = callerPicker("audit");
