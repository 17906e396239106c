import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../api";
import { switchedOff } from "../../format";
import { FormButton } from "../../forms/form-button";
import { can, useRead } from "../../queries";
import { go, href } from "../../route";
import { Action } from "../../ui/action";
import { Badge, Badges } from "../../ui/badge";
import { Code, Diff } from "../../ui/code";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Notice } from "../../ui/notice";
import { Card, Facts, Page } from "../../ui/page";
import { Table } from "../../ui/table";
import { ToolSwitch } from "./tool-switch";

type View = OutputOf<"servers.show">;

const MAX_CHANGES = 50;

function Controls({ server }: { server: View }): ReactNode {
  const { id, origin, status, enabled, source } = server;
  return (
    <>
      {origin && (
        <FormButton
          operation="servers.login"
          fixed={{ id }}
          kind={status === "needs_login" ? "primary" : undefined}
          submit="Get a link"
          result={({ url }) => (
            <a href={url} target="_blank" rel="noreferrer">
              Log in at {new URL(url).host}, in a new tab
            </a>
          )}
        >
          Log in
        </FormButton>
      )}
      {enabled && (
        <Action operation="servers.reconnect" input={{ id }}>
          Reconnect
        </Action>
      )}
      <Action operation={enabled ? "servers.disable" : "servers.enable"} input={{ id }}>
        {enabled ? "Disable" : "Enable"}
      </Action>
      {source === "api" && (
        <>
          {can("servers.add") && (
            <FormButton
              operation="servers.update"
              fixed={{ id }}
              current={server}
              fields={{
                name: {},
                dangerous_tools: {},
                isolation: {},
                pin: {},
                args: false,
                env: false,
                headers: false,
                secrets: false,
              }}
            >
              Edit
            </FormButton>
          )}
          <Action
            operation="servers.remove"
            input={{ id }}
            kind="danger"
            confirm={`Remove "${id}", with its settings and logins?`}
            onDone={() => go("servers")}
          >
            Remove
          </Action>
        </>
      )}
    </>
  );
}

/** The diff under review is not refreshed, so that Accept can't cover a change that the reviewer has not seen. */
function Change({ id, latest }: { id: string; latest: OutputOf<"servers.diff">[number] }): ReactNode {
  const [{ tool, change, held, diff }, show] = useState(latest);
  return (
    <div className="stack">
      <div className="heading">
        <p className="row">
          <code>{tool}</code> <Badges of={[change, held && "held"]} />
        </p>
        {diff === latest.diff ? (
          <Action operation="servers.accept" input={{ id, tools: [tool], digest: latest.digest }}>
            Accept
          </Action>
        ) : (
          <button type="button" onClick={() => show(latest)}>
            It has changed again: show it
          </button>
        )}
      </div>
      <Diff text={diff} />
    </div>
  );
}

function Changes({ id }: { id: string }): ReactNode {
  const changes = useRead("servers.diff", { id, remember: false }).data ?? [];
  if (changes.length === 0) return null;
  return (
    <Card title="Changed since it was pinned">
      {changes.slice(0, MAX_CHANGES).map((latest) => (
        <Change key={`${id} ${latest.tool}`} id={id} latest={latest} />
      ))}
      {changes.length > MAX_CHANGES && <p className="muted">{changes.length - MAX_CHANGES} more follow these.</p>}
    </Card>
  );
}

function ServerTools({ server: { id } }: { server: View }): ReactNode {
  const [text, box] = useSearchBox("Filter tools");
  return (
    <Card title="Tools" actions={box}>
      <Loaded query={useRead("servers.tools", { id })}>
        {(tools) => (
          <Table
            rows={tools.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()))}
            keyOf={({ name }) => name}
            fill="Description"
            empty={text ? "No tool's name has that in it." : "It lists no tools."}
            columns={{
              On: (tool) => <ToolSwitch {...tool} />,
              Tool: ({ name, upstream_name, enabled }) =>
                enabled ? <a href={href("tools", name)}>{upstream_name}</a> : upstream_name,
              Effects: ({ effects, dangerous }) => <Badges of={[dangerous && "dangerous", ...effects]} />,
              Description: (tool) => switchedOff(tool) ?? tool.description,
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Log({ id }: { id: string }): ReactNode {
  return (
    <Card title="Log">
      <Loaded query={useRead("servers.logs", { id }, { every: 3000 })}>
        {(lines) => (
          <Code>
            {lines
              .map(({ at, stream, text }) => `${new Date(at).toLocaleTimeString()}  ${stream.padEnd(7)}  ${text}`)
              .join("\n") || "Nothing yet."}
          </Code>
        )}
      </Loaded>
    </Card>
  );
}

export function Server({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useRead("servers.show", { id })}>
      {(server) => (
        <Page
          title={server.name}
          badge={<Badge>{server.status}</Badge>}
          about={server.source === "config" && "Declared in postern.toml, and changed there."}
          actions={<Controls server={server} />}
        >
          {server.disabled_by && <Notice tone="warn">{switchedOff(server)}</Notice>}
          {server.error && <Notice tone="bad">{[server.error, ...server.stderr].join("\n")}</Notice>}
          {server.problems.length > 0 && <Notice tone="warn">{server.problems.slice(0, 20).join("\n")}</Notice>}
          {["connected", "idle"].includes(server.status) && <Changes id={id} />}
          <Card>
            <Facts
              of={{
                [server.command ? "Command" : "Origin"]: <code>{server.command ?? server.origin}</code>,
                Server: server.server_info,
                Protocol: server.protocol_version && `${server.protocol_version} over ${server.transport}`,
                Prefix: server.prefix && <code>{server.prefix}</code>,
                Environment: server.env_names.join(", "),
                Headers: server.header_names.join(", "),
                Credentials: server.credential_provider_name ?? server.credentials,
                Isolation: server.isolation,
                Overrides: server.overridden_tools.join(", "),
              }}
            />
          </Card>
          <ServerTools key={server.status} server={server} />
          {can("servers.logs") && <Log id={id} />}
        </Page>
      )}
    </Loaded>
  );
}
