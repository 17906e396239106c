import { type ReactNode, useRef, useState } from "react";
import { type InputOf, type OperationName, type OutputOf, routeOf, stream, type Values } from "../api";
import { refreshed } from "../queries";
import { useWrite } from "../ui/action";
import { Notice } from "../ui/notice";
import { type FieldSpecs, present } from "./field-specs";
import { type Field, fieldsOf, type Schema, type Texts } from "./field-values";
import { inputFor, isMechanism } from "./operation-input";
import { SchemaForm, type SchemaFormProps } from "./schema-form";

export interface OperationFormProps<Name extends OperationName>
  extends Pick<SchemaFormProps, "current" | "preset" | "draft" | "preview" | "onCancel" | "danger"> {
  operation: Name;
  /** Input fields that are always sent, and hidden from the form. */
  fixed?: Partial<InputOf<Name>>;
  fields?: FieldSpecs<keyof InputOf<Name> & string>;
  /** Fields to ask for that the operation lacks, or has in another shape. `adapt` turns them into its input. */
  extra?: Record<string, Schema>;
  /** Stands between the form and the operation, and may change the input, or an error. */
  adapt?(input: Values, send: (input: Values) => Promise<unknown>, texts: Texts): Promise<unknown>;
  /** For an operation that streams its progress: shows that, and lets Cancel stop the work. */
  progress?: boolean;
  /** Leaves out the optional fields that `fields` does not name. */
  only?: boolean;
  submit?: string;
  onDone?(output: OutputOf<Name>): unknown;
}

function steeringFieldsOf(specs: FieldSpecs = {}): Field[] {
  const choices = Object.entries(specs).flatMap(([name, spec]) =>
    name.startsWith("_") && spec ? [[name, { enum: Object.keys(spec.options ?? {}) }]] : [],
  );
  return fieldsOf({ properties: Object.fromEntries(choices) });
}

const bringIntoView = (element: Element | null): void => void element?.scrollIntoView({ block: "center" });

/** A form made from an operation's own input schema. What is typed in it is kept until it is sent or discarded. */
export function OperationForm<Name extends OperationName>({
  operation,
  fixed,
  fields: specs,
  extra,
  adapt = (input, send) => send(input),
  progress,
  only,
  onDone,
  submit = "Save",
  ...form
}: OperationFormProps<Name>): ReactNode {
  const [step, setStep] = useState("");
  const work = useRef<AbortController>(undefined);
  async function sendWithProgress(input: Values): Promise<OutputOf<Name>> {
    let output: unknown;
    work.current = new AbortController();
    setStep("Starting");
    await stream<{ type: string; message: string }>(operation, input, work.current.signal, (event) => {
      if (event.type === "result") output = event;
      else setStep(event.message);
    });
    return output as OutputOf<Name>;
  }
  const write = useWrite(operation, onDone, progress ? sendWithProgress : undefined);
  const { properties, required } = routeOf(operation).input;
  const all = fieldsOf({ properties: { ...properties, ...extra }, required });
  const cancel = (): void => {
    work.current?.abort();
    form.onCancel?.();
  };
  const open = all.filter((field) => !(field.name in Object(fixed) || isMechanism(field, all)));
  const shown = open.filter(({ name, required }) => !only || required || name in Object(specs));
  const { etag: _, ...subject } = Object(fixed);
  return (
    <SchemaForm
      draft={JSON.stringify([operation, subject])}
      {...form}
      fields={present([...shown, ...steeringFieldsOf(specs)], specs, true)}
      context={subject}
      submit={submit}
      onCancel={form.onCancel && cancel}
      status={
        progress &&
        write.isPending && (
          <Notice tone="info">
            <span role="status" ref={bringIntoView}>
              {step}…
            </span>
          </Notice>
        )
      }
      onSubmit={async (changes, texts) => {
        await adapt({ ...inputFor(all, changes, texts, Object(form.current)), ...fixed }, write.mutateAsync, texts);
        // Wait for the refetch, or a form that stays open would briefly show its old values.
        if (form.current && !form.onCancel) await refreshed();
      }}
    />
  );
}
