import { type ReactNode, useState } from "react";
import { type InputOf, type OperationName, type OutputOf, routeOf } from "../api";
import { can, refreshed } from "../queries";
import { type Kind, useWrite } from "./action";
import type { Draft } from "./edits";
import { fieldsOf } from "./field-values";
import { Dialog } from "./parts";
import { SchemaForm, type SchemaFormProps } from "./schema-form";

interface OperationFormProps<Name extends OperationName>
  extends Pick<SchemaFormProps, "current" | "preset" | "draft" | "preview" | "onCancel"> {
  operation: Name;
  /** Input fields that are always sent, and hidden from the form. */
  fixed?: Partial<InputOf<Name>>;
  first?: readonly (keyof InputOf<Name> & string)[];
  submit?: string;
  onDone?(output: OutputOf<Name>): unknown;
}

/** A form made from an operation's own input schema. */
export function OperationForm<Name extends OperationName>({
  operation,
  fixed,
  onDone,
  submit = "Save",
  ...form
}: OperationFormProps<Name>): ReactNode {
  const write = useWrite(operation, onDone);
  const fields = fieldsOf(routeOf(operation).input).filter(({ name }) => !(name in Object(fixed)));
  return (
    <SchemaForm
      {...form}
      own
      fields={fields}
      submit={submit}
      onSubmit={async (values) => {
        await write.mutateAsync({ ...values, ...fixed });
        // Wait for the refetch, or a form that stays open would briefly show its old values.
        if (form.current) await refreshed();
      }}
    />
  );
}

interface FormButtonProps<Name extends OperationName> extends OperationFormProps<Name> {
  kind?: Kind;
  /** Shown in place of the form after it has been submitted. */
  result?(output: OutputOf<Name>): ReactNode;
  children: string;
}

/** A button that opens an operation's form, if the key may run it. */
export function FormButton<Name extends OperationName>({
  kind,
  result,
  onDone,
  children,
  ...form
}: FormButtonProps<Name>): ReactNode {
  const [opened, setOpened] = useState<{ shown?: ReactNode }>();
  // Escape is easily pressed by mistake, so only cancelling or sending the form empties it.
  const [draft, setDraft] = useState<Draft>({});
  const close = (): void => setOpened(undefined);
  const cancel = (): void => {
    setDraft({});
    close();
  };
  const done = async (output: OutputOf<Name>): Promise<void> => {
    try {
      await onDone?.(output);
    } finally {
      setDraft({});
      setOpened(result && { shown: result(output) });
    }
  };
  if (!can(form.operation)) return null;
  return (
    <>
      <button type="button" className={kind} onClick={() => setOpened({})}>
        {children}
      </button>
      {opened && (
        <Dialog title={`${children} ${Object(form.fixed).name ?? ""}`.trim()} onClose={close}>
          {opened.shown ? (
            <>
              {opened.shown}
              <p>
                <button type="button" className="primary" onClick={close}>
                  Done
                </button>
              </p>
            </>
          ) : (
            <>
              <p className="muted">{routeOf(form.operation).summary}</p>
              <OperationForm {...form} draft={draft} onDone={done} onCancel={cancel} />
            </>
          )}
        </Dialog>
      )}
    </>
  );
}
