import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { count, counted } from "../../format";
import type { FieldSpecs } from "../../forms/field-specs";
import { linesOf, type Texts } from "../../forms/field-values";
import { Radios } from "../../forms/inputs";
import { useRead } from "../../queries";
import { useSettled } from "../../ui/filters";
import { Notice } from "../../ui/notice";

export type Group = OutputOf<"groups.list">[number];

const PREVIEWED = 12;

export const APPROVALS = {
  dangerous: "Dangerous calls\nCalls to tools that are marked as dangerous.",
  tainted:
    "Dangerous calls, and more after untrusted content\nOnce it has received any, all but reads that stay inside wait too.",
  always: "Every call",
};

/** The fields that keys and groups share. */
export const ACCESS_FIELDS = {
  scopes: { label: "Permissions", help: "" },
  tools: {
    placeholder: "Search servers, toolkits and tools",
    help: "Pick or type several. * matches anything, and ! before a name takes it away.",
    // Only a key's form has groups.
    after: (texts) => <AccessPreview texts={texts} of={"groups" in texts ? "key" : "group"} />,
  },
  approval: { label: "What waits for a person's approval", help: "", widget: Radios, options: APPROVALS, more: true },
  rate_limit: { placeholder: "No limit", help: "Such as 100/m for 100 calls a minute, or 5/10s.", more: true },
  result_limit: {
    label: "Largest result",
    placeholder: "The gateway's limit",
    help: "Such as 40KiB. A larger result is stored, and read in parts.",
    more: true,
  },
  agents: { placeholder: "All agents", help: "The only agents that it may use. Empty means all of them.", more: true },
  roles: { help: "Some tools are only for callers that have a role.", more: true },
} satisfies FieldSpecs;

/** The tools that the form's grants give, as the gateway works them out. */
function AccessPreview({ texts, of }: { texts: Texts; of: "key" | "group" }): ReactNode {
  const now = JSON.stringify([texts.tools, texts.roles, texts.groups, texts.scopes].map((text) => linesOf(text)));
  const settled = useSettled(now);
  const [tools = [], roles = [], groups = [], own = []]: string[][] = JSON.parse(settled);
  const known = useRead("groups.list", {}).data;
  const missing = groups.find((name) => known && !known.some((group) => group.name === name));
  const scopes = [...own, ...(known ?? []).flatMap((group) => (groups.includes(group.name) ? group.scopes : []))];
  const { data, error, isPlaceholderData } = useRead(
    "tools.preview",
    { tools, roles, groups, limit: PREVIEWED },
    { keep: true, enabled: !missing },
  );
  const who = of === "key" ? "This key" : "Its members";
  const mayCall = scopes.includes("tools:call");

  function verdict(): ReactNode {
    if (missing) return <Notice tone="warn">There is no group "{missing}".</Notice>;
    if (scopes.includes("admin"))
      return <Notice tone="warn">{who} could change everything, make other keys, and call every tool.</Notice>;
    if (of === "key" && known && !mayCall)
      return <Notice>This key would get no tools, since it lacks the permission to call them.</Notice>;
    if (error) return <Notice tone="warn">{error.message}</Notice>;
    if (!data) return <Notice>Counting its tools…</Notice>;
    if (data.count === 0)
      return (
        <Notice tone={tools.length > 0 ? "warn" : "plain"}>
          {who} would get no tools.{" "}
          {tools.length > 0 ? "No tool matches these at present." : "Choose some under Tools."}
        </Notice>
      );
    return (
      <Notice tone="info" title={`${who} would get ${counted(data.count, "tools")}:`}>
        <Names of={data.names} more={data.count - data.names.length} />
        {!mayCall && <p>They also need the permission to call tools, which this group does not give.</p>}
      </Notice>
    );
  }
  return (
    <div className="preview" role="status" aria-busy={now !== settled || isPlaceholderData}>
      {verdict()}
    </div>
  );
}

export function Names({ of, more = 0 }: { of: readonly string[]; more?: number }): ReactNode {
  return (
    <span className="names">
      {of.map((name) => (
        <code key={name}>{name}</code>
      ))}
      {more > 0 && <small>and {count(more)} more</small>}
    </span>
  );
}
