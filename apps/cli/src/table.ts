import { isObject, type JsonObject } from "@postern/mcp-wire";

const WIDEST_CELL = 60;

/** Text from an upstream or a caller, without the control characters by which it could drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

function cell(value: unknown): string {
  if (Array.isArray(value) && !value.some(isObject)) return value.map(cell).join(", ");
  const text = typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "");
  return printable(text).replace(/\s+/g, " ").trim();
}

/** The last column is left whole, and is cut only to fit a terminal. */
export function table(rows: JsonObject[], columns: readonly string[] = Object.keys(rows[0] ?? {})): string {
  if (rows.length === 0) return "None.";
  const lines = [
    columns.map((name) => name.toUpperCase()),
    ...rows.map((row) => columns.map((name) => cell(row[name]) || "-")),
  ];
  const widths = columns.map((_, at) =>
    Math.min(
      WIDEST_CELL,
      lines.reduce((most, line) => Math.max(most, line[at]?.length ?? 0), 0),
    ),
  );
  const fit = (text: string, width: number): string => (text.length > width ? `${text.slice(0, width - 1)}…` : text);
  const pad = (text: string, at: number): string =>
    at === columns.length - 1 ? text : fit(text, widths[at] ?? 0).padEnd(widths[at] ?? 0);
  const room = process.stdout.columns || Number.POSITIVE_INFINITY;
  return lines.map((line) => fit(line.map(pad).join("  "), Math.max(room, 100))).join("\n");
}

/** One thing, a field to a line. Empty fields are left out, and sentences in a list each get a line. */
export function details(thing: JsonObject, fields: readonly string[] = Object.keys(thing)): string {
  const shown = fields.filter((name) => cell(thing[name]) !== "");
  const width = Math.max(...shown.map((name) => name.length)) + 2;
  const linesOf = (value: unknown): string[] =>
    Array.isArray(value) && value.some((item) => /\s|^\{/.test(cell(item))) ? value.map(cell) : [cell(value)];
  return shown.map((name) => name.padEnd(width) + linesOf(thing[name]).join(`\n${" ".repeat(width)}`)).join("\n");
}
