import { randomUUID } from "node:crypto";
import { createServer as createHttpServer } from "node:http";
import { createServer as createSocketServer, type Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { McpServer as OldServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport as OldStdio } from "@modelcontextprotocol/sdk/server/stdio.js";
import { WebStandardStreamableHTTPServerTransport as OldHttp } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { ResultSchema, SubscribeRequestSchema, UnsubscribeRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import {
  createMcpHandler,
  inputRequired,
  isLegacyRequest,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { Era } from "../clients.js";
import type { Json, JsonObject } from "../json.js";
import { listenOnLoopback } from "../ports.js";
import { QUESTIONS } from "../questions.js";
import { pipedChild } from "./piped-child.js";
import { said } from "./raw-upstream.js";

const INFO = { name: "stock", version: "1.0.0" };
const OPTIONS = { capabilities: { logging: {}, resources: { subscribe: true } } };

type Eras = "2025" | "2026" | "both";
type Transport = "stdio" | "http" | "sse";

/** A server of either SDK. The calls made here work on both, though the two declare them differently. */
type StockServer = Json;
type Build = (era: Era) => StockServer;

interface Observed {
  /** The name of each tool that has run. */
  runs: string[];
  /** Calls of the tool "hold" by their tag. Each waits to be released. */
  held: Record<string, { release(value?: unknown): void; signal: AbortSignal }>;
  /** The names given to `extend`. */
  extras: string[];
  /** The headers of each HTTP request. */
  requests: Record<string, string>[];
}

export const NOTE = "note://today";

/** Each kind of upstream, as the eras that it speaks and its transport. */
export const UPSTREAM_KINDS: [Eras, Transport][] = [
  ["2025", "stdio"],
  ["2025", "http"],
  ["2025", "sse"],
  ["2026", "stdio"],
  ["2026", "http"],
  ["both", "stdio"],
  ["both", "http"],
];

function addItems(server: StockServer, name: string, uri: string) {
  server.registerTool(name, {}, () => said(name));
  server.registerPrompt(name, {}, () => ({ messages: [] }));
  server.registerResource(name, uri, {}, () => ({ contents: [{ uri, text: name }] }));
}

/** Registers the tools, prompts and resources. `contextOf` hides how the two SDKs differ in what they give a handler. */
function register(server: StockServer, era: Era, upstream: Observed, contextOf: (extra: Json) => JsonObject) {
  const add = (name: string, shape: z.ZodRawShape, handler: (args: JsonObject, context: JsonObject) => unknown) =>
    server.registerTool(name, { inputSchema: z.object(shape) }, (args: JsonObject, extra: Json) => {
      upstream.runs.push(name);
      return handler(args, contextOf(extra));
    });
  add("era", {}, () => said(era));
  add("ask", { kind: z.string() }, ({ kind }, { ask }) => ask(QUESTIONS[kind as keyof typeof QUESTIONS].request));
  add("hold", { tag: z.string() }, async ({ tag }, { signal, _meta, notify }) => {
    const released = new Promise((release) => {
      upstream.held[tag] = { release, signal };
    });
    const params = { progressToken: _meta?.progressToken, progress: 1, total: 2, message: tag };
    if (params.progressToken !== undefined) await notify({ method: "notifications/progress", params });
    await released;
    return said(tag);
  });
  add("log", {}, async (_, { log }) => {
    for (const level of ["debug", "info", "error"]) await log(level, level);
    return said("logged");
  });
  server.registerTool(
    "region",
    { inputSchema: z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) }) },
    ({ region }: JsonObject) => said(region),
  );
  addItems(server, "note", NOTE);
  for (const name of upstream.extras) addItems(server, name, `note://${name}`);
}

function acceptSubscriptions({ server }: StockServer, subscribed: Set<string>, [subscribe, unsubscribe]: unknown[]) {
  server.setRequestHandler(subscribe, ({ params }: JsonObject) => subscribed.add(params.uri) && {});
  server.setRequestHandler(unsubscribe, ({ params }: JsonObject) => {
    subscribed.delete(params.uri);
    return {};
  });
}

function oldServer(upstream: Observed, subscribed: Set<string>): StockServer {
  const server = new OldServer(INFO, OPTIONS);
  register(server, "legacy", upstream, (extra) => ({
    ...extra,
    notify: extra.sendNotification,
    log: (level: string, data: string) =>
      extra.sendNotification({ method: "notifications/message", params: { level, data } }),
    ask: async (request: Json) => said(JSON.stringify(await extra.sendRequest(request, ResultSchema))),
  }));
  acceptSubscriptions(server, subscribed, [SubscribeRequestSchema, UnsubscribeRequestSchema]);
  return server;
}

function newServer(upstream: Observed, subscribed: Set<string>, era: Era): StockServer {
  const server = new McpServer(INFO, OPTIONS);
  register(server, era, upstream, ({ mcpReq }) => ({
    ...mcpReq,
    ask: (question: Json) =>
      mcpReq.inputResponses?.question
        ? said(JSON.stringify(mcpReq.inputResponses.question))
        : inputRequired({ inputRequests: { question } }),
  }));
  if (era === "legacy") acceptSubscriptions(server, subscribed, ["resources/subscribe", "resources/unsubscribe"]);
  return server;
}

function overStdio(eras: Eras, build: Build) {
  return createSocketServer({ noDelay: true }, (socket) => {
    if (eras === "2025") return void build("legacy").connect(new OldStdio(socket, socket));
    const transport = new StdioServerTransport(socket, socket);
    serveStdio(({ era }) => build(era), { transport, legacy: eras === "2026" ? "reject" : "serve" });
  });
}

function overSse(build: Build, sessions: Map<string, Json>) {
  return createHttpServer((request, response) => {
    const session = sessions.get(new URL(request.url ?? "", "http://localhost").searchParams.get("sessionId") ?? "");
    if (session) return void session.handlePostMessage(request, response).catch(() => {});
    if (request.method !== "GET") return void response.writeHead(405).end();
    const transport = new SSEServerTransport("/messages", response);
    sessions.set(transport.sessionId, transport);
    void build("legacy").connect(transport);
  });
}

async function serveSession(
  request: Request,
  eras: Eras,
  build: Build,
  sessions: Map<string, Json>,
): Promise<Response> {
  const id = request.headers.get("mcp-session-id");
  if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  const transport = new (eras === "2025" ? OldHttp : WebStandardStreamableHTTPServerTransport)({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id: string): void => void sessions.set(id, transport),
  });
  await build("legacy").connect(transport);
  return transport.handleRequest(request);
}

/**
 * An upstream made of the SDKs' stock servers: 1.x where `eras` is "2025", and 2.x for "2026" or "both". It runs in
 * this process, behind a real child for stdio. Over HTTP it gives 2025 clients sessions, unless `stateless`.
 */
export async function stockUpstream(eras: Eras, transport: Transport, { stateless = false } = {}) {
  const upstream: Observed = { runs: [], held: {}, extras: [], requests: [] };
  const instances: { server: StockServer; era: Era; subscribed: Set<string> }[] = [];
  const sessions = new Map();
  const sockets = new Set<Socket>();
  const create = (era: Era, subscribed = new Set<string>()) =>
    (eras === "2025" ? oldServer : newServer)(upstream, subscribed, era);
  const build: Build = (era) => {
    const subscribed = new Set<string>();
    const server = create(era, subscribed);
    instances.push({ server, era, subscribed });
    return server;
  };
  const perRequest = createMcpHandler(({ era }) => create(era), { legacy: stateless ? "stateless" : "reject" });
  const route = async (request: Request) => {
    upstream.requests.push(Object.fromEntries(request.headers));
    const inSession = eras === "2025" || (eras === "both" && !stateless && (await isLegacyRequest(request)));
    return inSession ? serveSession(request, eras, build, sessions) : perRequest.fetch(request);
  };
  const listener =
    transport === "stdio"
      ? overStdio(eras, build)
      : transport === "sse"
        ? overSse(build, sessions)
        : createHttpServer(getRequestListener(route, { overrideGlobalObjects: false }));
  listener.on("connection", (socket: Socket) => sockets.add(socket.on("error", () => {})));
  const port = await listenOnLoopback(listener);
  const connected = () => instances.filter(({ server }) => server.isConnected());

  const controlled = Object.assign(upstream, {
    settings: transport === "stdio" ? pipedChild(port) : { url: `http://127.0.0.1:${port}/mcp`, transport },
    /** Adds a tool, a prompt and a resource of this name, and announces them. */
    extend(name: string) {
      upstream.extras.push(name);
      for (const { server } of connected()) addItems(server, name, `note://${name}`);
      for (const list of ["tools", "prompts", "resources"] as const) perRequest.notify[`${list}Changed`]();
    },
    /** Adds such items to the instances of one era, which have lists of their own, and removes their tool "note". */
    diverge(era: Era, name: string) {
      for (const { server } of connected().filter((each) => each.era === era)) {
        addItems(server, name, `note://${name}`);
        server._registeredTools.note.remove();
      }
    },
    /** Tells those who have subscribed to it that the note has changed. */
    touch() {
      perRequest.notify.resourceUpdated(NOTE);
      for (const { server, era, subscribed } of connected()) {
        if (era === "modern" || subscribed.has(NOTE)) server.server.sendResourceUpdated({ uri: NOTE }).catch(() => {});
      }
    },
    /** Drops every connection and all that it knew of them. */
    crash() {
      sessions.clear();
      instances.length = 0;
      for (const socket of sockets) socket.destroy();
    },
  });
  onTestFinished(() => {
    listener.close();
    controlled.crash();
  });
  return controlled;
}
