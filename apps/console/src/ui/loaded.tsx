import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button";
import { Notice } from "./notice";

export function Skeleton(): ReactNode {
  return (
    <div className="skeleton" role="status">
      <span className="hidden">Loading…</span>
      <i />
      <i />
      <i />
    </div>
  );
}

/** Renders a query's data, below its error if the last fetch failed. Renders nothing if the key may not run the query. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  const { data, error, isLoading, refetch } = query;
  return (
    <>
      {error && (
        <Notice tone="bad" actions={<Button onClick={() => refetch()}>Try again</Button>}>
          {error.message}
        </Notice>
      )}
      {data !== undefined ? children(data) : isLoading && <Skeleton />}
    </>
  );
}
