import { ERAS, textOf } from "@postern/testkit/clients";
import { lacksPostgres } from "@postern/testkit/postgres";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { describe, expect, test } from "vitest";
import { heldAs } from "../support/gated.js";
import { heldTool } from "../support/held-tool.js";
import { startReplicas } from "../support/replicas.js";
import { times } from "../support/toolkit.js";

const UP = { id: "up" };
const pendingAt = async (replica) => (await replica.run("approvals.list", {})).approvals;

/** A first sight is stored in the background, and an acceptance waits for that. */
const pinsStored = (...replicas) => Promise.all(replicas.map((replica) => replica.run("servers.accept", UP)));

describe.skipIf(lacksPostgres)("among replicas", () => {
  test("an update to a group or a key, and an overlap, hold on the other at once, whose client is told", async () => {
    const { a, b } = await startReplicas();
    await a.run("groups.create", { name: "support", scopes: ["tools:call"], tools: ["look"] });
    const { key } = await a.run("keys.create", { name: "ann", groups: ["support"] });
    const client = await b.client("legacy", key);
    const stream = await client.listen();
    await a.run("groups.update", { name: "support", add_tools: ["send"] });
    await expect.poll(() => JSON.stringify(stream.messages)).toContain("tools/list_changed");
    await a.run("keys.rotate", { name: "ann", overlap: "1h" });
    for (const [operation, name] of [
      ["groups.update", "support"],
      ["keys.update", "ann"],
    ]) {
      await a.run(operation, { name, add_tools: ["!send"] });
      expect(await client.names()).toEqual(["look"]);
      await a.run(operation, { name, remove_tools: ["!send"] });
      expect(await client.names()).toEqual(["look", "send"]);
    }
  });

  test("a key works on the other at once, and once revoked or rotated fails there at once", async () => {
    const { a, b } = await startReplicas();
    await times(10, async (n) => {
      const [here, there, name] = n % 2 ? [a, b, `odd-${n}`] : [b, a, `even-${n}`];
      const statusOf = async (key) => (await there.post(key, "look")).status;
      const first = await here.key({ name });
      expect(await statusOf(first)).toBe(200);
      const { key: second } = await here.run("keys.rotate", { name });
      expect([await statusOf(first), await statusOf(second)]).toEqual([401, 200]);
      await here.run("keys.revoke", { name });
      expect(await statusOf(second)).toBe(401);
    });
    const twins = await Promise.allSettled([a, b].map((replica) => replica.key({ name: "twin" })));
    expect(twins.flatMap(({ reason }) => reason?.code ?? [])).toEqual(["conflict"]);
    for (const replica of [a, b]) expect(await replica.events({ name: "look", status: "ok" })).toHaveLength(20);
  });

  test("a revoked key's calls and streams on the other end", async () => {
    const held = heldTool();
    const { a, b } = await startReplicas({ tools: [held.tool] });
    for (const [index, era] of ERAS.entries()) {
      const client = await b.client(era, await a.key({ name: era }));
      const [stream, call] = [await client.listen(), client.call("held")];
      const { context } = await held.begun(index);
      await a.run("keys.revoke", { name: era });
      await stream.ended;
      expect((await call).error.message).toContain("no longer works");
      expect(context.signal.aborted).toBe(true);
    }
  });

  test("an approval or a denial made on one ends the wait of a call held on the other", async () => {
    const { a, b, runs } = await startReplicas({ limits: { approval_wait: "45s" } });
    const key = await a.key();
    for (const [decision, said] of Object.entries({ approve: "wipe ran", deny: "was denied" })) {
      const call = b.say(key, "wipe", { decision });
      await expect.poll(() => pendingAt(a)).toHaveLength(1);
      await a.run(`approvals.${decision}`, { id: (await pendingAt(a))[0].id });
      expect(await call).toContain(said);
    }
    expect(await a.say(key, "wipe", { decision: "deny" })).toContain("was denied");
    expect(runs).toEqual([{ decision: "approve" }]);
  });

  test("a call that is made on both has one approval, which is spent once", async () => {
    const { a, b, runs } = await startReplicas();
    const key = await a.key();
    await times(5, async (n) => {
      const onBoth = () => times(4, async (at) => (await [a, b][at % 2].post(key, "wipe", { n })).json);
      const ids = [...new Set((await onBoth()).map(heldAs))];
      expect(ids).toHaveLength(1);
      await [a, b][n % 2].run("approvals.approve", { id: ids[0] });
      expect((await onBoth()).filter((result) => textOf(result) === "wipe ran")).toHaveLength(1);
    });
    expect(runs.map(({ n }) => n).sort()).toEqual([0, 1, 2, 3, 4]);
  });

  test("a rule, and a mark of untrusted context, hold on the next call to the other", async () => {
    const { a, b } = await startReplicas();
    const key = await a.key({ name: "bot" });
    const { id } = await a.run("rules.add", { caller: "bot", tools: ["wipe"] });
    expect(await b.say(key, "wipe")).toBe("wipe ran");
    await b.run("rules.remove", { id });
    expect(await a.say(key, "wipe")).toContain("needs approval");

    await times(5, async () => {
      const wary = await a.key({ approval: "tainted" });
      expect(await b.say(wary, "send")).toBe("send ran");
      await a.say(wary, "fetch");
      expect(await b.say(wary, "send")).toContain("last from fetch");
    });
  });

  test("an emergency stop cancels and refuses calls on the other, until either resumes", async () => {
    const held = heldTool();
    const { a, b, start } = await startReplicas({ tools: [held.tool] });
    const key = await a.key();
    const call = b.say(key, "held");
    await held.begun();
    await a.run("panic", {});
    expect(await b.say(key, "look")).toContain("emergency stop");
    expect(await call).toContain("An emergency stop cancelled the call");
    const late = await start();
    expect(await late.say(key, "look")).toContain("emergency stop");
    await b.run("resume", {});
    for (const replica of [a, b, late]) expect(await replica.say(key, "look")).toBe("look ran");
  });

  test("the first sight of a server pins it for all, and a change shown on one is accepted on the other", async () => {
    const upstream = await rawUpstream({ tools: [tool("old")] });
    const { a, b, start } = await startReplicas({ config: { tools: { up: upstream.settings } } });
    const key = await a.key();
    const heldBack = async (replica) => String((await replica.run("servers.show", UP)).problems);
    const add = async (name) => {
      upstream.tools = [...upstream.tools, tool(name)];
      upstream.send({ method: "notifications/tools/list_changed" });
      for (const replica of [a, b]) await expect.poll(() => heldBack(replica)).toContain(name);
    };
    await pinsStored(a, b);
    await add("second");
    const late = await start();
    expect(await late.say(key, "mcp__up__second")).toContain("postern servers accept up");

    expect(await a.run("servers.diff", UP)).toMatchObject([{ tool: "second" }]);
    await add("third");
    await expect(b.run("servers.accept", UP)).rejects.toThrow("has changed again");
    await a.run("servers.diff", UP);
    await b.run("servers.accept", UP);
    expect(await a.say(key, "mcp__up__third")).toBe("third");
    expect(await late.say(key, "mcp__up__second")).toBe("second");
  });

  test("while their files give a server differently, both hold it to the one pin", async () => {
    const [before, after] = [await rawUpstream({ tools: [tool("one")] }), await rawUpstream({ tools: [tool("two")] })];
    const { a, b, query } = await startReplicas({ config: { tools: { up: before.settings } } });
    const key = await a.key();
    await pinsStored(a, b);
    a.config.tools.up = after.settings;
    await a.run("reload", {});
    await a.ready();
    expect(await a.say(key, "mcp__up__two")).toContain("postern servers accept up");
    await a.run("servers.diff", UP);
    await a.run("servers.accept", UP);
    expect([await a.say(key, "mcp__up__two"), await b.say(key, "mcp__up__one")]).toEqual(["two", "one"]);

    for (const [upstream, replica] of [
      [before, b],
      [after, a],
    ]) {
      upstream.tools = [...upstream.tools, tool("added")];
      upstream.send({ method: "notifications/tools/list_changed" });
      await expect.poll(() => replica.run("servers.diff", UP)).toMatchObject([{ tool: "added" }]);
    }
    b.config.tools.up = after.settings;
    await b.run("reload", {});
    await b.ready();
    expect(await b.say(key, "mcp__up__two")).toBe("two");
    expect(await b.say(key, "mcp__up__added")).toContain("postern servers accept up");
    expect(await query("select 1 from tool_pins")).toHaveLength(1);
  });
});
