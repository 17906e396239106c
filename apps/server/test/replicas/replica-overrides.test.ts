import { lacksPostgres } from "@postern/testkit/postgres";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { describe, expect, test } from "vitest";
import { startReplicas } from "../support/replicas.js";

describe.skipIf(lacksPostgres)("among replicas", () => {
  test("an override and a switch that are set at one hold at once at the other", async () => {
    const methods = { "tools/call": ({ arguments: args }) => (args.hang ? undefined : said(JSON.stringify(args))) };
    const upstream = await rawUpstream({ tools: [tool("search")], methods });
    const { a, b } = await startReplicas({ config: { tools: { up: { ...upstream.settings, isolation: "shared" } } } });
    const key = await a.key();

    await a.run("overrides.set", { tool: "mcp__up__search", name: "find", fixed: { owner: "acme" } });
    expect(await b.say(key, "find")).toBe('{"owner":"acme"}');
    await b.run("overrides.set", { tool: "find", name: "seek" });
    expect(await a.say(await b.key({ name: "limited", tools: ["*", "!find"] }), "seek")).toContain("not found");

    const running = b.say(key, "seek", { hang: true });
    await expect.poll(upstream.calls).toHaveLength(2);
    await a.run("servers.disable", { id: "up" });
    expect(await running).toContain("switched the server off");
    await expect.poll(() => upstream.sockets.map(({ destroyed }) => destroyed)).toEqual([true, true]);
    await b.run("servers.enable", { id: "up" });
    expect(await a.say(key, "seek")).toBe('{"owner":"acme"}');
  });
});
