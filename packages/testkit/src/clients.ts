import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import type { JsonObject } from "./json.js";

export const ERAS = ["legacy", "modern"] as const;
export type Era = (typeof ERAS)[number];
export type AnyClient = Client | OldClient;

export interface ClientOptions {
  capabilities?: JsonObject;
  prepare?(client: AnyClient): void;
}

/** A real client: SDK 1.x for "legacy", and 2.x pinned to 2026-07-28 for "modern". `prepare` runs before it connects. */
export async function connectClient(
  era: Era,
  endpoint: string | URL,
  key: string,
  { capabilities = {}, prepare }: ClientOptions = {},
): Promise<AnyClient> {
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
export function callTool(
  client: AnyClient,
  name: string,
  args: JsonObject = {},
  options: JsonObject = {},
): Promise<JsonObject> {
  const params = { name, arguments: args };
  return client instanceof OldClient ? client.callTool(params, undefined, options) : client.callTool(params, options);
}

/** The text blocks of a tool result, one to a line. */
export function textOf(result: JsonObject): string {
  return result.content.map((block: JsonObject) => block.text ?? "").join("\n");
}
