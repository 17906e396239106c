import { connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { HELLO, rawClientOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const problemsOf = async (gateway, id) => (await gateway.run("servers.show", { id })).problems;

test("awkward names become distinct, safe and stable, and each reaches its own tool", async () => {
  const own = ["a.b", "a:b", "a b", "a_b", "a__b", "工具", `${"x".repeat(89)}1`, `${"x".repeat(89)}2`];
  const all = await rawUpstream({ tools: own.map((name) => tool(name)) });
  const gateway = await startGateway({ config: { tools: { up: all.settings } } });
  const client = await rawClientOf(gateway, "modern", { tools: ["mcp__up__*"] });

  const names = await client.names();
  expect(new Set(names).size).toBe(own.length);
  for (const [index, name] of names.entries()) {
    expect(name).toMatch(/^[\w-]{1,50}$/);
    expect(textOf((await client.call(name)).result)).toBe(own[index]);
    expect(textOf((await client.call(`mcp__up__${own[index]}`)).result)).toBe(own[index]);
  }
  const byFullName = await rawClientOf(gateway, "modern", { tools: ["mcp__up__a.b"] });
  expect(await byFullName.names()).toEqual([names[0]]);

  all.tools = all.tools.slice(1).reverse();
  await gateway.run("servers.reconnect", { id: "up" });
  expect(await client.names()).toEqual(names.slice(1).reverse());
});

test.each(["first", "second"])("two servers with one tool name, when the %s connects last", async (late) => {
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const server = async (id) => {
    const list = async () => {
      if (id === late) await held;
      return { tools: [tool("search")] };
    };
    return (await rawUpstream({ methods: { "tools/list": list, "tools/call": () => said(id) } })).settings;
  };
  const [first, second] = [await server("first"), await server("second")];
  const bare = { first: { ...first, prefix: "" }, second: { ...second, prefix: "" } };
  const gateways = await Promise.all(
    [{ first, second }, bare].map((tools) => startGateway({ config: { tools }, wait: false })),
  );
  for (const gateway of gateways) await expect.poll(async () => (await gateway.run("status")).connected).toBe(1);
  release();
  await Promise.all(gateways.map((gateway) => gateway.ready()));

  const [prefixed, plain] = await Promise.all(gateways.map((gateway) => rawClientOf(gateway)));
  expect(await prefixed.names()).toEqual(["app_version", "mcp__first__search", "mcp__second__search"]);
  for (const id of ["first", "second"]) expect(textOf((await prefixed.call(`mcp__${id}__search`)).result)).toBe(id);
  expect(await plain.names()).toEqual(["app_version", "search"]);
  expect(textOf((await plain.call("search")).result)).toBe("first");
  expect(await problemsOf(gateways[1], "second")).toEqual([expect.stringMatching(/"search".*"first"/)]);
});

test("a server without a prefix can't take the gateway's names or another server's", async () => {
  const bare = await rawUpstream({ tools: [tool("app_version"), tool("mcp__docs__more"), tool("own")] });
  const docs = await rawUpstream({ tools: [tool("read")] });
  const gateway = await startGateway({
    config: { tools: { bare: { ...bare.settings, prefix: "" }, docs: docs.settings } },
  });
  expect(await (await rawClientOf(gateway)).names()).toEqual(["app_version", "own", "mcp__docs__read"]);
  expect(await problemsOf(gateway, "bare")).toHaveLength(2);
});

test("every page of a list is read, and a cursor that repeats is reported", async () => {
  const paged = (next) =>
    rawUpstream({
      methods: { "tools/list": ({ cursor = "a" }) => ({ tools: [tool(cursor)], nextCursor: next[cursor] }) },
    });
  const [whole, looping] = [await paged({ a: "b", b: "c" }), await paged({ a: "b", b: "c", c: "b" })];
  const gateway = await startGateway({ config: { tools: { whole: whole.settings, looping: looping.settings } } });

  expect(await (await rawClientOf(gateway, "legacy", { tools: ["mcp__*"] })).names()).toEqual(
    ["whole", "looping"].flatMap((id) => ["a", "b", "c"].map((name) => `mcp__${id}__${name}`)),
  );
  expect(await problemsOf(gateway, "whole")).toEqual([]);
  expect(await problemsOf(gateway, "looping")).toEqual([expect.stringContaining("cursor repeats")]);
});

test("a malformed tool alone is left out, with the reason in its server's status", async () => {
  const marked = (property) => ({ inputSchema: { type: "object", properties: { region: property } } });
  const malformed = [
    [{ name: "no-schema" }, /no-schema.*inputSchema/],
    [tool("list-schema", { inputSchema: { type: "array" } }), /list-schema.*inputSchema\.type/],
    [tool("numeric", { description: 7 }), /numeric.*description/],
    [tool("spaced", marked({ type: "string", "x-mcp-header": "Two words" })), /spaced.*not a header name/],
    [tool("nested", marked({ type: "object", "x-mcp-header": "Region" })), /nested.*x-mcp-header/],
    [{ inputSchema: { type: "object" } }, /without a name/],
  ];
  const upstream = await rawUpstream({
    tools: [tool("before"), null, ...malformed.map(([item]) => item), tool("after")],
  });
  const gateway = await startGateway({ config: { tools: { up: upstream.settings } } });

  for (const era of ERAS) {
    const client = await connectClient(era, `${gateway.url}/mcp`, await gateway.key({ tools: ["mcp__*"] }));
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["mcp__up__before", "mcp__up__after"]);
  }
  const problems = await problemsOf(gateway, "up");
  expect(problems).toHaveLength(malformed.length);
  for (const [, reason] of malformed) expect(problems).toContainEqual(expect.stringMatching(reason));
});

test("instructions are merged under labels, for the servers that the key can see", async () => {
  const a = await rawUpstream({ tools: [tool("one")], instructions: "Ask nicely." });
  const b = await rawUpstream({ era: "modern", tools: [tool("two")], instructions: "Be brief." });
  const gateway = await startGateway({ config: { tools: { a: a.settings, b: b.settings } } });

  for (const [era, method] of [
    ["legacy", "initialize"],
    ["modern", "server/discover"],
  ]) {
    const seenWith = async (tools) =>
      (await (await rawClientOf(gateway, era, { tools })).request(method, HELLO)).result.instructions;
    expect(await seenWith(["*"])).toMatch(/^# Server "a".*\n\nAsk nicely\.\n\n# Server "b".*\n\nBe brief\.$/);
    expect(await seenWith(["mcp__b__two"])).toMatch(/^# Server "b".*\n\nBe brief\.$/);
    expect(await seenWith(["app_version"])).toBeUndefined();
  }
});

test.each(ERAS)("every URI that a %s client is shown is valid, and read from its own server", async (era) => {
  const server = async (id) => {
    const content = [
      { type: "resource_link", name: "link", uri: "file:///linked" },
      { type: "resource", resource: { uri: "note://embedded", text: "" } },
      { type: "resource_link", name: "web", uri: "https://example.com/page" },
    ];
    const upstream = await rawUpstream({
      capabilities: { tools: {}, resources: {} },
      tools: [tool("chart", { _meta: { ui: { resourceUri: "ui://chart/view" } } })],
      methods: {
        "resources/list": () => ({ resources: [{ name: "readme", uri: "file:///readme" }] }),
        "resources/templates/list": () => ({ resourceTemplates: [{ name: "row", uriTemplate: "db://rows/{id}" }] }),
        "resources/read": ({ uri }) => ({ contents: [{ uri, text: `${id} ${uri}` }] }),
        "tools/call": () => ({ content }),
      },
    });
    return upstream.settings;
  };
  const ids = ["my_docs", "my-docs"];
  const gateway = await startGateway({
    config: { tools: { [ids[0]]: await server(ids[0]), [ids[1]]: await server(ids[1]) } },
  });
  const client = await rawClientOf(gateway, era, { tools: ["mcp__*"] });
  const { resources } = (await client.request("resources/list")).result;
  const { resourceTemplates } = (await client.request("resources/templates/list")).result;

  for (const [index, id] of ids.entries()) {
    const [link, embedded, web] = (await client.call(`mcp__${id}__chart`)).result.content;
    const shown = {
      "file:///readme": resources[index].uri,
      "db://rows/7": resourceTemplates[index].uriTemplate.replace("{id}", "7"),
      "file:///linked": link.uri,
      "note://embedded": embedded.resource.uri,
      "ui://chart/view": (await client.tools())[index]._meta.ui.resourceUri,
    };
    for (const [own, uri] of Object.entries(shown)) {
      expect(new URL(uri).href).toBe(uri);
      expect((await client.request("resources/read", { uri })).result.contents).toEqual([
        { uri, text: `${id} ${own}` },
      ]);
    }
    expect(shown["ui://chart/view"]).toMatch(/^ui:\/\//);
    expect(web.uri).toBe("https://example.com/page");
  }
});
