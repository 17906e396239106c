import { Eye, EyeOff } from "lucide-react";
import { type ChangeEvent, type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "../ui/button";
import { labelOf, linesOf, textOf, textOfItems } from "./field-values";
import { VERBATIM, type WidgetProps } from "./widget";

function typed(
  { field, text, control, onChange }: WidgetProps,
  hint?: string,
): ComponentProps<"input"> & ComponentProps<"textarea"> {
  return {
    ...control,
    ...VERBATIM,
    "aria-required": field.required,
    value: text,
    placeholder: field.placeholder ?? (field.kind === "json" ? "JSON" : textOf(field, field.fallback).trim() || hint),
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => onChange(target.value),
  };
}

export const ParagraphInput = (props: WidgetProps): ReactNode => <textarea {...typed(props)} rows={1} />;

/** An `input` would drop the line breaks of a stored value. */
export const TextInput = (props: WidgetProps): ReactNode =>
  props.text.includes("\n") ? <ParagraphInput {...props} /> : <input {...typed(props)} />;

/** A list whose items may hold commas. */
export const LinesInput = (props: WidgetProps): ReactNode => (
  <textarea {...typed(props, "One to a line")} rows={2} className="mono" />
);

export const CodeInput = (props: WidgetProps): ReactNode => <textarea {...typed(props)} className="mono long" />;

export function FileInput(props: WidgetProps): ReactNode {
  return (
    <>
      <CodeInput {...props} />
      <input
        type="file"
        aria-label="Choose a file"
        onChange={({ target }) => target.files?.[0]?.text().then(props.onChange)}
      />
    </>
  );
}

/** Masked text that keeps its line breaks, which a password input drops. One line loses only a break at its end. */
export function SecretInput(props: WidgetProps): ReactNode {
  const [isShown, setShown] = useState(false);
  const onBlur = (): void => void (/^.*\n+$/.test(props.text) && props.onChange(props.text.replace(/\n+$/, "")));
  return (
    <div className="with-button">
      <textarea {...typed(props)} rows={1} className={isShown ? "mono" : "mono masked"} onBlur={onBlur} />
      <Button icon={isShown ? EyeOff : Eye} label={isShown ? "Hide" : "Show"} onClick={() => setShown(!isShown)} />
    </div>
  );
}

const YES_OR_NO: Record<string, string> = { true: "Yes", false: "No" };

export function Dropdown({ field, text, control, onChange }: WidgetProps): ReactNode {
  const isBoolean = field.choices.every((choice) => typeof choice === "boolean");
  const titleOf = (choice: string): string => (field.options ?? (isBoolean ? YES_OR_NO : {}))[choice] ?? choice;
  const preset = textOf(field, field.fallback);
  return (
    <select {...control} aria-required={field.required} value={text} onChange={({ target }) => onChange(target.value)}>
      {!(field.required && text) && (
        <option value="">{field.required ? "Choose…" : preset ? `${titleOf(preset)} (default)` : "Default"}</option>
      )}
      {field.choices.map(labelOf).map((choice) => (
        <option key={choice} value={choice}>
          {titleOf(choice)}
        </option>
      ))}
    </select>
  );
}

/** One of a few, all in view. A label in `options` may have a second line, which explains it. */
export function Radios({ field, text, control, onChange }: WidgetProps): ReactNode {
  const chosen = text || textOf(field, field.fallback);
  return (
    <fieldset {...control} className="radios">
      {field.choices.map(labelOf).map((choice) => {
        const [title, about] = (field.options?.[choice] ?? choice).split("\n");
        return (
          <label key={choice} className="check">
            <input type="radio" name={control.id} checked={choice === chosen} onChange={() => onChange(choice)} />
            <span>
              {title} {about && <small>{about}</small>}
            </span>
          </label>
        );
      })}
    </fieldset>
  );
}

/** Several of a fixed set. A value's label in `options` explains it. */
export function Checkboxes({ field, text, control, onChange }: WidgetProps): ReactNode {
  const chosen = linesOf(text);
  const toggle = (choice: string): void =>
    onChange(textOfItems(chosen.includes(choice) ? chosen.filter((each) => each !== choice) : [...chosen, choice]));
  return (
    <fieldset {...control} className="choices">
      {field.choices.map(labelOf).map((choice) => (
        <label key={choice} className="check">
          <input type="checkbox" checked={chosen.includes(choice)} onChange={() => toggle(choice)} />
          <span>
            {choice} {field.options && <small>{field.options[choice]}</small>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}
