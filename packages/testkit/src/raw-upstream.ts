import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

const PIPE = `const s = require("net").connect(+process.argv[1], "127.0.0.1"); s.setNoDelay(true);
  process.stdin.pipe(s).pipe(process.stdout); s.on("close", () => process.stdout.write("", () => process.exit()));`;

export const tool = (name, more = {}) => ({
  name,
  description: `The tool ${name}.`,
  inputSchema: { type: "object" },
  ...more,
});
export const said = (text) => ({ content: [{ type: "text", text }] });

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
} = {}) {
  const hello = { capabilities, instructions };
  const upstream = { tools, received: [], sockets: [], settings: undefined, send: undefined, calls: undefined };
  const handlers = {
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
  const sender = (socket) => (message) =>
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
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  upstream.settings = { command: process.execPath, args: ["-e", PIPE, String(server.address().port)] };
  /** Sends a message on every connection. */
  upstream.send = (message) =>
    upstream.sockets.filter((socket) => socket.writable).map((socket) => sender(socket)(message));
  upstream.calls = () => upstream.received.filter(({ method }) => method === "tools/call");
  return upstream;
}
