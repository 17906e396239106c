import { Download, ScrollText } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { visible } from "../../exact-json";
import { duration } from "../../format";
import { can, useRead } from "../../queries";
import { href, navigate, useAddress, withParams } from "../../route";
import { Badge } from "../../ui/badge";
import { Button } from "../../ui/button";
import { Loaded } from "../../ui/loaded";
import { Warnings } from "../../ui/notice";
import { Card, Empty, Page } from "../../ui/page";
import { type Paging, usePagedRead } from "../../ui/paging";
import { Table } from "../../ui/table";
import { DownloadDialog, eventCount } from "./audit-download";
import { EventDialog } from "./audit-event";
import { useAuditFilters } from "./audit-filters";

const when = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

export function Audit(): ReactNode {
  const [chosen, controls] = useAuditFilters();
  const [live, setLive] = useState(true);
  const [unblind, setUnblind] = useState(false);
  const [isDownloading, setDownloading] = useState(false);
  const filter = { ...chosen, unblind: unblind || undefined };
  // Leaving the first page sets `as_of`, so that new events don't shift the offsets.
  const [{ as_of, page, event }, setAddress] = useAddress({ as_of: "", page: "1", event: "" });
  const isFirst = page === "1";
  const listed = { ...filter, ...(!isFirst && as_of && { until: as_of }) };
  const [query, paging] = usePagedRead("audit.events", listed, { every: live && isFirst && 2000 });
  const turnTo: Paging["turnTo"] = (offset, options) => {
    const [newest] = isFirst ? (query.data?.events ?? []) : [];
    if (newest) setAddress({ as_of: new Date(Date.parse(newest.at) + 1).toISOString() }, { replace: true });
    paging.turnTo(offset, options);
  };

  // Counting may read the whole log, so it waits for the list, and is left out if that has every match.
  const shown = query.isPlaceholderData ? undefined : query.data;
  const isWhole = shown && isFirst && !shown.has_more;
  const counting = useRead("audit.count", listed, { enabled: !!shown && !isWhole, every: live && isFirst && 10_000 });
  const matches = isWhole ? { total: shown.events.length, exact: true } : counting.data;

  return (
    <Page
      title="Audit"
      about="Every call, refusal and change."
      actions={
        <Button icon={Download} onClick={() => setDownloading(true)}>
          Download
        </Button>
      }
    >
      <Card>
        {controls}
        <div className="row muted">
          <span className="audit-total">
            {matches ? eventCount(matches) : !(query.error || counting.error) && "Counting…"}
          </span>
          {can("eval.verdict") && (
            <label className="check" title="Also show model requests of eval runs that are still being judged">
              <input type="checkbox" checked={unblind} onChange={() => setUnblind(!unblind)} /> Unblind evals
            </label>
          )}
          <label className="check">
            <input type="checkbox" checked={live} onChange={() => setLive(!live)} /> Live
          </label>
        </div>
        <Loaded query={query}>
          {({ events, warnings }) => (
            <>
              <Warnings of={warnings} />
              <Table
                rows={events}
                paging={{ ...paging, total: matches?.exact ? matches.total : undefined, turnTo }}
                keyOf={({ id }) => id}
                fill="Detail"
                empty={<Empty icon={ScrollText} title="No events match." />}
                columns={{
                  Event: ({ id, name }) => (
                    <Button kind="link" onClick={() => setAddress({ event: String(id), page })}>
                      {name}
                    </Button>
                  ),
                  Status: ({ status }) => <Badge>{status}</Badge>,
                  Caller: ({ actor }) => actor,
                  Time: ({ at }) => when.format(new Date(at)),
                  Took: ({ duration_ms }) => duration_ms !== null && duration(duration_ms),
                  Detail: ({ detail, arguments: args }) =>
                    detail ?? (args && args !== "{}" && <code>{visible(args)}</code>),
                }}
              />
            </>
          )}
        </Loaded>
      </Card>
      {/^[1-9]\d{0,14}$/.test(event) && (
        <EventDialog
          id={Number(event)}
          unblind={unblind}
          onClose={() => setAddress({ event: "", page }, { replace: true })}
        />
      )}
      {isDownloading && <DownloadDialog filter={filter} onClose={() => setDownloading(false)} />}
    </Page>
  );
}

/** An address of the form `#/audit/SEARCH`. */
export function AuditSearch({ search }: { search: string }): ReactNode {
  useEffect(() => navigate(withParams(href("audit"), { q: search }), { replace: true }), [search]);
  return null;
}
