import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";

export const ERAS = ["legacy", "modern"];

/** A real client: SDK 1.x for "legacy", and 2.x pinned to 2026-07-28 for "modern". `prepare` runs before it connects. */
export async function connectClient(era, endpoint, key, { capabilities = {}, prepare } = {}) {
  const info = { name: "test-client", version: "1.0.0" };
  const client =
    era === "legacy"
      ? new OldClient(info, { capabilities })
      : new Client(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });
  prepare?.(client);
  const Transport = era === "legacy" ? OldTransport : StreamableHTTPClientTransport;
  await client.connect(
    new Transport(new URL(endpoint), { requestInit: { headers: { authorization: `Bearer ${key}` } } }),
  );
  onTestFinished(() => client.close());
  return client;
}

/** `callTool` with options, which the two SDKs take in different places. */
export function callTool(client, name, args = {}, options = {}) {
  const params = { name, arguments: args };
  return client instanceof OldClient ? client.callTool(params, undefined, options) : client.callTool(params, options);
}

export function textOf(result) {
  return result.content.map((block) => block.text ?? "").join("\n");
}
