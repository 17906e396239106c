import type { ReactNode } from "react";
import type { OutputOf } from "../../api";
import { visible } from "../../exact-json";
import { Arguments } from "../../ui/arguments";
import { Code } from "../../ui/code";
import { Table } from "../../ui/table";

/** The terms on which a script's calls are approved. With none, all of them are. */
export interface Terms {
  calls?: number[];
  allow_more?: number;
  allow_tool?: string;
}

interface ShownCall {
  number: number;
  tool: string;
  arguments: unknown;
}

interface ShownScript {
  code: string;
  calls: ShownCall[];
  earlier_writes: string[];
}

interface ScriptCallsProps {
  approval: OutputOf<"approvals.show">;
  terms: Terms;
  onChange(terms: Terms): void;
}

/** A held script and its calls, each with a box by which it can be left out of the approval. */
export function ScriptCalls({ approval, terms, onChange }: ScriptCallsProps): ReactNode {
  const { code, calls, earlier_writes } = approval.arguments as unknown as ShownScript;
  const isPending = approval.status === "pending";
  const chosen = isPending ? (terms.calls ?? calls.map(({ number }) => number)) : (approval.granted?.calls ?? []);
  const tools = [...new Set(calls.flatMap(({ number, tool }) => (chosen.includes(number) ? tool : [])))];
  const toggle = (number: number): void =>
    onChange({ calls: chosen.includes(number) ? chosen.filter((each) => each !== number) : [...chosen, number] });
  const allow = (tool: string, count: number): void =>
    onChange({ ...(terms.calls && { calls: terms.calls }), ...(count > 0 && { allow_tool: tool, allow_more: count }) });
  const more = approval.granted?.more;
  return (
    <>
      <Code>{visible(code)}</Code>
      {earlier_writes.length > 0 && (
        <details>
          <summary>{`Writes that it has already sent (${earlier_writes.length})`}</summary>
          <Code>{visible(earlier_writes.join("\n"))}</Code>
        </details>
      )}
      <Table
        rows={calls}
        paging={false}
        keyOf={({ number }) => String(number)}
        fill="Arguments"
        empty="No calls."
        columns={{
          Run: ({ number }) => (
            <input
              type="checkbox"
              aria-label={`Run call ${number}`}
              checked={chosen.includes(number)}
              disabled={!isPending}
              onChange={() => toggle(number)}
            />
          ),
          Tool: ({ tool }) => <code>{tool}</code>,
          Arguments: (call) => <Arguments of={call.arguments} />,
        }}
      />
      {more && <p>{`Up to ${more.calls} later calls to ${more.tool} were allowed too.`}</p>}
      {isPending &&
        tools.map((tool) => (
          <label key={tool} className="row">
            {`Later calls to ${tool} that this script may make`}
            <input
              className="allowance"
              type="number"
              min={0}
              placeholder="0"
              value={terms.allow_tool === tool ? terms.allow_more : ""}
              onChange={({ target }) => allow(tool, Math.floor(target.valueAsNumber))}
            />
          </label>
        ))}
    </>
  );
}
