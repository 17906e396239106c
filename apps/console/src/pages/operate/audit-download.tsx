import { type ReactNode, useEffect, useRef, useState } from "react";
import { download, type Values } from "../../api";
import { count, counted } from "../../format";
import { useRead } from "../../queries";
import { Button } from "../../ui/button";
import { Dialog } from "../../ui/dialog";
import { Notice } from "../../ui/notice";

export const eventCount = ({ total, exact }: { total: number; exact: boolean }): string =>
  `${exact ? "" : "At least "}${counted(total, "events")}`;

/** Closing it ends a download that is under way. */
export function DownloadDialog({ filter, onClose }: { filter: Values; onClose(): void }): ReactNode {
  const matches = useRead("audit.count", filter, { every: false }).data;
  const [megabytes, setMegabytes] = useState<number>();
  const [error, setError] = useState<Error>();
  const abort = useRef(new AbortController()).current;
  useEffect(() => () => abort.abort(), [abort]);
  function save(format: string): Promise<void> {
    setError(undefined);
    setMegabytes(0);
    return download("audit.download", { ...filter, format }, abort.signal, (bytes) =>
      setMegabytes(Math.floor(bytes / 1e6)),
    )
      .then(onClose, setError)
      .finally(() => setMegabytes(undefined));
  }
  const isBusy = megabytes !== undefined;
  return (
    <Dialog title="Download events" shape="narrow" onClose={onClose}>
      <p>The file has every event that matches the filters, oldest first. {matches && `${eventCount(matches)}.`}</p>
      {isBusy && <Notice tone="info">{count(megabytes)} MB so far. Closing this ends the download.</Notice>}
      {error && (
        <Notice tone="bad" title="No file was saved">
          {error.message}
        </Notice>
      )}
      <div className="buttons">
        <Button disabled={isBusy} onClick={() => save("jsonl")}>
          JSON Lines
        </Button>
        <Button kind="primary" disabled={isBusy} onClick={() => save("csv")}>
          CSV
        </Button>
      </div>
    </Dialog>
  );
}
