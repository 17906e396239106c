import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, type Values } from "../../../api";
import { pretty } from "../../../exact-json";
import { VERBATIM, type WidgetProps } from "../../../forms/widget";
import { Button } from "../../../ui/button";

/** Null stands for a secret, which the gateway does not show. */
type Stored = (string | null)[];

/** A command's arguments while they are edited: the stored list, and each row with its position `at` in that. */
export interface EditedArguments {
  over: Stored;
  rows: { at?: number; value: string | null }[];
}

export const editable = (over: Stored = []): EditedArguments => ({
  over,
  rows: over.map((value, at) => ({ at, value })),
});

/** Names only the arguments that were touched, so that a secret among the others stays as it is. */
export function argumentEdits({ over, rows }: EditedArguments, stored: Stored = []): Values {
  if (JSON.stringify(over) !== JSON.stringify(stored)) {
    const message = "Someone else has changed them meanwhile. Cancel, and edit them again.";
    throw new ApiError({ code: "conflict", message, data: { issues: [{ path: ["args"], message }] } });
  }
  return {
    set_args: Object.fromEntries(
      rows.flatMap(({ at, value }) => (at === undefined || value === over[at] ? [] : [[at, value]])),
    ),
    remove_args: [...over.keys()].filter((position) => !rows.some(({ at }) => at === position)),
    add_args: rows.flatMap(({ at, value }) => (at === undefined && value ? value : [])),
  };
}

export function ArgumentEditor({ text, control, onChange }: WidgetProps): ReactNode {
  const { over, rows }: EditedArguments = JSON.parse(text);
  const set = (next: EditedArguments["rows"]): void => onChange(pretty({ over, rows: next }));
  return (
    <fieldset {...control} className="entries">
      {rows.map(({ at, value }, row) => {
        const isSecret = at !== undefined && over[at] === null;
        return (
          <div key={row} className="with-button">
            <textarea
              {...VERBATIM}
              className="mono"
              rows={1}
              aria-label={`Argument ${row + 1}`}
              placeholder={isSecret ? "Stored. Type to replace it" : undefined}
              // biome-ignore lint/a11y/noAutofocus: the person has just asked for this row
              autoFocus={at === undefined && value === ""}
              value={value ?? ""}
              onChange={({ target }) => set(rows.with(row, { at, value: target.value || (isSecret ? null : "") }))}
            />
            <Button icon={X} label={`Remove argument ${row + 1}`} onClick={() => set(rows.toSpliced(row, 1))} />
          </div>
        );
      })}
      <Button icon={Plus} label="Add an argument" onClick={() => set([...rows, { value: "" }])}>
        Add
      </Button>
    </fieldset>
  );
}
