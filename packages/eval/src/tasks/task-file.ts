import { messageOf, PosternError, parseInput } from "@postern/core";
import { Json, type JsonObject } from "@postern/mcp-wire";
import { parse } from "csv-parse/sync";
import { type Task, taskSchema } from "../schemas.js";

const MAX_TASKS = 10_000;

type Row = [line: number, fields: [name: string, value: unknown][]];

const NO_HEADER = 'it is neither a JSON object nor a CSV header with the column "prompt". Remove whatever comes first';
const COMMENT = /^\s*(?:#|\/\/)/;
const isContent = (line: string): boolean => line.trim() !== "" && !COMMENT.test(line);

const fault = (line: number, cause: string): PosternError =>
  new PosternError("invalid_input", `Line ${line} of the task file: ${cause}`);

function jsonAt(line: number, text: string): unknown {
  try {
    return Json.parse(text.trim(), { maxDepth: 8, uniqueKeys: true }).value;
  } catch (error) {
    throw fault(line, messageOf(error));
  }
}

function jsonlRows(lines: string[]): Row[] {
  return lines.flatMap((text, at): Row[] => {
    if (!isContent(text)) return [];
    if (!/^\s*\{.*\}\s*$/s.test(text)) throw fault(at + 1, "write each task as one JSON object, on a line of its own");
    return [[at + 1, Object.entries(jsonAt(at + 1, text) as JsonObject)]];
  });
}

function csvRecords(text: string, delimiter: string): { record: string[]; raw: string; info: { lines: number } }[] {
  try {
    return parse(text, {
      delimiter,
      raw: true,
      info: true,
      trim: true,
      relax_column_count: true,
      skip_empty_lines: true,
    }) as never;
  } catch (error) {
    throw new PosternError("invalid_input", `The task file is not valid CSV: ${messageOf(error)}`);
  }
}

function csvRows(lines: string[], headerAt: number): Row[] {
  // Spreadsheets save with semicolons where the decimal mark is a comma.
  const delimiter = /[,;\t]/.exec(lines[headerAt]?.trim() ?? "")?.[0] ?? ",";
  if (!/prompt/i.test(lines[headerAt] ?? "")) throw fault(headerAt + 1, NO_HEADER);
  const [header, ...records] = csvRecords(lines.map((line, at) => (at < headerAt ? "" : line)).join("\n"), delimiter);
  const names = header?.record ?? [];
  if (!names.some((name) => name.trim().toLowerCase() === "prompt")) throw fault(headerAt + 1, NO_HEADER);
  return records.flatMap(({ record, raw, info: { lines: line } }): Row[] => {
    if (record.every((value) => value === "")) return [];
    if (COMMENT.test(raw))
      throw fault(line, "this may be a comment or a task. Remove it, or put its first field in quotes");
    if (record.length !== names.length)
      throw fault(
        line,
        `it has ${record.length} fields and the header ${names.length}. Put a field with "${delimiter}" in it in quotes`,
      );
    const fields = names.map((name, at): [string, unknown] => {
      const value = record[at] || undefined;
      return [name, value && /^history$/i.test(name.trim()) ? jsonAt(line, value) : value];
    });
    return [[line, fields.filter(([name, value]) => name !== "" || value !== undefined)]];
  });
}

/** Tasks with the same identity give a model the same input. */
export const identityOf = ({ prompt, history }: Task): string => JSON.stringify([prompt, history]);

/** Reads JSONL, or CSV with a header. */
export function readTasks(text: string): Task[] {
  const lines = text.replace(/^\ufeff?(?:sep=[,;\t])?/, "").split(/\r\n?|\n/);
  const first = lines.findIndex(isContent);
  const control = lines.findIndex((line) => /(?!\t)\p{Cc}/u.test(line));
  if (control !== -1) throw fault(control + 1, "it has a control character. Save the file as plain UTF-8 text");
  const rows = first === -1 ? [] : /^\s*[{[]/.test(lines[first] ?? "") ? jsonlRows(lines) : csvRows(lines, first);
  if (rows.length === 0) throw new PosternError("invalid_input", "The task file has no tasks.");
  if (rows.length > MAX_TASKS) throw new PosternError("too_large", `A task set has at most ${MAX_TASKS} tasks.`);

  const seen = new Map<string, number>();
  return rows.map(([line, fields]) => {
    const given = Object.fromEntries(fields.map(([name, value]) => [name.trim().toLowerCase(), value ?? undefined]));
    if (Object.keys(given).length < fields.length) throw fault(line, "two of its fields have the same name");
    const task = parseInput(taskSchema, given, `Line ${line} of the task file`);
    const twin = seen.get(identityOf(task));
    if (twin)
      throw fault(line, `it repeats line ${twin}, and would be counted twice. To repeat tasks, raise the run's k`);
    seen.set(identityOf(task), line);
    return task;
  });
}
