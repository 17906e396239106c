import { once } from "node:events";
import type { Operation } from "@postern/core";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { eventFile, operationNamed } from "@postern/server/operations";
import { type Command, Option } from "commander";
import { followEvents, lacksOutcome, pagesAfter } from "./audit-pages.js";
import { groupOf, inputFrom, URL_OPTION } from "./command-input.js";
import { declareFields } from "./operation-commands.js";
import { printable } from "./table.js";

const events = operationNamed("audit.events");
/** The same filters as `audit events`, without its paging. */
const filters: Operation = { ...events, input: events.input.omit({ limit: true, offset: true, after_id: true }) };

async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

function lineOf(event: Json): string {
  const shown = lacksOutcome(event) ? event.with({ status: "started" }) : event;
  const fields = ["at", "actor", "source", "name", "status", "detail"].map((name) => shown.get(name)?.value ?? "-");
  return printable(fields.join("  ").replace(/[\r\n\t]+/g, " "));
}

const asLines = (found: Json[], line = (event: Json): string => event.text): string =>
  found.map((event) => `${line(event)}\n`).join("");

export function addAuditCommands(program: Command): void {
  const add = (
    name: string,
    description: string,
    run: (filter: JsonObject, url: string | undefined, options: JsonObject) => Promise<void>,
  ): Command => {
    const command = groupOf(program, "audit").command(name).description(description);
    declareFields(command, filters);
    return command
      .option(...URL_OPTION)
      .action(async (options) =>
        run(await inputFrom(command, filters), options.url ?? program.opts().url, { ...program.opts(), ...options }),
      );
  };

  add(
    "tail",
    "Show the last ten events, and then each new one. A running write is shown again when it ends.",
    async (filter, url, { json }) => {
      for await (const found of followEvents(filter, url)) await write(asLines(found, json ? undefined : lineOf));
    },
  ).option("--json", "Print JSON, a line for each");

  add("export", "Print every matching event, oldest first.", async (filter, url, { format }) => {
    async function* pages(): AsyncGenerator<unknown[]> {
      // An export is kept as the record, so nothing in it is withheld.
      for await (const found of pagesAfter(0, { ...filter, unblind: true }, url)) yield found.map(({ value }) => value);
    }
    for await (const text of eventFile(pages(), format as "jsonl" | "csv")) await write(text);
  }).addOption(new Option("--format <format>", "What to print").choices(["jsonl", "csv"]).default("jsonl"));
}
