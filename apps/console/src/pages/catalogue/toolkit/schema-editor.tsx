import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { parseExactly, pretty } from "../../../exact-json";
import type { Schema } from "../../../forms/field-values";
import { CodeInput } from "../../../forms/inputs";
import { VERBATIM, type WidgetProps } from "../../../forms/widget";
import { Button } from "../../../ui/button";
import { Select } from "../../../ui/filters";

const TYPES = {
  string: "Text",
  number: "Number",
  integer: "Whole number",
  boolean: "Yes or no",
  array: "List",
  object: "Object",
};

interface Row {
  name: string;
  schema: Schema;
  required: boolean;
}

/** Undefined for text that is not a JSON object. */
function schemaIn(text: string): Schema | undefined {
  try {
    const schema = parseExactly(text || "{}");
    return schema?.constructor === Object ? schema : undefined;
  } catch {
    return undefined;
  }
}

const rowsOf = ({ properties, required }: Schema): Row[] =>
  Object.entries(properties ?? {}).map(([name, schema]) => ({
    name,
    schema,
    required: Array.isArray(required) && required.includes(name),
  }));

function withRows({ properties: _, required: __, ...others }: Schema, rows: Row[]): Schema {
  const named = rows.filter(({ name }) => name);
  const required = named.flatMap(({ name, required }) => (required ? name : []));
  return {
    type: "object",
    ...others,
    properties: Object.fromEntries(named.map(({ name, schema }) => [name, schema])),
    ...(required.length > 0 && { required }),
  };
}

function Argument({ row, label, onChange }: { row: Row; label: string; onChange(...rows: Row[]): void }): ReactNode {
  const { name, schema, required } = row;
  const { type, description } = Object(schema);
  return (
    <div className="schema-argument">
      <input
        {...VERBATIM}
        className="mono"
        aria-label={`${label}: name`}
        placeholder="Name"
        // biome-ignore lint/a11y/noAutofocus: the person has just asked for this row
        autoFocus={name === ""}
        value={name}
        onChange={({ target }) => onChange({ ...row, name: target.value })}
      />
      <Select
        label={`${label}: type`}
        any="Any"
        value={String(type ?? "")}
        options={TYPES}
        onChange={(next) => onChange({ ...row, schema: { ...schema, type: next || undefined } })}
      />
      <label className="check">
        <input type="checkbox" checked={required} onChange={() => onChange({ ...row, required: !required })} /> Required
      </label>
      <Button icon={X} label={`Remove ${name || "the argument"}`} onClick={() => onChange()} />
      <input
        aria-label={`${label}: description`}
        placeholder="What it is, for the model"
        value={description ?? ""}
        onChange={({ target }) => onChange({ ...row, schema: { ...schema, description: target.value || undefined } })}
      />
    </div>
  );
}

/** A tool's JSON Schema, as a row for each argument. What the rows do not show is kept, and can be edited as JSON. */
export function SchemaEditor(props: WidgetProps): ReactNode {
  const { text, control, onChange } = props;
  const schema = schemaIn(text);
  const [asJson, setAsJson] = useState(!schema);
  // A schema can't hold a row that has no name yet, or the name of another.
  const [typed, setTyped] = useState<{ text: string; rows: Row[] }>();
  const rows = typed?.text === text ? typed.rows : rowsOf(schema ?? {});
  const repeated = rows.find(({ name }, at) => name && rows.findIndex((row) => row.name === name) !== at);
  const set = (next: Row[]): void => {
    const written = pretty(withRows(schema ?? {}, next));
    setTyped({ text: written, rows: next });
    onChange(written);
  };
  const showsRows = !asJson && schema;
  return (
    <>
      {showsRows ? (
        <fieldset {...control} className="entries">
          {rows.map((row, at) => (
            <Argument
              key={at}
              row={row}
              label={`Argument ${at + 1}`}
              onChange={(...next) => set(rows.toSpliced(at, 1, ...next))}
            />
          ))}
          {repeated && <p className="field-error">{repeated.name} is there twice. Only the last would be kept.</p>}
        </fieldset>
      ) : (
        <CodeInput {...props} />
      )}
      <div className="row">
        {showsRows && (
          <Button icon={Plus} onClick={() => set([...rows, { name: "", schema: { type: "string" }, required: false }])}>
            Add an argument
          </Button>
        )}
        <Button kind="quiet" disabled={!schema} onClick={() => setAsJson(Boolean(showsRows))}>
          {showsRows ? "Edit as JSON Schema" : "Edit as a list"}
        </Button>
      </div>
    </>
  );
}
