import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { InputOf, OutputOf } from "../../../api";
import { can, useRead } from "../../../queries";
import { href, useAddress, withParams } from "../../../route";
import { Badge, Badges } from "../../../ui/badge";
import { Select, useSearchBox } from "../../../ui/filters";
import { Loaded } from "../../../ui/loaded";
import { Card, Empty } from "../../../ui/page";
import { usePagedRead } from "../../../ui/paging";
import { Table } from "../../../ui/table";
import { SwitchedOff } from "../server/status";
import { ToolSwitch } from "./tool-switch";

export type ToolView = OutputOf<"tools.browse">["tools"][number];

export const changesOf = (server: string | null): string =>
  withParams(href("servers", server ?? ""), { tab: "changes" });

/** A link in which what tells the tool from its server's others stands out, and which wraps after the prefix. */
export function ToolLink({ name }: { name: string }): ReactNode {
  const [prefix = ""] = /^mcp__.+?__(?=.)/.exec(name) ?? [];
  return (
    <a href={href("tools", name)} aria-label={name}>
      <span className="tool-prefix">{prefix}</span>
      <wbr />
      {name.slice(prefix.length)}
    </a>
  );
}

export const Effects = ({ of }: { of: ToolView }): ReactNode => (
  <Badges of={[of.dangerous && "dangerous", ...of.effects]} />
);

function SourceFilter(): ReactNode {
  const [{ server, toolkit }, set] = useAddress({ server: "", toolkit: "" });
  const servers = useRead("servers.list", {}, { every: false }).data ?? [];
  const toolkits = useRead("toolkits.list", {}, { every: false }).data ?? [];
  return (
    <Select
      label="Source"
      any="Any source"
      value={server || (toolkit && `@${toolkit}`)}
      options={Object.fromEntries([
        ...servers.map(({ id, name }) => [id, name]),
        ...toolkits.map(({ slug, name }) => [`@${slug}`, `${name} (toolkit)`]),
      ])}
      onChange={(value) =>
        set(value.startsWith("@") ? { server: "", toolkit: value.slice(1) } : { server: value, toolkit: "" })
      }
    />
  );
}

function detailOf(tool: ToolView): ReactNode {
  if (tool.state === "on") return tool.description;
  if (tool.state === "off") return <SwitchedOff of={tool} />;
  return <a href={changesOf(tool.server_id)}>New or changed: review it</a>;
}

/** Tools with their state, searched, filtered and paged by the gateway. Without `of`, those of every source. */
export function ToolTable({ of }: { of?: { server: string } }): ReactNode {
  const [q, box] = useSearchBox("Search tools");
  const [address, set] = useAddress({ server: "", toolkit: "", state: "" });
  const filters: InputOf<"tools.browse"> = Object.fromEntries(
    Object.entries({ ...address, q }).filter(([, value]) => value),
  );
  const [query, paging] = usePagedRead("tools.browse", { ...filters, ...of });
  const seesAll = can("servers.list");
  const none = (
    <Empty
      icon={Wrench}
      title="No tools."
      actions={!of && can("servers.add") && <a href={href("servers")}>Add a server</a>}
    >
      {of
        ? "A server has tools only while it is connected or idle."
        : seesAll
          ? "They come from servers and toolkits."
          : "This key is granted none."}
    </Empty>
  );
  return (
    <Card>
      <div className="row">
        {box}
        {seesAll && !of && <SourceFilter />}
        {seesAll && (
          <Select
            label="State"
            any="Any state"
            value={address.state}
            options={{ on: "On", off: "Off", held: "Held" }}
            onChange={(state) => set({ state })}
          />
        )}
      </div>
      <Loaded query={query}>
        {({ tools }) => (
          <Table
            rows={tools}
            paging={paging}
            keyOf={({ name, state }) => `${name} ${state === "held"}`}
            fill="About"
            empty={Object.keys(filters).length > 0 ? "No tool matches that." : none}
            columns={{
              Tool: ({ name, enabled, state }) => (
                <div className="tool-cell">
                  {seesAll && <ToolSwitch name={name} enabled={enabled} isHeld={state === "held"} />}
                  <span>
                    <ToolLink name={name} /> {state === "held" && <Badge>held</Badge>}
                  </span>
                </div>
              ),
              Effects: (tool) => <Effects of={tool} />,
              About: detailOf,
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
