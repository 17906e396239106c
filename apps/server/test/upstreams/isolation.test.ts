import { callTool, ERAS, textOf } from "@postern/testkit/clients";
import { attentive, QUESTIONS } from "@postern/testkit/questions";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { eventually, relayTo } from "../support/relay.js";

const { elicitation } = QUESTIONS;

/** Two keys with a call in flight each, while the upstream logs and asks a question during the first one's. */
async function askDuringTwoCalls(era, isolation) {
  const upstream = await rawUpstream({ tools: [tool("t")], methods: { "tools/call"() {} } });
  const gateway = await relayTo(upstream, { isolation });
  const people = [attentive(), attentive()];
  const calls = [];
  for (const person of people) {
    const client = await gateway.connect(era, person, await gateway.key());
    calls.push(
      client.callTool({
        name: "mcp__up__t",
        _meta: era === "modern" ? { "io.modelcontextprotocol/logLevel": "info" } : {},
      }),
    );
    await expect.poll(upstream.calls).toHaveLength(calls.length);
  }
  const [{ send }] = upstream.calls();
  send({ method: "notifications/message", params: { level: "error", data: "for the first" } });
  send({ id: "q", ...elicitation.request });
  const answer = await eventually(() => upstream.received.find(({ id }) => id === "q"));
  for (const { id, send } of upstream.calls()) send({ id, result: said("done") });
  await Promise.all(calls);
  const reached = people.map(({ asked, heard }) =>
    [...heard, ...asked].map(({ method }) => method).filter((method) => !method.endsWith("list_changed")),
  );
  return { gateway, answer, reached };
}

test.each(ERAS)(
  "a shared upstream's log and question reach neither of two %s callers, and the refusal names the remedy",
  async (era) => {
    const { gateway, answer, reached } = await askDuringTwoCalls(era, "shared");
    expect(reached).toEqual([[], []]);
    expect(answer.error.message).toContain('isolation = "key"');
    expect(JSON.stringify(await gateway.run("servers.logs", { id: "up" }))).toContain("for the first");
  },
);

test.each(ERAS)('with isolation = "key" they reach the right one of two %s callers', async (era) => {
  const { answer, reached } = await askDuringTwoCalls(era, "key");
  expect(reached).toEqual([["notifications/message", "elicitation/create"], []]);
  expect(answer.result).toEqual(elicitation.answer);
});

test("a question on a call's own HTTP stream reaches its caller while another key has a call in flight", async () => {
  const upstream = await stockUpstream("2025", "http");
  const gateway = await relayTo(upstream);
  const bystander = attentive();
  const held = callTool(await gateway.connect("legacy", bystander, await gateway.key()), "mcp__up__hold", { tag: "a" });
  const { release } = await eventually(() => upstream.held.a);

  expect(
    textOf(await callTool(await gateway.connect("legacy", attentive()), "mcp__up__ask", { kind: "elicitation" })),
  ).toContain("Ada");
  release();
  await held;
  expect(bystander.asked).toEqual([]);
});

/** An isolated upstream whose tool "who" gives the number of its process, and whose tool "wait" never answers. */
async function isolated(limits) {
  const upstream = await rawUpstream({
    tools: [tool("who"), tool("wait")],
    methods: {
      "tools/call": ({ name }, { socket }) =>
        name === "who" ? said(String(upstream.sockets.indexOf(socket))) : undefined,
    },
  });
  const gateway = await relayTo(upstream, { isolation: "key", limits });
  const call = (key, name) => gateway.request("tools/call", { name: `mcp__up__${name}` }, { key });
  const who = async (key) => Number(textOf((await call(key, "who")).result));
  const running = () => upstream.sockets.flatMap((socket, index) => (socket.destroyed ? [] : index));
  return { upstream, gateway, call, who, running };
}

test("each key keeps a process of its own; at the limit the idlest gives way, and if none is idle the call is refused", async () => {
  const { upstream, gateway, call, who, running } = await isolated({ isolated_connections: 2 });
  const [a, b, c] = [await gateway.key(), await gateway.key(), await gateway.key()];

  expect([await who(a), await who(b), await who(a), await who(c)]).toEqual([0, 1, 0, 2]);
  await expect.poll(running).toEqual([0, 2]);
  const waits = [call(a, "wait"), call(c, "wait")];
  await expect.poll(upstream.calls).toHaveLength(6);
  expect(await call(b, "who")).toMatchObject({
    status: 429,
    error: { message: expect.stringContaining("limits.isolated_connections") },
  });
  for (const { id, send } of upstream.calls().slice(4)) send({ id, result: said("done") });
  await Promise.all(waits);
  expect(await who(b)).toBe(3);
});

test.each([
  ["revoked", {}, (gateway) => gateway.run("keys.revoke", { name: "key-1" })],
  ["left unused", { session_timeout: "50ms", health_interval: "20ms" }, () => {}],
])("a key's process gives way to an unused one when the key is %s", async (_, limits, upset) => {
  const { gateway, who, running } = await isolated(limits);
  expect(await who(gateway.ownKey)).toBe(0);
  await upset(gateway);
  await expect.poll(running).toEqual([1]);
});

test("a key whose process gave way to another's is told on its next call that its state is lost", async () => {
  const { gateway, call } = await isolated({ isolated_connections: 1 });
  const [a, b] = [await gateway.key(), await gateway.key()];
  const noticeFor = async (key) => (await call(key, "who")).result._meta?.["postern/state_lost"];
  const notices = [await noticeFor(a), await noticeFor(b), await noticeFor(a), await noticeFor(a)];
  expect(notices).toEqual([undefined, undefined, expect.stringContaining("needed its place"), undefined]);
});

test("a key's connection is not idle while its client thinks over a 2026 upstream's question", async () => {
  const upstream = await stockUpstream("2026", "stdio");
  const gateway = await relayTo(upstream, { isolation: "key", limits: { isolated_connections: 1 } });
  let answer = () => {};
  const person = attentive({
    elicitation: new Promise((resolve) => {
      answer = resolve;
    }),
  });
  const asking = callTool(await gateway.connect("legacy", person), "mcp__up__ask", { kind: "elicitation" });
  await expect.poll(() => person.asked).toHaveLength(1);

  const other = await gateway.request("tools/call", { name: "mcp__up__era" }, { key: await gateway.key() });
  answer(elicitation.answer);
  expect([textOf(await asking), other.status]).toEqual([expect.stringContaining("Ada"), 429]);
});
