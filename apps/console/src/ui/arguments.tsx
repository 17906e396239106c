import { Fragment, type ReactNode } from "react";
import { parseExactly, pretty, visible } from "../exact-json";
import { counted } from "../format";
import { Code } from "./code";

const SHORT = 120;
const OPEN_LINES = 12;
const OPEN_LENGTH = 1000;

/** Text keeps its line breaks and tabs. Every other control character is spelled out. */
const shownText = (text: string): string =>
  visible(text).replace(/[^\P{Cc}\n\t]/gu, (control) => JSON.stringify(control).slice(1, -1));

function Value({ of }: { of: unknown }): ReactNode {
  const isText = typeof of === "string";
  // Quotes tell "1" from 1, and show spaces at the ends.
  if (isShort(of)) return <code>{isText ? `"${shownText(of)}"` : visible(JSON.stringify(of))}</code>;
  const text = isText ? shownText(of) : pretty(of);
  const lines = text.replace(/\n$/, "").split("\n").length;
  return (
    <details open={lines <= OPEN_LINES && text.length <= OPEN_LENGTH}>
      <summary>
        {isText ? "Text" : "JSON"}, {counted(lines, "lines")}, {counted((isText ? of : text).length, "characters")}
        <code className="excerpt">{text.slice(0, SHORT)}</code>
      </summary>
      <Code>{text}</Code>
    </details>
  );
}

const isShort = (value: unknown): boolean =>
  typeof value === "string" ? value.length <= SHORT && !value.includes("\n") : JSON.stringify(value).length <= SHORT;

/** A call's arguments, or their JSON text: short values first, so that a long one can't push them out of sight. */
export function Arguments({ of }: { of: unknown }): ReactNode {
  let value = of;
  try {
    if (typeof of === "string") value = parseExactly(of);
  } catch {
    // The audit log cuts long arguments short, and a model may write anything.
    return <Code>{shownText(String(of))}</Code>;
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) return <Code>{pretty(value ?? null)}</Code>;
  const entries = Object.entries(value).toSorted(([, a], [, b]) => Number(isShort(b)) - Number(isShort(a)));
  if (entries.length === 0) return <p className="muted">No arguments.</p>;
  return (
    <dl className="facts arguments">
      {entries.map(([name, each]) => (
        <Fragment key={name}>
          <dt>{pretty(name).slice(1, -1)}</dt>
          <dd>
            <Value of={each} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
