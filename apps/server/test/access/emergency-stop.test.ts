import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { NOTE, stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { gatedGateway, heldAs } from "../support/gated.js";
import { heldTool } from "../support/held-tool.js";

test.each(ERAS)("panic cancels a %s client's calls in flight, and refuses new ones until resumed", async (era) => {
  const [upstream, own] = [await stockUpstream("both", "http"), heldTool()];
  const gateway = await gatedGateway({
    tools: [own.tool],
    config: { tools: { up: { ...upstream.settings, prefix: "" } } },
  });
  const client = await connectClient(era, `${gateway.url}/mcp`, await gateway.key());
  const calls = [callTool(client, "held"), callTool(client, "hold", { tag: "a" })];
  const { context } = await own.begun();
  await expect.poll(() => upstream.held.a).toBeDefined();

  await gateway.run("panic", {});
  for (const call of calls) expect(textOf(await call)).toContain("An emergency stop cancelled the call");
  await expect.poll(() => [context.signal.aborted, upstream.held.a.signal.aborted]).toEqual([true, true]);
  expect(textOf(await callTool(client, "era"))).toContain("postern resume");
  expect(textOf(await gateway.run("tools.call", { name: "era" }))).toContain("postern resume");
  await expect(client.readResource({ uri: NOTE })).rejects.toThrow("emergency stop");
  await expect(client.getPrompt({ name: "note" })).rejects.toThrow("emergency stop");
  expect(upstream.runs).toEqual(["hold"]);

  await gateway.run("resume", {});
  expect(textOf(await callTool(client, "era"))).toBe(era);
});

test("panic ends a held call, saying that nothing ran, and no approval or rule gets past it", async () => {
  const { call, run, waiting, approve, runs } = await gatedGateway({ patient: true });
  const held = call("wipe");
  const id = await waiting();
  await run("panic", {});
  expect(textOf(await held)).toContain("nothing was run");

  await approve(id);
  const rule = await run("rules.add", { caller: "*", tools: ["*"] });
  expect([textOf(await call("wipe")), runs]).toEqual([expect.stringContaining("emergency stop"), []]);
  await run("rules.remove", { id: rule.id });
  await run("resume", {});
  expect(textOf(await call("wipe"))).toBe("wipe ran");
});

test("the stop is an admin's, survives a restart, is audited, and leaves administration working", async () => {
  const first = await gatedGateway();
  const admin = await first.key({ name: "ada", scopes: ["admin"] });
  const lesser = await first.key({ scopes: ["tools:call", "tools:write", "approvals:write"] });
  expect((await first.rest(lesser, "POST", "/api/v1/panic")).status).toBe(403);
  await first.rest(admin, "POST", "/api/v1/panic", { reason: "A leak" });

  const second = await first.restart();
  const wipe = async ({ rest }) => (await rest(lesser, "POST", "/mcp/tools/call", { name: "wipe" })).json;
  expect((await second.rest(lesser, "POST", "/api/v1/resume")).status).toBe(403);
  expect((await second.rest(admin, "GET", "/api/v1/panic")).json).toMatchObject({
    stopped: true,
    by: "ada",
    reason: "A leak",
  });
  expect([textOf(await wipe(second)), await second.pending()]).toEqual([expect.stringContaining("emergency stop"), []]);
  expect((await second.rest(admin, "DELETE", "/api/v1/keys/bot")).status).toBe(200);
  expect((await second.rest(admin, "POST", "/api/v1/resume")).json.stopped).toBe(false);

  const third = await second.restart();
  expect(heldAs(await wipe(third))).toBeDefined();
  expect((await third.events({ actor: "ada", status: "ok" })).map(({ name }) => name)).toEqual([
    "panic",
    "keys.revoke",
    "resume",
  ]);
});
