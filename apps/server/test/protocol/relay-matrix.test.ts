import { callTool, ERAS, textOf } from "@postern/testkit/clients";
import { attentive, QUESTIONS } from "@postern/testkit/questions";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { stockUpstream, UPSTREAM_KINDS } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { eventually, relayTo } from "../support/relay.js";

const CELLS = UPSTREAM_KINDS.flatMap((kind) => ERAS.map((era) => [era, ...kind]));

test.each(CELLS)(
  "progress and cancellation pass between a %s client and a %s upstream over %s",
  async (era, eras, transport) => {
    const upstream = await stockUpstream(eras, transport);
    const gateway = await relayTo(upstream);
    // Two clients that number their requests alike, so that neither's ids can be the upstream's.
    const [kept, dropped] = await Promise.all(
      ["kept", "dropped"].map(async (tag) => {
        const [progress, abort] = [[], new AbortController()];
        const options = { onprogress: (event) => progress.push(event), signal: abort.signal };
        const result = callTool(await gateway.connect(era), "mcp__up__hold", { tag }, options);
        await expect.poll(() => progress).toEqual([{ progress: 1, total: 2, message: tag }]);
        return { result, abort };
      }),
    );

    dropped.abort.abort();
    await expect(dropped.result).rejects.toThrow();
    await expect.poll(() => upstream.held.dropped.signal.aborted).toBe(true);
    expect(upstream.held.kept.signal.aborted).toBe(false);
    upstream.held.kept.release();
    expect(textOf(await kept.result)).toBe("kept");
    const statuses = async () => (await gateway.events({ category: "tool_call" })).map(({ status }) => status).sort();
    await expect.poll(statuses).toEqual(["cancelled", "ok"]);
  },
);

test.each(CELLS)("a %s client answers the questions of a %s upstream over %s", async (era, eras, transport) => {
  const upstream = await stockUpstream(eras, transport);
  const gateway = await relayTo(upstream);
  const person = attentive();
  const [client, unable] = [await gateway.connect(era, person), await gateway.connect(era)];

  expect(textOf(await callTool(client, "mcp__up__era"))).toBe({ 2025: "legacy", 2026: "modern", both: era }[eras]);
  for (const [kind, { request, answer }] of Object.entries(QUESTIONS)) {
    expect(JSON.parse(textOf(await callTool(client, "mcp__up__ask", { kind })))).toEqual(answer);
    expect(person.asked.splice(0)).toMatchObject([request]);
  }
  if (eras === "2025") expect(upstream.runs).toEqual(["era", "ask", "ask", "ask"]);

  for (const kind of Object.keys(QUESTIONS)) {
    const call = callTool(unable, "mcp__up__ask", { kind });
    if (era === "modern")
      await expect(call).rejects.toMatchObject({ code: -32021, data: { requiredCapabilities: { [kind]: {} } } });
    else expect(await call.then(textOf, String)).toMatch(new RegExp(`capabilit.*${kind}|${kind}.*capabilit`));
  }
});

test("a both-era upstream without sessions is called in 2026 for a 2025 client that can be asked", async () => {
  const upstream = await stockUpstream("both", "http", { stateless: true });
  const gateway = await relayTo(upstream);
  const [able, plain] = [await gateway.connect("legacy", attentive()), await gateway.connect("legacy")];

  expect(textOf(await callTool(able, "mcp__up__era"))).toBe("modern");
  expect(textOf(await callTool(able, "mcp__up__ask", { kind: "elicitation" }))).toContain("Ada");
  expect(textOf(await callTool(plain, "mcp__up__era"))).toBe("legacy");

  const abort = new AbortController();
  callTool(plain, "mcp__up__hold", { tag: "a" }, { signal: abort.signal }).catch(() => {});
  const { signal } = await eventually(() => upstream.held.a);
  abort.abort();
  await expect.poll(() => signal.aborted).toBe(true);
});

test("a both-era upstream whose 2025 connection fails for a while is called in 2026 only meanwhile", async () => {
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, serverInfo: { name: "both", version: "1" } };
  let failing = false;
  const upstream = await rawUpstream({
    era: "modern",
    tools: [tool("era")],
    capabilities: { tools: {} },
    methods: {
      initialize: (_, { socket }) => (failing ? void socket.destroy() : hello),
      "tools/call": ({ _meta }) => said(_meta?.["io.modelcontextprotocol/protocolVersion"] ? "modern" : "legacy"),
    },
  });
  const client = await (await relayTo(upstream)).connect("legacy");
  const era = async () => textOf(await callTool(client, "mcp__up__era"));

  expect(await era()).toBe("legacy");
  failing = true;
  upstream.sockets[1].destroy();
  await expect.poll(era).toBe("modern");
  failing = false;
  await expect.poll(era).toBe("legacy");
});
