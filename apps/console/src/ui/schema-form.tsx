import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { Values } from "../api";
import { words } from "../format";
import { FieldInput } from "./field";
import { type Field, type Texts, textOf, valueIn } from "./field-values";
import { Notice } from "./parts";

export interface SchemaFormProps {
  fields: Field[];
  /** The fields to show at first, in order. The others are behind a disclosure. */
  first?: string[] | undefined;
  /** The values that there are now. Only changes to them are submitted. */
  current?: object | undefined;
  /** Values to begin with, which are submitted. */
  preset?: Texts | undefined;
  own: boolean;
  submit: string;
  onSubmit(values: Values): Promise<unknown>;
  onCancel?: (() => void) | undefined;
  /** Shown under the fields. */
  preview?: ((texts: Texts) => ReactNode) | undefined;
}

const titleOf = (name: string): string =>
  words(name)
    .replace(/^./, (letter) => letter.toUpperCase())
    .replace(/\b(?:url|id|http)\b/gi, (short) => short.toUpperCase());

export function SchemaForm({
  fields,
  first,
  current = {},
  preset,
  own,
  submit,
  onSubmit,
  onCancel,
  preview,
}: SchemaFormProps): ReactNode {
  const [before] = useState<Texts>(() =>
    Object.fromEntries(
      fields.map((field) => [field.name, textOf(field, new Map(Object.entries(current)).get(field.name))]),
    ),
  );
  const [texts, setTexts] = useState<Texts>({ ...before, ...preset });
  const [error, setError] = useState<string>();
  const [busy, setBusy] = useState(false);

  async function send(event: SyntheticEvent): Promise<void> {
    event.preventDefault();
    event.stopPropagation();
    setBusy(true);
    setError(undefined);
    try {
      const changed = fields.filter(({ name }) => texts[name] !== before[name]);
      await onSubmit(Object.fromEntries(changed.map((field) => [field.name, valueIn(field, texts[field.name] ?? "")])));
    } catch (thrown) {
      setError((thrown as Error).message);
    }
    setBusy(false);
  }

  const input = (field: Field): ReactNode => (
    <FieldInput
      key={field.name}
      own={own}
      field={field}
      label={own ? titleOf(field.name) : field.name + (field.required ? " *" : "")}
      text={texts[field.name] ?? ""}
      onChange={(text) => setTexts((now) => ({ ...now, [field.name]: text }))}
    />
  );
  const others = first ? fields.filter(({ name }) => !first.includes(name)) : [];
  return (
    <form className="stack" onSubmit={send}>
      {(first?.flatMap((name) => fields.filter((field) => field.name === name)) ?? fields).map(input)}
      {others.length > 0 && (
        <details>
          <summary>More settings</summary>
          <div className="stack">{others.map(input)}</div>
        </details>
      )}
      {preview?.(texts)}
      {error && <Notice tone="bad">{error}</Notice>}
      <div className="row">
        <button type="submit" className="primary" disabled={busy}>
          {submit}
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}
