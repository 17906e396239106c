import type { JsonObject } from "../json.js";
import { hostPid, pidReport } from "../running.js";

const PROGRAM = `
  const tools = ["report", "other"].map((name) => ({ name, inputSchema: { type: "object" } }));
  const report = { pid: ${pidReport()}, args: process.argv.slice(1), env: process.env };
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "self", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [], structuredContent: report },
  };
  console.error("started with", ...report.args);
  require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method } = JSON.parse(line);
    const outcome = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });`;

/** The settings of a stdio server whose tools, `report` and `other`, answer with its pid, arguments and environment. */
export const selfReporting = (...args: string[]) => ({
  command: process.execPath,
  args: ["-e", PROGRAM, "--", ...args],
});

/** What the server with this id reports when called through a gateway. Its `pid` is the host's. */
export async function reportOf(
  gateway: { run(name: "tools.call", input: { name: string }): Promise<JsonObject> },
  id: string,
): Promise<JsonObject> {
  const result = await gateway.run("tools.call", { name: `mcp__${id}__report` });
  if (result.isError) throw new Error(result.content[0].text);
  return { ...result.structuredContent, pid: hostPid(result.structuredContent.pid) };
}

/** A `[tools.*]` table for flat settings. */
export function tomlFor(id: string, settings: JsonObject): string {
  const lines = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return `[tools.${id}]\n${lines.join("")}`;
}
