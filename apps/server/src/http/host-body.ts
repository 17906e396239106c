import type { IncomingMessage } from "node:http";
import { PosternError } from "@postern/core";
import { BODY_GONE, bodyTaken } from "@postern/mcp-endpoint";
import { isObject } from "@postern/mcp-wire";

/** A Node request after a body parser, such as Express's, has run. */
export type HostRequest = IncomingMessage & { body?: unknown; rawBody?: unknown };

function jsonText(value: unknown, sentBytes: number): string {
  let large: number | undefined;
  const refuse = (number: number): PosternError =>
    bodyTaken(`parsed the request's JSON, which may have rounded a large number in it to ${number}`);
  let text: string;
  try {
    text = JSON.stringify(value, (_, item: unknown) => {
      if (typeof item !== "number" || Math.abs(item) <= Number.MAX_SAFE_INTEGER) return item;
      if (Math.abs(item) < 1e21 || !Number.isFinite(item)) throw refuse(item);
      large = item;
      return item;
    });
  } catch (thrown) {
    if (thrown instanceof PosternError) throw thrown;
    throw bodyTaken("parsed the request's JSON into a value that can't be written out again");
  }
  // From 1e21, JSON.stringify uses an exponent. A shorter text suggests it was sent in full digits, and rounded.
  if (large !== undefined && !(Buffer.byteLength(text) >= sentBytes)) throw refuse(large);
  return text;
}

function formText(form: unknown, sentBytes: number): string {
  const fields = Object.entries(Object(form));
  const [name = "", value] = fields[0] ?? [];
  // curl labels JSON as a form. The JSON is intact if it became one valueless name, with no "+" or "%" decoded.
  if (name.startsWith("{") && value === "" && Buffer.byteLength(name) === sentBytes && !name.includes(" ")) return name;
  const pairs = fields.flatMap(([key, values]) => [values].flat().map((each) => [key, each]));
  if (pairs.length === 0 || /^\s*\{/.test(name) || pairs.some(([, each]) => typeof each !== "string"))
    throw bodyTaken("parsed the request as a form (send JSON with Content-Type: application/json)");
  return new URLSearchParams(pairs as [string, string][]).toString();
}

function bytesFrom(parsed: unknown, { headers }: IncomingMessage): Uint8Array {
  if (parsed instanceof Uint8Array) return parsed;
  if (typeof parsed === "string") return Buffer.from(parsed);
  const [type, sentBytes] = [headers["content-type"] ?? "", Number(headers["content-length"])];
  if (parsed === undefined || /^multipart\//i.test(type)) throw bodyTaken(BODY_GONE);
  const isForm = /^application\/x-www-form/i.test(type) && isObject(parsed);
  return Buffer.from(isForm ? formText(parsed, sentBytes) : jsonText(parsed, sentBytes));
}

/**
 * Rebuilds the body of a request from `parsed`, after a host's parser has consumed it. If that can't be done exactly,
 * the error is thrown when the body is read, and so only after the sender has been authenticated.
 */
export function withHostBody(request: Request, incoming: IncomingMessage, parsed: unknown): Request {
  const { url, method, signal } = request;
  if (method === "GET" || method === "HEAD") return request;
  const pull = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
    if (incoming.readableDidRead) controller.enqueue(bytesFrom(parsed, incoming));
    controller.close();
  };
  const headers = [...request.headers].filter(([name]) => name !== "content-length" && name !== "content-encoding");
  const body = new ReadableStream({ pull }, { highWaterMark: 0 });
  return new Request(url, { method, headers, signal, body, duplex: "half" });
}
