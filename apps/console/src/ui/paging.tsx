import type { UseQueryResult } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { InputOf, OperationName, OutputOf } from "../api";
import { count } from "../format";
import { type ReadOptions, useRead } from "../queries";
import { useAddress } from "../route";
import { Button } from "./button";

export interface Paging {
  offset: number;
  size: number;
  /** The length of the whole list, if that is known. */
  total?: number | undefined;
  /** For a list with no total: whether rows follow this page. */
  hasMore?: boolean | undefined;
  turnTo(offset: number, options?: { replace: boolean }): void;
}

/** A list's page, kept in the address as `name`, which is "page" or ends in "_page". */
export function usePaging(name = "page", size = 50): Paging {
  const [address, set] = useAddress({ [name]: "1" });
  const page = /^[1-9]\d{0,8}$/.test(address[name] ?? "") ? Number(address[name]) : 1;
  return {
    offset: (page - 1) * size,
    size,
    turnTo: (offset, options) => set({ [name]: String(Math.floor(offset / size) + 1) }, options),
  };
}

/** Reads one page from an operation that takes `limit` and `offset`, and answers with `total` or `has_more`. */
export function usePagedRead<Name extends OperationName>(
  operation: Name,
  input: InputOf<Name>,
  { name, size, ...options }: ReadOptions & { name?: string; size?: number } = {},
): [UseQueryResult<OutputOf<Name>>, Paging] {
  const paging = usePaging(name, size);
  const query = useRead(
    operation,
    { ...Object(input), limit: paging.size, offset: paging.offset },
    { keep: true, ...options },
  );
  const { total, has_more } = query.isPlaceholderData ? { ...Object(query.data), has_more: false } : Object(query.data);
  return [query, { ...paging, total: total ?? undefined, hasMore: has_more }];
}

/** Says which part of a list the `shown` rows are, and turns its pages. */
export function Pager({ paging, shown }: { paging: Paging; shown: number }): ReactNode {
  const { offset, size, total, hasMore, turnTo } = paging;
  const ref = useRef<HTMLDivElement>(null);
  const end = offset + shown;
  const hasNext = hasMore || end < (total ?? 0);
  const isPastEnd = shown === 0 && offset > 0 && offset >= (total ?? 0);
  useEffect(() => {
    if (isPastEnd) turnTo(Math.max(0, (total ?? 0) - 1), { replace: true });
  });
  const turn = (by: number): void => {
    turnTo(Math.max(0, offset + by));
    const list = ref.current?.parentElement;
    if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView();
  };
  if (shown === 0) return null;
  if (offset === 0 && !hasNext) return shown > 5 && <div className="pager">{count(shown)} in all</div>;
  return (
    <div className="pager" ref={ref}>
      <span role="status">
        {count(offset + 1)}–{count(end)} {total === undefined && hasNext ? "and more" : `of ${count(total ?? end)}`}
      </span>
      <Button icon={ChevronLeft} label="Previous page" disabled={offset === 0} onClick={() => turn(-size)} />
      <Button icon={ChevronRight} label="Next page" disabled={!hasNext} onClick={() => turn(size)} />
    </div>
  );
}
