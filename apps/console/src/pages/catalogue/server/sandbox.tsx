import type { ReactNode } from "react";
import type { OutputOf } from "../../../api";
import { count } from "../../../format";
import { can, useRead } from "../../../queries";
import { href, withParams } from "../../../route";
import { Action } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Loaded } from "../../../ui/loaded";
import { Card, Facts } from "../../../ui/page";
import { Table } from "../../../ui/table";
import { Time } from "../../../ui/time";
import { EditSandbox } from "./edit-server";
import type { ServerView } from "./status";

type Refusal = OutputOf<"audit.events">["events"][number];

const MAX_EVENTS = 200;
/** The name of the event that counts the refusals which were not reported one by one. */
const UNREPORTED = "(more)";

const LEVELS: Record<string, string> = {
  standard: "It can't reach Postern's secrets or other servers. It can still use your files and the network.",
  strict: "It reaches only the hosts and files that are listed here.",
  off: "It can do whatever the gateway can, and read Postern's secrets.",
};

/** A refusal's detail gives its cause and then, if listing the host would help, how to do that. */
function partsOf({ name, detail }: Refusal): { cause: string; canAllow: boolean } {
  const [cause = "", remedy] = (detail?.split(`${name}: `)[1] ?? "").split(". To allow it");
  return { cause: cause.replace("it is not in hosts", "it was not listed"), canAllow: remedy !== undefined };
}

function Allow({ server: { id, name, hosts, source }, refusal }: { server: ServerView; refusal: Refusal }): ReactNode {
  const host = refusal.name;
  if (!partsOf(refusal).canAllow) return null;
  if (hosts.includes(host) || hosts.includes(host.replace(/:\d+$/, ""))) return <Badge tone="good">allowed now</Badge>;
  if (source === "config") return <small>Add it to hosts in postern.toml</small>;
  return (
    can("servers.settings") && (
      <Action
        operation="servers.update"
        input={{ id, add_hosts: [host] }}
        confirm={`Let ${name} connect to ${host}?`}
        consequences={<p>It can then send that host anything that it knows. The server is restarted.</p>}
      >
        Allow
      </Action>
    )
  );
}

function Refusals({ server }: { server: ServerView }): ReactNode {
  const filter = { category: "network", server: server.id };
  const all = <a href={withParams(href("audit"), filter)}>All in Audit</a>;
  return (
    <Card title="Refused connections" actions={all}>
      <Loaded query={useRead("audit.events", { ...filter, limit: MAX_EVENTS })}>
        {({ events }) => (
          <>
            {events.length === MAX_EVENTS && <p className="muted">From the last {count(MAX_EVENTS)} refusals.</p>}
            <Table
              rows={events.filter(
                ({ name }, at) => name !== UNREPORTED && events.findIndex((event) => event.name === name) === at,
              )}
              keyOf={({ name }) => name}
              fill="Because"
              empty="None. Use the server, and each host that it is refused appears here."
              columns={{
                Host: ({ name }) => <code>{name}</code>,
                "Last refused": ({ at }) => <Time of={at} />,
                Because: (refusal) => partsOf(refusal).cause,
              }}
              actions={(refusal) => <Allow server={server} refusal={refusal} />}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Sandbox({ server }: { server: ServerView }): ReactNode {
  const { id, sandbox, source } = server;
  const settings = useRead("servers.settings", { id }).data;
  const isStrict = sandbox === "strict";
  const listed = (items: string[], none: string): ReactNode =>
    isStrict && settings && (items.length > 0 ? <code className="prose">{items.join("\n")}</code> : none);
  return (
    <>
      <Card
        title={`Sandbox: ${sandbox}`}
        about={LEVELS[sandbox ?? ""]}
        actions={source === "api" && <EditSandbox id={id} />}
      >
        <Facts
          of={{
            "May connect to": listed(server.hosts, "Nothing"),
            "May read": listed(server.read, "Only the system's files and its own program"),
            "May change": listed(server.write, "Only its private folders"),
            Credentials: Object.entries(settings?.secrets ?? {})
              .map(([variable, credential]) => `${credential} as ${variable}`)
              .join(", "),
            "Memory limit": settings?.max_memory,
            "Process limit": settings?.max_processes || undefined,
            "Postern's home": settings?.allow_home && "Shown to it, with all its keys and secrets",
          }}
        />
      </Card>
      {isStrict && can("audit.events") && <Refusals server={server} />}
    </>
  );
}
