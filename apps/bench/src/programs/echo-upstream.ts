// A 2025 server for drills. Over HTTP each path is a server of its own, with a hundred of the catalogue's tools.
// With --ledger, it appends a line to that file for each write that it runs: its own random id, and the text.
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { LEGACY } from "../bench/eras.js";
import { buildLog, catalogueTools } from "../bench/fixture-tools.js";
import { onBody, onLines, writeBatched } from "../bench/framing.js";

const { values: flags } = parseArgs({ options: { port: { type: "string" }, ledger: { type: "string" } } });
const instance = randomUUID();

const catalogue = flags.port ? catalogueTools() : [];
const log = buildLog();
const ECHOES = ["read", "write", "megabytes"].map((name) => ({
  name,
  inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
  annotations: { readOnlyHint: name !== "write" },
}));

function answer(text: string, server: number): string | undefined {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return undefined;
  if (flags.ledger && params?.name === "write") appendFileSync(flags.ledger, `${instance} ${params.arguments.text}\n`);
  const results: Record<string, (() => object) | undefined> = {
    initialize: () => ({
      protocolVersion: LEGACY,
      capabilities: { tools: {} },
      serverInfo: { name: "echo", version: "1" },
    }),
    ping: () => ({}),
    "tools/list": () => ({ tools: [...ECHOES, ...catalogue.slice((server % 10) * 100)].slice(0, 100) }),
    "tools/call": () => ({
      content: [
        { type: "text", text: params.name === "megabytes" ? log.repeat(params.arguments.text) : params.arguments.text },
      ],
    }),
  };
  const result = results[method]?.();
  return `${JSON.stringify({ jsonrpc: "2.0", id, result, error: result ? undefined : { code: -32601, message: "Method not found" } })}\n`;
}

if (flags.port) {
  createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    onBody(request, (body) => {
      const reply = answer(body, Number(request.url?.slice(1)));
      response.writeHead(reply ? 200 : 202, { "content-type": "application/json" }).end(reply);
    });
  }).listen(Number(flags.port), "127.0.0.1");
} else onLines(process.stdin, (line) => writeBatched(process.stdout, answer(line, 0) ?? ""));
