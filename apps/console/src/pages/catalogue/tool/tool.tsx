import type { ReactNode } from "react";
import { FormButton } from "../../../forms/form-button";
import { can, useRead } from "../../../queries";
import { href, withParams } from "../../../route";
import { Action } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Loaded, Skeleton } from "../../../ui/loaded";
import { Notice } from "../../../ui/notice";
import { Card, Facts, Page } from "../../../ui/page";
import { SwitchedOff } from "../server/status";
import { EditOverride, type Override, OverrideFacts, RemoveOverride } from "./overrides";
import { Playground } from "./playground";
import { changesOf, Effects, type ToolView } from "./tool-table";

function Switch({ tool: { name, state } }: { tool: ToolView }): ReactNode {
  if (state === "held") return null;
  return state === "off" ? (
    <Action operation="tools.enable" input={{ name }} kind="primary">
      Switch on
    </Action>
  ) : (
    <FormButton
      operation="tools.disable"
      fixed={{ name }}
      about="Its calls are cancelled, and it leaves every client."
      fields={{ reason: { help: "Shown to others, beside your name." } }}
      submit="Switch off"
    >
      Switch off
    </FormButton>
  );
}

function Source({ tool: { server_id, toolkit_id } }: { tool: ToolView }): ReactNode {
  const toolkit = useRead("toolkits.show", { id: toolkit_id ?? "" }, { enabled: toolkit_id !== null }).data;
  if (server_id) return <a href={href("servers", server_id)}>{server_id}</a>;
  if (toolkit) return <a href={href("toolkits", toolkit.slug)}>{toolkit.name}</a>;
  return toolkit_id ? "A toolkit" : "The gateway";
}

function ToolPage({ tool, overrides }: { tool: ToolView; overrides: Override[] | undefined }): ReactNode {
  const { name, state, server_id, upstream_name } = tool;
  const override = overrides?.find((each) => each.server_id === server_id && each.upstream_name === upstream_name);
  // The audit log goes by the name that a tool has without an override.
  const ownName = override?.tool ?? name;
  return (
    <Page
      title={name}
      badge={<Badge tone={state === "on" ? "good" : undefined}>{state}</Badge>}
      about={
        <span className="tool-links">
          {can("audit.events") && <a href={withParams(href("audit"), { name: ownName })}>Its calls in Audit</a>}
          {can("why") && <a href={withParams(href("why"), { tool: name })}>Who can call this?</a>}
        </span>
      }
      actions={
        <>
          {server_id && overrides && <EditOverride tool={ownName} override={override} />}
          <Switch tool={tool} />
        </>
      }
    >
      {state === "off" && (
        <Notice tone="warn">
          <SwitchedOff of={tool} />
        </Notice>
      )}
      {state === "held" && (
        <Notice tone="warn" actions={<a href={changesOf(server_id)}>Review</a>}>
          It is new or has changed, and nobody can call it until that is accepted.
        </Notice>
      )}
      <Card>
        {tool.description && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, which a keyboard must be able to do
          <p className="prose tool-description" tabIndex={0}>
            {tool.description}
          </p>
        )}
        <Facts of={{ From: can("servers.list") && <Source tool={tool} />, Effects: <Effects of={tool} /> }} />
      </Card>
      {override && (
        <Card title="Override" about={`Its own name is ${ownName}.`} actions={<RemoveOverride override={override} />}>
          <OverrideFacts of={override} />
        </Card>
      )}
      {state === "on" && <Playground tool={tool} />}
    </Page>
  );
}

/** A tool by any of its names, whatever its state. */
export function Tool({ name }: { name: string }): ReactNode {
  const served = useRead("tools.list", { name });
  const others = useRead("tools.list", { name, disabled: true }, { enabled: can("servers.list") });
  const overrides = useRead("overrides.list", {}).data;
  return (
    <Loaded query={served}>
      {([tool = others.data?.[0]]) => {
        if (tool) return <ToolPage key={name} tool={tool} overrides={overrides} />;
        if (others.isLoading) return <Skeleton />;
        return <Page title={name} about="No such tool is on offer. Its server may be down, switched off or removed." />;
      }}
    </Loaded>
  );
}
