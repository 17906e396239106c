import { Download, ScrollText } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { download, type Values } from "../../api";
import { visible } from "../../exact-json";
import { counted, duration } from "../../format";
import { can, useRead } from "../../queries";
import { href, navigate, useAddress, withParams } from "../../route";
import { Badge } from "../../ui/badge";
import { Button } from "../../ui/button";
import { Dialog } from "../../ui/dialog";
import { Loaded } from "../../ui/loaded";
import { Warnings } from "../../ui/notice";
import { Card, Empty, Page } from "../../ui/page";
import { type Paging, usePagedRead } from "../../ui/paging";
import { Table } from "../../ui/table";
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

/** Closing it ends a download that is under way. */
function DownloadDialog({ filter, total, onClose }: { filter: Values; total: string; onClose(): void }): ReactNode {
  const abort = useRef(new AbortController()).current;
  useEffect(() => () => abort.abort(), [abort]);
  const save = (format: string): Promise<void> =>
    download("audit.download", { ...filter, format }, abort.signal).then(onClose, (error) => {
      if (!abort.signal.aborted) throw error;
    });
  return (
    <Dialog title="Download events" shape="narrow" onClose={onClose}>
      <p>The file has every event that matches the filters, oldest first. {total && `${total}.`}</p>
      <div className="buttons">
        <Button onClick={() => save("jsonl")}>JSON Lines</Button>
        <Button kind="primary" onClick={() => save("csv")}>
          CSV
        </Button>
      </div>
    </Dialog>
  );
}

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
  const { total, exact } = isWhole ? { total: shown.events.length, exact: true } : (counting.data ?? {});
  const matches = total === undefined ? "" : `${exact ? "" : "At least "}${counted(total, "events")}`;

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
          <span className="audit-total">{matches || (!query.error && "Counting…")}</span>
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
                paging={{ ...paging, total: exact ? total : undefined, turnTo }}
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
      {isDownloading && <DownloadDialog filter={listed} total={matches} onClose={() => setDownloading(false)} />}
    </Page>
  );
}

/** An address of the form `#/audit/SEARCH`. */
export function AuditSearch({ search }: { search: string }): ReactNode {
  useEffect(() => navigate(withParams(href("audit"), { q: search }), { replace: true }), [search]);
  return null;
}
