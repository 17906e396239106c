import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { canonicalHost, hostOf } from "@postern/core/network";
import type { Egress } from "./egress.js";

const MAX_HEAD_BYTES = 65_536;
const MAX_CONNECTIONS = 512;
const HEAD_MS = 10_000;

/** Reads a request's head, and leaves what follows it in the socket. */
function readHead(socket: Socket, then: (lines: string[]) => void): void {
  let read = Buffer.alloc(0);
  const deadline = setTimeout(() => socket.destroy(), HEAD_MS).unref();
  socket.on("data", function collect(chunk: Buffer) {
    read = Buffer.concat([read, chunk]);
    const end = read.indexOf("\r\n\r\n");
    if (end === -1) return void (read.length > MAX_HEAD_BYTES && socket.destroy());
    clearTimeout(deadline);
    socket
      .off("data", collect)
      .pause()
      .unshift(read.subarray(end + 4));
    then(read.toString("latin1", 0, end).split("\r\n"));
  });
}

function serve(socket: Socket, [first = "", ...headers]: string[], egress: Egress, credentials: Buffer): void {
  const refuse = (answer: string): void =>
    void socket
      .resume()
      .end(`HTTP/1.1 ${answer}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n`, () => socket.destroy());
  const given = Buffer.from(/^proxy-authorization:\s*basic\s+(\S+)/im.exec(headers.join("\n"))?.[1] ?? "", "base64");
  if (given.length !== credentials.length || !timingSafeEqual(given, credentials))
    return refuse('407 Proxy Authentication Required\r\nproxy-authenticate: Basic realm="postern"');
  const [method, target = "", version] = first.split(" ");
  const url = URL.parse(method === "CONNECT" ? `http://${target}` : target);
  const host = url?.protocol === "http:" && canonicalHost(hostOf(url));
  if (!url || !host) return refuse("400 Bad Request");
  const destination = { host, port: Number(url.port || 80) };
  if (!egress.admits(destination)) return refuse("403 Forbidden");
  if (method === "CONNECT") socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
  else {
    // The client's next request may be for another host, so it must come on another connection.
    const kept = headers.filter((header) => !/^(?:proxy-[\w-]+|connection):/i.test(header));
    const head = [`${method} ${url.pathname}${url.search} ${version}`, ...kept, "connection: close", "", ""];
    socket.unshift(Buffer.from(head.join("\r\n"), "latin1"));
  }
  egress.accept(socket, destination);
}

/** An HTTP proxy for one process, where there are no network namespaces. Its password keeps other local programs out. */
export async function openLoopbackProxy(egress: Egress): Promise<{ url: string; port: number; close(): void }> {
  const credentials = `postern:${randomBytes(16).toString("hex")}`;
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    readHead(
      socket.on("error", () => {}),
      (lines) => serve(socket, lines, egress, Buffer.from(credentials)),
    ),
  );
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.on("error", () => {}).address() as AddressInfo;
  return { url: `http://${credentials}@127.0.0.1:${port}`, port, close: () => void server.close() };
}
