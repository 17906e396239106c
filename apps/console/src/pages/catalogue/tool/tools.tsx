import type { ReactNode } from "react";
import { can } from "../../../queries";
import { Page } from "../../../ui/page";
import { Tabs } from "../../../ui/tabs";
import { Overrides } from "./overrides";
import { TokenCosts } from "./token-costs";
import { ToolTable } from "./tool-table";

export function Tools(): ReactNode {
  return (
    <Page title="Tools" about="Open one to try it, or to change how it is offered.">
      {can("tools.tokens") ? (
        <Tabs
          of={{
            all: { title: "All tools", content: <ToolTable /> },
            overrides: { title: "Overrides", content: <Overrides /> },
            tokens: { title: "Token costs", content: <TokenCosts /> },
          }}
        />
      ) : (
        <ToolTable />
      )}
    </Page>
  );
}
