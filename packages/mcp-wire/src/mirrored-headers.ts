// In the 2026 era a request over HTTP repeats its name, and any arguments marked `x-mcp-header`, in headers.
import { isUtf8 } from "node:buffer";
import type { Json, JsonObject } from "./json/json.js";
import { visitSchemas } from "./json/schema-walk.js";

export const NAME_FIELDS: Readonly<Record<string, string | undefined>> = {
  "tools/call": "name",
  "prompts/get": "name",
  "resources/read": "uri",
};

export interface MirroredParam {
  /** In lower case, with its `mcp-param-` prefix. */
  header: string;
  path: string[];
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PLAIN_VALUE = /^[\x21-\x7e](?:[\t\x20-\x7e]*[\x21-\x7e])?$/;
const WRAPPED_VALUE = /^=\?base64\?(.*)\?=$/s;

/** A schema's `x-mcp-header` marks, or why they make the tool invalid. */
export function mirroredParams(schema: JsonObject): MirroredParam[] | string {
  const params = new Map<string, MirroredParam>();
  let fault: string | undefined;
  visitSchemas(schema, (node, path) => {
    const name = node["x-mcp-header"];
    if (name === undefined) return;
    const header = `mcp-param-${typeof name === "string" ? name.toLowerCase() : ""}`;
    const mark = `x-mcp-header ${JSON.stringify(name)}`;
    if (typeof name !== "string" || !TOKEN.test(name)) fault ??= `${mark} is not a header name`;
    else if (!path?.length) fault ??= `${mark} is not on a property reached through "properties" alone`;
    else if (node.type !== "string" && node.type !== "integer" && node.type !== "boolean") {
      fault ??= `${mark} is not on a string, integer or boolean`;
    } else if (params.has(header)) fault ??= `${mark} is used twice`;
    else params.set(header, { header, path });
  });
  return fault ?? [...params.values()];
}

/** The argument that a header mirrors, whatever its type. */
export function mirroredValue(args: Json | undefined, { path }: MirroredParam): unknown {
  return path.reduce((node, key) => node?.get(key), args)?.value;
}

export function hasHeaderForm(value: unknown): boolean {
  return typeof value === "string" || typeof value === "boolean" || Number.isSafeInteger(value);
}

export function encodeHeaderValue(value: string): string {
  const plain = PLAIN_VALUE.test(value) && !WRAPPED_VALUE.test(value);
  return plain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

/** Undefined when the header is not validly encoded. */
export function decodeHeaderValue(header: string): string | undefined {
  const encoded = header.startsWith("=") ? WRAPPED_VALUE.exec(header)?.[1] : undefined;
  if (encoded === undefined) return header;
  const bytes = Buffer.from(encoded, "base64");
  return bytes.toString("base64") === encoded && isUtf8(bytes) ? bytes.toString() : undefined;
}

/** The headers that a 2026 request with these params must carry. */
export function mirroredHeaders(
  method: string,
  params: Json,
  mirrored: readonly MirroredParam[],
): Record<string, string> {
  const headers: Record<string, string> = { "mcp-method": method };
  const name = params.get(NAME_FIELDS[method] ?? "")?.value;
  if (typeof name === "string") headers["mcp-name"] = encodeHeaderValue(name);
  for (const param of mirrored) {
    const value = mirroredValue(params.get("arguments"), param);
    if (hasHeaderForm(value)) headers[param.header] = encodeHeaderValue(String(value));
  }
  return headers;
}
