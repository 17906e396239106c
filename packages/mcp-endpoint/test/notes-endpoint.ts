import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Cancellation, defaultLimits, OPERATOR, PosternError, silentLogger } from "@postern/core";
import { type Caller, Json, type JsonObject, toolResult } from "@postern/mcp-wire";
import { QUESTIONS } from "@postern/testkit/questions";
import { onTestFinished } from "vitest";
import { type Catalogue, Endpoint, type EndpointOptions, NodeExchange, refuse } from "../src/index.js";

export const NOTE_URI = "note://today";

/** A catalogue with one resource, and tools that write it, wait and ask. */
function notesCatalogue() {
  const written: string[] = [];
  const waiting: Cancellation[] = [];
  const watchers = new Set<(params: Json<JsonObject>) => void>();
  const tools: Record<string, (args: JsonObject, caller: Caller) => unknown> = {
    write({ text }, caller) {
      caller.notify("notifications/progress", Json.of({ progress: 1 }));
      written.push(String(text));
      for (const watcher of watchers) watcher(Json.of({ uri: NOTE_URI }));
      return "written";
    },
    wait(_, { cancellation }) {
      waiting.push(cancellation);
      return cancellation.race(new Promise(() => {}));
    },
    async ask(_, caller) {
      written.push("asking");
      const { method, params } = QUESTIONS.elicitation.request;
      return (await caller.ask(method, Json.of(params), new Cancellation())).result?.value;
    },
  };
  const lists = {
    tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })),
    resources: [{ uri: NOTE_URI, name: "today" }],
  };
  const catalogue: Catalogue = {
    instructions: async () => "Keeps notes.",
    list: async (_, kind) => Buffer.from(JSON.stringify(lists[kind] ?? [])),
    mirroredParams: () => [],
    async request(method, { value: params }, caller) {
      if (method === "resources/read")
        return { result: Json.of({ contents: [{ uri: NOTE_URI, text: written.join("\n") }] }) };
      const tool = tools[String(params.name)];
      if (!tool) throw new PosternError("not_found", `Tool ${params.name} not found`);
      return { result: toolResult(await tool(Object(params.arguments), caller)) };
    },
    async watch(_, __, listener) {
      watchers.add(listener);
      return () => watchers.delete(listener);
    },
  };
  return { catalogue, written, waiting, watchers };
}

/** Serves that catalogue on loopback, at /mcp and /sse. Any bearer token is a principal of that name. */
export async function serveNotes(options: Partial<EndpointOptions> = {}) {
  const { catalogue, ...state } = notesCatalogue();
  const defaults = { limits: defaultLimits(), logger: silentLogger, stateKey: randomBytes(32) };
  const endpoint = new Endpoint({ ...defaults, catalogue, ...options });
  const server = createServer(async (request, response) => {
    const exchange = new NodeExchange(request, response);
    const name = request.headers.authorization ?? "nobody";
    const kind = request.url?.startsWith("/sse") ? "sse" : "streamable";
    try {
      await endpoint.handle(exchange, { ...OPERATOR, id: name, name }, String(await exchange.body(2 ** 22)), kind);
    } catch (thrown) {
      refuse(exchange, PosternError.from(thrown));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    endpoint.close();
    server.close().closeAllConnections();
  });
  return { ...state, endpoint, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp` };
}
