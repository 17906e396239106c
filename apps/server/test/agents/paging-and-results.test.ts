import { calling, inRounds } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { agentGateway } from "../support/agents.js";

test("search results and messages are paged by a cursor that later messages do not shift", async () => {
  const gateway = await agentGateway(() => "a needle");
  const say = () => gateway.chat("the needle", { conversation_id: "talk" });
  for (let turn = 0; turn < 3; turn++) await say();
  for (const [operation, input, idsOf] of [
    ["sessions.search", { query: "needle" }, ({ results }) => results.map(({ message_id }) => message_id)],
    ["sessions.messages", { conversation_id: "talk" }, ({ messages }) => messages.map(({ id }) => id).reverse()],
  ]) {
    const [all, paged] = [idsOf(await gateway.run(operation, input)), []];
    for (let page = { has_more: true }; page.has_more; await say()) {
      page = await gateway.run(operation, { ...input, limit: 4, before: page.next_before });
      paged.push(...idsOf(page));
    }
    expect(paged).toEqual(all);
  }

  const read = (page) => gateway.run("sessions.messages", { conversation_id: "talk", ...page });
  const { messages } = await read({});
  expect(await read({ after: messages[0].id, limit: 2 })).toMatchObject({
    messages: messages.slice(1, 3),
    has_more: true,
  });
  expect(await read({ after: messages.at(-2).id })).toMatchObject({ messages: messages.slice(-1), has_more: false });
});

test("the model sees structuredContent beside a caption or a link, once, and within its limit", async () => {
  const caption = { type: "text", text: "Found one." };
  const results = [
    { content: [caption], structuredContent: { total: 7 } },
    { content: [{ type: "resource_link", uri: "file:///a", name: "a" }], structuredContent: { total: 7 } },
    { content: [caption, { type: "text", text: '{ "total": 7 }' }], structuredContent: { total: 7 } },
    { content: [caption], structuredContent: { rows: "x".repeat(50_000) } },
  ];
  const input = z.object({ at: z.int() });
  const find = defineTool({
    name: "find",
    description: "Finds.",
    input,
    effects: "read",
    handler: ({ at }) => results[at],
  });
  const gateway = await agentGateway(inRounds(...results.map((_, at) => calling("find", { at })), "Done"), {
    tools: [find],
  });
  await gateway.chat("Find");
  expect(gateway.model.requests.at(-1).results).toEqual([
    'Found one.\n{"total":7}',
    '[resource_link: file:///a]\n{"total":7}',
    'Found one.\n{ "total": 7 }',
    expect.stringContaining("Too large to send"),
  ]);
});
