// An MCP server of both eras that does as little as it can, so that the gateway in front of it is what gets measured.
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { LEGACY, MODERN, VERSION_KEY } from "../bench/eras.js";
import {
  catalogueTools,
  LARGE_TOOL,
  READING_TOOL,
  searchAnswer,
  type TicketSearch,
  UPLOAD_TOOL,
  type Upload,
  uploadAnswer,
  WRITING_TOOL,
} from "../bench/fixture-tools.js";
import { onBody, onLines, writeBatched } from "../bench/framing.js";
import { RESULTS, type ResultShape } from "../bench/shapes.js";

type Arguments = TicketSearch & Upload & { shape: ResultShape };

interface Message {
  id?: string | number;
  method?: string;
  params?: { name?: string; arguments?: Arguments; _meta?: Record<string, unknown> };
}

/** Serialised JSON in pieces, so that the large ones are encoded only once. */
type Pieces = (string | Buffer)[];

const { values: flags } = parseArgs({
  options: { port: { type: "string" }, catalogue: { type: "boolean" }, events: { type: "boolean" } },
});

const IDENTITY = JSON.stringify({ name: "fixture", version: "1.0.0" });
const CAPABILITIES = '"capabilities":{"tools":{}}';
const CACHE_HINTS = '"ttlMs":0,"cacheScope":"public"';

const tools = Buffer.from(
  JSON.stringify(flags.catalogue ? catalogueTools() : [READING_TOOL, WRITING_TOOL, LARGE_TOOL, UPLOAD_TOOL]),
);
const largeResults: Partial<Record<ResultShape, Buffer>> = {};

function textContent(text: string): string {
  return `"content":[{"type":"text","text":${JSON.stringify(text)}}]`;
}

function callTool(name: string | undefined, args: Arguments | undefined): Pieces {
  if (args && name === LARGE_TOOL.name) {
    largeResults[args.shape] ??= Buffer.from(JSON.stringify(RESULTS[args.shape]()).slice(1, -1));
    return [largeResults[args.shape] as Buffer];
  }
  if (args && name === UPLOAD_TOOL.name) return [textContent(uploadAnswer(args))];
  if (args && (name === READING_TOOL.name || name === WRITING_TOOL.name)) return [textContent(searchAnswer(args))];
  return [textContent(`Can't call ${name}.`), ',"isError":true'];
}

function resultFields({ method, params }: Message, modern: boolean): Pieces | undefined {
  if (method === "tools/call") return callTool(params?.name, params?.arguments);
  if (method === "tools/list") return ['"tools":', tools, modern ? `,${CACHE_HINTS}` : ""];
  if (modern) {
    if (method !== "server/discover") return undefined;
    const meta = `"_meta":{"io.modelcontextprotocol/serverInfo":${IDENTITY}}`;
    return [`"supportedVersions":["${MODERN}"],${CAPABILITIES},${CACHE_HINTS},${meta}`];
  }
  if (method === "initialize") return [`"protocolVersion":"${LEGACY}",${CAPABILITIES},"serverInfo":${IDENTITY}`];
  return method === "ping" ? [] : undefined;
}

function answer(text: string): Pieces | undefined {
  const message = JSON.parse(text) as Message;
  if (message.id === undefined || message.method === undefined) return undefined;
  const modern = message.params?._meta?.[VERSION_KEY] !== undefined;
  const head = `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},`;
  const fields = resultFields(message, modern);
  if (!fields) return [head, '"error":{"code":-32601,"message":"Method not found"}}\n'];
  return [head, modern ? '"result":{"resultType":"complete",' : '"result":{', ...fields, "}}\n"];
}

function joined(pieces: Pieces): string | Buffer {
  if (pieces.every((piece) => typeof piece === "string")) return pieces.join("");
  return Buffer.concat(pieces.map((piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)));
}

if (flags.port === undefined) {
  onLines(process.stdin, (line) => {
    const reply = answer(line);
    if (reply) writeBatched(process.stdout, joined(reply));
  });
} else {
  // Idle connections outlast the other targets' turns.
  createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    onBody(request, (body) => {
      const reply = answer(body);
      // The SDKs' servers reply on an event stream unless they are told otherwise.
      if (reply && flags.events)
        response.setHeader("content-type", "text/event-stream").end(joined(["event: message\ndata: ", ...reply, "\n"]));
      else if (reply) response.setHeader("content-type", "application/json").end(joined(reply));
      else response.writeHead(202).end();
    });
  }).listen(Number(flags.port), "127.0.0.1");
}
