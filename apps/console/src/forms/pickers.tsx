import type { ComponentType } from "react";
import type { InputOf, OperationName, OutputOf } from "../api";
import { counted } from "../format";
import { mentions } from "../mentions";
import { useRead } from "../queries";
import { useSettled } from "../ui/filters";
import { Combobox, type Option, type UseOptions } from "./combobox";
import type { Texts } from "./field-values";
import type { WidgetProps } from "./widget";

/** Makes a widget that picks one value for a text field, and several for a list. */
export const picker =
  (useOptions: UseOptions): ComponentType<WidgetProps> =>
  (props) => <Combobox {...props} useOptions={useOptions} />;

const matching = (options: Option[], search: string): Option[] =>
  options.filter(({ value }) => mentions(search, value));

/** The options are all that an operation lists. */
export function listed<Name extends OperationName>(
  operation: Name,
  optionsIn: (output: OutputOf<Name>) => Option[],
  inputOf: (texts: Texts) => object = () => ({}),
): UseOptions {
  return (search, enabled, texts) => {
    const { data } = useRead(operation, inputOf(texts) as InputOf<Name>, { enabled });
    return { options: data ? matching(optionsIn(data), search) : [] };
  };
}

const described = (rows: { name: string; description?: string | null }[]): Option[] =>
  rows.map(({ name, description }) => ({ value: name, about: description }));

export const AgentPicker = picker(
  listed("agents.list", ({ agents }) => agents.map(({ name, model }) => ({ value: name, about: model }))),
);
export const CredentialPicker = picker(
  listed("credentials.list", (rows) => rows.map(({ name, type }) => ({ value: name, about: type }))),
);
export const GroupPicker = picker(listed("groups.list", described));
export const ServerPicker = picker(listed("servers.list", (rows) => rows.map(({ id }) => ({ value: id }))));
export const ToolkitPicker = picker(
  listed("toolkits.list", (rows) => rows.map(({ slug, name }) => ({ value: slug, about: name }))),
);
export const SkillPicker = picker(
  listed(
    "skills.list",
    ({ skills }) => described(skills),
    ({ agent }) => ({ agent: agent || "default" }),
  ),
);

const useKeys = listed("keys.list", (keys) =>
  keys.flatMap(({ name, user, status }) =>
    status === "revoked" ? [] : { value: name, about: user ? `Key of ${user}` : "Key" },
  ),
);
export const KeyPicker = picker(useKeys);

const usePeopleWithKeys = listed("keys.list", (keys) =>
  keys.flatMap(({ user, status }) => (user && status !== "revoked" ? { value: user, about: "Person" } : [])),
);
const useInvited = listed("invitations.list", (rows) => rows.map(({ person }) => ({ value: person, about: "Person" })));

/** The options of each in turn, with no value twice. */
const joined =
  (...sources: UseOptions[]): UseOptions =>
  (...args) => {
    const all = sources.flatMap((source) => source(...args).options);
    return { options: [...new Map(all.map((option) => [option.value, option])).values()] };
  };

export const PersonPicker = picker(joined(usePeopleWithKeys, useInvited));

const useGroupCallers = listed("groups.list", (rows) =>
  rows.map(({ name }) => ({ value: `group:${name}`, about: "Group" })),
);
const useAgentCallers = listed("agents.list", ({ agents }) =>
  agents.map(({ name }) => ({ value: `agent:${name}`, about: "Agent" })),
);
const useAnyone: UseOptions = (search) => ({ options: matching([{ value: "*", about: "Anyone" }], search) });

/** Anyone whose access can be explained. */
export const WhoPicker = picker(joined(useGroupCallers, useAgentCallers, usePeopleWithKeys, useInvited, useKeys));
export const RuleCallerPicker = picker(joined(useAnyone, useGroupCallers, useKeys, useAgentCallers));

/** The audit log has revoked keys too. */
export const ActorPicker = picker(
  joined(
    listed("keys.list", (keys) => keys.map(({ name }) => ({ value: name, about: "Key" }))),
    useAgentCallers,
  ),
);

export const TimeZonePicker = picker((search, isOpen) => {
  const zones = isOpen
    ? [Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")]
    : [];
  return {
    options: matching(
      [...new Set(zones)].map((value) => ({ value })),
      search,
    ),
  };
});

const useTools: UseOptions = (search, enabled) => {
  const q = useSettled(search.replaceAll("*", " ").trim());
  const { data } = useRead("tools.browse", { q: q || undefined, limit: 20 }, { enabled, keep: true, every: false });
  return data ? { options: described(data.tools), more: data.total - data.tools.length } : { options: [] };
};

const useServerPatterns = listed("servers.list", (rows) =>
  rows.map(({ id, tool_count }) => ({
    value: `mcp__${id}__*`,
    about: `The whole server: ${counted(tool_count, "tools")}`,
  })),
);
const useToolkitPatterns = listed("toolkits.list", (rows) =>
  rows.map(({ slug, tool_count }) => ({
    value: `@${slug}/*`,
    about: `The whole toolkit: ${counted(tool_count, "tools")}`,
  })),
);

/** Whole servers and toolkits, then single tools, which the gateway searches. After a `!`, each takes tools away. */
export const ToolPatternPicker = picker((typed, isOpen, texts) => {
  const [not, search] = typed.startsWith("!") ? ["!", typed.slice(1)] : ["", typed];
  const tools = useTools(search, isOpen, texts);
  const found = [useServerPatterns(search, isOpen, texts), useToolkitPatterns(search, isOpen, texts), tools];
  return {
    ...tools,
    options: found.flatMap(({ options }) => options.map((each) => ({ ...each, value: not + each.value }))),
  };
});

export const ToolPicker = picker(useTools);
