import { Content, List, Root, Trigger } from "@radix-ui/react-tabs";
import type { ReactNode } from "react";
import { count } from "../format";
import { useAddress } from "../route";

interface Tab {
  title: string;
  count?: number;
  content: ReactNode;
}

/** Tabs by their name in the address. Only the open one is mounted, and one that is `false` is left out. */
export function Tabs({ of }: { of: Record<string, Tab | false> }): ReactNode {
  const tabs = Object.entries(of).flatMap(([name, tab]) => (tab ? { name, ...tab } : []));
  const [{ tab }, set] = useAddress({ tab: tabs[0]?.name ?? "" });
  const open = tabs.find(({ name }) => name === tab) ?? tabs[0];
  if (!open) return null;
  return (
    <Root className="stack" value={open.name} onValueChange={(name) => set({ tab: name })}>
      <List className="tabs">
        {tabs.map((each) => (
          <Trigger key={each.name} value={each.name}>
            {each.title}
            {each.count !== undefined && <span className="badge">{count(each.count)}</span>}
          </Trigger>
        ))}
      </List>
      <Content key={open.name} className="stack" value={open.name}>
        {open.content}
      </Content>
    </Root>
  );
}
