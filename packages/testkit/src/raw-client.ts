import { onTestFinished } from "vitest";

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
export const exactJson = (value) =>
  JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `bigint:${item}` : item)).replace(
    /"bigint:(-?\d+)"/g,
    "$1",
  );

/** A well-formed request of that era. Without an id it is a notification. */
export function requestOf(era, id, method, params = {}) {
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
export async function openHttp(url, { method = "POST", headers, body }, send = fetch) {
  const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  const hangUp = new AbortController();
  onTestFinished(() => hangUp.abort());
  const response = await send(url, {
    method,
    headers: Object.entries(all).filter(([, value]) => value !== undefined),
    body: body === undefined ? undefined : Buffer.from(typeof body === "string" ? body : exactJson(body)),
    signal: hangUp.signal,
  });
  const answer = { status: response.status, headers: response.headers, messages: [], text: "" };
  const read = async () => {
    const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
    let pending = "";
    for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      answer.text += piece;
      if (!isStream) continue;
      const lines = (pending + piece).split("\n");
      pending = lines.pop();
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
export async function rawClient(era, endpoint, key, send = fetch) {
  const own = { authorization: `Bearer ${key}`, "mcp-session-id": undefined };
  let lastId = 0;
  const open = (request) => openHttp(endpoint, { ...request, headers: { ...own, ...request.headers } }, send);
  const http = async (request) => (await open(request)).ended;
  const request = (method, params, id = ++lastId) => http(requestOf(era, id, method, params));
  if (era === "legacy") {
    own["mcp-session-id"] = (await request("initialize", HELLO)).headers.get("mcp-session-id") ?? undefined;
    await http(requestOf(era, undefined, "notifications/initialized"));
  }
  return {
    session: own["mcp-session-id"],
    open,
    http,
    request,
    call: (name, args = {}) => request("tools/call", { name, arguments: args }),
    tools: async () => (await request("tools/list")).result.tools,
    names: async () => (await request("tools/list")).result.tools.map(({ name }) => name),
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
export async function rawClientOf(gateway, era = "modern", keyInput = {}) {
  return rawClient(era, `${gateway.url}/mcp`, await gateway.key(keyInput));
}
