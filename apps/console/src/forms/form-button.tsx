import { type ReactNode, useState } from "react";
import { type OperationName, type OutputOf, routeOf } from "../api";
import { can } from "../queries";
import { Button, type Kind } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { showSecret } from "../ui/secret-dialog";
import { useWithdrawalNotice } from "../ui/withdrawal-notice";
import { OperationForm, type OperationFormProps } from "./operation-form";

interface FormButtonProps<Name extends OperationName> extends OperationFormProps<Name> {
  kind?: Kind;
  /** The dialog's title and the line under it. By default, the button's label and the operation's description. */
  title?: string;
  about?: ReactNode;
  /** Shown in place of the form after it has been submitted. */
  result?(output: OutputOf<Name>): ReactNode;
  /** Like `result`, for what is shown only once. */
  secret?(output: OutputOf<Name>): ReactNode;
  children: string;
}

/** A button that opens an operation's form, if the key may run it. Escape keeps what was typed, and Cancel drops it. */
export function FormButton<Name extends OperationName>({
  kind,
  title,
  about,
  result,
  secret,
  onDone,
  children,
  ...form
}: FormButtonProps<Name>): ReactNode {
  const [opened, setOpened] = useState<{ shown?: ReactNode }>();
  const heading = title ?? `${children} ${Object(form.fixed).name ?? Object(form.current).name ?? ""}`.trim();
  const expectClosing = useWithdrawalNotice(form.operation, heading, opened !== undefined && !opened.shown);
  const close = (): void => {
    expectClosing();
    setOpened(undefined);
  };
  const done = async (output: OutputOf<Name>): Promise<void> => {
    expectClosing();
    try {
      await onDone?.(output);
    } finally {
      setOpened(result && { shown: result(output) });
      if (secret) showSecret(heading, secret(output));
    }
  };
  if (!can(form.operation)) return null;
  return (
    <>
      {/* One in a row is guarded, since another row may take its place. */}
      <Button kind={kind} subject={form.fixed && JSON.stringify(form.fixed)} onClick={() => setOpened({})}>
        {children}
      </Button>
      {opened && (
        <Dialog title={heading} onClose={close}>
          {opened.shown ? (
            <>
              {opened.shown}
              <div className="buttons">
                <Button kind="primary" subject="result" onClick={close}>
                  Done
                </Button>
              </div>
            </>
          ) : (
            <>
              <div className="muted">{about ?? routeOf(form.operation).summary}</div>
              <OperationForm danger={kind === "danger"} {...form} onDone={done} onCancel={close} />
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
