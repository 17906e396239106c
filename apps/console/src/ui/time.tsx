import type { ReactNode } from "react";
import { useClock } from "../clock";
import { fromNow } from "../format";

/** A relative time that keeps up with the clock. */
export function Time({ of }: { of: string | null }): ReactNode {
  const text = useClock(() => (of ? fromNow(of) : ""));
  if (!of) return <span className="muted">–</span>;
  return (
    <time dateTime={of} title={new Date(of).toLocaleString()}>
      {text}
    </time>
  );
}
