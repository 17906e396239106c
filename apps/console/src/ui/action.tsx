import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { type MouseEvent, type ReactNode, useState } from "react";
import { call, type InputOf, type OperationName, type OutputOf, type Values } from "../api";
import { can } from "../queries";
import { Dialog } from "./parts";
import { toast } from "./toasts";

export type Kind = "primary" | "danger";

/** Runs an operation that writes, and shows its warnings. */
export function useWrite<Name extends OperationName>(
  name: Name,
  onDone?: (output: OutputOf<Name>) => unknown,
): UseMutationResult<OutputOf<Name>, Error, Values> {
  return useMutation({
    mutationKey: [name],
    mutationFn: (input: Values) => call(name, input),
    onSuccess(output) {
      // A `warnings` field in a tool's result is the tool's data, not the gateway's warnings.
      for (const warning of (name !== "tools.call" && Object(output).warnings) || []) toast(warning, "warn");
      return onDone?.(output);
    },
  });
}

interface ActionProps<Name extends OperationName> {
  operation: Name;
  input: InputOf<Name>;
  kind?: Kind;
  /** A confirmation to ask for first. */
  confirm?: string;
  onDone?(output: OutputOf<Name>): void;
  children: string;
}

/** A button for an operation, if the key may run it. */
export function Action<Name extends OperationName>({
  operation,
  input,
  kind,
  confirm,
  onDone,
  children,
}: ActionProps<Name>): ReactNode {
  const [asking, setAsking] = useState(false);
  const write = useWrite(operation, onDone);
  const run = (): void => {
    setAsking(false);
    write.mutateAsync(input as Values).catch(({ message }: Error) => toast(message, "bad"));
  };
  const press = ({ detail: clicks }: MouseEvent): void => {
    // By the second half of a double click, another row's button may have moved under the pointer.
    if (clicks > 1) return;
    if (confirm) setAsking(true);
    else run();
  };
  if (!can(operation)) return null;
  return (
    <>
      <button type="button" className={kind} disabled={write.isPending} onClick={press}>
        {children}
      </button>
      {asking && (
        <Dialog title={confirm} onClose={() => setAsking(false)}>
          <div className="heading">
            <button type="button" onClick={() => setAsking(false)}>
              Cancel
            </button>
            <button type="button" className={kind ?? "primary"} onClick={run}>
              {children}
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

/** A checkbox that enables or disables a tool. */
export function ToolSwitch({ name, enabled }: { name: string; enabled: boolean }): ReactNode {
  const write = useWrite(enabled ? "tools.disable" : "tools.enable");
  const onChange = (): void => write.mutate({ name }, { onError: ({ message }) => toast(message, "bad") });
  return (
    <input
      type="checkbox"
      aria-label={`Enable ${name}`}
      checked={enabled}
      disabled={!can("tools.enable")}
      onChange={onChange}
    />
  );
}
