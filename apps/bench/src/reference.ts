// Writes docs/reference, or the folder given, from the configuration's schema and the operation and error tables.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ERRORS, jsonSchemaOf, type Operation } from "@postern/core";
import { configJsonSchema, configSchema } from "@postern/server";
import { fieldsOf, OPERATIONS } from "@postern/server/operations";
import type { z } from "zod";
import { checkoutRoot } from "./harness/checkout.js";

type Schema = z.core.JSONSchema.JSONSchema;

const code = (text: string): string => `\`${text}\``;
/** Outside code spans, a description's `*` and `__` are not emphasis. */
const prose = (text = ""): string =>
  text.replace(/`[^`]*`|[*<]|_(?=_)|(?<=_)_/g, (hit) => (hit[0] === "`" ? hit : `\\${hit}`));
const asSchema = (inner: unknown): Schema | undefined => (typeof inner === "object" ? (inner as Schema) : undefined);

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [head, head.map(() => "---"), ...rows].map(line).join("\n");
}

function typeOf(schema: Schema, object: string): string {
  if (schema.enum) return schema.enum.map((choice) => code(String(choice))).join(", ");
  if (schema.anyOf) return [...new Set(schema.anyOf.map((each) => typeOf(each, object)))].join(" or ");
  const [item, value] = [asSchema(schema.items), asSchema(schema.additionalProperties)];
  if (item) return `list of ${typeOf(item, object)}`;
  if (value?.type) return `${object} of ${typeOf(value, object)}`;
  if (schema.type === "object" || schema.oneOf) return object;
  return schema.format === "uri" ? "URL" : [schema.type ?? "any"].flat().join(" or ");
}

function fieldTable(title: string, fields: [string, Schema][], required: string[], object: string): string {
  const rows = fields.map(([name, schema]) => {
    const fallback = schema.default === undefined ? "" : code(JSON.stringify(schema.default));
    const description = schema.description ?? schema.anyOf?.[0]?.description;
    return [code(name), typeOf(schema, object), required.includes(name) ? "required" : fallback, prose(description)];
  });
  return table([title, "Type", "Default", "Description"], rows);
}

const propertiesOf = (schema: Schema): [string, Schema][] =>
  Object.entries((schema.properties ?? {}) as Record<string, Schema>);

/** A TOML table's own keys, and then each table within it. */
function configSections(schema: Schema, path: string[], heading: string): string[] {
  const keys: [string, Schema][] = [];
  const inner: string[] = [];
  for (const [name, field] of propertiesOf(schema)) {
    const [item, value] = [asSchema(field.items), asSchema(field.additionalProperties)];
    const within = item?.properties ? item : value?.properties ? value : field;
    const at = within === value ? [...path, name, "NAME"] : [...path, name];
    const header = within === item ? `[[${at.join(".")}]]` : `[${at.join(".")}]`;
    if (!within.properties) keys.push([name, field]);
    else inner.push(...configSections({ description: field.description, ...within }, at, code(header)));
  }
  if (keys.length === 0) return inner;
  const about = schema.description ? [`${prose(schema.description)}.`] : [];
  return [`## ${heading}`, ...about, fieldTable("Key", keys, schema.required ?? [], "table"), ...inner];
}

function operationSection(operation: Operation): string[] {
  const { name, description, scope, orScope, scopeCovers, http, mcp, cli, live } = operation;
  const input = jsonSchemaOf(operation.input, "input");
  const positional = (cli?.arguments ?? []).map((field) =>
    fieldsOf(operation).get(field)?.required ? `<${field}>` : `[${field}]`,
  );
  const tool = typeof mcp === "string" ? { name: mcp } : mcp;
  const scopes = [scope, orScope].flatMap((each) => (each ? [code(each)] : [])).join(" or ");
  const facts = [
    !http.download && `CLI: ${code(["postern", ...name.split("."), ...positional].join(" "))}`,
    `REST: ${[http.method, http.also].flatMap((method) => (method ? [code(`${method} ${http.path}`)] : [])).join(" or ")}`,
    tool && `MCP tool: ${code(tool.name)}${tool.idAs ? `, which takes \`id\` as ${code(tool.idAs)}` : ""}`,
    `Scope: ${scopes}${scopeCovers ? ` for ${scopeCovers.map(code).join(", ")}; any other input needs \`admin\`` : ""}`,
    live && "Needs a running gateway",
  ];
  const fields = propertiesOf(input);
  return [
    `### ${name}`,
    prose(description),
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join("\n"),
    ...(fields.length > 0 ? [fieldTable("Input", fields, input.required ?? [], "object")] : []),
  ];
}

function operationSections(operations: readonly Operation[]): string[] {
  const nounOf = ({ name }: Operation): string => /^(.+)\./.exec(name)?.[1] ?? "gateway";
  const nouns = [...new Set(operations.map(nounOf))];
  return [
    nouns.map((noun) => `[${noun}](#${noun})`).join(" · "),
    ...nouns.flatMap((noun) => [
      `## ${noun}`,
      ...operations.filter((operation) => nounOf(operation) === noun).flatMap(operationSection),
    ]),
  ];
}

const PAGES: Record<string, string[]> = {
  config: [
    "# Configuration reference",
    'Every key of `postern.toml`. A duration is text such as `"30s"`, `"1h30m"` or `"90d"`, and a size is text such as\n' +
      '`"512KiB"`. [Operations](../operations.md#configuration) says how the file is read and reloaded, and\n' +
      "[postern.schema.json](postern.schema.json) is the same [for editors](../config-as-code.md#editors).",
    ...configSections(jsonSchemaOf(configSchema, "input"), [], "Top level"),
  ],
  operations: [
    "# Operations reference",
    "Every operation, with its command, its route and, if it has one, its [management tool](../management.md).\n" +
      "[CLI and REST](../cli.md) says how inputs are written. `/api/v1/openapi.json` also describes the outputs.",
    ...operationSections(OPERATIONS as readonly Operation[]),
  ],
  errors: [
    "# Error reference",
    'REST answers with the status below and `{"error": {"code", "message", "data"}}`, and the library throws a\n' +
      "`PosternError` with the same `code`. The CLI prints the message and exits with 1.",
    "A tool call that fails gives a result with `isError`, for the model to read, over REST as over MCP. Only\n" +
      "`not_found`, `rate_limited`, `cancelled`, `internal` and, for a 2026 client, `missing_capability` end it with a\n" +
      "protocol error instead.",
    table(
      ["Code", "HTTP status", "What to do"],
      Object.entries(ERRORS).map(([name, { status, remedy }]) => [code(name), String(status), remedy]),
    ),
  ],
};

const folder = process.argv[2] ?? join(checkoutRoot, "docs/reference");
mkdirSync(folder, { recursive: true });
for (const [name, blocks] of Object.entries(PAGES)) {
  const notice = "<!-- Generated from the source by `npm run docs`. Do not edit. -->";
  writeFileSync(join(folder, `${name}.md`), `${[notice, ...blocks].join("\n\n")}\n`);
}
writeFileSync(join(folder, "postern.schema.json"), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
