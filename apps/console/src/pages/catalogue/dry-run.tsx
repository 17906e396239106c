import { type ReactNode, useState } from "react";
import { call, type OutputOf, routeOf } from "../../api";
import { withoutCommands } from "../../format";
import { fieldsOf, type Texts, valueIn } from "../../forms/field-values";
import { Button } from "../../ui/button";
import { Notice } from "../../ui/notice";

interface DryRunProps<Name extends "servers.import" | "toolkits.import-openapi"> {
  operation: Name;
  /** What is typed in the import's form. */
  texts: Texts;
  children(report: OutputOf<Name>): ReactNode;
}

/** Shows what an import would do, for as long as its input stays the same. */
export function DryRun<Name extends "servers.import" | "toolkits.import-openapi">({
  operation,
  texts,
  children,
}: DryRunProps<Name>): ReactNode {
  const subject = JSON.stringify(texts);
  const [last, setLast] = useState<{ subject: string; shown: ReactNode }>();
  async function preview(): Promise<OutputOf<Name>> {
    const filled = fieldsOf(routeOf(operation).input).filter(({ name }) => texts[name]);
    const input = Object.fromEntries(filled.map((field) => [field.name, valueIn(field, texts[field.name] ?? "")]));
    return call(operation, { ...input, dry_run: true });
  }
  const run = (): Promise<void> =>
    preview()
      .then(children, ({ message }: Error) => <Notice tone="bad">{withoutCommands(message)}</Notice>)
      .then((shown) => setLast({ subject, shown }));
  return (
    <>
      <div className="row">
        <Button disabled={!texts.file} onClick={run}>
          Preview
        </Button>
        <small>Shows what would be imported, and changes nothing.</small>
      </div>
      {last?.subject === subject && last.shown}
    </>
  );
}
