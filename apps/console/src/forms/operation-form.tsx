import type { ReactNode } from "react";
import { type InputOf, type OperationName, type OutputOf, routeOf } from "../api";
import { refreshed } from "../queries";
import { useWrite } from "../ui/action";
import { type FieldSpecs, present } from "./field-specs";
import { fieldsOf } from "./field-values";
import { inputFor, isMechanism } from "./operation-input";
import { SchemaForm, type SchemaFormProps } from "./schema-form";

export interface OperationFormProps<Name extends OperationName>
  extends Pick<SchemaFormProps, "current" | "preset" | "draft" | "preview" | "onCancel"> {
  operation: Name;
  /** Input fields that are always sent, and hidden from the form. */
  fixed?: Partial<InputOf<Name>>;
  fields?: FieldSpecs<keyof InputOf<Name> & string>;
  submit?: string;
  onDone?(output: OutputOf<Name>): unknown;
}

/** A form made from an operation's own input schema. What is typed in it is kept until it is sent or discarded. */
export function OperationForm<Name extends OperationName>({
  operation,
  fixed,
  fields: specs,
  onDone,
  submit = "Save",
  ...form
}: OperationFormProps<Name>): ReactNode {
  const write = useWrite(operation, onDone);
  const all = fieldsOf(routeOf(operation).input);
  const open = all.filter((field) => !(field.name in Object(fixed) || isMechanism(field, all)));
  const { etag: _, ...subject } = Object(fixed);
  return (
    <SchemaForm
      draft={JSON.stringify([operation, subject])}
      {...form}
      fields={present(open, specs, true)}
      context={subject}
      submit={submit}
      onSubmit={async (changes, texts) => {
        await write.mutateAsync({ ...inputFor(all, changes, texts, Object(form.current)), ...fixed });
        // Wait for the refetch, or a form that stays open would briefly show its old values.
        if (form.current && !form.onCancel) await refreshed();
      }}
    />
  );
}
