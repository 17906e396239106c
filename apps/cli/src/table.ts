import type { Json } from "@postern/mcp-wire";

const MAX_CELL_WIDTH = 60;
/** Nearly every cell matches this, which lets a long table skip the slower escaping and measuring. */
const IS_CLEAN = /^[!-~]+(?: [!-~]+){0,100}$/;

/** Text from an upstream or a caller, without the control characters by which it could drive the terminal. */
export function printable(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

const onOneLine = (text: string): string => (IS_CLEAN.test(text) ? text : printable(text).replace(/\s+/g, " ").trim());

/** An object is shown as its own JSON, with every digit and space, since a person may be approving it. */
function cell(json: Json | undefined): string {
  if (!json || json.text === "null") return "";
  if (json.isArray && !json.items.some((item) => item.isObject)) return json.items.map(cell).join(", ");
  return typeof json.value === "string" ? onOneLine(json.value) : printable(json.text);
}

/** A row's raw JSON is read only for the values that parsing may have changed, such as large numbers. */
function cellOf(row: Json, name: string): string {
  const value = Object(row.value)[name] ?? [];
  const values: unknown[] = Array.isArray(value) ? value : [value];
  return values.every((each) => typeof each === "string") ? values.map(onOneLine).join(", ") : cell(row.get(name));
}

/** Formats rows as aligned columns. The last has no width limit but the terminal's. One written `name?` is hidden if empty. */
export function table(rows: Json[], wanted: readonly string[] = [...(rows[0]?.members.keys() ?? [])]): string {
  if (rows.length === 0) return "None.";
  const columns = wanted.flatMap((column) => {
    const name = column.replace(/\?$/, "");
    return name === column || rows.some((row) => cellOf(row, name)) ? [name] : [];
  });
  const lines = [
    columns.map((name) => name.toUpperCase()),
    ...rows.map((row) => columns.map((name) => cellOf(row, name) || "-")),
  ];
  const widths = columns.map((_, at) =>
    Math.min(
      MAX_CELL_WIDTH,
      lines.reduce((max, line) => Math.max(max, line[at]?.length ?? 0), 0),
    ),
  );
  const fit = (text: string, width: number): string => (text.length > width ? `${text.slice(0, width - 1)}…` : text);
  const pad = (text: string, at: number): string =>
    at === columns.length - 1 ? text : fit(text, widths[at] ?? 0).padEnd(widths[at] ?? 0);
  const room = process.stdout.columns || Number.POSITIVE_INFINITY;
  return lines.map((line) => fit(line.map(pad).join("  "), Math.max(room, 100))).join("\n");
}

/** Formats one object, a field on each line. Empty fields are left out, and sentences in a list each get a line. */
export function details(thing: Json, fields: readonly string[] = [...thing.members.keys()]): string {
  const shown = fields.filter((name) => cell(thing.get(name)) !== "");
  const width = Math.max(...shown.map((name) => name.length)) + 2;
  const linesOf = (json: Json | undefined): string[] => {
    const items = json?.items.map(cell) ?? [];
    return items.some((item) => /\s|^\{/.test(item)) ? items : [cell(json)];
  };
  return shown.map((name) => name.padEnd(width) + linesOf(thing.get(name)).join(`\n${" ".repeat(width)}`)).join("\n");
}
