import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Notice } from "./parts";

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
        <Notice tone="bad">
          {error.message}{" "}
          <button type="button" className="link" onClick={() => refetch()}>
            Try again
          </button>
        </Notice>
      )}
      {data !== undefined
        ? children(data)
        : isLoading && (
            <p className="empty" role="status">
              Loading…
            </p>
          )}
    </>
  );
}
