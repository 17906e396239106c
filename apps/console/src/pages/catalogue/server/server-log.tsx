import type { ReactNode } from "react";
import { count, withoutCommands } from "../../../format";
import { mentions } from "../../../mentions";
import { useRead } from "../../../queries";
import { Code } from "../../../ui/code";
import { useSearchBox } from "../../../ui/filters";
import { Loaded } from "../../../ui/loaded";
import { Card, Empty } from "../../../ui/page";

const MAX_LINES = 500;

export function ServerLog({ id }: { id: string }): ReactNode {
  const [search, box] = useSearchBox("Search the log", "line");
  return (
    <Card title="Log" about={`Its last ${count(MAX_LINES)} lines at most, with its secrets taken out.`} actions={box}>
      <Loaded query={useRead("servers.logs", { id, limit: MAX_LINES }, { every: 2000 })}>
        {(all) => {
          const lines = all
            .filter(({ text }) => mentions(search, text))
            .map(({ at, stream, text }) => {
              const said = stream === "gateway" ? withoutCommands(text) : text;
              return `${new Date(at).toLocaleTimeString("en-GB")}  ${stream.padEnd(7)}  ${said}`;
            });
          if (lines.length === 0) return <Empty>{search ? "No line has that in it." : "Nothing yet."}</Empty>;
          return (
            <div className="server-log">
              <Code>{lines.join("\n")}</Code>
            </div>
          );
        }}
      </Loaded>
    </Card>
  );
}
