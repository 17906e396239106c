import type { ReactNode } from "react";
import type { WidgetProps } from "./widget";

const DAY_MS = 86_400_000;
const PERIODS = { "1d": "In a day", "7d": "In 7 days", "30d": "In 30 days", "90d": "In 90 days", "365d": "In a year" };

/** A time as a `datetime-local` input has it. */
const localOf = (time: Date): string =>
  new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

/** A common period, or a time. The field's `placeholder` says what having neither means. */
export function ExpiryInput({ field, text, stored, control, onChange }: WidgetProps): ReactNode {
  const isTime = text !== "" && !(text in PERIODS);
  const time = new Date(text);
  const choose = (value: string): void =>
    onChange(value === "time" ? stored || new Date(Date.now() + 30 * DAY_MS).toISOString() : value);
  return (
    <div className="row">
      <select
        {...control}
        className="grow"
        value={isTime ? "time" : text}
        onChange={({ target }) => choose(target.value)}
      >
        <option value="">{field.required ? "Choose…" : (field.placeholder ?? "Never")}</option>
        {Object.entries(PERIODS).map(([period, label]) => (
          <option key={period} value={period}>
            {label}
          </option>
        ))}
        <option value="time">On a date…</option>
      </select>
      {isTime && (
        <input
          type="datetime-local"
          className="grow"
          required
          max="9999-12-31T23:59"
          aria-label={`${field.label}: date and time`}
          // Not controlled, since a date that is half typed has no value.
          defaultValue={Number.isNaN(time.getTime()) ? "" : localOf(time)}
          onChange={({ target }) => target.value && onChange(new Date(target.value).toISOString())}
        />
      )}
    </div>
  );
}
