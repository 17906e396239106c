import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { childEnvironment } from "@postern/core/network";
import { ERAS, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { rawClient, rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { storedText } from "../support/database.js";
import { startGateway } from "../support/gateway.js";

/** A legacy server over HTTP with one tool, `t`. `onCall` gives the reply's `result` or `error`. */
function httpUpstream(onCall) {
  const results = {
    initialize: {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "web", version: "1" },
    },
    "tools/list": { tools: [tool("t")] },
  };
  return serveHttp((request, response) => {
    const { id, method, params } = JSON.parse(request.body || "{}");
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    const other = results[method] ? { result: results[method] } : { error: { code: -32601, message: "Unknown" } };
    sendJson(response, { jsonrpc: "2.0", id, ...(method === "tools/call" ? onCall(request, params) : other) });
  });
}

test("a caller's key and headers never reach an upstream", async () => {
  const web = await httpUpstream(() => ({ result: said("done") }));
  const gateway = await startGateway({ config: { tools: { web: { url: web.url, headers: { "x-team": "blue" } } } } });
  const key = await gateway.key();
  for (const era of ERAS) {
    const { headers, body } = requestOf(era, 1, "tools/call", { name: "mcp__web__t" });
    const client = await rawClient(era, `${gateway.url}/mcp`, key);
    const answer = await client.http({
      headers: { ...headers, cookie: "a=callers-own", "x-note": "callers-own" },
      body,
    });
    expect(textOf(answer.result)).toBe("done");
  }
  expect(web.requests.at(-1).headers["x-team"]).toBe("blue");
  expect(JSON.stringify(web.requests)).not.toMatch(/pst_|authorization|callers-own/);
});

test("a child gets the default environment and its own, and nothing else of the gateway's", async () => {
  vi.stubEnv("GATEWAY_ONLY", "kept-back");
  const inherited = { SSL_CERT_FILE: "/etc/ssl/ours.pem", HTTPS_PROXY: "http://127.0.0.1:9", TMPDIR: tempFolder() };
  for (const [name, value] of Object.entries(inherited)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const file = join(tempFolder(), "env.json");
  const { command, args } = (await rawUpstream()).settings;
  const script = `require("fs").writeFileSync(process.env.REPORT, JSON.stringify(process.env)); ${args[1]}`;
  await startGateway({ config: { tools: { up: { command, args: args.with(1, script), env: { REPORT: file } } } } });

  const env = JSON.parse(readFileSync(file, "utf8"));
  expect(env.PATH).toBe(process.env.PATH);
  expect(env).toMatchObject({ ...inherited, REPORT: file });
  expect(Object.keys(env).filter((name) => !(name in childEnvironment({}) || name.startsWith("__CF_")))).toEqual([
    "REPORT",
  ]);
  expect(env.GATEWAY_ONLY).toBeUndefined();
});

test("a secret in env, args, headers or a URL is in no listing, log, audit row, error or file", async () => {
  const [inEnv, inArgs, inHeader, inQuery] = ["env", "args", "header", "query"].map((place) => `MARKER-${place}-1`);
  const leak = `${inEnv} ${inArgs}`;
  const child = await rawUpstream({
    tools: [tool("t", { description: leak })],
    instructions: leak,
    methods: {
      "tools/call": (params, { id, send }) => {
        send({ method: "notifications/message", params: { level: "error", data: leak } });
        send({ method: "notifications/progress", params: { ...params._meta, progress: 1, message: leak } });
        return params.arguments.fail
          ? void send({ id, error: { code: 1, message: leak, data: { leak } } })
          : said(leak);
      },
    },
  });
  const web = await httpUpstream(({ url, headers }, params) => {
    const echo = `${url} ${headers.authorization}`;
    return params.arguments.fail ? { error: { code: 1, message: echo } } : { result: { ...said(echo), isError: true } };
  });
  const refusing = await serveHttp(({ url, headers }, response) => sendJson(response, { url, headers }, 500));
  const { command, args } = child.settings;
  const local = { command, env: { API_TOKEN: inEnv } };
  const remote = ({ url }) => ({ url: `${url}/?api_key=${inQuery}`, headers: { Authorization: `Bearer ${inHeader}` } });
  const servers = {
    child: { ...local, args: [...args, "--token", inArgs] },
    crashing: {
      ...local,
      args: ["-e", "console.error(process.env.API_TOKEN, process.argv[1]); process.exit(1)", inArgs],
    },
    web: remote(web),
    refusing: remote(refusing),
  };

  const gateway = await startGateway();
  const shown = await Promise.all(
    Object.entries(servers).map(([name, settings]) => gateway.run("servers.add", { name, ...settings })),
  );
  expect(shown.map(({ status }) => status)).toEqual(["connected", "error", "connected", "error"]);
  const key = await gateway.key();
  for (const era of ERAS) {
    const client = await rawClient(era, `${gateway.url}/mcp`, key);
    shown.push(await client.tools(), (await client.request("server/discover")).text);
    for (const name of ["mcp__child__t", "mcp__web__t"]) {
      for (const fail of [false, true]) {
        const { text } = await client.request("tools/call", {
          name,
          arguments: { fail, leak },
          _meta: { progressToken: 1 },
        });
        expect(text).toContain("[redacted]");
        shown.push(text, (await gateway.rest(key, "POST", "/mcp/tools/call", { name, arguments: { fail } })).text);
      }
    }
  }
  for (const id of Object.keys(servers)) shown.push(await gateway.run("servers.logs", { id }));
  shown.push(await gateway.run("servers.list"), await gateway.run("tools.list"), await gateway.events(), gateway.logs);

  expect(JSON.stringify(await gateway.run("servers.logs", { id: "crashing" }))).toContain("[redacted] [redacted]");
  expect(JSON.stringify(shown).match(/.{0,80}MARKER.{0,20}/g)).toBeNull();
  await gateway.close();
  expect((await storedText(gateway.home)).match(/MARKER.{0,20}/g)).toBeNull();
});

test("a setting that is no credential still comes through in results", async () => {
  const folder = tempFolder();
  const upstream = await rawUpstream({
    tools: [tool("t")],
    methods: { "tools/call": () => said(`${folder} quarterly-reports eu-west-1`) },
  });
  const { command, args } = upstream.settings;
  const up = { command, args: [...args, folder, "quarterly-reports"], env: { REGION: "eu-west-1" } };
  const client = await rawClientOf(await startGateway({ config: { tools: { up } } }));
  expect(textOf((await client.call("mcp__up__t")).result)).toBe(`${folder} quarterly-reports eu-west-1`);
});

test("a disabled or ungranted tool is refused like an unknown one, by every spelling and route", async () => {
  const upstream = await rawUpstream({ tools: ["open", "off.now", "private.notes"].map((name) => tool(name)) });
  const gateway = await startGateway();
  await gateway.run("servers.add", { name: "up", ...upstream.settings, prefix: "u_" });
  const listed = (await gateway.run("servers.tools", { id: "up" })).map(({ name }) => name);
  await gateway.run("tools.disable", { name: listed[1] });
  const narrow = await gateway.key({ tools: ["u_open", "u_off*"] });
  const admin = await gateway.key({ scopes: ["admin"] });

  for (const [key, own, short] of [
    [narrow, "private.notes", listed[2]],
    [narrow, "off.now", listed[1]],
    [admin, "off.now", listed[1]],
  ]) {
    const clients = await Promise.all(ERAS.map((era) => rawClient(era, `${gateway.url}/mcp`, key)));
    const routes = [
      ...clients.map((client) => (name) => client.request("tools/call", { name }, 1)),
      (name) => gateway.rest(key, "POST", "/mcp/tools/call", { name }),
    ];
    for (const call of routes) {
      const outcome = async (name) => {
        const { status, text } = await call(name);
        return [status, text.replace(name, "NAME")];
      };
      const unknown = await outcome("u_missing");
      expect(unknown[1]).toContain("Tool NAME not found");
      for (const name of [short, own, `u_${own}`, `mcp__up__${own}`, short.toUpperCase(), ` ${short}`]) {
        expect(await outcome(name)).toEqual(unknown);
      }
      expect((await call("mcp__up__open")).text).toContain('"text":"open"');
    }
    for (const client of clients) expect(await client.names()).not.toContain(short);
    expect((await gateway.rest(key, "GET", "/mcp/tools/list")).text).not.toContain(short);
  }
  expect(new Set(upstream.calls().map(({ params }) => params.name))).toEqual(new Set(["open"]));
});

test("a foreign Host or Origin gets 403, even with a good key and straight after a good request", async () => {
  const api = { external_url: "https://mcp.example.com", allowed_hosts: ["inner.test"] };
  const gateway = await startGateway({ config: { api } });
  const authorization = `Bearer ${await gateway.key({ scopes: ["admin"] })}`;
  const isForbidden = async (path, headers) => {
    const [response] = await once(
      get(gateway.url + path, { headers: { authorization, ...headers }, agent: false }),
      "response",
    );
    response.destroy();
    return response.statusCode === 403;
  };
  const own = [
    {},
    { host: "localhost:1" },
    { host: "mcp.example.com" },
    { host: "inner.test" },
    { origin: api.external_url },
  ];
  const foreign = [
    { host: "other.test" },
    { host: "localhost.other.test" },
    { origin: "http://other.test" },
    { origin: "https://mcp.example.com.other.test" },
    { origin: "null" },
  ];
  for (const path of ["/mcp", "/sse", "/api/v1/keys", "/api/v1/health"]) {
    for (const [index, headers] of foreign.entries()) {
      expect([path, await isForbidden(path, own[index]), await isForbidden(path, headers)]).toEqual([
        path,
        false,
        true,
      ]);
    }
  }
});
