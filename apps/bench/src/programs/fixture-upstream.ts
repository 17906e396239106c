// An MCP server of both eras that does as little as it can, so that the gateway in front of it is what gets measured.
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { LEGACY, MODERN, VERSION_KEY } from "../bench/eras.js";
import {
  buildLog,
  catalogueTools,
  LARGE_TOOL,
  READING_TOOL,
  searchAnswer,
  type TicketSearch,
  WRITING_TOOL,
} from "../bench/fixture-tools.js";
import { onBody, onLines, writeBatched } from "../bench/framing.js";

interface Message {
  id?: string | number;
  method?: string;
  params?: { name?: string; arguments?: TicketSearch; _meta?: Record<string, unknown> };
}

/** Serialised JSON in pieces, so that the large ones are encoded only once. */
type Pieces = (string | Buffer)[];

const { values: flags } = parseArgs({ options: { port: { type: "string" }, catalogue: { type: "boolean" } } });

const IDENTITY = JSON.stringify({ name: "fixture", version: "1.0.0" });
const CAPABILITIES = '"capabilities":{"tools":{}}';
const CACHE_HINTS = '"ttlMs":0,"cacheScope":"public"';

const tools = Buffer.from(
  JSON.stringify(flags.catalogue ? catalogueTools() : [READING_TOOL, WRITING_TOOL, LARGE_TOOL]),
);
let largeContent: Buffer | undefined;

function textContent(text: string): string {
  return `"content":[{"type":"text","text":${JSON.stringify(text)}}]`;
}

function callTool(name: string | undefined, search: TicketSearch | undefined): Pieces {
  if (name === LARGE_TOOL.name) {
    largeContent ??= Buffer.from(textContent(buildLog()));
    return [largeContent];
  }
  if (search && (name === READING_TOOL.name || name === WRITING_TOOL.name)) return [textContent(searchAnswer(search))];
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
      if (reply) response.setHeader("content-type", "application/json").end(joined(reply));
      else response.writeHead(202).end();
    });
  }).listen(Number(flags.port), "127.0.0.1");
}
