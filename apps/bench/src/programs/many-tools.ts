// A stdio server that lists as many tools as its first argument says. A second one goes into each schema.
import { createInterface } from "node:readline";

const tools = Array.from({ length: Number(process.argv[2]) }, (_, at) => ({
  name: `tool_${at}`,
  description: `Finds the records of kind ${at} that match a query, newest first, with their owners and their history.`,
  inputSchema: {
    type: "object",
    properties: {
      query: {
        type: "string",
        description: `The words to look for${process.argv[3] ? ` in ${process.argv[3]}, kind ${at}` : ""}`,
      },
      limit: { type: "integer", description: "How many records to give at most" },
    },
    required: ["query"],
  },
}));

const RESULTS: Record<string, object> = {
  initialize: {
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "many", version: "1" },
  },
  ping: {},
  "tools/list": { tools },
  "tools/call": { content: [{ type: "text", text: "No records match." }] },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line);
  const result = RESULTS[method];
  const outcome = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
