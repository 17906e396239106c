import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  ElicitRequestSchema,
  ResourceUpdatedNotificationSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { callTool, ERAS, textOf } from "@postern/testkit/clients";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../../../server/test/support/gateway.js";
import { BINARY, postern } from "../support/cli.js";

async function bridgedClient(era, gateway, ...args) {
  const [info, capabilities] = [{ name: "test-client", version: "1" }, { elicitation: { form: {} } }];
  const client =
    era === "legacy"
      ? new OldClient(info, { capabilities })
      : new Client(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const answer = () => ({ action: "accept", content: { name: "Ada" } });
  client.setRequestHandler(era === "legacy" ? ElicitRequestSchema : "elicitation/create", answer);
  const Transport = era === "legacy" ? OldTransport : StdioClientTransport;
  const env = { POSTERN_HOME: gateway.home, POSTERN_KEY: await gateway.key() };
  onTestFinished(() => client.close());
  await client.connect(new Transport({ command: process.execPath, args: [BINARY, "stdio", ...args], env }));
  return client;
}

/** A gateway that keeps one address through restarts, though each start takes a new port. */
async function restartable(config) {
  let gateway = await startGateway({ config });
  const sockets = [];
  const front = createServer((socket) => {
    sockets.push(socket);
    if (gateway) pipeline(socket, connect(new URL(gateway.url).port, "127.0.0.1"), socket, () => {});
    else socket.destroy();
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const first = gateway;
  return {
    ...first,
    url: `http://127.0.0.1:${front.address().port}`,
    async restart(meanwhile) {
      const old = gateway;
      gateway = undefined;
      for (const socket of sockets.splice(0)) socket.destroy();
      await old.close();
      await meanwhile?.();
      gateway = await startGateway({ config, home: first.home });
    },
  };
}

test.each(ERAS)("a %s client gets progress and questions through the bridge, and can cancel", async (era) => {
  const region = { type: "string", "x-mcp-header": "Region" };
  const tools = [tool("work", { inputSchema: { type: "object", properties: { region } } })];
  const upstream = await rawUpstream({ tools, methods: { "tools/call": () => undefined } });
  const client = await bridgedClient(era, await startGateway({ config: { tools: { s: upstream.settings } } }));
  const received = (matches) => expect.poll(() => upstream.received.find(matches));
  await client.listTools();

  const progress = [];
  const call = callTool(client, "mcp__s__work", { region: "eu" }, { onprogress: (event) => progress.push(event) });
  await received(({ method }) => method === "tools/call").toBeDefined();
  const [{ id, params, send }] = upstream.calls();
  send({ method: "notifications/progress", params: { progressToken: params._meta.progressToken, progress: 1 } });
  await expect.poll(() => progress).toMatchObject([{ progress: 1 }]);
  const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
  send({ id: "question", method: "elicitation/create", params: { message: "Who?", requestedSchema } });
  await received(({ id }) => id === "question").toMatchObject({ result: { content: { name: "Ada" } } });
  send({ id, result: said("Done.") });
  expect(textOf(await call)).toBe("Done.");

  const abort = new AbortController();
  const cancelled = callTool(client, "mcp__s__work", {}, { signal: abort.signal });
  await expect.poll(() => upstream.calls().length).toBe(2);
  abort.abort();
  await expect(cancelled).rejects.toThrow();
  await received(({ method }) => method === "notifications/cancelled").toMatchObject({
    params: { requestId: upstream.calls()[1].id },
  });
});

test.each(ERAS)("a %s client is told while the gateway is away, and carries on once it is back", async (era) => {
  const gateway = await restartable({});
  const client = await bridgedClient(era, gateway, "--url", gateway.url);
  const version = async () => textOf(await callTool(client, "app_version"));
  const before = await version();

  await gateway.restart(() => expect(version()).rejects.toThrow(`The gateway at ${gateway.url}/mcp failed`));
  expect(await Promise.all([version(), version()])).toEqual([before, before]);
});

test("an idle legacy client hears of changes after a restart, and keeps its subscriptions", async () => {
  const upstream = await rawUpstream({
    capabilities: { tools: {}, resources: { subscribe: true } },
    methods: {
      "resources/list": () => ({ resources: ["kept", "dropped"].map((name) => ({ name, uri: `note://${name}` })) }),
      "resources/subscribe": () => ({}),
      "resources/unsubscribe": () => ({}),
    },
  });
  const gateway = await restartable({ tools: { s: { ...upstream.settings, prefix: "" } } });
  const client = await bridgedClient("legacy", gateway, "--url", gateway.url);
  const heard = [];
  for (const schema of [ToolListChangedNotificationSchema, ResourceUpdatedNotificationSchema])
    client.setNotificationHandler(schema, ({ method }) => void heard.push(method));
  for (const uri of ["note://dropped", "note://kept"]) await client.subscribeResource({ uri });
  await client.unsubscribeResource({ uri: "note://dropped" });

  await gateway.restart(() => upstream.received.splice(0));
  await expect.poll(() => heard).toContain("notifications/tools/list_changed");
  const subscribed = upstream.received.filter(({ method }) => method === "resources/subscribe");
  expect(subscribed.map(({ params }) => params.uri)).toEqual(["note://kept"]);
  upstream.send({ method: "notifications/resources/updated", params: { uri: "note://kept" } });
  await expect.poll(() => heard).toContain("notifications/resources/updated");
});

const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: "hello",
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "pipe", version: "1" } },
});

test("all that was piped in is answered, with every digit, before the bridge ends", async () => {
  const big = '{"n":9007199254740993}';
  const methods = { "tools/call": () => `{"content":[],"structuredContent":${big}}` };
  const upstream = await rawUpstream({ tools: [tool("big")], methods });
  const gateway = await startGateway({ config: { tools: { s: upstream.settings } } });
  const input = [
    INITIALIZE,
    '{"jsonrpc":"2.0","method":"notifications/initialized"}',
    "not JSON",
    `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"mcp__s__big","arguments":${big}}}`,
  ].join("\r\n");

  const { status, stdout } = await postern(gateway.home, "stdio", { input, env: { POSTERN_KEY: await gateway.key() } });
  const replies = stdout.trim().split("\n");
  expect([status, replies.length]).toEqual([0, 3]);
  expect(replies).toEqual(expect.arrayContaining([expect.stringContaining("-32700"), expect.stringContaining(big)]));
  expect(upstream.calls()[0].line).toContain(big);
});

test("a wrong key is an error that the client can show", async () => {
  const { home } = await startGateway();
  const { stdout } = await postern(home, "stdio", { input: INITIALIZE, env: { POSTERN_KEY: "pst_wrong" } });
  expect(JSON.parse(stdout)).toMatchObject({ id: "hello", error: { message: expect.stringContaining("HTTP 401") } });
});
