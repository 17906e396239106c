import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import type { Era } from "../clients.js";
import type { JsonObject } from "../json.js";
import { listenOnLoopback } from "../ports.js";
import { pipedChild } from "./piped-child.js";

/** A message from the client, with its exact text and a way to write on its connection. */
interface Received extends JsonObject {
  line: string;
  socket: Socket;
  send(message: JsonObject | string): void;
}

type Method = (params: JsonObject, request: Received) => unknown;

interface Script {
  era?: Era;
  tools?: JsonObject[];
  capabilities?: JsonObject;
  instructions?: string;
  methods?: Record<string, Method>;
}

/** A tool's definition. */
export const tool = (name: string, more: JsonObject = {}) => ({
  name,
  description: `The tool ${name}.`,
  inputSchema: { type: "object" },
  ...more,
});

/** A tool result of one text block. */
export const said = (text: string) => ({ content: [{ type: "text" as const, text }] });

/**
 * A stdio server scripted from the test: a real child that pipes its input and output to this process.
 * `methods` maps a method to `(params, request) => result`. A string is sent as the result's exact text, and
 * undefined sends nothing. By default a call answers with its own name. `settings` goes in the gateway's config.
 */
export async function rawUpstream({
  era = "legacy",
  tools = [],
  capabilities = { tools: { listChanged: true } },
  instructions,
  methods = {},
}: Script = {}) {
  const hello = { capabilities, instructions };
  const handlers: Record<string, Method> = {
    ...(era === "legacy"
      ? {
          initialize: () => ({ ...hello, protocolVersion: "2025-11-25", serverInfo: { name: "raw", version: "1" } }),
          ping: () => ({}),
        }
      : { "server/discover": () => ({ ...hello, supportedVersions: ["2026-07-28"] }) }),
    "tools/list": () => ({ tools: upstream.tools }),
    "tools/call": ({ name }) => said(name),
    ...methods,
  };
  const sender = (socket: Socket) => (message: JsonObject | string) =>
    socket.write(`${typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  const server = createServer({ noDelay: true }, (socket) => {
    upstream.sockets.push(socket);
    const send = sender(socket);
    createInterface(socket)
      .on("error", () => {})
      .on("line", async (line) => {
        const request = { ...JSON.parse(line), line, send, socket };
        upstream.received.push(request);
        const { id, method, params = {} } = request;
        if (id === undefined || !method) return;
        if (!handlers[method]) return send({ id, error: { code: -32601, message: "Method not found" } });
        const result = await handlers[method](params, request);
        if (typeof result === "string") send(`{"result":${result},"jsonrpc":"2.0","id":${id}}`);
        else if (result) send({ id, result: era === "modern" ? { resultType: "complete", ...result } : result });
      });
  });
  onTestFinished(() => void server.close());

  const upstream = {
    tools,
    received: [] as Received[],
    sockets: [] as Socket[],
    settings: pipedChild(await listenOnLoopback(server)),
    /** Sends a message on every connection. */
    send(message: JsonObject | string): void {
      for (const socket of upstream.sockets) if (socket.writable) sender(socket)(message);
    },
    calls: (): Received[] => upstream.received.filter(({ method }) => method === "tools/call"),
  };
  return upstream;
}
