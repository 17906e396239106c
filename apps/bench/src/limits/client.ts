import { Agent, request } from "node:http";
import { MODERN, VERSION_KEY } from "../bench/eras.js";

const KEPT_BYTES = 4096;
const PATIENCE_MS = 30_000;

const agent = new Agent({ keepAlive: true });

export interface Answer {
  status: number;
  /** The end of its body. */
  text: string;
  bytes: number;
}

export interface Manner {
  /** Sends the body with no length, in chunks of this size. */
  chunk?: number;
  headers?: Record<string, string>;
}

export const DOORS = ["MCP", "REST"] as const;
export type Door = (typeof DOORS)[number];

/** Sends a body as it is given, and resolves whatever the status, even if the answer comes before all is sent. */
export function post(url: string, key: string, body: string, { chunk, headers }: Manner = {}): Promise<Answer> {
  const all = {
    authorization: `Bearer ${key}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...headers,
  };
  const options = { method: "POST", agent, headers: all, signal: AbortSignal.timeout(PATIENCE_MS) };
  return new Promise((resolve, reject) => {
    const outgoing = request(url, options, (response) => {
      const answer = { status: Number(response.statusCode), text: "", bytes: 0 };
      response.on("data", (piece: Buffer) => {
        answer.bytes += piece.length;
        answer.text = (answer.text + piece.subarray(-KEPT_BYTES)).slice(-KEPT_BYTES);
      });
      response.on("error", reject).on("end", () => {
        resolve(answer);
        if (!outgoing.writableFinished) outgoing.destroy();
      });
    }).on("error", reject);
    if (!chunk) return void outgoing.end(body);
    const bytes = Buffer.from(body);
    let at = 0;
    const pump = (): void => {
      for (; at < bytes.length; at += chunk) {
        if (outgoing.write(bytes.subarray(at, at + chunk))) continue;
        at += chunk;
        return;
      }
      outgoing.end();
    };
    outgoing.on("drain", pump);
    pump();
  });
}

/** `args` is JSON text. */
export function callTool(
  origin: string,
  key: string,
  door: Door,
  name: string,
  args = "{}",
  manner?: Manner,
): Promise<Answer> {
  const call = `"name":"${name}","arguments":${args}`;
  if (door === "REST") return post(`${origin}/mcp/tools/call`, key, `{${call}}`, manner);
  const meta = JSON.stringify({
    progressToken: 1,
    [VERSION_KEY]: MODERN,
    "io.modelcontextprotocol/clientCapabilities": {},
  });
  const headers = { "mcp-protocol-version": MODERN, "mcp-method": "tools/call", "mcp-name": name };
  const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{${call},"_meta":${meta}}}`;
  return post(`${origin}/mcp`, key, body, { ...manner, headers });
}

export function worked({ status, text }: Answer): boolean {
  return status < 300 && !/"error":\{|"isError":true/.test(text);
}
