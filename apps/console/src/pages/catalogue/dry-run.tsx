import { type ReactNode, useState } from "react";
import { call, type InputOf, type OutputOf } from "../../api";
import { withoutCommands } from "../../format";
import { Button } from "../../ui/button";
import { Notice } from "../../ui/notice";

interface DryRunProps<Name extends "servers.import" | "toolkits.import-openapi"> {
  operation: Name;
  input: InputOf<Name>;
  children(report: OutputOf<Name>): ReactNode;
}

/** Shows what an import would do, for as long as its input stays the same. */
export function DryRun<Name extends "servers.import" | "toolkits.import-openapi">({
  operation,
  input,
  children,
}: DryRunProps<Name>): ReactNode {
  const subject = JSON.stringify(input);
  const [last, setLast] = useState<{ subject: string; shown: ReactNode }>();
  const run = (): Promise<void> =>
    call(operation, { ...Object(input), dry_run: true })
      .then(children, ({ message }: Error) => <Notice tone="bad">{withoutCommands(message)}</Notice>)
      .then((shown) => setLast({ subject, shown }));
  return (
    <>
      <div className="row">
        <Button disabled={!Object(input).file} onClick={run}>
          Preview
        </Button>
        <small>Shows what would be imported, and changes nothing.</small>
      </div>
      {last?.subject === subject && last.shown}
    </>
  );
}
