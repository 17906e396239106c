import { EFFECTS, httpUrl, type Source, TRUST_LEVELS, word } from "@postern/core";
import type { AccountTarget } from "@postern/credentials";
import { type AccountSettings, headerName, Json, type JsonObject, jsonObject } from "@postern/mcp-wire";
import { ownName } from "@postern/tool-registry/operations";
import { z } from "zod";

/** What a method, and the name of a header or cookie, may be made of. */
export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
export const MEDIA_TYPE = /^[\w.+-]+\/[ -~]+$/;

const mediaType = z.string().regex(MEDIA_TYPE, "expected a media type");

export const STYLES = [
  "simple",
  "label",
  "matrix",
  "form",
  "spaceDelimited",
  "pipeDelimited",
  "tabDelimited",
  "deepObject",
  "cookie",
  "querystring",
] as const;

const serialization = z.strictObject({
  style: z.enum(STYLES).optional().describe("As in OpenAPI; by default simple in a path or header, and otherwise form"),
  explode: z.boolean().optional().describe("Whether each item is written apart; by default, for form and cookie"),
  allow_reserved: z.boolean().optional().describe("Whether characters such as / and : are left unescaped"),
  content_type: mediaType.optional().describe("The media type that the value is written in"),
});

const fieldEncoding = serialization.extend({
  file: z.boolean().optional().describe("Whether it takes files, as {text or base64, filename, content_type}"),
});

const parameterEncoding = serialization.extend({
  name: z.string().optional().describe("For the matrix style: its name in the path, if that is not the argument's"),
  encoding: z.record(z.string(), serialization).optional().describe("For a querystring: how each field is written"),
});

/** How one value is written. */
export type Encoding = z.output<typeof fieldEncoding> & z.output<typeof parameterEncoding>;

/** A list of argument names, or a map from each argument to its name in the HTTP request. */
function placement(wireName: z.ZodString): z.ZodType<Record<string, string>, string[] | Record<string, string>> {
  const asMap = (given: unknown): unknown =>
    Array.isArray(given) ? Object.fromEntries(given.map((name) => [name, name])) : given;
  return z.preprocess(asMap, z.record(z.string(), wireName)) as z.ZodType<
    Record<string, string>,
    string[] | Record<string, string>
  >;
}

/** Where each argument goes in a request. The rest go in the body, or in the query if the method has no body. */
export const httpMapping = z.strictObject({
  method: z
    .string()
    .regex(HTTP_TOKEN, "expected an HTTP method")
    .toUpperCase()
    .refine((method) => method !== "TRACE" && method !== "CONNECT", "TRACE and CONNECT are never sent")
    .default("POST"),
  path: z
    .string()
    .regex(/^\/[^#\\]*$/, "must begin with / and have no fragment")
    .optional()
    .describe("Added to the URL, with its query if it has one; {name} takes that argument"),
  query: placement(z.string().min(1)).optional(),
  headers: placement(
    headerName.refine((name) => name.toLowerCase() !== "host", "can't come from an argument"),
  ).optional(),
  cookies: placement(z.string().regex(HTTP_TOKEN)).optional(),
  body: z.string().optional().describe("The argument that is the whole body"),
  content_type: mediaType.optional().describe("By default application/json"),
  file: z.boolean().optional().describe("Whether the body is a file, given as {text or base64, content_type}"),
  styles: z
    .record(z.string(), word(["comma", "space", "pipe", "deep"]))
    .optional()
    .describe("How a list or object is written in the query"),
  parameters: z.record(z.string(), parameterEncoding).optional().describe("By argument, how it is written"),
  encoding: z.record(z.string(), fieldEncoding).optional().describe("By field of a form body, how it is written"),
  reply_headers: z.array(z.string().regex(HTTP_TOKEN)).optional().describe("More headers to give the caller"),
  returns: z
    .record(z.string(), z.string())
    .optional()
    .describe("The reply's fields, each with a description, which are listed as the output schema"),
  fixed: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Arguments that are always sent, and that a caller can't change"),
});

export type HttpMapping = z.output<typeof httpMapping>;

/** Fixed arguments from their JSON. One that may hold a number too long for JavaScript stays JSON text. */
export function fixedArgumentsOf(json: Json): JsonObject {
  return Object.fromEntries(
    [...json.members].map(([name, each]) => [name, each.mentions(/\d{16}/) ? each : each.value]),
  );
}

/** A request's `http` arrives as JSON text. */
function withExactFixed(given: unknown): unknown {
  if (!(given instanceof Json)) return given;
  const fixed = given.get("fixed");
  return fixed?.isObject ? { ...given.value, fixed: fixedArgumentsOf(fixed) } : given.value;
}

export const isUrl = (functionName: string): boolean => /^https?:\/\//i.test(functionName);

const functionName = z
  .string()
  .refine(
    (name) => (isUrl(name) ? httpUrl.safeParse(name).success : /^\w[\w.-]{0,99}$/.test(name)),
    "expected an http:// or https:// URL, or the name of a module in functions/",
  )
  .refine((name) => !/^https?:\/\/[^/?]*\{/i.test(name), "an argument can't be part of the host");

export const toolFields = {
  toolkit_id: z.string().describe("Its toolkit's id or name"),
  name: ownName.describe("The name that clients call it by"),
  display_name: z.string().max(200).describe("A name for people"),
  description: z.string().max(65_536).describe("What it does, for the model"),
  function_name: functionName.describe("A URL, or NAME for functions/NAME.mjs"),
  input_schema: jsonObject.describe("The JSON Schema of its arguments"),
  requires_credentials: z.boolean().describe("Whether a credential is injected; by default, if one is named"),
  credential_provider_name: z.string().nullable().describe("The credential provider to use"),
  allowed_roles: z.array(z.string().min(1)).describe("A key needs one of these roles, if there are any"),
  dangerous: z.boolean().describe("Whether it does something destructive or irreversible"),
  timeout_seconds: z
    .number()
    .positive()
    .max(86_400)
    .nullable()
    .describe("When a call is aborted; by default as in [limits]"),
  is_active: z.boolean().describe("Whether it is listed and can be called"),
  http: (
    z.preprocess(withExactFixed, httpMapping.nullable()) as z.ZodType<
      HttpMapping | null,
      z.input<typeof httpMapping> | null
    >
  ).describe("For a URL: the method, and where each argument goes"),
  effects: z.array(z.enum(EFFECTS)).min(1).nullable().describe("What it may do; by default from its HTTP method"),
  trust: z.enum(TRUST_LEVELS).describe("Where its results come from; by default external"),
};

export type ToolFields = z.output<z.ZodObject<typeof toolFields>>;

/** The fields that say what runs a tool. */
export type BackendFields = Pick<ToolFields, "function_name" | "http">;

/** Digests by which a later import knows the document that a toolkit was last filled from. */
export interface Provenance {
  /** Of its URL, or its file's path. */
  source?: string | undefined;
  contents?: string | undefined;
}

/** A tool as it is stored or declared. */
export interface ToolRecord extends ToolFields {
  id: string;
  usage_count: number;
  /** "METHOD /path", for a tool that came from an OpenAPI document. */
  operation: string | null;
  /** A digest of the server that the document gave for it, which need not be the one that it calls. */
  document_server?: string | undefined;
  provenance?: Provenance | undefined;
  /** Set if an import, and no person, switched it off. It is switched on when its operation returns. */
  left_document?: true | undefined;
  source: Source;
}

export const toolkitFields = {
  name: z.string().trim().min(1).max(100).describe("The toolkit's name"),
  description: z.string().max(4096).optional().describe("What its tools are for"),
};

export interface Toolkit {
  id: string;
  name: string;
  /** The name as grants spell it: `@slug/*` is all of its tools. */
  slug: string;
  description: string;
  /** How people connect their own accounts. */
  account: AccountSettings;
  source: Source;
}

/** The target under which a toolkit's per-user accounts are stored. */
export function targetOf({ id, slug, account }: Toolkit): AccountTarget {
  return { key: `toolkit ${id}`, name: `@${slug}`, settings: account };
}
