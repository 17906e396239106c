import { QUESTIONS } from "@postern/testkit/questions";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { eventually, relayTo } from "../support/relay.js";

const CALL = { name: "mcp__up__ask", arguments: { topic: "a" } };
const { elicitation, roots } = QUESTIONS;

/** A 2026 client's call, parked because a 2025 upstream has asked it something. */
async function parked(limits, isolation) {
  const upstream = await rawUpstream({
    tools: [tool("ask"), tool("other")],
    methods: { "tools/call": (_, { send }) => void send({ id: "q1", ...elicitation.request }) },
  });
  const gateway = await relayTo(upstream, { isolation, limits: { shutdown_timeout: "10ms", ...limits } });
  const { result } = await gateway.request("tools/call", CALL);
  const retry = ({ requestState, inputRequests }, answer, changes, options) => {
    const inputResponses = answer && { [Object.keys(inputRequests)[0]]: answer };
    return gateway.request("tools/call", { ...CALL, requestState, inputResponses, ...changes }, options);
  };
  const answerTo = (id) => eventually(() => upstream.received.find((message) => message.id === id));
  const finish = () => upstream.send({ id: upstream.calls()[0].id, result: said("done") });
  const cancelled = () =>
    upstream.received.find(({ method }) => method === "notifications/cancelled")?.params.requestId;
  return { upstream, gateway, first: result, retry, answerTo, finish, cancelled };
}

const STALE = { error: { code: -32602, message: expect.stringContaining("requestState") } };

test("a parked call is resumed round after round, runs once, and takes each state only once", async () => {
  const { upstream, gateway, first, retry, answerTo, finish } = await parked();
  expect(first.resultType).toBe("input_required");
  expect(Object.values(first.inputRequests)).toEqual([elicitation.request]);

  const { result: askedAgain } = await retry(first);
  expect(askedAgain.inputRequests).toEqual(first.inputRequests);
  expect(await retry(first, elicitation.answer)).toMatchObject(STALE);

  const second = retry(askedAgain, elicitation.answer);
  expect((await answerTo("q1")).result).toEqual(elicitation.answer);
  upstream.send({ id: "q2", ...roots.request });
  const { result: next } = await second;
  const last = retry(next, roots.answer);
  expect((await answerTo("q2")).result).toEqual(roots.answer);
  finish();
  expect((await last).result).toMatchObject({ resultType: "complete", ...said("done") });
  expect(await retry(next, roots.answer)).toMatchObject(STALE);
  expect(upstream.calls()).toHaveLength(1);
  expect(await gateway.events({ category: "tool_call" })).toMatchObject([{ status: "ok" }]);
});

test("state is refused when altered, or brought by another key or for another call, and still serves its owner", async () => {
  const { upstream, gateway, first, retry, answerTo, finish } = await parked();
  const flipped = (at) =>
    first.requestState.slice(0, at) + (first.requestState[at] === "A" ? "B" : "A") + first.requestState.slice(at + 1);
  const misuses = [
    [{}, { key: await gateway.key() }],
    [{ name: "mcp__up__other" }],
    [{ arguments: { topic: "b" } }],
    [{ requestState: flipped(10) }],
    [{ requestState: flipped(first.requestState.length - 10) }],
    [{ requestState: "" }],
  ];
  for (const misuse of misuses) expect(await retry(first, { action: "decline" }, ...misuse)).toMatchObject(STALE);

  const last = retry(first, elicitation.answer);
  expect((await answerTo("q1")).result).toEqual(elicitation.answer);
  finish();
  expect((await last).result).toMatchObject(said("done"));
  expect(upstream.calls()).toHaveLength(1);
});

test.each([
  ["its state expires", { question_timeout: "50ms" }, () => {}, STALE],
  ["its key is revoked", {}, (gateway) => gateway.run("keys.revoke", { name: "key-1" }), { status: 401 }],
])("a parked call is cancelled at the upstream when %s", async (_, limits, upset, refusal) => {
  const { upstream, gateway, first, retry, answerTo, cancelled } = await parked(limits, "shared");
  await upset(gateway);
  await expect.poll(cancelled).toBe(upstream.calls()[0].id);
  expect((await answerTo("q1")).error).toBeDefined();
  expect(await retry(first, elicitation.answer)).toMatchObject(refusal);
});

test("the retry of a parked call whose upstream has died learns that its outcome is unknown", async () => {
  const { upstream, first, retry } = await parked();
  upstream.sockets[0].destroy();
  await expect.poll(() => upstream.sockets).toHaveLength(2);
  expect((await retry(first, elicitation.answer)).result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("outcome is unknown") }],
  });
  expect(upstream.calls()).toHaveLength(1);
});

test("a 2026 upstream's own state comes back to it only from the key that was given it", async () => {
  const upstream = await rawUpstream({
    era: "modern",
    tools: [tool("ask")],
    capabilities: { tools: {} },
    methods: {
      "tools/call": ({ requestState }) =>
        requestState ? said(requestState) : { resultType: "input_required", requestState: "its own" },
    },
  });
  const gateway = await relayTo(upstream);
  const { requestState } = (await gateway.request("tools/call", CALL)).result;

  expect(await gateway.request("tools/call", { ...CALL, requestState }, { key: await gateway.key() })).toMatchObject(
    STALE,
  );
  expect(await gateway.request("tools/call", { ...CALL, requestState: "its own" })).toMatchObject(STALE);
  expect((await gateway.request("tools/call", { ...CALL, requestState })).result).toMatchObject(said("its own"));
});

test("shutdown does not wait for a parked call, whose client can no longer come back", async () => {
  const upstream = await rawUpstream({
    tools: [tool("ask")],
    methods: { "tools/call": (_, { send }) => void send({ id: "q", ...QUESTIONS.roots.request }) },
  });
  const gateway = await relayTo(upstream, { limits: { shutdown_timeout: "8s" } });
  await gateway.request("tools/call", { name: "mcp__up__ask" });
  await gateway.close();
  const reason = () => upstream.received.find(({ method }) => method === "notifications/cancelled")?.params.reason;
  await expect.poll(reason).toContain("can no longer answer");
});
