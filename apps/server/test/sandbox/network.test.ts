import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { textOf } from "@postern/testkit/clients";
import { serveHttp } from "@postern/testkit/loopback";
import { PROXY_PASSWORD, startProxy, useProxyVariables } from "@postern/testkit/proxy";
import { strictMechanismsHere } from "@postern/testkit/sandboxes";
import { expect, onTestFinished, test } from "vitest";
import { startGateway, writeConfig } from "../support/gateway.js";
import { startToolkit } from "../support/toolkit.js";

/** A server whose one tool evaluates JavaScript, in which `get` fetches a URL and `talk` sends text and half closes. */
const SERVER = `
const net = require("net");
const get = (url) => fetch(url).then((response) => response.text(), (error) => error.cause.code);
const talk = (host, port, text = "") =>
  require("stream/consumers").text(net.connect({ host, port, allowHalfOpen: true }).end(text)).catch((error) => error.code);
require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  const result =
    method === "initialize" ? { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }
    : method === "tools/list" ? { tools: [{ name: "run", inputSchema: { type: "object" } }] }
    : method === "tools/call" && { content: [{ type: "text", text: JSON.stringify(await eval(params.arguments.code)) }] };
  const reply = result ? { result } : { error: { code: -32601, message: "Unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});`;

/** Every name but "far.wild.test", which only a proxy knows, is at loopback. */
async function strictServer(hosts: string[], mechanism?: string) {
  const resolved: string[] = [];
  const resolver = async (name: string) => {
    resolved.push(name);
    if (name === "far.wild.test") throw new Error("no such name");
    return ["127.0.0.1"];
  };
  const gateway = await startGateway({ config: { sandbox: { mechanism } }, resolver });
  const settings = { command: process.execPath, args: ["-e", SERVER], sandbox: "strict", isolation: "shared", hosts };
  expect(await gateway.run("servers.add", { name: "s", ...settings })).toMatchObject({ status: "connected" });
  return {
    ...gateway,
    resolved,
    evaluate: async (code: string) =>
      JSON.parse(textOf(await gateway.run("tools.call", { name: "mcp__s__run", arguments: { code } }))),
    log: async () => JSON.stringify(await gateway.run("servers.logs", { id: "s" })),
    refused: async () => (await gateway.events({ category: "network" })).map(({ name }) => name).sort(),
  };
}

/** By default it answers once the client has half closed, with how much it read. */
async function serveTcp(host = "127.0.0.1", serve?: (socket: Socket) => void) {
  const sockets: Socket[] = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.push(socket.on("error", () => {}));
    if (serve) serve(socket);
    else socket.resume().on("end", () => socket.end(`read ${socket.bytesRead}`));
  });
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, host), "listening");
  return { port: (server.address() as AddressInfo).port, sockets };
}

const mechanisms = strictMechanismsHere();

if (mechanisms.length > 0) {
  test.each(mechanisms)(
    "under %s a strict server reaches its hosts, and all else is refused and logged",
    async (mechanism) => {
      const api = await serveHttp((request, response) => response.end(`for ${request.headers.host}`));
      const web = new URL(api.url).port;
      const [db, other, listed, unlisted] = await Promise.all([
        serveTcp(),
        serveTcp(),
        serveTcp("127.0.0.2"),
        serveTcp("127.0.0.3"),
      ]);
      const hosts = ["API.test", `db.test:${db.port}`, `localhost:${db.port}`, "127.0.0.2", "*.wild.test"];
      const server = await strictServer(hosts, mechanism);
      const attempts = {
        [`get("http://api.test:${web}")`]: `for api.test:${web}`,
        [`talk("db.test", ${db.port}, "x".repeat(3e6))`]: "read 3000000",
        [`talk("127.0.0.1", ${db.port}, "abc")`]: "read 3",
        [`talk("127.0.0.2", ${listed.port}, "ab")`]: "read 2",
        [`talk("db.test", ${other.port})`]: "ECONNREFUSED",
        [`get("http://127.0.0.1:${other.port}")`]: "ECONNREFUSED",
        [`talk("127.0.0.3", ${unlisted.port})`]: "ECONNREFUSED",
        [`talk("sub.api.test", ${other.port})`]: "ENOTFOUND",
        [`talk("wild.test", ${other.port})`]: "ENOTFOUND",
        [`get("http://a.wild.test:${other.port}")`]: "ECONNRESET",
      };
      expect(await server.evaluate(`Promise.all([${Object.keys(attempts)}])`)).toEqual(Object.values(attempts));

      expect([...other.sockets, ...unlisted.sockets]).toEqual([]);
      expect(server.resolved.sort()).toEqual(["a.wild.test", "api.test", "db.test"]);
      const ofOther = ["a.wild.test", "db.test", "localhost"].map((host) => `${host}:${other.port}`);
      await expect
        .poll(server.refused)
        .toEqual([`127.0.0.3:${unlisted.port}`, ...ofOther, "sub.api.test", "wild.test"]);
      expect(await server.log()).toContain("it is private (127.0.0.1), where a wildcard never leads");
    },
  );

  test("the command in a refusal allows the connection, and a flood is counted", async () => {
    const db = await serveTcp();
    const server = await strictServer(["*.wild.test"]);
    const attempt = `talk("db.test", ${db.port})`;
    await server.evaluate(
      `(async () => { for (let i = 0; i < 100; i++) await talk(i % 2 ? "db.test" : i + ".test", ${db.port}); return 0 })()`,
    );
    const command = "postern servers update s --hosts '*.wild.test,0.test,db.test'";
    expect(await server.log()).toContain(command);
    expect(await server.events({ category: "network" })).toContainEqual(
      expect.objectContaining({
        name: "db.test",
        server: "s",
        status: "denied",
        detail: expect.stringContaining(command),
      }),
    );

    await server.run("servers.update", { id: "s", hosts: ["*.wild.test", "db.test"] });
    expect(await server.evaluate(attempt)).toBe("read 0");
    await expect.poll(server.refused).toHaveLength(31);
    expect((await server.events({ category: "network" })).at(-1).detail).toContain("70 more");
  });

  test("a server's own loopback comes before the host's, and its connections are bounded and paced", async () => {
    const [host, sink] = await Promise.all([serveTcp(), serveTcp("127.0.0.1", () => {})]);
    const server = await strictServer(["localhost"]);
    const own = `new Promise((done) => net.createServer((s) => s.end("own")).listen(${host.port}, "127.0.0.1", done))`;
    expect(await server.evaluate(`talk("localhost", ${host.port})`)).toBe("read 0");
    expect(await server.evaluate(`${own}.then(() => talk("127.0.0.1", ${host.port}))`)).toBe("own");

    const open = `net.connect(${sink.port}, "127.0.0.1").on("error", () => {})`;
    const stalled = `new Promise((done) => { ${open}.write(Buffer.alloc(64e6), () => done("all taken")); setTimeout(done, 300, "stalled") })`;
    expect(await server.evaluate(stalled)).toBe("stalled");
    await server.evaluate(`Array.from({ length: 300 }, () => ${open}).length`);
    await expect.poll(server.log).toContain("it has 256 open");
    await expect.poll(() => sink.sockets.length).toBe(256);
  });

  test("connections go through the gateway's proxy, whose address and password the server does not get", async () => {
    const proxy = await startProxy();
    useProxyVariables({ HTTP_PROXY: proxy.url, https_proxy: proxy.url });
    const [api, tunnelled] = await Promise.all([
      serveHttp((request, response) => response.end(request.url)),
      serveTcp(),
    ]);
    proxy.route("api.test", api.url);
    proxy.route("far.wild.test", `https://127.0.0.1:${tunnelled.port}`);
    const server = await strictServer(["api.test", "*.wild.test"]);

    expect(await server.evaluate(`get("http://api.test/a?b").then(() => get("http://api.test/c"))`)).toBe("/c");
    const upload = `require("http").request("http://api.test/d", { method: "PUT", headers: { expect: "100-continue" } }, done).end("x")`;
    expect(await server.evaluate(`new Promise((done) => ${upload}).then(({ statusCode }) => statusCode)`)).toBe(200);
    await server.evaluate(`talk("far.wild.test", 443, "abc")`);
    await expect.poll(() => tunnelled.sockets[0]?.bytesRead).toBe(3);
    await server.evaluate(`Promise.all([talk("near.wild.test", 443), talk("api.test", 5432)])`);
    expect(proxy.seen).toEqual([
      "GET http://api.test/a?b",
      "GET http://api.test/c",
      "PUT http://api.test/d",
      "CONNECT far.wild.test:443",
      "CONNECT api.test:5432",
    ]);
    expect(await server.log()).toContain(
      "answered HTTP 403 for api.test:5432; if that host needs no proxy, add it to NO_PROXY",
    );
    const pipelined = `talk("api.test", 80, "GET /many HTTP/1.1\\r\\nhost: api.test\\r\\n\\r\\n".repeat(300))`;
    await server.evaluate(pipelined);
    await expect.poll(server.log).toContain("it pipelined too many requests");
    expect(proxy.seen.filter((line) => line.endsWith("/many"))).toEqual([]);
    const environment = JSON.stringify(await server.evaluate("process.env"));
    for (const text of [proxy.host, encodeURIComponent(PROXY_PASSWORD)]) expect(environment).not.toContain(text);
  });

  test("a function has its own hosts, and a reload that takes one away holds from its next call", async () => {
    const config = (hosts: string) => `[functions.f]\nsandbox = "strict"\nhosts = [${hosts}]\n`;
    const kit = await startToolkit({ config: config('"127.0.0.1"') });
    await kit.define(
      "f",
      `() => fetch("${kit.api.url}").then(({ status }) => "got " + status, (error) => error.cause.code)`,
    );
    expect(await kit.say("f")).toBe("got 200");

    await writeConfig(kit.home, config(""));
    await kit.run("reload", {});
    expect(await kit.say("f")).toBe("ECONNREFUSED");
    const detail = expect.stringContaining(`add "localhost:${new URL(kit.api.url).port}" to hosts under [functions.f]`);
    await expect.poll(() => kit.events({ category: "network" })).toMatchObject([{ detail }]);
    expect(kit.logs).toContainEqual({ function: "f", line: detail, message: "The sandbox of a function reported" });
  });
}

test("hosts that are malformed, or that the sandbox would ignore, are refused", async () => {
  const gateway = await startGateway();
  const add = (sandbox: string, host: string) =>
    gateway.run("servers.add", { name: "s", command: "true", sandbox, hosts: [host] });
  for (const host of [
    "",
    "*",
    "https://a.test",
    "a.test/path",
    "a.*.test",
    "a.test:0",
    "a.test:65536",
    "*.10.0.0.1",
    "10.0.0.0/8",
    "[a:b]",
  ])
    await expect(add("strict", host)).rejects.toThrow("expected a host such as");
  await expect(add("standard", "a.test")).rejects.toThrow('holds only with sandbox = "strict"');
});
