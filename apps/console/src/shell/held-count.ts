import { useEffect } from "react";
import { can, useRead } from "../queries";

/** How many calls wait for a person. It is kept current even while the tab is hidden. */
export function useHeldCount(): number {
  const { data, refetch } = useRead("approvals.list", { limit: 1 }, { every: false });
  const mayList = can("approvals.list");
  useEffect(() => {
    if (!mayList) return;
    const ticker = new Worker(new URL("./ticker.ts", import.meta.url));
    ticker.onmessage = () => refetch({ cancelRefetch: false });
    return () => ticker.terminate();
  }, [mayList, refetch]);
  return data?.total ?? 0;
}
