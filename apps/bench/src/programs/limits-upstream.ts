// A 2025 server that answers with as much, and as late, as it is asked to.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { LEGACY } from "../bench/eras.js";
import { onBody, onLines } from "../bench/framing.js";
import { SHAPES, type Shape } from "../limits/shapes.js";

const { values: flags } = parseArgs({ options: { port: { type: "string" }, "connect-ms": { type: "string" } } });

interface Call {
  name: string;
  arguments: { shape: Shape; size: number; field?: string; ms: number; progress?: boolean };
  _meta?: { progressToken?: unknown };
}

const TOOLS = ["take", "give", "wait", "hold", "held", "release", "n".repeat(38), "n".repeat(500)].map((name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
}));
const held: (() => void)[] = [];

const said = (text: string): string => JSON.stringify({ content: [{ type: "text", text }] });

async function call({ name, arguments: args, _meta }: Call, send: (line: string) => void): Promise<string> {
  if (name === "give") {
    const value = SHAPES[args.shape](args.size);
    return args.field === "content" ? `{"content":${value}}` : `{"content":[],"structuredContent":{"value":${value}}}`;
  }
  if (name === "held") return said(`holding ${held.length}.`);
  if (name === "hold") await new Promise<void>((release) => held.push(release));
  if (name === "release") for (const release of held.splice(0)) release();
  for (let progress = 0; name === "wait" && progress < args.ms; progress += 200) {
    await sleep(200);
    const params = { progressToken: _meta?.progressToken, progress };
    if (args.progress) send(JSON.stringify({ jsonrpc: "2.0", method: "notifications/progress", params }));
  }
  return said("done");
}

async function answer(text: string, send: (line: string) => void): Promise<string | undefined> {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return undefined;
  const reply = (member: string): string => `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${member}}`;
  if (method === "tools/call") return reply(`"result":${await call(params, send)}`);
  if (method === "initialize") await sleep(Number(flags["connect-ms"] ?? 0));
  const results: Record<string, object | undefined> = {
    initialize: { protocolVersion: LEGACY, capabilities: { tools: {} }, serverInfo: { name: "limits", version: "1" } },
    ping: {},
    "tools/list": { tools: TOOLS },
  };
  const result = results[method];
  return reply(result ? `"result":${JSON.stringify(result)}` : '"error":{"code":-32601,"message":"Method not found"}');
}

if (flags.port) {
  createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    onBody(request, async (body) => {
      const reply = await answer(body, () => {});
      const asEvent = request.url === "/events";
      response.writeHead(reply ? 200 : 202, { "content-type": asEvent ? "text/event-stream" : "application/json" });
      response.end(reply && asEvent ? `data: ${reply.replaceAll("\r", " ")}\n\n` : reply);
    });
  }).listen(Number(flags.port), "127.0.0.1");
} else {
  const send = (line: string | undefined): void => void (line && process.stdout.write(`${line}\n`));
  onLines(process.stdin, (line) => void answer(line, send).then(send));
  process.stdin.on("end", () => process.exit());
}
