import { type ReactNode, useId } from "react";
import type { PresentedField } from "./field-specs";
import type { WidgetProps } from "./widget";

interface FieldProps extends Pick<WidgetProps, "texts" | "onChange"> {
  field: PresentedField;
  error: string | undefined;
}

/** A widget with its label, help and error. */
export function FieldInput({ field, error, texts, onChange }: FieldProps): ReactNode {
  const { name, label, help, required, widget: Widget } = field;
  const id = useId();
  const control = {
    id,
    "aria-labelledby": `${id}-label`,
    "aria-describedby": `${id}-about`,
    "aria-invalid": Boolean(error),
  };
  return (
    <div className="field">
      <div>
        <label id={`${id}-label`} htmlFor={id}>
          {label}
        </label>
        {required && (
          <small className="field-note" aria-hidden>
            {" "}
            Required
          </small>
        )}
      </div>
      <Widget field={field} text={texts[name] ?? ""} texts={texts} control={control} onChange={onChange} />
      <div id={`${id}-about`}>
        {error && (
          <p className="field-error" role="alert">
            {error}
          </p>
        )}
        <small>{help}</small>
      </div>
    </div>
  );
}
