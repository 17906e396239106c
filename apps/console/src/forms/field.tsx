import { type ReactNode, useId } from "react";
import type { PresentedField } from "./field-specs";
import type { WidgetProps } from "./widget";

interface FieldProps extends Pick<WidgetProps, "texts" | "stored" | "onChange"> {
  field: PresentedField;
  error: string | undefined;
}

/** A widget with its label, help and error. */
export function FieldInput({ field, error, texts, ...rest }: FieldProps): ReactNode {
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
        {required && !(field.kind === "choice" && texts[name]) && (
          <small className="field-note" aria-hidden>
            {" "}
            Required
          </small>
        )}
      </div>
      <Widget field={field} text={texts[name] ?? ""} texts={texts} control={control} {...rest} />
      <div id={`${id}-about`}>
        {error && (
          <p className="field-error" role="alert">
            {error}
          </p>
        )}
        <small>{help}</small>
      </div>
      {field.after?.(texts)}
    </div>
  );
}
