import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { callTool, textOf } from "@postern/testkit/clients";
import { attentive } from "@postern/testkit/questions";
import { said } from "@postern/testkit/raw-upstream";
import { NOTE, stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, onTestFinished, test } from "vitest";
import { eventually, messagesIn, relayTo } from "../support/relay.js";

test("an HTTP+SSE client at /sse calls, is asked, hears of progress and changes, and cancels by leaving", async () => {
  const upstream = await stockUpstream("2026", "http");
  const gateway = await relayTo(upstream);
  const { capabilities, prepare, heard } = attentive();
  const client = new Client({ name: "old", version: "1" }, { capabilities });
  prepare(client);
  const requestInit = { headers: { authorization: `Bearer ${gateway.ownKey}` } };
  await client.connect(new SSEClientTransport(new URL(`${gateway.url}/sse`), { requestInit }));
  onTestFinished(() => client.close());

  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("mcp__up__ask");
  expect(textOf(await callTool(client, "mcp__up__ask", { kind: "elicitation" }))).toContain("Ada");
  await client.subscribeResource({ uri: `mcp.up+${NOTE}` });
  upstream.touch();
  upstream.extend("later");
  await expect
    .poll(() => heard.map(({ method }) => method))
    .toEqual(expect.arrayContaining(["notifications/resources/updated", "notifications/tools/list_changed"]));

  await new Promise((onprogress) => callTool(client, "mcp__up__hold", { tag: "a" }, { onprogress }).catch(() => {}));
  await client.close();
  await expect.poll(() => upstream.held.a.signal.aborted).toBe(true);
});

test("each request of a 2025 batch is answered, unless it is cancelled", async () => {
  const upstream = await stockUpstream("2025", "http");
  const session = await (await relayTo(upstream)).session("2025-03-26");
  const call = (id, name, args) => ({ id, method: "tools/call", params: { name, arguments: args } });
  const response = await session.post([
    call("kept", "mcp__up__hold", { tag: "kept" }),
    call("dropped", "mcp__up__hold", { tag: "dropped" }),
    { method: "notifications/initialized" },
    call("unknown", "mcp__up__unknown"),
    { id: 7, method: "ping" },
  ]);
  await eventually(() => upstream.held.kept && upstream.held.dropped);

  expect((await session.post([{ method: "notifications/cancelled", params: { requestId: "dropped" } }])).status).toBe(
    202,
  );
  upstream.held.kept.release();
  const replies = Object.fromEntries(
    (await messagesIn(response)).map(({ id, result, error }) => [id, result ?? error.code]),
  );
  expect(replies).toEqual({ 7: {}, unknown: -32602, kept: said("kept") });
  const tooMany = Array.from({ length: 101 }, (_, id) => ({ id, method: "ping" }));
  expect((await session.post(tooMany)).status).toBe(400);
});
