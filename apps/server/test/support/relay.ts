import { connectClient } from "@postern/testkit/clients";
import { expect } from "vitest";
import { startGateway } from "./gateway.js";

export const framed = (message) => ({ jsonrpc: "2.0", ...message });

const headersFor = (key) => ({
  authorization: `Bearer ${key}`,
  accept: "application/json, text/event-stream",
  "content-type": "application/json",
});

/** The messages in a response, whether it is JSON or an event stream. */
export async function messagesIn(response) {
  const text = await response.text();
  if (response.headers.get("content-type") !== "text/event-stream") return [JSON.parse(text)];
  return [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
}

/** A gateway in front of one upstream, whose id is "up", with a key for it. */
export async function relayTo({ settings }, { limits = {}, wait = true, ...more } = {}) {
  const gateway = await startGateway({ config: { limits, tools: { up: { ...settings, ...more } } }, wait });
  const ownKey = await gateway.key();
  const post = (key, body, headers) =>
    fetch(`${gateway.url}/mcp`, {
      method: "POST",
      headers: { ...headersFor(key), ...headers },
      body: JSON.stringify(Array.isArray(body) ? body.map(framed) : framed(body)),
    });
  return {
    ...gateway,
    ownKey,
    connect: (era, options, key = ownKey) => connectClient(era, `${gateway.url}/mcp`, key, options),
    /** A 2026 request, sent by hand. Gives its reply, with the status and the notifications that came first. */
    async request(method, params = {}, { key = ownKey, meta, headers } = {}) {
      const _meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {}, url: {} }, roots: {} },
        ...meta,
      };
      const name = params.name ?? params.uri;
      const mirrored = {
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": method,
        ...(name && { "mcp-name": name }),
      };
      const response = await post(key, { id: 1, method, params: { ...params, _meta } }, { ...mirrored, ...headers });
      const messages = await messagesIn(response);
      return { status: response.status, ...messages.pop(), notifications: messages };
    },
    /** A 2025 session, opened by hand. */
    async session(protocolVersion = "2025-11-25", key = ownKey) {
      const params = { protocolVersion, capabilities: {}, clientInfo: { name: "by-hand", version: "1" } };
      const response = await post(key, { id: 0, method: "initialize", params });
      await response.text();
      const id = { "mcp-session-id": response.headers.get("mcp-session-id") };
      return {
        status: response.status,
        headers: { ...headersFor(key), ...id },
        post: (body, headers) => post(key, body, { ...id, ...headers }),
      };
    },
    status: () => gateway.run("servers.show", { id: "up" }),
  };
}

/** Waits until `find` gives something, and gives that. */
export async function eventually(find) {
  await expect.poll(find).toBeTruthy();
  return find();
}

/** Asks for a resource's updates, and in the 2026 era for list changes too. Gives the function that stops them. */
export async function subscribe(client, uri) {
  if (client.listen) {
    const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
    const subscription = await client.listen({ ...lists, resourceSubscriptions: uri ? [uri] : [] });
    return () => subscription.close();
  }
  if (uri) await client.subscribeResource({ uri });
  return () => client.unsubscribeResource({ uri });
}
