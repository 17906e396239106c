import { onTestFinished } from "vitest";
import type { Era } from "./clients.js";
import type { JsonObject } from "./json.js";

export const VERSIONS = { legacy: "2025-11-25", modern: "2026-07-28" };
export const ENVELOPE = {
  "io.modelcontextprotocol/protocolVersion": VERSIONS.modern,
  "io.modelcontextprotocol/clientInfo": { name: "raw-client", version: "1" },
  "io.modelcontextprotocol/clientCapabilities": {},
};
export const HELLO = {
  protocolVersion: VERSIONS.legacy,
  capabilities: {},
  clientInfo: { name: "raw-client", version: "1" },
};

/** As JSON.stringify, but a bigint is written with all its digits. */
export const exactJson = (value: unknown): string =>
  JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `bigint:${item}` : item)).replace(
    /"bigint:(-?\d+)"/g,
    "$1",
  );

type Send = (url: string, init: RequestInit) => Response | Promise<Response>;

interface RawRequest {
  method?: string;
  headers?: Record<string, string | undefined>;
  body?: unknown;
}

/** A well-formed request of that era. Without an id it is a notification. */
export function requestOf(
  era: Era,
  id: number | string | bigint | undefined,
  method: string,
  params: JsonObject = {},
): RawRequest {
  const headers = { "mcp-protocol-version": VERSIONS[era] };
  if (era === "legacy") return { headers, body: { jsonrpc: "2.0", id, method, params } };
  const name = params.name ?? params.uri;
  const plain = typeof name !== "string" || /^[!-~]+$/.test(name);
  return {
    headers: {
      ...headers,
      "mcp-method": method,
      "mcp-name": plain ? name : `=?base64?${Buffer.from(name).toString("base64")}?=`,
    },
    body: { jsonrpc: "2.0", id, method, params: { ...params, _meta: { ...ENVELOPE, ...params._meta } } },
  };
}

/**
 * Resolves once the response's head has come. `messages` fills as the body does, and `ended` resolves with the whole
 * answer. A header that is undefined is not sent.
 */
export async function openHttp(url: string, { method = "POST", headers, body }: RawRequest, send: Send = fetch) {
  const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  const hangUp = new AbortController();
  onTestFinished(() => hangUp.abort());
  const response = await send(url, {
    method,
    headers: Object.entries(all).filter(([, value]) => value !== undefined),
    body: body === undefined ? undefined : Buffer.from(typeof body === "string" ? body : exactJson(body)),
    signal: hangUp.signal,
  });
  const answer = { status: response.status, headers: response.headers, messages: [] as JsonObject[], text: "" };
  const read = async () => {
    const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
    let pending = "";
    for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      answer.text += piece;
      if (!isStream) continue;
      const lines = (pending + piece).split("\n");
      pending = lines.pop() ?? "";
      answer.messages.push(
        ...lines.filter((line) => line.startsWith("data: {")).map((line) => JSON.parse(line.slice(6))),
      );
    }
    if (!isStream && answer.text) answer.messages.push(JSON.parse(answer.text));
    const { id, result, error } = answer.messages.findLast((message) => !message.method) ?? {};
    return { ...answer, id, result, error };
  };
  const ended = read();
  // A stream that is still open when the test ends is cut, and nobody is waiting to hear so.
  ended.catch(() => {});
  return { ...answer, ended, hangUp: () => hangUp.abort() };
}

/** An MCP client that shows what is on the wire: statuses, headers, exact text and every message. */
export async function rawClient(era: Era, endpoint: string, key: string, send: Send = fetch) {
  const own: Record<string, string | undefined> = { authorization: `Bearer ${key}`, "mcp-session-id": undefined };
  let lastId = 0;
  const open = (request: RawRequest) =>
    openHttp(endpoint, { ...request, headers: { ...own, ...request.headers } }, send);
  const http = async (request: RawRequest) => (await open(request)).ended;
  const request = (method: string, params?: JsonObject, id: number | string | bigint = ++lastId) =>
    http(requestOf(era, id, method, params));
  if (era === "legacy") {
    own["mcp-session-id"] = (await request("initialize", HELLO)).headers.get("mcp-session-id") ?? undefined;
    await http(requestOf(era, undefined, "notifications/initialized"));
  }
  return {
    session: own["mcp-session-id"],
    open,
    http,
    request,
    call: (name: string, args: JsonObject = {}) => request("tools/call", { name, arguments: args }),
    tools: async () => (await request("tools/list")).result.tools,
    names: async () => (await request("tools/list")).result.tools.map(({ name }: JsonObject) => name),
    /** Opens the stream on which this era hears of changes. */
    listen: () =>
      open(
        era === "legacy"
          ? { method: "GET" }
          : requestOf(era, ++lastId, "subscriptions/listen", { notifications: { toolsListChanged: true } }),
      ),
  };
}

/** A raw client of a test gateway, with a new key. */
export async function rawClientOf(
  gateway: { url: string; key(input: JsonObject): Promise<string> },
  era: Era = "modern",
  keyInput: JsonObject = {},
) {
  return rawClient(era, `${gateway.url}/mcp`, await gateway.key(keyInput));
}
