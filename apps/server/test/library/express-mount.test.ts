import { once } from "node:events";
import { getRequestListener } from "@hono/node-server";
import { ERAS, textOf } from "@postern/testkit/clients";
import { rawClient } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import express from "express";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const ECHO = "mcp__up__echo";
const ARGS = { text: "é 漢+%41&=", n: -1.5, list: [null, {}] };
const FORM = "application/x-www-form-urlencoded";

/** Express, with the gateway mounted in each way under a prefix of its own. Its tool answers with the text that it was sent. */
async function mounted() {
  const echo = (_, { line }) => said(/"arguments":(\{.*?\})(?:,"_meta".*)?\}\}$/.exec(line)[1]);
  const upstream = await rawUpstream({ tools: [tool("echo")], methods: { "tools/call": echo } });
  const gateway = await startGateway({ config: { tools: { up: upstream.settings } } });
  const adapted = (fetch) => getRequestListener(fetch, { overrideGlobalObjects: false });
  const keepRaw = (request, _, rawBody) => Object.assign(request, { rawBody });
  const app = express()
    .use("/first", gateway.handle)
    .use("/json", express.json(), express.urlencoded(), gateway.handle)
    .use("/raw", express.raw({ type: "*/*" }), gateway.handle)
    .use("/text", express.text({ type: "*/*" }), gateway.handle)
    .use("/kept", express.json({ verify: keepRaw }), gateway.handle)
    .use("/fetch", express.json(), adapted(gateway.fetch))
    .use(
      "/lost",
      express.json(),
      adapted((request) => gateway.fetch(request)),
    )
    .use("/drained", (request, response) => request.resume().on("end", () => gateway.handle(request, response)))
    // As Fastify and Koa have it: the prefix is still in the path, and the body is not on Node's request.
    .use(express.json(), (request, response) => {
      const { body } = request;
      request.body = undefined;
      gateway.handle(request, response, { prefix: "/given", body });
    });
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const [url, key] = [`http://127.0.0.1:${server.address().port}`, await gateway.key()];
  return {
    upstream,
    client: (era, way) => rawClient(era, `${url}/${way}/mcp`, key),
    async rest(way, args, type = "application/json") {
      const headers = { authorization: `Bearer ${key}`, "content-type": type };
      const body = `{"name":"${ECHO}","arguments":${args}}`;
      const json = await (await fetch(`${url}/${way}/mcp/tools/call`, { method: "POST", headers, body })).json();
      return json.error?.message ?? textOf(json);
    },
  };
}

test("mounted in Express before or after its parsers, a call works by MCP and by REST", async () => {
  const { client, rest } = await mounted();
  const text = JSON.stringify(ARGS);
  for (const way of ["first", "json", "raw", "text", "kept", "fetch", "given"]) {
    expect.soft(await rest(way, text), way).toBe(text);
    for (const era of ERAS)
      expect.soft(textOf((await (await client(era, way)).call(ECHO, ARGS)).result), way).toBe(text);
  }
  expect(await rest("json", '{"a":1}', FORM)).toBe('{"a":1}');
  expect(await rest("json", '{"a":6.02e+23}')).toBe('{"a":6.02e+23}');
  for (const way of ["first", "raw", "text", "kept"])
    expect.soft(await rest(way, '{"id":9007199254740993}'), way).toBe('{"id":9007199254740993}');
});

test("a body that the host's parser has changed or lost is refused, with the cause and the remedy", async () => {
  const { upstream, client, rest } = await mounted();
  for (const id of ["9007199254740993", "-1000000000000000000000001", "1e999"])
    expect(await rest("json", `{"id":${id}}`)).toMatch(/rounded a large number.*ahead of its body parsers/);
  expect((await (await client("modern", "fetch")).call(ECHO, { id: 2n ** 60n + 1n })).error.message).toContain(
    "rounded",
  );
  expect(await rest("json", '{"a":"1+1"}', FORM)).toContain("as a form");
  for (const way of ["lost", "drained"]) {
    expect(await rest(way, "{}")).toMatch(/has read the request's body.*ahead of its body parsers/);
    expect((await (await client("modern", way)).call(ECHO)).error.message).toContain("has read the request's body");
  }
  expect(upstream.calls()).toEqual([]);
});
