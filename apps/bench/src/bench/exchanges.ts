// What the callers ask, and how each reply is checked.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { checkoutRoot } from "../harness/checkout.js";
import { type Reply, type Request, readResult } from "./client.js";
import {
  API_TOKEN,
  catalogueTools,
  LARGE_TOOL,
  searchAnswer,
  type TicketSearch,
  type ToolDefinition,
  UPLOAD_TOOL,
  uploadAnswer,
} from "./fixture-tools.js";
import { ARGUMENTS, type ArgumentShape, RESULTS, type ResultShape } from "./shapes.js";

export interface Exchange {
  request: Request;
  /** Throws if the reply is wrong. */
  check(reply: Reply): void;
}

/** Given the prefix that a gateway puts on tool names, and whether it scrubs `API_TOKEN`, a source of exchanges with it. */
export type Script = (prefix: string, scrubs?: boolean) => () => Exchange;

export function smallCalls(tool: ToolDefinition, words = "upload timeout"): Script {
  return (prefix) => {
    let count = 0;
    return () => {
      const query = `${words} ${count++}`;
      const search: TicketSearch = { project: "acme/storage", query, state: "open", labels: ["bug", "p1"], limit: 20 };
      return {
        request: { method: "tools/call", params: { name: prefix + tool.name, arguments: search } },
        check: (reply) => expectText(reply, searchAnswer(search)),
      };
    };
  };
}

export function largeResults(shape: ResultShape): Script {
  return (prefix, scrubs) => {
    const sent = JSON.stringify(RESULTS[shape]());
    const expected = JSON.parse(scrubs ? sent.replaceAll(API_TOKEN, "[redacted]") : sent);
    const check = (reply: Reply): void => {
      const { content, structuredContent } = readResult<Record<string, unknown>>(reply);
      if (!isDeepStrictEqual([content, structuredContent], [expected.content, expected.structuredContent]))
        throw new Error(`request ${reply.id} got a wrong result: ${reply.body.toString("utf8", 0, 300)}`);
    };
    const params = { name: prefix + LARGE_TOOL.name, arguments: { shape } };
    return repeated({ request: { method: "tools/call", params }, check });
  };
}

export function largeArguments(shape: ArgumentShape): Script {
  return (prefix) => {
    const upload = ARGUMENTS[shape]();
    const request = { method: "tools/call", params: { name: prefix + UPLOAD_TOOL.name, arguments: upload } };
    return () => ({ request, check: (reply) => expectText(reply, uploadAnswer(upload)) });
  };
}

export const versionCalls: Script = () => {
  const { version } = JSON.parse(readFileSync(join(checkoutRoot, "packages/core/package.json"), "utf8"));
  const request = { method: "tools/call", params: { name: "app_version", arguments: {} } };
  return () => ({ request, check: (reply) => expectText(reply, version) });
};

export const catalogueLists: Script = (prefix) => {
  const tools = catalogueTools();
  return repeated({ request: { method: "tools/list" }, check: (reply) => expectTools(reply, prefix, tools) });
};

/** Accepts without parsing a reply whose bytes, but for the id, have passed before. That keeps the client light. */
function repeated({ request, check }: Exchange): () => Exchange {
  let passed: { body: Buffer; idOffset: number } | undefined;
  const checkUnlessSeen = (reply: Reply): void => {
    const id = `"id":${reply.id}`;
    passed?.body.write(id, passed.idOffset);
    if (reply.status === 200 && passed?.body.equals(reply.body)) return;
    check(reply);
    const idOffset = reply.body.indexOf(id);
    passed = idOffset === -1 ? undefined : { body: reply.body, idOffset };
  };
  return () => ({ request, check: checkUnlessSeen });
}

function expectText(reply: Reply, text: string): void {
  const result = readResult<{ content?: { text?: string }[]; isError?: boolean }>(reply);
  if (!result.isError && result.content?.length === 1 && result.content[0]?.text === text) return;
  throw new Error(`request ${reply.id} got a wrong result: ${JSON.stringify(result).slice(0, 300)}`);
}

function expectTools(reply: Reply, prefix: string, expected: ToolDefinition[]): void {
  const { tools } = readResult<{ tools: ToolDefinition[] }>(reply);
  if (tools.length !== expected.length) throw new Error(`listed ${tools.length} tools, not ${expected.length}`);
  const listed = new Map(tools.map((tool) => [tool.name, tool]));
  for (const { name, ...fields } of expected) {
    const { description, inputSchema, annotations } = listed.get(prefix + name) ?? {};
    if (!isDeepStrictEqual({ description, inputSchema, annotations }, fields)) {
      throw new Error(`${prefix + name} is missing from the list, or changed`);
    }
  }
}
