import type { InputOf, OperationName, OutputOf, SessionView } from "@postern/server/operations";
import { requestFor } from "@postern/server/rest-request";
import { createParser } from "eventsource-parser";
import { parseExactly } from "./exact-json";
import type { Schema } from "./forms/field-values";

export type { InputOf, OperationName, OutputOf };
export type Values = Record<string, unknown>;

interface Route {
  method: string;
  path: string;
  summary: string;
  scopes: string[];
  input: Schema;
}

interface Described {
  operationId: string;
  summary: string;
  security: { key: string[] }[];
  parameters: { name: string; required: boolean; schema: Schema }[];
  requestBody?: { content: { "application/json": { schema: Schema } } };
}

/** A fault in one field of an input. */
export interface Issue {
  path: (string | number)[];
  message: string;
}

export class ApiError extends Error {
  readonly code: string;
  readonly data: Values & { issues?: Issue[] };

  constructor({ code, message, data = {} }: { code: string; message: string; data?: ApiError["data"] }) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

const routes = new Map<string, Route>();

/** Paths are relative to the page, so the console also works under a proxy's prefix. */
async function send(
  method: string,
  path: string,
  body?: unknown,
  accept = "application/json",
  signal?: AbortSignal,
): Promise<Response> {
  const init = { method, signal, headers: { accept, "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`.${path}`, init).catch(() => {
    signal?.throwIfAborted();
    throw new ApiError({ code: "unreachable", message: "The gateway can't be reached." });
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error ?? { code: "unavailable", message: `The gateway answered HTTP ${response.status}.` });
}

/** The types come from the operation table; its routes, scopes and input schemas, from the OpenAPI document. */
async function loadRoutes(): Promise<void> {
  const { paths }: { paths: Record<string, Record<string, Described>> } = await (
    await send("GET", "/api/v1/openapi.json")
  ).json();
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { operationId, summary, security, parameters, requestBody }] of Object.entries(methods)) {
      const body = requestBody?.content["application/json"].schema;
      const input = {
        properties: {
          ...Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
          ...body?.properties,
        },
        required: [...parameters.flatMap(({ name, required }) => (required ? [name] : [])), ...(body?.required ?? [])],
      };
      routes.set(operationId, {
        method: method.toUpperCase(),
        path,
        summary,
        scopes: security.flatMap(({ key }) => key),
        input,
      });
    }
  }
}

export const routeOf = (name: OperationName): Route => routes.get(name) as Route;

export async function session(
  method: "GET" | "POST" | "DELETE",
  body?: { key: string } | { link: string },
): Promise<SessionView> {
  const [response] = await Promise.all([send(method, "/api/v1/session", body), routes.size === 0 && loadRoutes()]);
  return response.json();
}

async function request(name: OperationName, input: Values, accept?: string, signal?: AbortSignal): Promise<Response> {
  const invalid = (message: string): ApiError => new ApiError({ code: "invalid_input", message });
  const { method, path, body } = requestFor(routeOf(name), input, invalid);
  return send(method, path, body, accept, signal);
}

export async function call<Name extends OperationName>(
  name: Name,
  input: InputOf<Name> | Values,
): Promise<OutputOf<Name>> {
  return parseExactly(await (await request(name, input as Values)).text()) as OutputOf<Name>;
}

/** Saves the file that an operation gives. A plain link would not carry the session's proof. */
export async function download(
  name: OperationName,
  input: Values,
  signal: AbortSignal,
  onProgress: (bytes: number) => void,
): Promise<void> {
  const response = await request(name, input, "*/*", signal);
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, output) {
      bytes += piece.length;
      onProgress(bytes);
      output.enqueue(piece);
    },
  });
  const file = await new Response(response.body?.pipeThrough(counter), response).blob().catch(() => {
    throw new ApiError({ code: "unavailable", message: "The download broke off, or is too large for this browser." });
  });
  const link = document.createElement("a");
  link.download = /filename="(.*?)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? name;
  link.href = URL.createObjectURL(file);
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Gives each event of an operation that streams, its result included. */
export async function stream<Event>(
  name: OperationName,
  input: Values,
  signal: AbortSignal,
  onEvent: (event: Event) => void,
): Promise<void> {
  const { body } = await request(name, input, "text/event-stream", signal);
  let ended = false;
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "error") throw new ApiError(JSON.parse(data).error);
      ended = event === "result";
      onEvent(JSON.parse(data));
    },
  });
  const reader = (body as ReadableStream<BufferSource>).pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) parser.feed(piece.value);
  if (!ended) throw new ApiError({ code: "unavailable", message: "The gateway's reply broke off." });
}
