import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer as createSocketServer } from "node:net";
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
import { QUESTIONS } from "./questions.js";
import { said } from "./raw-upstream.js";

const PIPE = `const s = require("net").connect(+process.argv[1], "127.0.0.1"); s.setNoDelay(true);
  process.stdin.pipe(s).pipe(process.stdout); s.on("close", () => process.exit());`;
const INFO = { name: "stock", version: "1.0.0" };
const OPTIONS = { capabilities: { logging: {}, resources: { subscribe: true } } };

export const NOTE = "note://today";

/** Each kind of upstream, as the eras that it speaks and its transport. */
export const UPSTREAM_KINDS = [
  ["2025", "stdio"],
  ["2025", "http"],
  ["2025", "sse"],
  ["2026", "stdio"],
  ["2026", "http"],
  ["both", "stdio"],
  ["both", "http"],
];

function addItems(server, name, uri) {
  server.registerTool(name, {}, () => said(name));
  server.registerPrompt(name, {}, () => ({ messages: [] }));
  server.registerResource(name, uri, {}, () => ({ contents: [{ uri, text: name }] }));
}

/** `contextOf` hides how the two SDKs differ in what they give a handler. */
function furnish(server, era, upstream, contextOf) {
  const add = (name, shape, handler) =>
    server.registerTool(name, { inputSchema: z.object(shape) }, (args, extra) => {
      upstream.runs.push(name);
      return handler(args, contextOf(extra));
    });
  add("era", {}, () => said(era));
  add("ask", { kind: z.string() }, ({ kind }, { ask }) => ask(QUESTIONS[kind].request));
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
    ({ region }) => said(region),
  );
  addItems(server, "note", NOTE);
  for (const name of upstream.extras) addItems(server, name, `note://${name}`);
}

function acceptSubscriptions({ server }, subscribed, [subscribe, unsubscribe]) {
  server.setRequestHandler(subscribe, ({ params }) => subscribed.add(params.uri) && {});
  server.setRequestHandler(unsubscribe, ({ params }) => {
    subscribed.delete(params.uri);
    return {};
  });
}

function oldServer(upstream, subscribed) {
  const server = new OldServer(INFO, OPTIONS);
  furnish(server, "legacy", upstream, (extra) => ({
    ...extra,
    notify: extra.sendNotification,
    log: (level, data) => extra.sendNotification({ method: "notifications/message", params: { level, data } }),
    ask: async (request) => said(JSON.stringify(await extra.sendRequest(request, ResultSchema))),
  }));
  acceptSubscriptions(server, subscribed, [SubscribeRequestSchema, UnsubscribeRequestSchema]);
  return server;
}

function newServer(upstream, subscribed, era) {
  const server = new McpServer(INFO, OPTIONS);
  furnish(server, era, upstream, ({ mcpReq }) => ({
    ...mcpReq,
    ask: (question) =>
      mcpReq.inputResponses?.question
        ? said(JSON.stringify(mcpReq.inputResponses.question))
        : inputRequired({ inputRequests: { question } }),
  }));
  if (era === "legacy") acceptSubscriptions(server, subscribed, ["resources/subscribe", "resources/unsubscribe"]);
  return server;
}

function overStdio(eras, build) {
  return createSocketServer({ noDelay: true }, (socket) => {
    if (eras === "2025") return void build("legacy").connect(new OldStdio(socket, socket));
    const transport = new StdioServerTransport(socket, socket);
    serveStdio(({ era }) => build(era), { transport, legacy: eras === "2026" ? "reject" : "serve" });
  });
}

function overSse(build, sessions) {
  return createHttpServer((request, response) => {
    const session = sessions.get(new URL(request.url, "http://localhost").searchParams.get("sessionId"));
    if (session) return void session.handlePostMessage(request, response).catch(() => {});
    if (request.method !== "GET") return void response.writeHead(405).end();
    const transport = new SSEServerTransport("/messages", response);
    sessions.set(transport.sessionId, transport);
    void build("legacy").connect(transport);
  });
}

async function serveSession(request, eras, build, sessions) {
  const id = request.headers.get("mcp-session-id");
  if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
  const transport = new (eras === "2025" ? OldHttp : WebStandardStreamableHTTPServerTransport)({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await build("legacy").connect(transport);
  return transport.handleRequest(request);
}

/**
 * An upstream made of the SDKs' stock servers: 1.x where `eras` is "2025", and 2.x for "2026" or "both". It runs in
 * this process, behind a real child for stdio. Over HTTP it gives 2025 clients sessions, unless `stateless`.
 */
export async function stockUpstream(eras, transport, { stateless = false } = {}) {
  const upstream = { runs: [], held: {}, extras: [], requests: [] };
  const instances = [];
  const sessions = new Map();
  const sockets = new Set();
  const create = (era, subscribed = new Set()) => (eras === "2025" ? oldServer : newServer)(upstream, subscribed, era);
  const build = (era) => {
    const subscribed = new Set();
    const server = create(era, subscribed);
    instances.push({ server, era, subscribed });
    return server;
  };
  const perRequest = createMcpHandler(({ era }) => create(era), { legacy: stateless ? "stateless" : "reject" });
  const route = async (request) => {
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
  listener.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address();
  const connected = () => instances.filter(({ server }) => server.isConnected());

  Object.assign(upstream, {
    settings:
      transport === "stdio"
        ? { command: process.execPath, args: ["-e", PIPE, String(port)] }
        : { url: `http://127.0.0.1:${port}/mcp`, transport },
    /** Adds a tool, a prompt and a resource of this name, and announces them. */
    extend(name) {
      upstream.extras.push(name);
      for (const { server } of connected()) addItems(server, name, `note://${name}`);
      for (const list of ["tools", "prompts", "resources"]) perRequest.notify[`${list}Changed`]();
    },
    /** Adds such items to the instances of one era, which have lists of their own, and removes their tool "note". */
    diverge(era, name) {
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
    upstream.crash();
  });
  return upstream;
}
