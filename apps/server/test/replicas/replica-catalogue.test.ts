import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { lacksPostgres } from "@postern/testkit/postgres";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { describe, expect, test } from "vitest";
import { putFiles } from "../support/management.js";
import { agentReplicas, startReplicas } from "../support/replicas.js";
import { times } from "../support/toolkit.js";

const UP = { id: "up" };

describe.skipIf(lacksPostgres)("among replicas", () => {
  test("a server is added, changed, restarted and removed for both, each with a child of its own", async () => {
    const upstream = await rawUpstream({ tools: [tool("one"), tool("two")] });
    const { a, b } = await startReplicas();
    const key = await a.key();
    const children = () => upstream.sockets.map(({ destroyed }) => !destroyed);
    await a.run("servers.add", { name: "up", ...upstream.settings });
    expect(await b.say(key, "mcp__up__one")).toBe("one");
    expect(children()).toEqual([true, true]);

    await Promise.all([
      a.run("tools.disable", { name: "mcp__up__one" }),
      b.run("servers.update", { ...UP, name: "Up" }),
    ]);
    expect((await b.post(key, "mcp__up__one")).status).toBe(404);
    expect(await a.run("servers.show", UP)).toMatchObject({ name: "Up" });

    await b.run("servers.reconnect", UP);
    await expect.poll(children).toEqual([false, false, true, true]);
    expect(await a.say(key, "mcp__up__two")).toBe("two");
    await b.run("servers.remove", UP);
    expect((await a.post(key, "mcp__up__two")).status).toBe(404);
    await expect.poll(children).not.toContain(true);
  });

  test("a toolkit's tool takes its provider's latest secret on the other, and its uses add up", async () => {
    const api = await serveHttp((_, response) => sendJson(response, {}));
    const { a, b } = await startReplicas();
    const key = await a.key();
    await a.run("credentials.create", { name: "cred", type: "bearer", hosts: ["127.0.0.1"], value: "first-token" });
    await b.run("toolkits.create", { name: "kit" });
    const backend = { function_name: api.url, credential_provider_name: "cred" };
    const { id } = await a.run("tools.register", { name: "ask", toolkit_id: "kit", ...backend });
    await b.say(key, "ask");
    await a.run("credentials.update", { name: "cred", value: "second-token" });
    await b.say(key, "ask");
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer first-token",
      "Bearer second-token",
    ]);

    await times(20, (n) => [a, b][n % 2].say(key, "ask"));
    for (const replica of [a, b]) expect(await replica.run("tools.show", { id })).toMatchObject({ usage_count: 22 });
    await b.run("tools.delete", { id });
    expect((await a.post(key, "ask")).status).toBe(404);
    await a.run("credentials.delete", { name: "cred" });
    expect(await b.run("credentials.list", {})).toEqual([]);
  });

  test("a virtual server is served by the other as it now is, and its sessions are its own", async () => {
    const { a, b } = await startReplicas();
    const key = await a.key();
    await a.run("virtual-servers.create", { name: "few", tools: ["look"] });
    const client = await b.client("legacy", key, "/servers/few/mcp");
    expect(await client.names()).toEqual(["look"]);
    const stream = await client.listen();
    await a.run("virtual-servers.update", { name: "few", tools: ["send"] });
    expect(textOf((await client.call("send")).result)).toBe("send ran");
    await expect.poll(() => JSON.stringify(stream.messages)).toContain("tools/list_changed");

    const elsewhere = { method: "DELETE", headers: { "mcp-session-id": client.session } };
    expect((await (await a.client("legacy", key)).http(elsewhere)).status).toBe(404);
    await a.run("virtual-servers.delete", { name: "few" });
    expect((await client.call("send")).status).toBe(404);
    await stream.ended;
  });

  test("a reload reaches every replica, and doctor says which one differs", async () => {
    const { a, b, start, newHome } = await agentReplicas(() => "");
    const key = await a.key();
    const findings = async () => (await a.run("doctor", {})).filter(({ check }) => check === "replicas");
    expect(await findings()).toMatchObject([{ status: "ok", detail: "1 more on this database." }]);

    b.config.disabled_tools = ["look"];
    expect((await a.run("reload", {})).warnings).toEqual([]);
    expect([(await a.post(key, "look")).status, (await b.post(key, "look")).status]).toEqual([200, 404]);
    b.config.nonsense = true;
    expect((await a.run("reload", {})).warnings).toEqual([expect.stringMatching(/keeps its configuration.*nonsense/s)]);

    await start({ home: newHome({ shared: false }) });
    putFiles(b.home, { "skills/tidy.md": "---\nname: tidy\ndescription: Tidies.\n---\nTidy up.\n" });
    expect((await findings()).map(({ status, detail }) => `${status}: ${detail.slice(21)}`).sort()).toEqual([
      "warning: has another configuration.",
      expect.stringContaining("warning: has other skills"),
    ]);
  });

  test("a replica with another secret key, or none, does not start", async () => {
    const { start, newHome } = await startReplicas();
    const home = newHome();
    writeFileSync(join(home, "secret.key"), "0".repeat(64));
    await expect(start({ home })).rejects.toThrow(/is not the key.*Copy the file from another replica/);
    await expect(start({ home: tempFolder() })).rejects.toThrow(/is missing.*Copy the file from another replica/);
  });
});
