import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { call, type InputOf, type OperationName, type OutputOf, type Values } from "../api";
import { withoutCommands } from "../format";
import { can, forThisCaller, refreshed } from "../queries";
import { Button, type Kind } from "./button";
import { Dialog } from "./dialog";
import { Notice } from "./notice";
import { toast } from "./toast";

/** Runs an operation that writes, and shows its warnings. */
export function useWrite<Name extends OperationName>(
  name: Name,
  onDone?: (output: OutputOf<Name>) => unknown,
  send: (input: Values) => Promise<OutputOf<Name>> = (input) => call(name, input),
): UseMutationResult<OutputOf<Name>, Error, Values> {
  return useMutation({
    mutationKey: [name],
    async mutationFn(input: Values) {
      const finish = forThisCaller((output: OutputOf<Name>) => {
        // A `warnings` field in a tool's result is the tool's data, not the gateway's warnings.
        for (const warning of (name !== "tools.call" && Object(output).warnings) || [])
          toast(withoutCommands(warning), "warn");
        return onDone?.(output);
      });
      const output = await send(input);
      await finish(output);
      return output;
    },
  });
}

interface ConfirmProps {
  question: string;
  label: string;
  kind: Kind;
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Stays open while the work runs, and if it fails. */
function Confirm({ question, label, kind, onConfirm, onClose, children }: ConfirmProps): ReactNode {
  const [error, setError] = useState<Error>();
  return (
    <Dialog title={question} shape="narrow" onClose={onClose}>
      {children}
      {error && <Notice tone="bad">{error.message}</Notice>}
      <div className="buttons">
        <Button onClick={onClose}>Cancel</Button>
        <Button kind={kind} subject={question} onClick={() => onConfirm().then(onClose, setError)}>
          {label}
        </Button>
      </div>
    </Dialog>
  );
}

interface ActionProps<Name extends OperationName> {
  operation: Name;
  input: InputOf<Name>;
  /** A "danger" action always asks first. */
  kind?: Kind;
  /** The question to ask first. */
  confirm?: string;
  /** Shown under the question, and mounted only then: what will follow, or what depends on the thing. */
  consequences?: ReactNode;
  shortcut?: string;
  disabled?: boolean;
  onDone?(output: OutputOf<Name>): unknown;
  children: string;
}

/** A guarded, single-flight button for an operation, if the key may run it. */
export function Action<Name extends OperationName>({
  operation,
  input,
  confirm,
  consequences,
  onDone,
  children,
  ...button
}: ActionProps<Name>): ReactNode {
  const subject = JSON.stringify([operation, input]);
  // An answer covers only what was asked, so the question is withdrawn if the subject changes under it.
  const [asked, ask] = useState<string>();
  if (asked !== undefined && asked !== subject) ask(undefined);
  const { mutateAsync } = useWrite(operation, onDone);
  const question = confirm ?? (button.kind === "danger" ? `${children}?` : undefined);
  const run = (): Promise<unknown> => mutateAsync(input as Values);
  if (!can(operation)) return null;
  return (
    <>
      <Button {...button} subject={subject} onClick={() => (question ? ask(subject) : run().then(refreshed))}>
        {children}
      </Button>
      {asked && question && (
        <Confirm
          question={question}
          label={children}
          kind={button.kind === "danger" ? "danger" : "primary"}
          onConfirm={run}
          onClose={() => ask(undefined)}
        >
          {consequences}
        </Confirm>
      )}
    </>
  );
}
