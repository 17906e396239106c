import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Values } from "../api";
import { useClock } from "../clock";
import { Button, useSingleFlight } from "../ui/button";
import { Code } from "../ui/code";
import { Notice } from "../ui/notice";
import { type Edits, useEdits } from "./drafts";
import { FieldInput } from "./field";
import type { PresentedField } from "./field-specs";
import { type Texts, textOf, valueIn } from "./field-values";
import { errorsOf, type FormErrors } from "./form-errors";
import { rebased } from "./rebase";

export interface SchemaFormProps {
  fields: PresentedField[];
  /** The record's current values. Only changes to them are submitted. */
  current?: object | undefined;
  /** Values to begin with, which are submitted. */
  preset?: Texts | undefined;
  /** Values that widgets may consult, but that are not fields. */
  context?: Texts;
  /** The name under which what is typed is kept until it has been sent. */
  draft?: string | undefined;
  submit: string;
  /** Shows the submit button as one that denies or stops something. */
  danger?: boolean;
  /** Gets the values that differ from `current`, and the text of every field. */
  onSubmit(values: Values, texts: Texts): Promise<unknown>;
  onCancel?: (() => void) | undefined;
  /** Shown under the fields. */
  preview?: ((texts: Texts) => ReactNode) | undefined;
  /** Shown above the buttons while the form is being sent. Only work that has one can be cancelled by then. */
  status?: ReactNode;
}

function parse(fields: PresentedField[], changed: PresentedField[], texts: Texts): [Values, FormErrors] {
  const errors = new Map(
    fields.flatMap(({ name, required }) => (required && !texts[name] ? [[name, "This is required."]] : [])),
  );
  const values = changed.flatMap((field) => {
    try {
      return [[field.name, valueIn(field, texts[field.name] ?? "")]];
    } catch (error) {
      errors.set(field.name, (error as Error).message);
      return [];
    }
  });
  return [Object.fromEntries(values), errors];
}

/** Shows that slow work is still going on. */
function Elapsed(): ReactNode {
  const [start] = useState(Date.now);
  const seconds = useClock(() => Math.floor((Date.now() - start) / 1000));
  return seconds >= 2 && <small>Working… {seconds} s</small>;
}

export function SchemaForm({
  fields: all,
  current = {},
  preset,
  context,
  draft,
  submit,
  danger,
  onSubmit,
  onCancel,
  preview,
  status,
}: SchemaFormProps): ReactNode {
  const [kept, setEdits] = useEdits(
    draft,
    all.flatMap(({ name, sensitive }) => (sensitive ? name : [])),
  );
  const [errors, setErrors] = useState<FormErrors>(new Map());
  const [isBusy, run] = useSingleFlight();
  const form = useRef<HTMLFormElement>(null);
  const values = new Map(Object.entries(current));
  const stored: Texts = Object.fromEntries(all.map((field) => [field.name, textOf(field, values.get(field.name))]));
  const edits = rebased(kept, all, stored);
  const typed = Object.fromEntries([...edits].map(([name, { text }]) => [name, text]));
  const texts: Texts = { ...context, ...stored, ...preset, ...typed };
  const fields = all.filter(({ when }) => when?.(texts) ?? true).map((field) => ({ ...field, ...field.vary?.(texts) }));
  const changed = fields.filter(({ name }) => texts[name] !== stored[name]);
  const overtaken = isBusy
    ? []
    : changed.filter(
        ({ name, checksConflicts }) => edits.has(name) && !checksConflicts && edits.get(name)?.over !== stored[name],
      );

  useEffect(() => {
    if (errors.size === 0) return;
    const faulty = form.current?.querySelector<HTMLElement>("[aria-invalid=true]");
    faulty?.closest("details")?.setAttribute("open", "");
    faulty?.focus();
    form.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  }, [errors]);

  const type = (name: string, text: string): void =>
    setEdits((now) => {
      const next = new Map(now).set(name, { text, over: edits.get(name)?.over ?? stored[name] ?? "" });
      if (text === (preset?.[name] ?? stored[name])) next.delete(name);
      return next;
    });

  /** Drops the edits that were submitted, and keeps any typed while the request was in flight. */
  const withoutSent = (now: Edits): Edits =>
    new Map(
      [...now].flatMap(([name, { text }]) =>
        text === kept.get(name)?.text ? [] : [[name, { text, over: texts[name] ?? "" }]],
      ),
    );

  // An error is about the text that was sent, so it goes when that is edited.
  const [sent, setSent] = useState<Texts>({});
  async function send(): Promise<void> {
    const [input, faults] = parse(fields, changed, texts);
    setSent(texts);
    setErrors(faults);
    if (faults.size > 0) return;
    try {
      await onSubmit(input, texts);
      if (draft) setEdits(withoutSent);
    } catch (thrown) {
      setErrors(errorsOf(thrown as Error, fields, texts));
    }
  }

  const discard = (): void => {
    setEdits(() => new Map());
    setErrors(new Map());
    onCancel?.();
  };
  const input = (field: PresentedField): ReactNode => (
    <FieldInput
      key={field.name}
      field={field}
      texts={texts}
      stored={stored[field.name]}
      error={sent[field.name] === texts[field.name] ? errors.get(field.name) : undefined}
      onChange={(text) => type(field.name, text)}
    />
  );
  const others = fields.filter(({ more, required }) => more && !required);
  return (
    <form
      ref={form}
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        void run(send);
      }}
      onKeyDown={(event) =>
        event.repeat &&
        event.key === "Enter" &&
        !(event.target instanceof HTMLTextAreaElement) &&
        event.preventDefault()
      }
    >
      {fields.filter((field) => !others.includes(field)).map(input)}
      {others.length > 0 && (
        <details>
          <summary>More settings</summary>
          <div className="stack">{others.map(input)}</div>
        </details>
      )}
      {preview?.(texts)}
      {overtaken.map(({ name, label }) => (
        <Notice
          key={name}
          tone="warn"
          title={`“${label}” was changed elsewhere since you began to type. Saving replaces this:`}
        >
          <Code>{stored[name]}</Code>
        </Notice>
      ))}
      {status}
      {errors.has("") && <Notice tone="bad">{errors.get("")}</Notice>}
      <div className="buttons">
        {isBusy && <Elapsed />}
        {(onCancel || (draft && changed.length > 0)) && (
          <Button disabled={isBusy && !status} onClick={discard}>
            {onCancel ? "Cancel" : "Discard changes"}
          </Button>
        )}
        <button
          type="submit"
          className={danger ? "danger" : "primary"}
          aria-busy={isBusy}
          disabled={values.size > 0 && changed.length === 0}
          // A quick answer can arrive between the halves of a double click.
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          {submit}
        </button>
      </div>
    </form>
  );
}
