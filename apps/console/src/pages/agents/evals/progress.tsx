import type { ReactNode } from "react";
import { count } from "../../../format";

/** `of` names what is counted, such as "pairs sampled". */
export function Progress({ done, total, of }: { done: number; total: number; of: string }): ReactNode {
  return (
    <label className="progress">
      <small>
        {count(done)} of {count(total)} {of}
      </small>
      <progress value={done} max={Math.max(1, total)} />
    </label>
  );
}
