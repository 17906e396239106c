// The floor: HTTP to a stdio server with no sessions and no checks. Arguments: PORT COMMAND [ARG…]
import { spawn } from "node:child_process";
import { createServer, type ServerResponse } from "node:http";
import { onBody, onLines, writeBatched } from "../bench/framing.js";

interface Message {
  id?: unknown;
}

const [port, command = "", ...args] = process.argv.slice(2);
const upstream = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const waiting = new Map<unknown, { id: unknown; response: ServerResponse }>();
let lastId = 0;

onLines(upstream.stdout, (line) => {
  const reply = JSON.parse(line) as Message;
  const caller = waiting.get(reply.id);
  if (!caller) return;
  waiting.delete(reply.id);
  reply.id = caller.id;
  const body = Buffer.from(JSON.stringify(reply));
  caller.response.writeHead(200, { "content-type": "application/json", "content-length": body.length }).end(body);
});

createServer((request, response) => {
  onBody(request, (body) => {
    const message = JSON.parse(body) as Message;
    if (message.id === undefined) response.writeHead(202).end();
    else {
      waiting.set(++lastId, { id: message.id, response });
      message.id = lastId;
    }
    writeBatched(upstream.stdin, `${JSON.stringify(message)}\n`);
  });
}).listen(Number(port), "127.0.0.1");
