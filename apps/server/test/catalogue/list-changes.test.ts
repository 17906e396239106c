import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { attentive } from "@postern/testkit/questions";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { NOTE, stockUpstream, UPSTREAM_KINDS } from "@postern/testkit/stock-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { relayTo, subscribe } from "../support/relay.js";

const MARKED_NOTE = `mcp.up+${NOTE}`;
const LISTS = ["tools", "prompts", "resources"];
const changed = (list) => `notifications/${list}/list_changed`;
const methodsOf = (messages) => messages.map(({ method }) => method);
const updatesOf = ({ heard }) =>
  heard.filter(({ method }) => method === "notifications/resources/updated").map(({ params }) => params.uri);

test.each(UPSTREAM_KINDS)(
  "list changes and updates of a %s upstream over %s reach both eras, also after a crash and a reconnect",
  async (eras, transport) => {
    const upstream = await stockUpstream(eras, transport);
    const gateway = await relayTo(upstream, { pin: "off" });
    const people = ERAS.map(() => attentive());
    const clients = await Promise.all(ERAS.map((era, index) => gateway.connect(era, people[index])));
    await Promise.all(clients.map((client) => subscribe(client, MARKED_NOTE)));

    const upsets = {
      start() {},
      crash: upstream.crash,
      reconnect: () => gateway.run("servers.reconnect", { id: "up" }),
    };
    for (const [name, upset] of Object.entries(upsets)) {
      await upset();
      // An update is not queued, so they go on until one finds the subscription in place.
      const uri = () => {
        upstream.touch();
        return people.map((person) => updatesOf(person)[0]);
      };
      for (const { heard } of people) heard.length = 0;
      await expect.poll(uri).toEqual([MARKED_NOTE, MARKED_NOTE]);

      for (const { heard } of people) heard.length = 0;
      upstream.extend(name);
      for (const [index, client] of clients.entries()) {
        await expect.poll(() => methodsOf(people[index].heard)).toEqual(expect.arrayContaining(LISTS.map(changed)));
        const listed = async () =>
          [
            (await client.listTools()).tools,
            (await client.listPrompts()).prompts,
            (await client.listResources()).resources,
          ].map((items) => items.at(-1).name);
        await expect.poll(listed).toEqual([`mcp__up__${name}`, `mcp__up__${name}`, name]);
      }
    }
  },
);

test("a shared stdio server's 2025 process adds to its lists while it runs, and takes nothing from them", async () => {
  const upstream = await stockUpstream("both", "stdio");
  const gateway = await relayTo(upstream, { pin: "off", prefix: "", isolation: "shared" });
  const [legacy, modern] = [await gateway.connect("legacy"), await gateway.connect("modern")];
  const names = async () => (await gateway.request("tools/list")).result.tools.map(({ name }) => name);
  expect(textOf(await callTool(legacy, "era"))).toBe("legacy");
  upstream.diverge("legacy", "extra");
  await expect.poll(names).toContain("extra");
  for (const name of ["extra", "note"]) expect(textOf(await callTool(modern, name))).toBe(name);
  expect(textOf(await callTool(legacy, "extra"))).toBe("extra");
  upstream.crash();
  await expect.poll(names).not.toContain("extra");
});

test("watchers of one resource share a subscription, which ends when the last has gone", async () => {
  const upstream = await rawUpstream({
    tools: [tool("echo")],
    capabilities: { tools: {}, resources: { subscribe: true } },
    methods: { "resources/subscribe": () => ({}), "resources/unsubscribe": () => ({}) },
  });
  const gateway = await relayTo(upstream);
  // Two clients that both take questions would have a connection each.
  const [leaving, staying] = [attentive(), attentive()];
  staying.capabilities = {};
  staying.prepare = (client) => {
    client.fallbackNotificationHandler = async (notification) => void staying.heard.push(notification);
  };
  const first = await gateway.connect("legacy", leaving);
  const leave = await subscribe(first, MARKED_NOTE);
  const leaveLast = await subscribe(await gateway.connect("modern", staying), MARKED_NOTE);
  const seen = () => methodsOf(upstream.received).filter((method) => method.endsWith("subscribe"));

  await leave();
  for (const uri of [`${NOTE}-not`, `${NOTE}/part`])
    upstream.send({ method: "notifications/resources/updated", params: { uri } });
  await expect.poll(() => updatesOf(staying)).toEqual([`${MARKED_NOTE}/part`]);
  await callTool(first, "mcp__up__echo");
  expect([updatesOf(leaving), seen()]).toEqual([[], ["resources/subscribe"]]);
  await leaveLast();
  await expect.poll(seen).toEqual(["resources/subscribe", "resources/unsubscribe"]);
});

test("endless list changes are coalesced, and told only to clients that can see that upstream", async () => {
  const [noisy, quiet] = [await rawUpstream({ tools: [tool("t0")] }), await rawUpstream({ tools: [tool("calm")] })];
  const gateway = await startGateway({
    config: { tools: { noisy: { ...noisy.settings, pin: "off" }, quiet: quiet.settings } },
  });
  const listen = async (era, tools) => {
    const person = attentive();
    const client = await connectClient(era, `${gateway.url}/mcp`, await gateway.key({ tools }), person);
    await subscribe(client);
    return { client, notices: () => methodsOf(person.heard).filter((method) => method === changed("tools")).length };
  };
  const seeing = await Promise.all(ERAS.map((era) => listen(era, ["mcp__noisy__*"])));
  const blind = await Promise.all(ERAS.map((era) => listen(era, ["app_version"])));

  for (let count = 1; count <= 2000; count++) {
    noisy.tools = [tool(`t${count}`)];
    noisy.send({ method: changed("tools") });
    if (count % 10 === 0) await new Promise(setImmediate);
  }
  for (const { client, notices } of seeing) {
    await expect
      .poll(async () => (await client.listTools()).tools.map(({ name }) => name))
      .toEqual(["mcp__noisy__t2000"]);
    await expect.poll(notices).toBeGreaterThan(0);
    expect(notices()).toBeLessThan(30);
    expect(textOf(await callTool(client, "mcp__noisy__t2000"))).toBe("t2000");
  }
  expect(methodsOf(noisy.received).filter((method) => method === "tools/list").length).toBeLessThan(30);
  expect(methodsOf(quiet.received).filter((method) => method === "tools/list")).toHaveLength(1);
  expect(blind.map(({ notices }) => notices())).toEqual([0, 0]);
});

test("a subscription outlives an upstream that dies while it is being made again after a reconnect", async () => {
  let subscribes = 0;
  const upstream = await rawUpstream({
    capabilities: { resources: { subscribe: true } },
    methods: { "resources/subscribe": (_, { socket }) => (++subscribes === 2 ? void socket.destroy() : {}) },
  });
  const gateway = await relayTo(upstream);
  await subscribe(await gateway.connect("legacy"), "mcp.up+note://a");
  await gateway.run("servers.reconnect", { id: "up" });
  await expect.poll(() => subscribes).toBe(3);
});
