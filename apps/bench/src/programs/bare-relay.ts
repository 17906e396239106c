// The floor: passes bytes between HTTP and an upstream, with no sessions and no checks, and reads only a message's id.
// It serves one client, whose ids come first in its messages. Arguments: PORT (URL | COMMAND [ARG…])
import { spawn } from "node:child_process";
import { createServer, type ServerResponse } from "node:http";
import { onChunkedLines, writeBatched } from "../bench/framing.js";

type Relay = (request: Buffer[], response: ServerResponse) => void;

const [port, upstream = "", ...args] = process.argv.slice(2);
const JSON_TYPE = { "content-type": "application/json" };
const HEAD_BYTES = 48;

function idOf(chunks: Buffer[]): string | undefined {
  const head = (chunks[0] as Buffer).length < HEAD_BYTES ? Buffer.concat(chunks, HEAD_BYTES) : (chunks[0] as Buffer);
  return /"id":(\d+)/.exec(head.toString("latin1", 0, HEAD_BYTES))?.[1];
}

function reply(response: ServerResponse, chunks: Buffer[], type: unknown = JSON_TYPE["content-type"]): void {
  const length = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  response.writeHead(length > 0 ? 200 : 202, { "content-type": String(type), "content-length": length });
  const last = chunks.pop();
  for (const chunk of chunks) response.write(chunk);
  response.end(last);
}

function toProcess(): Relay {
  const { stdin, stdout } = spawn(upstream, args, { stdio: ["pipe", "pipe", "inherit"] });
  const waiting = new Map<string | undefined, ServerResponse>();
  onChunkedLines(stdout, (chunks) => {
    const id = idOf(chunks);
    const response = waiting.get(id);
    if (waiting.delete(id)) reply(response as ServerResponse, chunks);
  });
  return (chunks, response) => {
    const id = idOf(chunks);
    if (id === undefined) reply(response, []);
    else waiting.set(id, response);
    for (const chunk of [...chunks, "\n"]) writeBatched(stdin, chunk);
  };
}

async function toUrl({ origin, pathname: path }: URL): Promise<Relay> {
  const pool = new (await import("undici")).Pool(origin);
  return (request, response) => {
    const chunks: Buffer[] = [];
    let type: unknown;
    pool.dispatch(
      { method: "POST", path, headers: JSON_TYPE, body: Buffer.concat(request) },
      {
        onRequestStart() {},
        onResponseStart(_, __, headers) {
          type = headers["content-type"];
        },
        onResponseData: (_, chunk) => void chunks.push(chunk),
        onResponseEnd: () => reply(response, chunks, type),
        onResponseError: () => void response.destroy(),
      },
    );
  };
}

const relay = upstream.startsWith("http://") ? await toUrl(new URL(upstream)) : toProcess();

createServer((request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk)).on("end", () => relay(chunks, response));
}).listen(Number(port), "127.0.0.1");
