import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { attentive, QUESTIONS } from "@postern/testkit/questions";
import { rawClient } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { gatedGateway, heldAs, skipMinutes } from "../support/gated.js";

const { request: question, answer } = QUESTIONS.elicitation;
const CALL = { name: "mcp__up__ask", arguments: { kind: "elicitation" } };
const ANSWERED = { ...CALL, inputResponses: { question: answer } };

const askOnce = ({ inputResponses }) =>
  inputResponses ? said("done") : { resultType: "input_required", inputRequests: { question } };

/** A gateway before a 2026 server whose tool `ask`, by default, completes once it has an answer. */
async function asking({ call = askOnce, dangerous_tools = ["ask"], classify, key } = {}) {
  const upstream = await rawUpstream({
    era: "modern",
    tools: [tool("ask"), tool("fetch")],
    methods: { "tools/call": call },
  });
  const gateway = await gatedGateway({
    config: { classify, tools: { up: { ...upstream.settings, dangerous_tools } } },
  });
  const secret = await gateway.key(key);
  const send = async (params, { era = "modern", as = secret } = {}) =>
    (await (await rawClient(era, `${gateway.url}/mcp`, as)).request("tools/call", params)).result;
  return { ...gateway, upstream, secret, send };
}

test.each(ERAS.flatMap((era) => ["2025", "2026", "both"].map((eras) => [era, eras])))(
  "a dangerous tool that elicits is approved once, from a %s client to a %s server, and its answer can't rerun it",
  async (era, eras) => {
    const upstream = await stockUpstream(eras, "http");
    const gateway = await gatedGateway({
      config: { tools: { up: { ...upstream.settings, dangerous_tools: ["ask"] } } },
    });
    const [options, key] = [attentive(), await gateway.key()];
    const client = await connectClient(era, `${gateway.url}/mcp`, key, options);
    const ask = () => callTool(client, CALL.name, CALL.arguments);
    await gateway.approve(heldAs(await ask()));
    expect([upstream.runs, options.asked]).toEqual([[], []]);

    expect(JSON.parse(textOf(await ask()))).toEqual(answer);
    expect((await gateway.run("approvals.list", { status: "all" })).approvals).toMatchObject([{ status: "used" }]);
    const rounds = upstream.runs.length;
    const replay = await (await rawClient(era, `${gateway.url}/mcp`, key)).request("tools/call", ANSWERED);
    expect(heldAs(replay.result)).toBeDefined();
    expect([upstream.runs.length, options.asked.length]).toEqual([rounds, 1]);
  },
);

test("answers continue only the call that asked, and only once", async () => {
  const { send, approve, key, upstream } = await asking();
  await approve(heldAs(await send(ANSWERED)));
  expect((await send(CALL)).resultType).toBe("input_required");

  const others = {
    "no answers": await send(CALL),
    "other arguments": await send({ ...ANSWERED, arguments: {} }),
    "another key": await send(ANSWERED, { as: await key() }),
    "a 2025 client, whose call would start afresh": await send(ANSWERED, { era: "legacy" }),
  };
  for (const [what, result] of Object.entries(others)) expect(heldAs(result), what).toBeDefined();
  const results = await Promise.all(Array.from({ length: 5 }, () => send(ANSWERED)));
  expect([results.filter(heldAs).length, upstream.calls().length]).toEqual([4, 2]);
});

test.each([
  ["state", (step) => ({ inputRequests: { question }, requestState: step })],
  ["the question's name", (step) => ({ inputRequests: { [step]: question } })],
])("a tool that keeps its place by %s can't be taken back to an earlier step", async (_, askAt) => {
  const steps = [];
  const call = ({ requestState, inputResponses = {} }) => {
    steps.push(requestState ?? Object.keys(inputResponses)[0] ?? "start");
    const next = { start: "charge", charge: "receipt" }[steps.at(-1)];
    return next ? { resultType: "input_required", ...askAt(next) } : said("done");
  };
  const { send, approve } = await asking({ call });
  const retryOf = ({ inputRequests, requestState }) => ({
    ...CALL,
    requestState,
    inputResponses: { [Object.keys(inputRequests)[0]]: answer },
  });
  await approve(heldAs(await send(CALL)));
  const charge = retryOf(await send(CALL));
  const receipt = retryOf(await send(charge));
  for (const earlier of [charge, { ...CALL, inputResponses: {} }]) expect(heldAs(await send(earlier))).toBeDefined();
  expect([textOf(await send(receipt)), steps]).toEqual(["done", ["start", "charge", "receipt"]]);
});

test("answers that come after limits.question_timeout need a new approval", async () => {
  const { send, approve } = await asking();
  await approve(heldAs(await send(CALL)));
  await send(CALL);
  skipMinutes(11);
  expect(heldAs(await send(ANSWERED))).toBeDefined();
});

test("a question that ended a REST call leaves nothing to continue", async () => {
  const { send, approve, rest, secret } = await asking();
  await approve(heldAs(await send(CALL)));
  expect((await rest(secret, "POST", "/mcp/tools/call", CALL)).text).toContain("needs to ask a question");
  expect(heldAs(await send(ANSWERED))).toBeDefined();
});

test("a call is not held for the mark that its own question left", async () => {
  const { send } = await asking({ dangerous_tools: [], key: { approval: "tainted" } });
  await send(CALL);
  expect(textOf(await send(ANSWERED))).toBe("done");
  expect(heldAs(await send(ANSWERED))).toBeDefined();
});

test("answers that needed no approval can't be brought again once the key is marked", async () => {
  const classify = [{ tools: [CALL.name], trust: "ours" }];
  const { send } = await asking({ dangerous_tools: [], classify, key: { approval: "tainted" } });
  await send(CALL);
  expect(textOf(await send(ANSWERED))).toBe("done");
  await send({ name: "mcp__up__fetch" });
  expect(heldAs(await send(ANSWERED))).toBeDefined();
});
