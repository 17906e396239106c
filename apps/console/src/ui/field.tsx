import { type ChangeEvent, type ReactNode, useId } from "react";
import { type Field, labelOf, linesOf, textOf } from "./field-values";

interface FieldProps {
  field: Field;
  label: string;
  text: string;
  onChange(text: string): void;
}

const SECRETS = ["value", "token", "session_token", "oauth_client_secret"];
const LONG = ["body", "file"];
const HINTS: Partial<Record<Field["kind"], string>> = {
  list: "One to a line",
  map: "NAME=value, one to a line",
  json: "JSON",
};

function Choices({ field, label, text, onChange }: FieldProps): ReactNode {
  const chosen = linesOf(text);
  const toggle = (choice: string): void =>
    onChange((chosen.includes(choice) ? chosen.filter((each) => each !== choice) : [...chosen, choice]).join("\n"));
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className="choices">
        {field.choices.map(labelOf).map((choice) => (
          <label key={choice} className="check">
            <input type="checkbox" checked={chosen.includes(choice)} onChange={() => toggle(choice)} />
            {choice}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

/** The input for one field. With `own` (a gateway operation, not a tool), the field's name also picks the control. */
export function FieldInput({ own, ...props }: FieldProps & { own: boolean }): ReactNode {
  const { field, label, text, onChange } = props;
  const { name, kind, required, description, choices, fallback } = field;
  const id = useId();
  if (kind === "choices") return <Choices {...props} />;
  const preset = kind === "json" ? "" : textOf(field, fallback);
  const isSecret = own && SECRETS.includes(name);
  const shared = {
    id,
    required,
    value: text,
    "aria-describedby": `${id}-about`,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>) =>
      onChange(target.value),
  };
  const typed = {
    ...shared,
    placeholder: preset || HINTS[kind],
    spellCheck: false,
    // A browser ignores "off" for a password, and would fill in the key that it saved at sign-in.
    autoComplete: isSecret ? "new-password" : "off",
    autoCapitalize: "off",
  };
  const isLong = own && LONG.includes(name);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {kind === "choice" ? (
        <select {...shared}>
          <option value="">{preset && `${preset} (default)`}</option>
          {choices.map(labelOf).map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </select>
      ) : kind === "number" || (kind === "text" && own && !isLong && !text.includes("\n")) ? (
        <input {...typed} type={isSecret ? "password" : "text"} />
      ) : (
        <textarea {...typed} rows={1} className={isLong ? "long" : undefined} />
      )}
      {own && name === "file" && (
        <input
          type="file"
          aria-label="Choose a file"
          onChange={({ target }) => target.files?.[0]?.text().then(onChange)}
        />
      )}
      <small id={`${id}-about`}>{own ? description.replace(/\.? On a command line.*/, "") : description}</small>
    </div>
  );
}
