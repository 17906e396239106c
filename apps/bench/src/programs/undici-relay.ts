// The floor for a toolkit tool: each call's arguments posted to an API with a token, and no checks. Arguments: PORT URL
import { createServer } from "node:http";
import { Pool } from "undici";
import { LEGACY, MODERN } from "../bench/eras.js";
import { API_TOKEN, READING_TOOL } from "../bench/fixture-tools.js";
import { onBody } from "../bench/framing.js";

interface Message {
  id?: unknown;
  method: string;
  params?: { arguments?: unknown };
}

const OPENINGS: Record<string, object | undefined> = {
  initialize: { protocolVersion: LEGACY },
  "server/discover": { supportedVersions: [MODERN] },
  "tools/list": { tools: [READING_TOOL] },
};

const [port, url = ""] = process.argv.slice(2);
const { origin, pathname: path } = new URL(url);
const pool = new Pool(origin);
const headers = { "content-type": "application/json", authorization: `Bearer ${API_TOKEN}` };

/** By `dispatch`, undici's cheapest way. */
function post(args: unknown, done: (text: string) => void): void {
  const chunks: Buffer[] = [];
  pool.dispatch(
    { method: "POST", path, headers, body: JSON.stringify(args) },
    {
      // undici tells its current handler interface from the old one by this method.
      onRequestStart: () => {},
      onResponseData: (_, chunk) => void chunks.push(chunk),
      onResponseEnd: () => done(Buffer.concat(chunks).toString()),
      onResponseError: (_, error) => done(error.message),
    },
  );
}

createServer((request, response) => {
  onBody(request, (text) => {
    const { id, method, params } = JSON.parse(text) as Message;
    const answer = (result: unknown): void => {
      const body = Buffer.from(JSON.stringify({ jsonrpc: "2.0", id, result }));
      response.writeHead(200, { "content-type": "application/json", "content-length": body.length }).end(body);
    };
    if (id === undefined) response.writeHead(202).end();
    else if (method === "tools/call") post(params?.arguments, (text) => answer({ content: [{ type: "text", text }] }));
    else answer(OPENINGS[method]);
  });
}).listen(Number(port), "127.0.0.1");
