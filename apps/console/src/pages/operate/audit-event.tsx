import type { ReactNode } from "react";
import { count, duration } from "../../format";
import { useRead } from "../../queries";
import { href, withParams } from "../../route";
import { Arguments } from "../../ui/arguments";
import { Badge } from "../../ui/badge";
import { Dialog } from "../../ui/dialog";
import { Loaded } from "../../ui/loaded";
import { Empty, Facts } from "../../ui/page";
import { type AuditEvent, INTERFACES, KINDS } from "./audit-filters";

/** A link to the other events that share a value. */
const others = (filter: string, value: string | null): ReactNode =>
  value && (
    <a key={value} href={withParams(href("audit"), { [filter]: value })}>
      {value}
    </a>
  );

function Detail({ event }: { event: AuditEvent }): ReactNode {
  const { at, groups, duration_ms, result_bytes } = event;
  return (
    <>
      <Facts
        of={{
          [KINDS[event.category]]: others("name", event.name),
          Status: <Badge>{event.status}</Badge>,
          At: <time dateTime={at}>{new Date(at).toLocaleString(undefined, { timeZoneName: "short" })}</time>,
          Caller: others("actor", event.actor),
          Person: others("person", event.person),
          Groups: groups.length > 0 && <span className="row">{groups.map((group) => others("group", group))}</span>,
          Through: INTERFACES[event.source],
          Server: others("server", event.server),
          Agent: others("agent", event.agent),
          Context: event.context,
          Took: duration_ms !== null && duration(duration_ms),
          Result: result_bytes !== null && `${count(result_bytes)} bytes`,
          Detail: event.detail && <span className="prose">{event.detail}</span>,
        }}
      />
      {event.arguments && <Arguments of={event.arguments} />}
    </>
  );
}

/** Reads the event by itself, so that its address works on any page of the list. */
export function EventDialog({ id, unblind, onClose }: { id: number; unblind: boolean; onClose(): void }): ReactNode {
  const query = useRead("audit.events", { after_id: id - 1, limit: 1, unblind: unblind || undefined });
  return (
    <Dialog title={`Event ${id}`} onClose={onClose}>
      <Loaded query={query}>
        {({ events: [event] }) =>
          event?.id === id ? <Detail event={event} /> : <Empty>The log has no such event that you may see.</Empty>
        }
      </Loaded>
    </Dialog>
  );
}
