import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import http, { type IncomingMessage, type RequestListener, type RequestOptions } from "node:http";
import https from "node:https";
import net, { type Server, type Socket } from "node:net";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import tls from "node:tls";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { tempFolder } from "@postern/testkit/folders";
import { listenOnLoopback } from "@postern/testkit/ports";
import { expect, onTestFinished, test } from "vitest";
import { CertificateAuthority } from "./certificate-authority.js";
import { SecretProxy } from "./secret-proxy.js";

const SECRET = "Zk9/q+$&7Lm2Xw4Rt8Vb";
const HOST = "api.test";
const realAuthority = new CertificateAuthority();
const realIdentity = realAuthority.issueFor(HOST);

let provider: { value: string; hosts: { host: string; port?: number }[]; onRefused?: string };
const proxy = new SecretProxy({
  get: () => ({
    hosts: provider.hosts,
    checkForProcess() {},
    credentials: async () => (provider.value ? provider : Promise.reject(new Error("the secret's file is empty"))),
    async noteResponse(_, status) {
      if (status === 401) provider.value = provider.onRefused ?? provider.value;
    },
  }),
});

async function listen(server: Server): Promise<number> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return listenOnLoopback(server);
}

/** Stands where the sandbox does: each connection to `port` is the process's to api.test:443, which is `server`. */
async function through(server: Server, destinationPort = 443) {
  provider = { value: SECRET, hosts: [{ host: HOST }] };
  const realPort = await listen(server);
  const roots = join(tempFolder(), "roots.pem");
  writeFileSync(roots, realIdentity.key + realAuthority.certificate);
  const log: string[] = [];
  const files: Record<string, string> = {};
  const { env = {}, takeOver } = proxy.intercept(
    {
      ...{ kind: "server", name: "s", command: "s", args: [], cwd: undefined },
      env: { NODE_EXTRA_CA_CERTS: roots },
      profile: { secrets: { TOKEN: "api" } },
      log: (line) => log.push(line),
    },
    (name, content) => {
      files[name] = content;
      return name;
    },
  );
  const connect = async () => {
    const socket = net.connect({ port: realPort, host: "127.0.0.1", allowHalfOpen: true });
    await once(socket, "connect");
    return socket;
  };
  const port = await listen(
    net.createServer({ allowHalfOpen: true, pauseOnConnect: true }, (socket) => {
      if (!takeOver?.(socket, { host: HOST, port: destinationPort, connect })) socket.end("not taken");
    }),
  );
  const secure = { port, host: "127.0.0.1", servername: HOST, ca: files[env.NODE_EXTRA_CA_CERTS] };
  const open = (options: RequestOptions & tls.ConnectionOptions = {}) =>
    (options.protocol === "http:" ? http : https).request({
      ...secure,
      agent: false,
      ...options,
      headers: { host: HOST, authorization: `Bearer ${env.TOKEN}`, ...options.headers },
    });
  const send = async (options?: Parameters<typeof open>[0], body?: string | Buffer) => {
    const [response] = (await once(open(options).end(body), "response")) as [IncomingMessage];
    return Object.assign(response, { body: await text(response) });
  };
  return { env, files, token: env.TOKEN, log, secure, open, send };
}

/** An API that keeps what it is sent. */
async function api(answer: RequestListener = (_, response) => response.end("ok"), { plain = false } = {}) {
  const seen: (IncomingMessage & { body?: string })[] = [];
  const listener: RequestListener = async (request, response) => {
    seen.push(Object.assign(request, { body: await text(request) }));
    answer(request, response);
  };
  const server = plain ? http.createServer(listener) : https.createServer(realIdentity, listener);
  return { seen, server, ...(await through(server, plain ? 80 : 443)) };
}

const basic = (pair: string): string => `Basic ${Buffer.from(pair).toString("base64")}`;

test("the secret goes into any header, Basic credentials and the query, and not into the path or the body", async () => {
  const { send, seen, token, log } = await api();
  const headers = { authorization: basic(`me:${token}`), "X-Key": `a ${token} b` };
  await send({ method: "POST", path: `/${token}?a=1&key=${token}`, headers }, token);
  expect(seen[0]).toMatchObject({
    url: `/${token}?a=1&key=${encodeURIComponent(SECRET)}`,
    headers: { authorization: basic(`me:${SECRET}`), "x-key": `a ${SECRET} b`, host: HOST },
    body: token,
  });
  expect(log).toEqual([expect.stringContaining("not put into a path")]);
});

test("pipelined requests are served in order, also when the last asks for a WebSocket", async () => {
  const { secure, token } = await api(({ url }, response) => response.end(`<${url}>`));
  const get = (path: string, more = "") => `GET ${path} HTTP/1.1\r\nHost: ${HOST}\r\n${more}\r\n`;
  const socket = tls.connect(secure);
  socket.write(get("/1", `Key: ${token}\r\n`) + get("/2") + get("/3", "Connection: Upgrade\r\nUpgrade: websocket\r\n"));
  expect((await text(socket)).match(/<.*?>/g)).toEqual(["</1>", "</2>", "</3>"]);
});

test("a connection is ended when the requests that wait on it grow too large", async () => {
  const { secure, seen } = await api(() => {});
  const socket = tls.connect(secure).on("error", () => {});
  socket.resume().write(`GET / HTTP/1.1\r\nHost: ${HOST}\r\nFiller: ${"x".repeat(100_000)}\r\n\r\n`.repeat(8));
  await expect.poll(() => socket.destroyed).toBe(true);
  expect(seen.length).toBeLessThan(2);
});

test("one connection is kept alive at both ends, and each request has the value of the moment", async () => {
  const { send, seen } = await api();
  const agent = new https.Agent({ keepAlive: true, maxSockets: 1 });
  await send({ agent });
  provider.value = "second-value-1";
  expect((await send({ agent })).req.reusedSocket).toBe(true);
  provider.hosts = [{ host: "other.test" }];
  await send({ agent });
  expect(seen.map(({ headers }) => headers.authorization?.slice(7, 21))).toEqual([
    SECRET.slice(0, 14),
    "second-value-1",
    "postern_placeh",
  ]);
  expect(new Set(seen.map(({ socket }) => socket)).size).toBe(1);
});

test("the process's connection outlasts one that the server ends", async () => {
  const { send, seen } = await api((_, response) => response.setHeader("connection", "close").end("ok"));
  const agent = new https.Agent({ keepAlive: true, maxSockets: 1 });
  expect([(await send({ agent })).body, (await send({ agent })).body]).toEqual(["ok", "ok"]);
  expect(seen[1].headers.authorization).toBe(`Bearer ${SECRET}`);
});

test("a request that names another host goes to the connected one, without the secret", async () => {
  const { send, seen, token, log } = await api();
  await send({ headers: { host: "other.test" } });
  await send({ headers: { host: `${HOST}:8443` } });
  await send({ headers: { "x-forwarded-host": "other.test" } });
  await send({ path: "https://other.test/" });
  await send({ method: "TRACE" });
  await send({ servername: "other.test", checkServerIdentity: () => undefined });
  expect(seen.map(({ headers }) => headers.authorization)).toEqual(Array(6).fill(`Bearer ${token}`));
  expect(seen.map(({ socket }) => socket.servername)).toEqual(Array(6).fill(HOST));
  expect(log[0]).toBe('api.test:443: A request was sent without the credential "api", since it names another host');
});

test.each([
  ["an unknown authority", new CertificateAuthority().issueFor(HOST), /unable to verify/],
  ["another name", realAuthority.issueFor("other.test"), /does not match/],
])("nothing is sent to a host whose certificate has %s", async (_, identity, cause) => {
  const seen: unknown[] = [];
  const { send, log } = await through(https.createServer(identity, (request) => seen.push(request)));
  await expect(send()).rejects.toThrow(/disconnected|ECONNRESET/);
  expect([seen, log]).toEqual([[], [expect.stringMatching(cause)]]);
});

test("plain HTTP gets the secret only on a port that the provider names", async () => {
  const { send, seen, token, log } = await api(undefined, { plain: true });
  await send({ protocol: "http:" });
  provider.hosts = [{ host: HOST, port: 80 }];
  await send({ protocol: "http:" });
  expect(seen.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${token}`, `Bearer ${SECRET}`]);
  expect(log).toEqual([expect.stringContaining("add api.test:80 to the credential's hosts")]);
});

test("an echoed secret is shown as the placeholder, however it is compressed or escaped", async () => {
  const encoders = { identity: Buffer.from, gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };
  const { send, token, seen } = await api(({ url = "", headers }, response) => {
    const coding = url.slice(1) as keyof typeof encoders;
    response.setHeader("content-encoding", coding).setHeader("location", `/?key=${encodeURIComponent(SECRET)}`);
    response.end((encoders[coding] ?? String)(`é ${headers.authorization} ${SECRET.replace("/", "\\/")}`));
  });
  for (const coding of Object.keys(encoders)) {
    const authorization = basic(`me:${token}`);
    const { body, headers } = await send({ path: `/${coding}`, headers: { authorization, "accept-encoding": "zstd" } });
    expect([body, headers.location]).toEqual([`é ${authorization} ${token}`, `/?key=${token}`]);
  }
  expect(seen[0].headers["accept-encoding"]).toBe("identity");
  expect(await send({ path: "/zstd" })).toMatchObject({ statusCode: 502, body: expect.stringContaining('"zstd"') });
});

test("a secret is masked in the answer to a request that did not use it, and after it is replaced", async () => {
  const { send, token } = await api((_, response) => response.end(SECRET));
  const { body, headers } = await send({ headers: { authorization: "none" } });
  expect([body, headers["content-length"]]).toEqual([token, String(token.length)]);
  provider.value = "second-value-1";
  expect((await send()).body).toBe(token);
});

test("events stream as they come, a secret split between chunks is masked, and leaving ends the request", async () => {
  const { open, token, server } = await api((_, response) => response.write("data: 1\n\n"));
  const request = open().end();
  const [[, sent], [response]] = await Promise.all([once(server, "request"), once(request, "response")]);
  const chunks = response.setEncoding("utf8")[Symbol.asyncIterator]();
  expect((await chunks.next()).value).toBe("data: 1\n\n");
  sent.write(`data: ${SECRET.slice(0, 9)}`);
  expect((await chunks.next()).value).toBe("data: ");
  sent.write(`${SECRET.slice(9)}\n\n`);
  expect((await chunks.next()).value).toBe(`${token}\n\n`);
  await Promise.all([once(sent, "close"), chunks.return()]);
});

test("large bodies pass unchanged both ways, and a reader that stalls holds the sender back", async () => {
  const chunk = Buffer.from(Array.from({ length: 2 ** 20 }, (_, at) => at % 251));
  const { open } = await through(https.createServer(realIdentity, (request, response) => request.pipe(response)));
  const request = open({ method: "PUT" });
  const answered = once(request, "response");
  const drains = () => new Promise((resolve) => request.once("drain", () => resolve(true)) && setTimeout(resolve, 150));
  let sent = 1;
  while (sent < 200 && (request.write(chunk) || (await drains()))) sent++;
  expect(sent).toBeLessThan(200);
  request.end();
  expect((await buffer((await answered)[0])).equals(Buffer.concat(Array(sent).fill(chunk)))).toBe(true);
});

test("an upload goes on after the server has answered", async () => {
  const server = https.createServer({ ...realIdentity, keepAliveTimeout: 0 }, (request, response) => {
    server.emit("upload", buffer(request));
    response.end();
  });
  const { open } = await through(server);
  const request = open({ method: "PUT", agent: new https.Agent({ keepAlive: true }) });
  request.write("a");
  const [[upload], [response]] = await Promise.all([once(server, "upload"), once(request, "response")]);
  await text(response);
  request.end(Buffer.alloc(2 ** 20));
  expect(await upload).toHaveLength(2 ** 20 + 1);
});

test("a response that is cut short is not passed on as whole", async () => {
  const { send } = await api((_, response) => {
    response.setHeader("content-length", 1e6).write("part", () => response.destroy());
  });
  await expect(send()).rejects.toThrow(/aborted|hang up/);
});

test("a refused request goes again with a renewed token, unless it has a body", async () => {
  const { send, seen } = await api(({ headers }, response) => {
    response.writeHead(headers.authorization === "Bearer renewed-token-1" ? 200 : 401).end();
  });
  expect([(await send()).statusCode, seen.length]).toEqual([401, 1]);
  provider.onRefused = "renewed-token-1";
  expect([(await send()).statusCode, seen.length]).toEqual([200, 3]);
  provider.value = SECRET;
  expect([(await send({ method: "POST" }, "body")).statusCode, seen.length]).toEqual([401, 4]);
  expect((await send({ method: "POST" }, "body")).statusCode).toBe(200);
});

test("a secret that can't be had or sent is a 502 with the cause", async () => {
  const { send, seen } = await api();
  provider.value = "";
  expect(await send()).toMatchObject({ statusCode: 502, body: expect.stringContaining("the secret's file is empty") });
  expect((await send({ headers: { authorization: "none" } })).body).toBe("ok");
  provider.value = "two\r\nX-Lines: 1";
  expect(await send()).toMatchObject({ statusCode: 502, body: expect.stringContaining("Invalid character") });
  expect(seen).toHaveLength(1);
});

test("a WebSocket handshake gets the secret, and the server's frames are masked", async () => {
  const { open, send, server, token, seen } = await api();
  const frame = (first: number, payload: string) => Buffer.from([first, payload.length, ...Buffer.from(payload)]);
  const long = Buffer.concat([Buffer.from([0x82, 127, 0, 0, 0, 0, 0, 2, 0, 0]), Buffer.alloc(2 ** 17, SECRET[0])]);
  server.on("upgrade", (request, socket) => {
    seen.push(request);
    if (request.url === "/refused") return socket.end(`HTTP/1.1 403 No\r\nContent-Length: 20\r\n\r\n${SECRET}`);
    socket.write("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    socket.write(
      Buffer.concat([frame(1, `a${SECRET.slice(0, 5)}`), frame(0x89, SECRET), frame(0x80, SECRET.slice(5))]),
    );
    socket.once("data", (data) => socket.end(Buffer.concat([long, frame(0x81, String(data))])));
  });
  const headers = { connection: "Upgrade", upgrade: "websocket", "sec-websocket-extensions": "permessage-deflate" };
  const [, socket, head] = await once(open({ headers }).end(), "upgrade");
  socket.write("hello");
  const expected = [frame(1, "a"), frame(0x89, token), frame(0x80, token), long, frame(0x81, "hello")];
  expect(Buffer.concat([head, await buffer(socket)]).equals(Buffer.concat(expected))).toBe(true);
  expect(seen[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  expect(seen[0].headers).not.toHaveProperty("sec-websocket-extensions");

  expect(await send({ headers, path: "/refused" })).toMatchObject({ statusCode: 403, body: token });
  await send({ method: "POST", headers: { connection: "Upgrade", upgrade: "h2c" } }, "body");
  expect(seen[2]).toMatchObject({ body: "body", headers: { authorization: `Bearer ${SECRET}` } });
});

test.each([
  ["plain", "", "\0binary"],
  ["plain", "", "GET key\r\n"],
  ["plain", "", "PING"],
  ["plain", "220 ready\r\n", "QUIT"],
  ["TLS", "", "*1\r\nPING\r\n"],
  ["TLS", "220 ready\r\n", "QUIT"],
])("%s traffic that is not HTTP passes unchanged: %j, %j", async (kind, greeting, message) => {
  const echo = (socket: Socket) => socket.write(greeting, () => socket.pipe(socket));
  const options = { ...realIdentity, allowHalfOpen: true };
  const { secure } = await through(kind === "TLS" ? tls.createServer(options, echo) : net.createServer(options, echo));
  const socket = kind === "TLS" ? tls.connect(secure) : net.connect(secure);
  if (greeting) await once(socket, "readable");
  expect(await text(socket.end(message))).toBe(greeting + message);
});

test("TLS that offers no HTTP/1 is not opened, and nor is a connection to another host", async () => {
  const { secure } = await through(tls.createServer({ ...realIdentity, ALPNProtocols: ["h2"] }));
  const socket = tls.connect({ ...secure, ca: realAuthority.certificate, ALPNProtocols: ["grpc-exp", "h2"] });
  await once(socket, "secureConnect");
  expect(socket.alpnProtocol).toBe("h2");
  socket.destroy();
  provider.hosts = [{ host: HOST, port: 8443 }, { host: `*.${HOST}` }];
  expect(await text(net.connect(secure))).toBe("not taken");
});

test("the process keeps its own roots, is given no key, and is told of when it does not trust Postern", async () => {
  const { env, files, send, log } = await api();
  expect(files[env.NODE_EXTRA_CA_CERTS]).toContain(realAuthority.certificate.trim());
  expect(files[env.SSL_CERT_FILE].split("BEGIN CERTIFICATE").length).toBeGreaterThan(50);
  expect(JSON.stringify(files)).not.toContain("PRIVATE KEY");
  await expect(send({ ca: realAuthority.certificate })).rejects.toThrow(/unable to verify/);
  await expect.poll(() => log).toEqual([expect.stringContaining("$SSL_CERT_FILE")]);
});

test("certificates pass OpenSSL's strict checks, for names and addresses", () => {
  const [ca, leaf] = ["ca.pem", "leaf.pem"].map((name) => join(tempFolder(), name));
  writeFileSync(ca, realAuthority.certificate);
  writeFileSync(leaf, realAuthority.issueFor("localhost").cert);
  const checks = "-x509_strict -purpose sslserver -verify_hostname localhost -verify_ip ::1".split(" ");
  expect(execFileSync("openssl", ["verify", ...checks, "-CAfile", ca, leaf], { encoding: "utf8" })).toContain(": OK");
});
