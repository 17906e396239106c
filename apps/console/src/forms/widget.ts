import type { Field, Texts } from "./field-values";

/** What every input of a form is given. */
export interface WidgetProps {
  field: Field & { label: string; placeholder?: string; options?: Record<string, string> };
  text: string;
  /** The text of the record's present value. */
  stored?: string | undefined;
  /** The whole form, and the input's fixed part. */
  texts: Texts;
  onChange(text: string): void;
  /** For the element that the label and the help belong to. */
  control: {
    id: string;
    "aria-labelledby": string;
    "aria-describedby": string;
    "aria-invalid": boolean;
  };
}

export const VERBATIM = { spellCheck: false, autoComplete: "off", autoCapitalize: "off" };
