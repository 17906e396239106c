import { parseInput } from "@postern/core";
import { isObject, Json, type JsonObject } from "@postern/mcp-wire";
import { HTTP_METHODS, type HttpMapping, httpMapping } from "../tool-fields.js";
import { type OpenApiDocument, objectIn, objectsIn } from "./document.js";
import { standaloneSchema } from "./schemas.js";

export interface ApiOperation {
  /** "METHOD /path", by which a later import finds its tool. */
  key: string;
  method: HttpMapping["method"];
  path: string;
  /** Its operationId, or else a name made from its method and path. */
  id: string;
  /** `id`, reduced to the characters that a tool's name may have. */
  name: string;
  tags: string[];
  summary: string;
  description: string;
  serverUrl: string | undefined;
  definition: JsonObject;
  parameters: JsonObject[];
}

const PLACES: Record<string, "query" | "headers" | "cookies" | undefined> = {
  query: "query",
  header: "headers",
  cookie: "cookies",
};
/** OpenAPI says to ignore the first three as parameters; the rest belong to the connection. */
const IGNORED_HEADER = /^(?:accept|content-type|authorization|content-length|host|connection|transfer-encoding)$/i;
const PREFERRED_TYPES = [/^application\/json/, /json/, /x-www-form/, /multipart\/form-data/, /^/];

function serverUrlOf(...scopes: unknown[]): string | undefined {
  const [server] = scopes.flatMap((scope) => objectsIn(scope, "servers"));
  return (
    server && String(server.url).replace(/\{(.+?)\}/g, (_, name) => String(objectIn(server.variables, name).default))
  );
}

export function operationsOf({ root }: OpenApiDocument): ApiOperation[] {
  return Object.entries(objectIn(root, "paths")).flatMap(([path, item]) =>
    HTTP_METHODS.flatMap((method) => {
      const definition = isObject(item) ? item[method.toLowerCase()] : undefined;
      if (!isObject(definition) || !path.startsWith("/")) return [];
      // An operation's parameter overrides a path-level parameter with the same name and location.
      const given = [...objectsIn(item, "parameters"), ...objectsIn(definition, "parameters")];
      const text = (field: string): string => String(definition[field] ?? "").trim();
      const byPath = `${method.toLowerCase()}_${path.match(/[A-Za-z0-9]+/g)?.join("_") ?? "root"}`;
      return {
        key: `${method} ${path}`,
        method,
        path,
        id: text("operationId") || byPath,
        name: /[a-z]/i.test(text("operationId")) ? text("operationId").replace(/[^\w-]+/g, "_") : byPath,
        tags: Array.isArray(definition.tags) ? definition.tags.map(String) : [],
        summary: text("summary"),
        description: text("description"),
        serverUrl: serverUrlOf(definition, item, root),
        definition,
        parameters: [...new Map(given.map((parameter) => [`${parameter.in} ${parameter.name}`, parameter])).values()],
      };
    }),
  );
}

function styleOf({ style = "form", explode = style === "form" }: JsonObject): string | undefined {
  if (style === "deepObject") return "deep";
  if (explode) return undefined;
  return style === "spaceDelimited" ? "space" : style === "pipeDelimited" ? "pipe" : "comma";
}

/** A parameter is sent even if its schema, shared with a response, is marked as read-only. */
function argumentSchema(schema: unknown, description: unknown): unknown {
  return isObject(schema) ? { ...schema, readOnly: undefined, description: description || schema.description } : schema;
}

/** An operation's input schema and HTTP mapping. The request body goes under `body`, apart from the parameters. */
export function argumentsOf(
  operation: ApiOperation,
  document: OpenApiDocument,
): { input_schema: Json<JsonObject>; http: HttpMapping } {
  const properties: JsonObject = {};
  const required: string[] = [];
  const places = { query: {}, headers: {}, cookies: {}, styles: {} } as Record<string, JsonObject>;
  const mapping: JsonObject = { method: operation.method };
  let path = operation.path.replace(/[?#].*/, "");

  const requestBody = objectIn(operation.definition, "requestBody");
  const types = Object.keys(objectIn(requestBody, "content"));
  const type = PREFERRED_TYPES.map((preferred) => types.find((each) => preferred.test(each))).find(Boolean);
  const unresolved = [requestBody, ...operation.parameters].find(({ $ref }) => $ref);
  if (unresolved) throw new Error(`it refers to another document (${unresolved.$ref}); bundle them first`);

  const inPath = [...path.matchAll(/\{(.+?)\}/g)].map(([, name]) => name);
  const undeclared = inPath.filter(
    (name) => !operation.parameters.some((parameter) => parameter.in === "path" && parameter.name === name),
  );
  const parameters: JsonObject[] = [...undeclared.map((name) => ({ name, in: "path" })), ...operation.parameters];
  for (const parameter of parameters.sort((a, b) => Number(b.in === "path") - Number(a.in === "path"))) {
    const name = String(parameter.name);
    const place = PLACES[String(parameter.in)];
    if (place ? place === "headers" && IGNORED_HEADER.test(name) : !inPath.includes(name)) continue;
    // Model APIs refuse other characters in a property's name.
    let argument =
      name
        .replace(/[^\w.-]+/g, "_")
        .replace(/^_+|_+$/g, "")
        .slice(0, 50) || "value";
    while (Object.hasOwn(properties, argument) || argument === "body") argument += `_${parameter.in}`;
    const [content] = Object.values(objectIn(parameter, "content"));
    const schema = content ? { type: "string" } : (parameter.schema ?? { type: "string" });
    properties[argument] = argumentSchema(schema, parameter.description);
    if (parameter.required === true || !place) required.push(argument);
    if (place) Object.assign(places[place] as JsonObject, { [argument]: name });
    else path = path.replaceAll(`{${name}}`, `{${argument}}`);
    if (place === "query" && styleOf(parameter))
      Object.assign(places.styles as JsonObject, { [argument]: styleOf(parameter) });
  }

  if (type) {
    const media = objectIn(requestBody.content, type);
    const contentType = type.includes("*") ? "application/json" : type;
    const isStructured = /json|form/.test(contentType);
    properties.body = argumentSchema(isStructured ? (media.schema ?? {}) : { type: "string" }, requestBody.description);
    if (requestBody.required === true) required.push("body");
    for (const [field, encoding] of Object.entries(objectIn(media, "encoding"))) {
      if (isObject(encoding) && styleOf(encoding))
        Object.assign(places.styles as JsonObject, { [field]: styleOf(encoding) });
    }
    mapping.content_type = contentType === "application/json" ? undefined : contentType;
  }
  for (const [place, placed] of Object.entries(places)) if (Object.keys(placed).length > 0) mapping[place] = placed;

  const schema = { type: "object", properties, required, additionalProperties: false };
  return {
    input_schema: Json.of(standaloneSchema(schema, document)),
    http: parseInput(httpMapping, { ...mapping, path, body: "body" }, "it can't be mapped"),
  };
}
