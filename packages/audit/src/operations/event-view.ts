import { AUDIT_CATEGORIES, AUDIT_STATUSES, isoTime, VIAS } from "@postern/core";
import { z } from "zod";
import { type BlindedRun, withhold } from "../blinded-runs.js";
import type { EventRow } from "../event-table.js";

export const eventView = z.object({
  id: z.int(),
  at: z.string().describe("When it was first recorded"),
  category: z.enum(AUDIT_CATEGORIES),
  name: z.string().describe("The tool, prompt, resource, model or operation"),
  server: z.string().nullable(),
  actor: z.string().nullable().describe("The key's name, or agent:NAME"),
  actor_id: z.string().nullable(),
  agent: z.string().nullable(),
  source: z.enum(VIAS),
  status: z.enum(AUDIT_STATUSES),
  duration_ms: z.number().nullable(),
  detail: z.string().nullable(),
  context: z
    .string()
    .nullable()
    .describe(
      "For an agent: its conversation, and the schedule and run or the key behind it. For an OAuth client: its authorization, id and name",
    ),
  arguments: z.string().nullable().describe("JSON text, redacted and bounded"),
  person: z.string().nullable().describe("The key's user, or the person who signed in"),
  groups: z.array(z.string()).describe("The actor's groups at the time"),
  result_bytes: z.int().nullable().describe("The size of the result that the caller was given"),
});

const EVENT_COLUMNS: readonly string[] = Object.keys(eventView.shape);

export function eventViewOf(row: EventRow, blinded: readonly BlindedRun[]): z.output<typeof eventView> {
  return { ...withhold(row, blinded), at: isoTime(row.at), groups: JSON.parse(row.groups ?? "[]") };
}

export const FILE_TYPES = { jsonl: "application/x-ndjson", csv: "text/csv; charset=utf-8" } as const;

/** Pages of events as the pieces of a file. */
export async function* eventFile(
  pages: AsyncIterable<readonly unknown[]>,
  format: keyof typeof FILE_TYPES,
): AsyncGenerator<string> {
  if (format === "jsonl") {
    for await (const events of pages) yield events.map((event) => `${JSON.stringify(event)}\n`).join("");
    return;
  }
  const { stringify } = await import("csv-stringify/sync");
  yield `${EVENT_COLUMNS.join(",")}\r\n`;
  // Names and arguments are callers' text, which a spreadsheet must not take for a formula.
  for await (const events of pages)
    yield stringify([...events], {
      columns: [...EVENT_COLUMNS],
      escape_formulas: true,
      record_delimiter: "windows",
      quoted_match: /[\r\n;\t]/,
    });
}
