import { isDeepStrictEqual } from "node:util";
import { mapStrings, slugOf } from "@postern/core";
import { fitsToml, Json, kindOfName } from "@postern/mcp-wire";
import { namedFixedValues } from "../backends/http/fixed-values.js";
import type { HttpMapping, Toolkit, ToolRecord } from "../tool-fields.js";
import { newTool } from "../tool-rules.js";
import type { Toolkits } from "../toolkits.js";

/** Gives what stands for `text` in the export, which has a reference for all of it or for each of its `parts`. */
type MarkSecret = (text: string, parts?: readonly string[]) => unknown;

/** A value in a URL's query that mixes letters and digits, and is no date. Its name may say nothing of a secret. */
const OPAQUE_QUERY_VALUE = /(?<=[?&][^=&#]*=)(?!\d{4}-\d\d-)(?=[^&#]*[A-Za-z])(?=[^&#]*\d)[^&#]{8,}/g;

const withParts = (text: string, parts: string[], secret: MarkSecret): unknown =>
  parts.length > 0 ? secret(text, [...new Set(parts)]) : text;

function exportFixed(http: HttpMapping, secret: MarkSecret): unknown {
  const fixed = Json.of(http.fixed);
  const [texts, numbers] = [new Set<string>(), [] as string[]];
  for (const { name, value, text } of namedFixedValues(http)) {
    if (kindOfName(name) !== "secret") continue;
    if (typeof value === "number") numbers.push(text);
    mapStrings(value, (each) => void (each && texts.add(each)));
  }
  if (fitsToml(fixed) && numbers.length === 0)
    return mapStrings(fixed.value, (text) => (texts.has(text) ? secret(text) : text) as string);
  const escaped = [...texts].map((text) => JSON.stringify(text).slice(1, -1));
  return withParts(fixed.text, [...escaped, ...numbers], secret);
}

function exportTool(record: ToolRecord, secret: MarkSecret): object {
  const { operation, document_server, provenance, left_document, ...fields } = record;
  const { id, toolkit_id, usage_count, source, name, function_name, input_schema, http, ...rest } = fields;
  const blank = { ...newTool(toolkit_id, record), requires_credentials: Boolean(record.credential_provider_name) };
  const changed = Object.entries(rest).filter(
    ([field, value]) => !isDeepStrictEqual(value, blank[field as keyof typeof rest]),
  );
  return {
    name,
    ...Object.fromEntries(changed),
    function_name: withParts(function_name, function_name.match(OPAQUE_QUERY_VALUE) ?? [], secret),
    // Always text: as a table, a schema would lose its nulls, its large numbers and the order of its properties.
    input_schema: input_schema.text === blank.input_schema.text ? undefined : input_schema.text,
    http: http ? { ...http, fixed: http.fixed && exportFixed(http, secret) } : undefined,
  };
}

function exportToolkit(toolkit: Toolkit, tools: readonly ToolRecord[], secret: MarkSecret): object {
  const { name, slug, description, account } = toolkit;
  return {
    name,
    slug: slug === slugOf(name) ? undefined : slug,
    description: description || undefined,
    ...account,
    oauth_client_secret: account.oauth_client_secret && secret(account.oauth_client_secret),
    tools: tools.map((tool) => exportTool(tool, secret)),
  };
}

/**
 * The stored toolkits as `postern.toml` declares them, and the declared tools that are switched off. `secret` marks what
 * the export's own search for secrets could miss.
 */
export function exportToolkits(toolkits: Toolkits, secret: MarkSecret, warn: (message: string) => void): object[] {
  const loadable = (tool: ToolRecord): ToolRecord => {
    const fault = toolkits.faultOf(tool);
    if (fault) warn(`${fault} It is exported as inactive, so that the file loads.`);
    return fault || toolkits.switchOf(tool) ? { ...tool, is_active: false } : tool;
  };
  const switchedOff = toolkits.declared().flatMap(({ toolkit: { name }, tools }) => {
    const off = tools.flatMap((tool) => (toolkits.switchOf(tool) ? { name: tool.name, is_active: false } : []));
    return off.length > 0 ? { name, tools: off } : [];
  });
  const stored = toolkits.stored().map(({ toolkit, tools }) => exportToolkit(toolkit, tools.map(loadable), secret));
  return [...stored, ...switchedOff];
}
