import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { call, type InputOf, type OperationName, type OutputOf, type Values } from "../api";
import { withoutCommands } from "../format";
import { can, forThisCaller, refreshed } from "../queries";
import { Button, type Kind } from "./button";
import { Dialog } from "./dialog";
import { Notice } from "./notice";
import { toast } from "./toast";
import { useWithdrawalNotice } from "./withdrawal-notice";

/** Runs an operation that writes, and shows its warnings. A failure becomes a toast if the component has gone. */
export function useWrite<Name extends OperationName>(
  name: Name,
  onDone?: (output: OutputOf<Name>) => unknown,
  send: (input: Values) => Promise<OutputOf<Name>> = (input) => call(name, input),
): UseMutationResult<OutputOf<Name>, Error, Values> {
  const isMounted = useRef(true);
  useEffect(
    () => () => {
      isMounted.current = false;
    },
    [],
  );
  return useMutation({
    mutationKey: [name],
    async mutationFn(input: Values) {
      const finish = forThisCaller((output: OutputOf<Name>) => {
        // A `warnings` field in a tool's result is the tool's data, not the gateway's warnings.
        for (const warning of (name !== "tools.call" && Object(output).warnings) || [])
          toast(withoutCommands(warning), "warn");
        return onDone?.(output);
      });
      const report = forThisCaller(({ name, message }: Error) => name !== "AbortError" && toast(message, "bad"));
      const output = await send(input).catch((error: Error) => {
        if (!isMounted.current) report(error);
        throw error;
      });
      await finish(output);
      return output;
    },
  });
}

interface ConfirmProps<Name extends OperationName> extends Pick<ActionProps<Name>, "operation" | "input" | "onDone"> {
  question: string;
  label: string;
  kind: Kind;
  onClose(): void;
  children: ReactNode;
}

/** Stays open while the work runs, and if it fails. */
function Confirm<Name extends OperationName>({
  operation,
  input,
  question,
  label,
  kind,
  onDone,
  onClose,
  children,
}: ConfirmProps<Name>): ReactNode {
  const expectClosing = useWithdrawalNotice(operation, question, true);
  const close = (): void => {
    expectClosing();
    onClose();
  };
  const { mutateAsync, error, isPending } = useWrite(operation, onDone);
  return (
    <Dialog title={question} shape="narrow" onClose={close}>
      {children}
      {error && <Notice tone="bad">{error.message}</Notice>}
      <div className="buttons">
        <Button disabled={isPending} onClick={close}>
          Cancel
        </Button>
        <Button kind={kind} subject={question} onClick={() => mutateAsync(input as Values).then(close, () => {})}>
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
  if (!can(operation)) return null;
  return (
    <>
      <Button
        {...button}
        subject={subject}
        onClick={() => (question ? ask(subject) : mutateAsync(input as Values).then(refreshed))}
      >
        {children}
      </Button>
      {asked && question && (
        <Confirm
          operation={operation}
          input={input}
          question={question}
          label={children}
          kind={button.kind === "danger" ? "danger" : "primary"}
          onDone={onDone}
          onClose={() => ask(undefined)}
        >
          {consequences}
        </Confirm>
      )}
    </>
  );
}
