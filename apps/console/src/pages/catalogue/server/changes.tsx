import { CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../../api";
import { visible } from "../../../exact-json";
import { counted } from "../../../format";
import { Action } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Button } from "../../../ui/button";
import { Diff } from "../../../ui/code";
import { Notice } from "../../../ui/notice";
import { Card, Empty } from "../../../ui/page";
import { Pager, usePaging } from "../../../ui/paging";

type Change = OutputOf<"servers.diff">[number];

const KINDS: Record<Change["change"], string> = {
  new: "New, and not served",
  definition: "Changed, and not served",
  prose: "Reworded, and served with its old text",
};

/** The diffs under review are not refreshed, so that Accept can't cover a change that the reviewer has not seen. */
export function Changes({ id, latest }: { id: string; latest: Change[] }): ReactNode {
  const [opened, show] = useState(latest);
  const paging = usePaging("changes_page", 20);
  const diffs = new Map(latest.map(({ tool, diff }) => [tool, diff]));
  const listed = opened.filter(({ tool }) => diffs.has(tool));
  const isCurrent = ({ tool, diff }: Change): boolean => diffs.get(tool) === diff;
  const hasUnseen = listed.filter(isCurrent).length < latest.length;
  const shown = listed.slice(paging.offset, paging.offset + paging.size);
  const digest = latest[0]?.digest;
  const all = !hasUnseen && listed.length > 1 && (
    <Action
      operation="servers.accept"
      input={{ id, digest }}
      confirm={`Accept all ${counted(listed.length, "changes")}?`}
      consequences={<p>Clients get the new tools and texts at once.</p>}
    >
      Accept all
    </Action>
  );
  return (
    <Card
      title="Changed since it was pinned"
      about="A model follows what a tool says, so read each change before you accept it."
      actions={all}
    >
      {hasUnseen && (
        <Notice tone="warn" actions={<Button onClick={() => show(latest)}>Show it</Button>}>
          The server has changed again since you opened this.
        </Notice>
      )}
      {latest.length === 0 && <Empty icon={CircleCheck}>Its tools are as they were accepted.</Empty>}
      {shown.map((each) => (
        <div key={each.tool} className="stack change">
          <div className="heading">
            <p className="row prose">
              <code>{visible(each.tool)}</code> {each.held && <Badge>held</Badge>} <small>{KINDS[each.change]}</small>
            </p>
            {isCurrent(each) && (
              <Action operation="servers.accept" input={{ id, tools: [each.tool], digest }}>
                Accept
              </Action>
            )}
          </div>
          <Diff text={visible(each.diff)} />
        </div>
      ))}
      <Pager paging={{ ...paging, total: listed.length }} shown={shown.length} />
    </Card>
  );
}
