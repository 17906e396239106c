import { once } from "node:events";
import { serve } from "@hono/node-server";
import { ERAS, textOf } from "@postern/testkit/clients";
import { rawClient, rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { Hono } from "hono";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../dist/index.js";
import { databaseOf } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { heldTool } from "../support/held-tool.js";

async function mountInHono(gateway) {
  const app = new Hono().get("/", (context) => context.text("host")).mount("/gateway", gateway.fetch);
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("mounted in a Hono app, the gateway guards its own routes and leaves the host's alone", async () => {
  const gateway = await startGateway();
  const url = await mountInHono(gateway);
  const authorization = `Bearer ${await gateway.key()}`;
  expect(await (await fetch(url)).text()).toBe("host");
  expect((await fetch(`${url}/gateway/mcp/tools/list`, { headers: { authorization } })).status).toBe(200);
  for (const path of ["/gateway/mcp", "/gateway/mcp/tools/list"]) {
    expect((await fetch(url + path)).status).toBe(401);
    expect((await fetch(url + path, { headers: { authorization, origin: "http://other.test" } })).status).toBe(403);
  }
});

test.each(ERAS)("mounted in a Hono app, it streams to a %s client as things happen", async (era) => {
  const held = heldTool();
  const gateway = await startGateway({ tools: [held.tool] });
  const client = await rawClient(era, `${await mountInHono(gateway)}/gateway/mcp`, await gateway.key({ name: "ide" }));
  const listening = await client.listen();
  const opening = client.open(requestOf(era, 7, "tools/call", { name: "held", _meta: { progressToken: "p" } }));
  const { context, finish } = await held.begun();

  context.progress(1);
  const call = await opening;
  await expect.poll(() => call.messages).toMatchObject([{ params: { progressToken: "p", progress: 1 } }]);
  finish("héllo");
  expect(textOf((await call.ended).result)).toBe("héllo");
  await gateway.run("keys.revoke", { name: "ide" });
  expect((await listening.ended).status).toBe(200);
});

test("mounted in a Hono app, it cancels the call of a modern client that hangs up", async () => {
  const held = heldTool();
  const gateway = await startGateway({ tools: [held.tool], config: { limits: { keep_alive: "10ms" } } });
  const client = await rawClient("modern", `${await mountInHono(gateway)}/gateway/mcp`, await gateway.key());
  const call = await client.open(requestOf("modern", 1, "tools/call", { name: "held" }));
  const { context } = await held.begun();
  call.hangUp();
  await expect.poll(() => context.signal.aborted).toBe(true);
});

test("two gateways in one process share no keys, tools or events, and close apart", async () => {
  const [one, other] = [await startGateway({ tools: [heldTool("only_one").tool] }), await startGateway()];
  const key = await one.key();
  expect((await other.rest(key, "GET", "/mcp/tools/list")).status).toBe(401);
  expect((await one.rest(key, "GET", "/mcp/tools/list")).text).toContain("only_one");
  expect(await one.events({ category: "auth" })).toEqual([]);
  const client = await rawClientOf(other, "legacy");
  await one.close();
  expect(await client.names()).toEqual(["app_version"]);
});

test("a second gateway on one home is refused, and leaves the first unharmed", async () => {
  const first = await startGateway();
  await expect(createGateway({ home: first.home })).rejects.toThrow(`Another gateway is using ${first.home}`);
  expect((await (await rawClientOf(first)).call("app_version")).result).toBeDefined();
});

test("a home from a newer version is refused, and left free for one that can read it", async () => {
  const { home, close } = await startGateway();
  await close();
  const { exec } = await databaseOf(home);
  await exec("UPDATE schema_versions SET version = version + 1");
  await expect(startGateway({ home })).rejects.toThrow("newer Postern");
  await exec("UPDATE schema_versions SET version = version - 1");
  await startGateway({ home });
});

test("run gives what the REST route would, and throws errors with codes", async () => {
  const gateway = await startGateway();
  const admin = await gateway.key({ scopes: ["admin"] });
  expect(await gateway.run("tools.list")).toEqual((await gateway.rest(admin, "GET", "/api/v1/tools")).json);
  expect(await gateway.run("tools.call", { name: "app_version", arguments: {} })).toEqual(
    (await gateway.rest(admin, "POST", "/mcp/tools/call", { name: "app_version" })).json,
  );
  await expect(gateway.run("key.list")).rejects.toThrow('Did you mean "keys.list"?');
  await expect(gateway.run("keys.revoke", {})).rejects.toMatchObject({ code: "invalid_input" });
  await expect(gateway.run("keys.revoke", { name: "nobody" })).rejects.toMatchObject({ code: "not_found" });
});
