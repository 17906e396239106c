// Writes one value into a path, query, header or cookie, by OpenAPI's styles (RFC 6570).
import { PosternError } from "@postern/core";
import type { Json } from "@postern/mcp-wire";
import type { Limits } from "../../limits.js";
import { type Encoding, HTTP_TOKEN, type HttpMapping } from "../../tool-fields.js";

/** A plain name, and a value that is escaped already, since its delimiters must not be. */
export type Pair = [name: string, escaped: string];
type ShortStyle = NonNullable<HttpMapping["styles"]>[string];
type Escape = (text: string) => string;

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };
const SHORT_DELIMITERS = { comma: ",", space: " ", pipe: "|" };
/** The escapes that `allow_reserved` undoes. A character that would end the value, or begin another, stays escaped. */
const RESERVED_IN_QUERY = /%(?:3A|2F|3F|40|24|2C|3B|25(?=[\dA-Fa-f]{2}))/g;
const RESERVED_IN_PATH = /%(?:3A|40|24|26|2B|2C|3D|25(?=[\dA-Fa-f]{2}))/g;

export const refuse = (argument: string, fault: string): PosternError =>
  new PosternError("invalid_input", `Invalid arguments: ${argument}: ${fault}`);

export const isJson = (mediaType: string): boolean => /json/i.test(mediaType);
export const isForm = (mediaType: string): boolean => /x-www-form-urlencoded/i.test(mediaType);

/** A table's own entry: a caller may name an argument "constructor". */
export const entryOf = <Entry>(table: Record<string, Entry> | undefined, name: string): Entry | undefined =>
  table && Object.hasOwn(table, name) ? table[name] : undefined;

/** A lone surrogate would make `encodeURIComponent` throw. */
export const encode: Escape = (text) => encodeURIComponent(Buffer.from(text).toString());
export const verbatim: Escape = (text) => text;

const escapeFor = ({ allow_reserved }: Encoding, reserved: RegExp): Escape =>
  allow_reserved ? (text) => encode(text).replace(reserved, decodeURIComponent) : encode;

export const isString = (value: Json): boolean => value.isString;

/** A string as it is, and any other value as its JSON, with every digit. */
export const textOf = (value: Json): string => (isString(value) ? (value.value as string) : value.text);

export const textIn = (mediaType: string, value: Json): string => (isJson(mediaType) ? value.text : textOf(value));

/** RFC 6570 leaves out a member with no value. Written as "null", it would be taken for that word. */
const definedMembers = (value: Json): [string, Json][] => [...value.members].filter(([, { text }]) => text !== "null");

export function partsOf(value: Json): string[] {
  if (value.isArray) return value.items.map(textOf);
  return value.isObject ? definedMembers(value).flatMap(([key, member]) => [key, textOf(member)]) : [textOf(value)];
}

/** A name is repeated for each item of its list, so small arguments can make an enormous request. */
export function bounded<Piece extends readonly [string, string | Buffer]>(pieces: Piece[], limits: Limits): Piece[] {
  const { message_size } = limits;
  if (pieces.reduce((size, [name, value]) => size + name.length + value.length, 0) <= message_size) return pieces;
  throw new PosternError("too_large", `The request would be larger than limits.message_size (${message_size} bytes).`);
}

export const joined = (pairs: Pair[]): string =>
  pairs.map(([name, value]) => (name ? `${encode(name)}=${value}` : value)).join("&");

/** A pair for each item of a list, under `name`, or for each member of an object, under its own. */
function exploded(name: string, value: Json, escaped: Escape): Pair[] {
  if (value.isObject) return definedMembers(value).map(([key, member]) => [key, escaped(textOf(member))]);
  return partsOf(value).map((part) => [name, escaped(part)]);
}

function bracketed(name: string, value: Json, escaped: Escape): Pair[] {
  if (value.text === "null") return [];
  if (!value.isArray && !value.isObject) return [[name, escaped(textOf(value))]];
  const children = [...(value.isArray ? value.items.entries() : value.members)];
  return children.flatMap(([key, child]) => bracketed(`${name}[${key}]`, child, escaped));
}

/** A value as query or form pairs. Without a style, a list repeats the name and an object gives a pair per member. */
export function queryPairs(name: string, value: Json, how: Encoding | ShortStyle = {}, given?: Escape): Pair[] {
  if (value.text === "null") return [];
  if (how === "deep") return bracketed(name, value, encode);
  if (typeof how === "string") return [[name, encode(partsOf(value).join(SHORT_DELIMITERS[how]))]];
  const { style = "form", explode = style === "form" || style === "cookie", content_type } = how;
  const escaped = given ?? escapeFor(how, RESERVED_IN_QUERY);
  if (content_type) return [[name, escaped(textIn(content_type, value))]];
  if (style === "deepObject") return bracketed(name, value, escaped);
  // A member with no name would be written as a bare value, which a server reads as a parameter's name.
  if (explode) return exploded(name, value, escaped).filter(([key]) => key !== "");
  const parts = partsOf(value).map(escaped);
  const delimiter = DELIMITERS[style];
  return parts.length > 0 ? [[name, parts.join(delimiter ? escaped(delimiter) : ",")]] : [];
}

/** The items of a value in the simple or label style. */
function itemsOf(value: Json, { explode, content_type }: Encoding, escaped: Escape): string[] {
  if (content_type) return [escaped(textIn(content_type, value))];
  if (!explode || !value.isObject) return partsOf(value).map(escaped);
  return exploded("", value, escaped).map(([key, text]) => `${escaped(key)}=${text}`);
}

export function pathText(name: string, value: Json, how: Encoding | undefined, limits: Limits): string {
  if (!how) return partsOf(value).map(encode).join(",");
  const { style, explode = false } = how;
  const escaped = escapeFor(how, RESERVED_IN_PATH);
  if (style === "label") return `.${itemsOf(value, how, escaped).join(explode ? "." : ",")}`;
  if (style !== "matrix") return itemsOf(value, how, escaped).join(",");
  return bounded(queryPairs(how.name ?? name, value, { explode }, escaped), limits)
    .map(([key, text]) => `;${encode(key)}${text && `=${text}`}`)
    .join("");
}

const jsonEscape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

export function headerText(argument: string, value: Json, how: Encoding = {}): string {
  const plain = itemsOf(value, how, verbatim).join(",");
  const text = isJson(how.content_type ?? "") ? plain.replace(/[^\t -~]/g, jsonEscape) : plain;
  if (/[^\t -~]/.test(text)) throw refuse(argument, "goes in a header, so must be one line of ASCII text");
  return text;
}

export function cookiePairs(argument: string, name: string, value: Json, how: Encoding | undefined): Pair[] {
  if (!how) return [[name, encode(partsOf(value).join(","))]];
  const pairs = queryPairs(name, value, how, how.style === "cookie" ? verbatim : undefined);
  if (pairs.some(([key, text]) => !HTTP_TOKEN.test(key) || /[^ -~]|;/.test(text)))
    throw refuse(argument, 'goes in a cookie, so must be one line of ASCII text with no ";"');
  return pairs;
}
