import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { startIssuer } from "@postern/testkit/issuer";
import { lacksPostgres } from "@postern/testkit/postgres";
import { attentive, QUESTIONS } from "@postern/testkit/questions";
import { requestOf } from "@postern/testkit/raw-client";
import { NOTE, stockUpstream } from "@postern/testkit/stock-upstream";
import { describe, expect, onTestFinished, test } from "vitest";
import { skipMinutes } from "../support/gated.js";
import { eventually, subscribe } from "../support/relay.js";
import { sessionAt, startReplicas } from "../support/replicas.js";
import { times } from "../support/toolkit.js";

const WATCHED = `mcp.up+${NOTE}`;
const UPDATED = "notifications/resources/updated";
const TOOLS_CHANGED = "notifications/tools/list_changed";
const methodsOf = (messages) => messages.map(({ method }) => method);

async function start(eras = "2025") {
  const upstream = await stockUpstream(eras, "http");
  const replicas = await startReplicas({ config: { tools: { up: upstream.settings } } });
  return { ...replicas, upstream, key: await replicas.a.key() };
}

/** A replica subscribes upstream in its own time, so the note is touched until it is heard of. */
const heardOf = (upstream, messages) => expect.poll(() => upstream.touch() ?? methodsOf(messages)).toContain(UPDATED);

describe.skipIf(lacksPostgres)("among replicas", () => {
  test.each(ERAS)("a %s client behind a round-robin proxy is asked, cancels, and hears of changes", async (era) => {
    const { a, url, key, upstream } = await start();
    const options = attentive();
    const client = await connectClient(era, `${url}/mcp`, key, options);
    const ask = async (kind) => JSON.parse(textOf(await callTool(client, "mcp__up__ask", { kind })));
    for (const [kind, { answer }] of Object.entries(QUESTIONS)) {
      expect(await ask(kind)).toEqual(answer);
      expect(await times(3, () => ask(kind))).toEqual([answer, answer, answer]);
    }
    expect(upstream.runs).toHaveLength(12);

    const abort = new AbortController();
    callTool(client, "mcp__up__hold", { tag: "x" }, { signal: abort.signal }).catch(() => {});
    const { signal } = await eventually(() => upstream.held.x);
    abort.abort();
    await expect.poll(() => signal.aborted).toBe(true);

    await subscribe(client, WATCHED);
    await heardOf(upstream, options.heard);
    await a.run("servers.add", { name: "more", ...upstream.settings });
    await expect.poll(() => methodsOf(options.heard)).toContain(TOOLS_CHANGED);
  });

  test("a session keeps its log level, belongs to its key, and ends on both", async () => {
    const { a, b, key } = await start();
    const session = await sessionAt(a, key);
    for (const [here, there, level, levels] of [
      [a, b, "error", ["error"]],
      [b, a, "info", ["info", "error"]],
    ]) {
      await session.at(here).request("logging/setLevel", { level });
      const { messages } = await session.at(there).call("mcp__up__log");
      expect(messages.flatMap(({ params }) => params?.level ?? [])).toEqual(levels);
    }

    const unseen = await sessionAt(a, key);
    const ping = requestOf("legacy", 1, "ping");
    const asStranger = { ...ping, headers: { ...ping.headers, authorization: `Bearer ${await a.key()}` } };
    for (const each of [session, unseen]) expect((await each.at(b).http(asStranger)).status).toBe(404);
    expect((await unseen.at(b).http(ping)).status).toBe(200);

    const stream = await session.at(a).listen();
    expect((await session.at(b).http({ method: "DELETE" })).status).toBe(200);
    for (const replica of [a, b]) expect((await session.at(replica).http(ping)).status).toBe(404);
    await stream.ended;

    const unused = await sessionAt(a, key);
    skipMinutes(46);
    expect((await unused.at(b).http(ping)).status).toBe(404);
  });

  test("a session has one stream, which hears of what was subscribed to on the other, and outlasts a replica", async () => {
    const { a, b, key, upstream } = await start();
    const session = await sessionAt(a, key);
    const first = await session.at(b).listen();
    await session.at(a).request("resources/subscribe", { uri: WATCHED });
    await heardOf(upstream, first.messages);

    const second = await session.at(a).listen();
    await first.ended;
    await heardOf(upstream, second.messages);

    await a.close();
    await second.ended.catch(() => {});
    const third = await session.at(b).listen();
    await heardOf(upstream, third.messages);
    expect(methodsOf(third.messages)).toContain(TOOLS_CHANGED);
  });

  test("a change that came while a session had no stream is told on one opened at a replica new to it", async () => {
    const { a, b, key, upstream } = await start();
    const sessions = await times(20, () => sessionAt(a, key));
    const witness = await (await a.client("modern", key)).listen();
    await a.run("servers.add", { name: "more", ...upstream.settings });
    await expect.poll(() => methodsOf(witness.messages)).toContain(TOOLS_CHANGED);
    await b.ready();
    const streams = await Promise.all(sessions.map((session) => session.at(b).listen()));
    for (const { messages } of streams) await expect.poll(() => methodsOf(messages)).toContain(TOOLS_CHANGED);
  });

  test("a person whose next token gives more can subscribe again at either replica", async () => {
    const [issuer, upstream] = [await startIssuer(), await stockUpstream("2025", "http")];
    const groups = ["tools:call", "tools:read"].map((scope) => ({ name: scope, scopes: [scope], tools: ["*"] }));
    const config = { auth: { oidc: { issuer: issuer.url, groups } }, tools: { up: upstream.settings } };
    const { a, b, url } = await startReplicas({ config });
    const tokenFor = (...names) => issuer.sign({ sub: "ada", aud: `${url}/mcp`, groups: names });
    const session = await sessionAt(a, await tokenFor("tools:call"));
    const subscription = requestOf("legacy", 1, "resources/subscribe", { uri: WATCHED });
    await session.at(b).http(subscription);

    const headers = { authorization: `Bearer ${await tokenFor("tools:call", "tools:read")}` };
    const stream = await session.at(b).open({ method: "GET", headers });
    await session.at(a).http({ ...subscription, headers });
    await heardOf(upstream, stream.messages);
  });

  test("an answer and a cancellation reach the replica that has the call", async () => {
    const { a, b, key, upstream } = await start();
    const session = await sessionAt(a, key, { elicitation: { form: {} } });
    const callAt = (replica, id, name, args) =>
      session.at(replica).open(requestOf("legacy", id, "tools/call", { name, arguments: args }));
    const calls = [];
    for (const replica of [a, b])
      calls.push(await callAt(replica, `at ${replica.url}`, "mcp__up__ask", { kind: "elicitation" }));
    for (const [index, call] of calls.entries()) {
      const { id } = await eventually(() => call.messages[0]);
      const result = { action: "accept", content: { name: `${index}`.repeat(20_000) } };
      await session.at([b, a][index]).http({ body: { jsonrpc: "2.0", id, result } });
      expect(JSON.parse(textOf((await call.ended).result))).toEqual(result);
    }

    const held = callAt(a, 7, "mcp__up__hold", { tag: "x" });
    const { signal } = await eventually(() => upstream.held.x);
    await session.at(b).http(requestOf("legacy", undefined, "notifications/cancelled", { requestId: 7 }));
    expect((await (await held).ended).messages).toEqual([]);
    await expect.poll(() => signal.aborted).toBe(true);
  });

  test("an HTTP+SSE client works through the proxy", async () => {
    const { url, key, upstream } = await start("2026");
    const { capabilities, prepare, heard } = attentive();
    const client = new Client({ name: "old", version: "1" }, { capabilities });
    prepare(client);
    const requestInit = { headers: { authorization: `Bearer ${key}` } };
    await client.connect(new SSEClientTransport(new URL(`${url}/sse`), { requestInit }));
    onTestFinished(() => client.close());
    for (const kind of Object.keys(QUESTIONS)) {
      expect(JSON.parse(textOf(await callTool(client, "mcp__up__ask", { kind })))).toEqual(QUESTIONS[kind].answer);
      await client.ping();
    }
    await client.subscribeResource({ uri: WATCHED });
    await heardOf(upstream, heard);
  });
});
