// The client that the conformance suite starts for each scenario, with its server's URL as the one argument.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type JsonObject, MODERN_VERSION } from "@postern/mcp-wire";
import { drive } from "../conformance/client/drive.js";
import { openStack } from "../conformance/client/stack.js";

interface Context {
  client_id?: string;
  client_secret?: string;
  toolCalls?: { name: string; arguments: JsonObject }[];
}

const { MCP_CONFORMANCE_SCENARIO, MCP_CONFORMANCE_PROTOCOL_VERSION, MCP_CONFORMANCE_CONTEXT = "{}" } = process.env;
const { client_id, client_secret, toolCalls = [] } = JSON.parse(MCP_CONFORMANCE_CONTEXT) as Context;
// Postern makes a 2026 server's round trips itself only for a 2025 caller.
const modern =
  MCP_CONFORMANCE_PROTOCOL_VERSION === MODERN_VERSION && MCP_CONFORMANCE_SCENARIO !== "sep-2322-client-request-state";

const home = mkdtempSync(join(tmpdir(), "postern-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
const stack = await openStack(home, {
  url: process.argv[2],
  oauth_client_id: client_id,
  oauth_client_secret: client_secret,
  client_metadata_url: "https://conformance-test.local/client-metadata.json",
});
await drive(stack, {
  era: modern ? "modern" : "legacy",
  arguments: {
    add_numbers: { a: 2, b: 3 },
    ...Object.fromEntries(toolCalls.map((call) => [call.name, call.arguments])),
  },
}).finally(() => stack.upstreams.close());
process.exit();
