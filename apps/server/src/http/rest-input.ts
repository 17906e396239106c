import { type Operation, PosternError } from "@postern/core";
import type { JsonObject, Parsed } from "@postern/mcp-wire";
import { fieldsOf, fromText } from "./fields.js";

interface IncomingRequest {
  params: Record<string, string>;
  query: Record<string, string[]>;
  contentType: string;
  body: Buffer;
  /** The body as JSON. */
  parsed: Parsed;
}

async function formOf({ body, contentType }: IncomingRequest): Promise<Record<string, string>> {
  try {
    const form = await new Response(body, { headers: { "content-type": contentType } }).formData();
    const fields = [...form].map(async ([name, value]) => [
      name,
      typeof value === "string" ? value : await value.text(),
    ]);
    return Object.fromEntries(await Promise.all(fields));
  } catch {
    throw new PosternError("invalid_input", "The form is malformed.");
  }
}

async function bodyOf(operation: Operation, request: IncomingRequest, warnings: string[]): Promise<JsonObject> {
  const start = request.body.toString("utf8", 0, 1024).trimStart() || request.body.toString().trimStart();
  if (start === "") return {};
  // curl labels JSON as a form unless it is told otherwise.
  const isForm =
    /^(?:multipart\/form-data|application\/x-www-form)/i.test(request.contentType) && !start.startsWith("{");
  if (isForm && operation.fromForm) return operation.fromForm(await formOf(request), warnings);
  const json = request.parsed();
  if (!json.isObject) throw new PosternError("invalid_input", "The body must be a JSON object.");
  const verbatim = (operation.verbatim ?? []).filter((field) => json.get(field));
  const rest = json.with(Object.fromEntries(verbatim.map((field) => [field, undefined])));
  return { ...(rest.value as JsonObject), ...Object.fromEntries(verbatim.map((field) => [field, json.get(field)])) };
}

/** An operation's input, from a request's path, query and body. */
export async function inputOf(operation: Operation, request: IncomingRequest, warnings: string[]): Promise<JsonObject> {
  const fields = fieldsOf(operation);
  const query = Object.entries(request.query).map(([name, texts]) => [name, fromText(fields.get(name), texts)]);
  const path = Object.entries(request.params).map(([name, text]) => [name, fromText(fields.get(name), [text])]);
  const body = await bodyOf(operation, request, warnings);
  return { ...Object.fromEntries(query), ...body, ...Object.fromEntries(path) };
}
