import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { spend } from "../../format";
import { Badge } from "../../ui/badge";
import { Markdown } from "../../ui/markdown";
import { Warnings } from "../../ui/notice";
import { keyed } from "../../ui/page";
import { Trace } from "./trace";

/** What came of trying a schedule or a skill. */
export function trialResult(trial: OutputOf<"schedules.try">): ReactNode {
  return (
    <div className="stack">
      {keyed(trial.tool_trace, (call) => (
        <Trace call={call} />
      ))}
      <Markdown>{trial.reply}</Markdown>
      <Warnings of={trial.warnings} />
      <small>
        <Badge>{trial.status}</Badge> Cost {spend(trial)}. No write was run.
      </small>
    </div>
  );
}
