import { callTool, textOf } from "@postern/testkit/clients";
import { attentive, QUESTIONS } from "@postern/testkit/questions";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { eventually, relayTo } from "../support/relay.js";

test("a call's questions go to its own window, though another window's call began earlier", async () => {
  const upstream = await rawUpstream({ tools: [tool("wait")], methods: { "tools/call": () => undefined } });
  const gateway = await relayTo(upstream);
  const [earlier, later] = [attentive({ elicitation: { action: "decline" } }), attentive()];
  const results = [];
  for (const [at, person] of [earlier, later].entries()) {
    results.push(callTool(await gateway.connect("legacy", person), "mcp__up__wait"));
    await eventually(() => upstream.calls()[at]);
  }

  for (const id of ["roots", "elicitation"]) {
    upstream.calls()[1].send({ id, ...QUESTIONS[id].request });
    const answer = await eventually(() => upstream.received.find((message) => message.id === id));
    expect(answer.result).toEqual(QUESTIONS[id].answer);
  }
  expect([earlier.asked.length, later.asked.length]).toEqual([0, 2]);
  for (const { id, send } of upstream.calls()) send({ id, result: { content: [] } });
  await Promise.all(results);
});

test("a required argument that has a default may be left out, and the server gets the arguments as they were", async () => {
  const inputSchema = { type: "object", properties: { scale: { default: "css" } }, required: ["scale"] };
  const upstream = await rawUpstream({ tools: [tool("screenshot", { inputSchema })] });
  const gateway = await relayTo(upstream);
  expect(textOf(await gateway.run("tools.call", { name: "mcp__up__screenshot", arguments: {} }))).toBe("screenshot");
  expect(upstream.calls()[0].params.arguments).toEqual({});
});
