import type { ReactNode } from "react";
import { switchedOff } from "../../format";
import { can, useRead } from "../../queries";
import { href } from "../../route";
import { Badges } from "../../ui/badge";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { ToolSwitch } from "./tool-switch";

const MOST = 100;

function SwitchedOffTools(): ReactNode {
  const tools = useRead("tools.list", { disabled: true }).data?.filter(({ disabled_by }) => disabled_by) ?? [];
  if (tools.length === 0) return null;
  return (
    <Card title="Switched off">
      <Table
        rows={tools.slice(0, MOST)}
        keyOf={({ name }) => name}
        fill="Detail"
        empty=""
        columns={{ On: (tool) => <ToolSwitch {...tool} />, Tool: ({ name }) => name, Detail: switchedOff }}
      />
    </Card>
  );
}

export function Tools(): ReactNode {
  const [q, box] = useSearchBox("Search names and descriptions");
  const first = useRead("tools.list", { limit: MOST });
  const found = useRead("tools.search", { q, limit: 50 }, { enabled: q !== "", keep: true });
  return (
    <Page title="Tools" about="All that is on offer. Open one to try it.">
      {can("servers.list") && <SwitchedOffTools />}
      <Card>
        <div className="row">{box}</div>
        <Loaded query={q ? found : first}>
          {(tools) => (
            <Table
              rows={tools}
              keyOf={({ name }) => name}
              fill="Description"
              empty={q ? "Nothing matches that." : "This key has no tools."}
              columns={{
                Tool: ({ name }) => <a href={href("tools", name)}>{name}</a>,
                Effects: ({ effects, dangerous }) => <Badges of={[dangerous && "dangerous", ...effects]} />,
                Description: ({ description }) => description,
              }}
            />
          )}
        </Loaded>
        {!q && first.data?.length === MOST && (
          <p className="muted">These are the first {MOST}. Search finds the others.</p>
        )}
      </Card>
    </Page>
  );
}
