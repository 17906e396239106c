import type { ReactNode } from "react";
import { Arguments } from "../../ui/arguments";
import { Badge } from "../../ui/badge";
import { Code } from "../../ui/code";

export interface TracedCall {
  tool: string;
  arguments?: string;
  outcome?: string | undefined;
  result?: string | undefined;
}

/** One tool call of an agent's, with its result. */
export function Trace({ call, open }: { call: TracedCall; open?: boolean }): ReactNode {
  return (
    <details className="trace" open={open}>
      <summary>
        <code>{call.tool}</code> {call.outcome && <Badge>{call.outcome}</Badge>}
      </summary>
      <div className="stack">
        {call.arguments !== undefined && <Arguments of={call.arguments} />}
        {call.result && <Code>{call.result}</Code>}
      </div>
    </details>
  );
}
