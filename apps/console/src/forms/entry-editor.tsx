import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button";
import { type Entries, entriesOf, textOfEntries } from "./field-values";
import { VERBATIM, type WidgetProps } from "./widget";

/** Names and values, a row for each. A stored secret can be replaced or removed, but not seen or renamed. */
export function EntryEditor({ field, text, stored, control, onChange }: WidgetProps): ReactNode {
  const entries = entriesOf(text);
  const set = (next: Entries): void => onChange(textOfEntries(next));
  // Erasing what was typed over a secret keeps the secret.
  const emptyOf = (name: string): "" | null => (new Map(entriesOf(stored)).get(name) === null ? null : "");
  return (
    <fieldset {...control} className="entries">
      {entries.map(([name, value], at) => (
        <div key={at} className="with-button">
          <input
            {...VERBATIM}
            className="mono"
            aria-label={`${field.label}: name ${at + 1}`}
            placeholder="Name"
            // biome-ignore lint/a11y/noAutofocus: the person has just asked for this row
            autoFocus={name === ""}
            readOnly={value === null}
            value={name}
            onChange={({ target }) => set(entries.with(at, [target.value, value]))}
          />
          <textarea
            {...VERBATIM}
            className="mono"
            rows={1}
            aria-label={`${field.label}: value ${at + 1}`}
            placeholder={value === null ? "Stored. Type to replace it" : "Value"}
            value={value ?? ""}
            onChange={({ target }) => set(entries.with(at, [name, target.value || emptyOf(name)]))}
          />
          <Button icon={X} label={`Remove ${name || "the entry"}`} onClick={() => set(entries.toSpliced(at, 1))} />
        </div>
      ))}
      <Button icon={Plus} label={`Add to ${field.label}`} onClick={() => set([...entries, ["", ""]])}>
        Add
      </Button>
    </fieldset>
  );
}
