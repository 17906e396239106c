import { type ReactNode, useEffect } from "react";
import { counted, withoutCommands } from "../../../format";
import { Dependents } from "../../../forms/dependents";
import { FormButton } from "../../../forms/form-button";
import { can, useRead } from "../../../queries";
import { go, href, useAddress, withParams } from "../../../route";
import { Action } from "../../../ui/action";
import { Code } from "../../../ui/code";
import { Loaded } from "../../../ui/loaded";
import { Notice } from "../../../ui/notice";
import { Card, Facts, Page } from "../../../ui/page";
import { Tabs } from "../../../ui/tabs";
import { dismiss, toasts } from "../../../ui/toast";
import { ToolTable } from "../tool/tool-table";
import { Changes } from "./changes";
import { EditServer, UpgradeServer } from "./edit-server";
import { Sandbox } from "./sandbox";
import { ServerLog } from "./server-log";
import { causeOf, isUp, ServerBadge, type ServerView, SwitchedOff } from "./status";

const MAX_PROBLEMS = 10;
const HIDDEN = "••••••";

function LogIn({ server: { id, name, status } }: { server: ServerView }): ReactNode {
  return (
    <FormButton
      operation="servers.login"
      fixed={{ id }}
      kind={status === "needs_login" ? "primary" : undefined}
      title={`Log in to ${name}`}
      about="For a server that uses OAuth. Everyone's calls then use the account that you log in with."
      submit="Get a link"
      result={({ url }) => (
        <a href={url} target="_blank" rel="noreferrer">
          Log in at {new URL(url).host}, in a new tab
        </a>
      )}
    >
      Log in
    </FormButton>
  );
}

function Controls({ server }: { server: ServerView }): ReactNode {
  const { id, name, origin, status, source } = server;
  const isStored = source === "api";
  return (
    <>
      {origin && status !== "disabled" && <LogIn server={server} />}
      {status === "disabled" ? (
        <Action operation="servers.enable" input={{ id }} kind="primary">
          Switch on
        </Action>
      ) : (
        <>
          <Action operation="servers.reconnect" input={{ id }}>
            {origin ? "Reconnect" : "Restart"}
          </Action>
          <FormButton
            operation="servers.disable"
            fixed={{ id }}
            title={`Switch off ${name}?`}
            about="Its calls are cancelled, and its tools leave every client. Its settings stay."
            fields={{ reason: { help: "Shown to others, beside your name." } }}
            submit="Switch off"
          >
            Switch off
          </FormButton>
        </>
      )}
      {isStored && server.package && <UpgradeServer server={server} />}
      {isStored && <EditServer server={server} />}
      {isStored && (
        <Action
          operation="servers.remove"
          input={{ id }}
          kind="danger"
          confirm={`Remove "${name}", with its settings and logins?`}
          consequences={<Dependents kind="server" name={id} />}
          onDone={() => go("servers")}
        >
          Remove
        </Action>
      )}
    </>
  );
}

/** What is wrong, or waits for a person. */
function Banners({ server, changes }: { server: ServerView; changes: number }): ReactNode {
  const { id, status, error, stderr, destructive_tools: destructive } = server;
  const [{ tab }] = useAddress({ tab: "" });
  // A toast about how the server took a change would stay after that has ceased to be true.
  const shown = toasts.useValue();
  useEffect(() => {
    for (const { text } of shown) if (/^It was (?:added|changed), /.test(text)) dismiss(text);
  }, [shown]);
  const problems = server.problems.filter((problem) => !problem.includes("postern servers diff"));
  const mark = server.source === "api" && can("servers.settings") && (
    <Action operation="servers.update" input={{ id, add_dangerous_tools: destructive }}>
      Mark as dangerous
    </Action>
  );
  return (
    <>
      {status === "disabled" && (
        <Notice tone="warn">
          <SwitchedOff of={server} />
        </Notice>
      )}
      {error && (
        <Notice
          tone={status === "error" ? "bad" : "warn"}
          title={
            status === "error"
              ? "It is down, and will be tried again"
              : status === "needs_login"
                ? "It needs a login"
                : "It is starting"
          }
        >
          {causeOf(server)}
          {stderr.length > 0 && (
            <details>
              <summary>What it last printed</summary>
              <Code>{stderr.join("\n")}</Code>
            </details>
          )}
        </Notice>
      )}
      {changes > 0 && tab !== "changes" && (
        <Notice tone="warn" actions={<a href={withParams(href("servers", id), { tab: "changes" })}>Review</a>}>
          {counted(changes, "changes")} to its tools will not reach clients until accepted.
        </Notice>
      )}
      {problems.length > 0 && (
        <Notice tone="warn">
          {problems.slice(0, MAX_PROBLEMS).map(withoutCommands).join("\n")}
          {problems.length > MAX_PROBLEMS && `\n…and ${counted(problems.length - MAX_PROBLEMS, "others")}`}
        </Notice>
      )}
      {destructive.length > 0 && (
        <Notice tone="info" actions={mark}>
          Destructive, by the server's own account, but not marked as dangerous: {destructive.slice(0, 5).join(", ")}
          {destructive.length > 5 && ", …"}
        </Notice>
      )}
    </>
  );
}

function Settings({ server }: { server: ServerView }): ReactNode {
  const settings = useRead("servers.settings", { id: server.id }).data;
  const lines = (items: string[]): ReactNode => items.length > 0 && <code className="prose">{items.join("\n")}</code>;
  const entries = (names: string[], values: Record<string, string | null> | undefined): ReactNode =>
    lines(names.map((name) => (values ? `${name} = ${values[name] ?? HIDDEN}` : name)));
  return (
    <Card>
      <Facts
        of={{
          [server.command ? "Command" : "URL"]: (
            <code>{settings?.command ?? settings?.url ?? server.command ?? `${server.origin}/…`}</code>
          ),
          Arguments: lines(settings?.args?.map((argument) => argument ?? HIDDEN) ?? []),
          Package: server.package,
          Environment: entries(server.env_names, settings?.env),
          Headers: entries(server.header_names, settings?.headers),
          Credential: server.credential_provider_name,
          Accounts: server.credentials === "per-user" && "Each person's own",
          "Calls itself": server.server_info,
          Protocol: server.protocol_version && `${server.protocol_version} over ${server.transport}`,
          "Tools' prefix": server.prefix && <code>{server.prefix}</code>,
          Connections: server.isolation === "key" ? "One for each key" : "One for all callers",
          "Stops when unused for": server.idle_timeout,
          "Changed tools": server.pin === "hold" ? "Held for review" : "Served at once",
          "Dangerous tools": server.dangerous_tools.join(", "),
          Overridden: server.overridden_tools.join(", "),
        }}
      />
    </Card>
  );
}

function ServerPage({ server }: { server: ServerView }): ReactNode {
  const { id, name, source } = server;
  const [{ tab }] = useAddress({ tab: "" });
  const diff = useRead("servers.diff", { id, remember: false }, { enabled: isUp(server) });
  const changes = isUp(server) ? (diff.data ?? server.held_tools).length : 0;
  return (
    <Page
      title={name}
      badge={<ServerBadge of={server} />}
      about={
        <>
          {source === "config" && "Declared in postern.toml, and changed there. "}
          {server.status === "idle" && "It starts when it is called. "}
          {can("audit.events") && <a href={withParams(href("audit"), { server: id })}>Its calls in Audit</a>}
        </>
      }
      actions={<Controls server={server} />}
    >
      <Banners server={server} changes={changes} />
      <Tabs
        of={{
          tools: { title: "Tools", content: <ToolTable of={{ server: id }} /> },
          changes: (changes > 0 || tab === "changes") && {
            title: "Changes",
            count: changes,
            content: <Loaded query={diff}>{(latest) => <Changes id={id} latest={latest} />}</Loaded>,
          },
          settings: { title: "Settings", content: <Settings server={server} /> },
          sandbox: server.sandbox !== null && { title: "Sandbox", content: <Sandbox server={server} /> },
          log: can("servers.logs") && { title: "Log", content: <ServerLog id={id} /> },
        }}
      />
    </Page>
  );
}

export function Server({ id }: { id: string }): ReactNode {
  return <Loaded query={useRead("servers.show", { id })}>{(server) => <ServerPage key={id} server={server} />}</Loaded>;
}
