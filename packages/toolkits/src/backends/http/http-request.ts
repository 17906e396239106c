import { randomUUID } from "node:crypto";
import { PosternError } from "@postern/core";
import type { HttpRequest, Json, JsonObject } from "@postern/mcp-wire";
import type { Limits } from "../../limits.js";
import type { HttpMapping } from "../../tool-fields.js";

type Pair = [name: string, value: string];

const PLACEHOLDER = /\{([^{}/]+)\}/g;
const SEPARATORS = { comma: ",", space: " ", pipe: "|" };
const BODILESS = ["GET", "HEAD", "DELETE", "OPTIONS"];

const refuse = (argument: string, fault: string): PosternError =>
  new PosternError("invalid_input", `Invalid arguments: ${argument}: ${fault}`);

/** A lone surrogate would make `encodeURIComponent` throw. */
const encode = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

/** A string as it is, and any other value as its JSON, with every digit. */
const textOf = (value: Json): string => (value.mentions(/^"/) ? (value.value as string) : value.text);

function partsOf(value: Json): string[] {
  if (value.isArray) return value.items.map(textOf);
  return value.isObject ? [...value.members].flatMap(([key, member]) => [key, textOf(member)]) : [textOf(value)];
}

/** A value as query or form pairs. Without a style, a list repeats the name and an object gives a pair per member. */
function pairsOf(name: string, value: Json, style: NonNullable<HttpMapping["styles"]>[string] | undefined): Pair[] {
  if (value.text === "null") return [];
  if (!value.isArray && !value.isObject) return [[name, textOf(value)]];
  const children = [...(value.isArray ? value.items.entries() : value.members)];
  if (style === "deep") return children.flatMap(([key, child]) => pairsOf(`${name}[${key}]`, child, style));
  if (style) return [[name, partsOf(value).join(SEPARATORS[style])]];
  return children.map(([key, child]) => [typeof key === "string" ? key : name, textOf(child)]);
}

/** A name is repeated for each item of its list, so small arguments can make an enormous request. */
function bounded(pairs: Pair[], { message_size }: Limits): Pair[] {
  if (pairs.reduce((size, [name, value]) => size + name.length + value.length, 0) <= message_size) return pairs;
  throw new PosternError("too_large", `The request would be larger than limits.message_size (${message_size} bytes).`);
}

const joined = (pairs: Pair[]): string => pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&");

/** A URL's parts as written, since parsing it would escape its placeholders. */
function split(url: string, mapping: HttpMapping): { origin: string; template: string; query: string } {
  const [, origin = "", path = "", query = ""] = /^(\w+:\/\/[^/?#]*)([^?#]*)\??([^#]*)/.exec(url) ?? [];
  return { origin, template: mapping.path ? path.replace(/\/$/, "") + mapping.path : path, query };
}

/** The arguments that a tool's path takes. */
export function pathArguments(url: string, mapping: HttpMapping): string[] {
  return [...split(url, mapping).template.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

/** The `{name}` placeholders in a URL's query, which are never filled in. */
export function placeholdersInQuery(url: string): string[] {
  return [...split(url, { method: "GET" }).query.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

function fillPath(template: string, take: (name: string) => Json | undefined): string {
  const segments = template.split("/").map((segment) => {
    let argument: string | undefined;
    const filled = segment.replace(PLACEHOLDER, (_, name: string) => {
      const value = take(name);
      if (!value) throw refuse(name, "required");
      argument = name;
      return partsOf(value).map(encode).join(",");
    });
    // Encoding does not stop path traversal: servers resolve escaped dots, and dots between escaped slashes.
    if (argument && (filled === "" || /(?:^|%2F|%5C)\.\.?(?:$|%2F|%5C|%3B)/.test(filled))) {
      throw refuse(argument, 'must not be empty, nor have "." or ".." as a step');
    }
    return filled;
  });
  return segments.join("/");
}

function encodeBody(
  body: Json,
  contentType: string,
  mapping: HttpMapping,
  limits: Limits,
): [body: string, contentType: string] {
  if (/json/i.test(contentType)) return [body.text, contentType];
  const fields = (): Pair[] =>
    [...body.members].flatMap(([name, value]) =>
      pairsOf(name, value, mapping.styles?.[name] ?? (value.isObject ? "deep" : undefined)),
    );
  if (/x-www-form-urlencoded/i.test(contentType) && body.isObject)
    return [joined(bounded(fields(), limits)), contentType];
  if (!/multipart\/form-data/i.test(contentType)) return [textOf(body), contentType];
  const boundary = randomUUID();
  const parts = [...body.members].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="${name.replace(/["\r\n]/g, encode)}"\r\n\r\n`;
    return (value.isArray ? value.items : [value]).map((item): Pair => [head, textOf(item)]);
  });
  const text = bounded(parts, limits).map(([head, item]) => `${head}${item}\r\n`);
  return [`${text.join("")}--${boundary}--\r\n`, `multipart/form-data; boundary=${boundary}`];
}

/** Builds a tool's request. An argument can only ever fill its own place: never another path, host or header. */
export function requestFor(url: string, mapping: HttpMapping, given: Json<JsonObject>, limits: Limits): HttpRequest {
  const { method, content_type = "application/json" } = mapping;
  const args = mapping.fixed ? given.with(mapping.fixed) : given;
  const placed: JsonObject = Object.create(null);
  const take = (name: string): Json | undefined => {
    placed[name] = undefined;
    return args.get(name)?.text === "null" ? undefined : args.get(name);
  };
  const each = (placement: Record<string, string> = {}): [argument: string, wireName: string, value: Json][] =>
    Object.entries(placement).flatMap(([argument, wireName]) => {
      const value = take(argument);
      return value ? [[argument, wireName, value]] : [];
    });

  const { origin, template, query: ownQuery } = split(url, mapping);
  const path = template.includes("{") ? fillPath(template, take) : template;
  const headers: Record<string, string> = {};
  for (const [argument, name, value] of each(mapping.headers)) {
    const text = partsOf(value).join(",");
    if (/[^\t -~]/.test(text)) throw refuse(argument, "goes in a header, so must be one line of ASCII text");
    headers[name.toLowerCase()] = text;
  }
  const cookies = each(mapping.cookies).map(([, name, value]) => `${name}=${encode(partsOf(value).join(","))}`);
  if (cookies.length > 0) headers.cookie = cookies.join("; ");

  const inQuery = each(mapping.query);
  const whole = mapping.body === undefined ? undefined : take(mapping.body);
  const rest = args.with(placed);
  const restIsBody = mapping.body === undefined && !BODILESS.includes(method);
  if (!restIsBody) for (const [name, value] of rest.members) inQuery.push([name, name, value]);

  // An argument can't repeat a parameter set by the operator or another argument: many servers use the last one.
  const { fixed = {}, query: wireNames = {} } = mapping;
  const setByOperator = inQuery.length > 0 ? [...new URLSearchParams(ownQuery).keys(), ...Object.keys(fixed)] : [];
  const pairs = inQuery.flatMap(([argument, name, value]) => {
    const own = bounded(pairsOf(name, value, mapping.styles?.[argument]), limits);
    const isTaken = ([key]: Pair): boolean =>
      setByOperator.includes(key) || (key !== wireNames[argument] && Object.values(wireNames).includes(key));
    const taken = Object.hasOwn(fixed, argument) ? undefined : own.find(isTaken);
    if (taken) throw refuse(argument, `can't set the parameter "${taken[0]}", which the tool sets in another way`);
    return own;
  });
  const query = [ownQuery, joined(bounded(pairs, limits))].filter(Boolean).join("&");
  const request: HttpRequest = { method, url: new URL(`${origin}${path}${query && `?${query}`}`), headers };
  const body = restIsBody ? rest : whole;
  if (body) [request.body, headers["content-type"]] = encodeBody(body, content_type, mapping, limits);
  return request;
}
