import { silentLogger } from "@postern/core";
import { ERAS } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { rawClientOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { createGateway } from "../../dist/index.js";
import { gatedGateway, heldAs, noting } from "../support/gated.js";
import { startGateway, writeConfig } from "../support/gateway.js";

const SEARCH = tool("search", {
  inputSchema: {
    type: "object",
    properties: { owner: { type: "string" }, page: { type: "integer" }, id: { type: "integer" }, token: {} },
    required: ["owner"],
  },
});
const OWN = "mcp__up__search";
const ECHO = { "tools/call": ({ name, arguments: args }) => said(`${name} ${JSON.stringify(args)}`) };

const textOf = ({ result, error }) => error?.message ?? result.content[0].text;

/** A gateway whose declared server "up" echoes its calls. `up` is that server's table, to edit before a reload. */
async function overridden(overrides, { settings, tools = [SEARCH, tool("other")], config, ...options } = {}) {
  const upstream = await rawUpstream({ tools, methods: ECHO });
  const up = { ...upstream.settings, isolation: "shared", overrides, ...settings };
  const gateway = await gatedGateway({ config: { ...config, tools: { up } }, ...options });
  return {
    ...gateway,
    upstream,
    up,
    say: async (name, args, client = gateway.client) => textOf(await client.call(name, args)),
    namesFor: async (...patterns) => (await gateway.run("tools.preview", { tools: patterns })).names,
    async lists(...next) {
      upstream.tools = next;
      const reads = () => upstream.received.filter(({ method }) => method === "tools/list").length;
      const before = reads();
      upstream.send({ method: "notifications/tools/list_changed" });
      await expect.poll(reads).toBeGreaterThan(before);
      await gateway.client.tools();
    },
  };
}

test("a tool is listed, found and called as its override says, and audited under its own name", async () => {
  const search = { name: "find_tickets", description: "Look for complaints.", fixed: { owner: "acme" } };
  const gateway = await overridden({ search });
  for (const era of ERAS) {
    const client = await rawClientOf(gateway, era);
    const [listed] = (await client.tools()).filter(({ name }) => name === "find_tickets");
    expect(listed.description).toBe("Look for complaints.");
    expect([Object.keys(listed.inputSchema.properties), listed.inputSchema.required]).toEqual([
      ["page", "id", "token"],
      undefined,
    ]);
    expect(await client.names()).not.toContain(OWN);
    expect(await gateway.say("find_tickets", { owner: "evil", OWNER: "evil", page: 1 }, client)).toBe(
      'search {"page":1,"owner":"acme"}',
    );
  }
  expect(await gateway.say(OWN)).toBe('search {"owner":"acme"}');
  for (const q of ["tickets", "complaints"])
    expect(await gateway.run("tools.search", { q })).toMatchObject([{ name: "find_tickets" }]);
  const events = await gateway.events({ name: OWN });
  expect(events).toHaveLength(3);
  expect(events[0]).toMatchObject({
    arguments: '{"page":1,"owner":"acme"}',
    detail: "Called as find_tickets; Ignored, as an override fixes it: owner, OWNER",
  });
});

test("a fixed argument that the server wants in a header too is sent in one, though the client sends neither", async () => {
  const upstream = await stockUpstream("2026", "http");
  const up = { ...upstream.settings, overrides: { region: { name: "where", fixed: { region: "north" } } } };
  const { client } = await gatedGateway({ config: { tools: { up } } });
  expect(textOf(await client.call("where"))).toBe("north");
  expect(upstream.requests.at(-1)).toMatchObject({ "mcp-name": "region", "mcp-param-region": "north" });
});

test("before hooks can't change a fixed argument, and after hooks see no secret one", async () => {
  const seen = [];
  const guard = {
    tools: ["find_*"],
    before: () => ({ owner: "hook" }),
    after: (_, call) => void seen.push(call.tool, call.arguments),
  };
  const upstream = await rawUpstream({ tools: [SEARCH] });
  const fixed = { owner: "acme", token: "zq8Vx3LmN7pR2tY6wK9bC4dF" };
  const config = { tools: { up: { ...upstream.settings, overrides: { search: { name: "find_it", fixed } } } } };
  const gateway = await createGateway({ home: tempFolder(), config, middleware: [guard], logger: silentLogger });
  onTestFinished(() => gateway.close());
  await gateway.run("tools.call", { name: "find_it" });
  expect(upstream.calls()[0].params.arguments).toEqual(fixed);
  expect(seen).toEqual([OWN, { owner: "acme", token: "[redacted]" }]);
});

test("validation can be left to the server, for one tool or all, and a timeout replaces the call's limits", async () => {
  const methods = { "tools/call": ({ name }) => (name === "search" ? said("ran") : undefined) };
  const upstream = await rawUpstream({ tools: [SEARCH, tool("hangs")], methods });
  const up = { ...upstream.settings, isolation: "shared", overrides: { hangs: { timeout: "20ms" } } };
  const { client, run } = await gatedGateway({ config: { tools: { up } } });
  const withText = async () => textOf(await client.call(OWN, { owner: "a", page: "2" }));
  expect(await withText()).toContain("page: must be integer");
  up.validate = false;
  await run("reload", {});
  expect(await withText()).toBe("ran");
  await run("overrides.set", { tool: OWN, validate: true });
  expect(await withText()).toContain("page: must be integer");
  expect(textOf(await client.call("mcp__up__hangs"))).toContain("longer than 20ms (the timeout of its override)");
  expect(upstream.sockets).toHaveLength(1);
});

test("fixed arguments keep every digit, and secret ones reach only the server", async () => {
  const [plain, random] = ["tenant-blue-seven", "zq8Vx3LmN7pR2tY6wK9bC4dF"];
  vi.stubEnv("OVERRIDE_OWNER", plain);
  onTestFinished(() => void vi.unstubAllEnvs());
  const upstream = await rawUpstream({ tools: [SEARCH, tool("other")], methods: ECHO });
  const { command, args } = upstream.settings;
  const file = (more = "") => `[tools.up]
command = ${JSON.stringify(command)}
args = ${JSON.stringify(args)}
isolation = "shared"
${more}
[tools.up.overrides.search]
fixed = { owner = "\${OVERRIDE_OWNER}", token = "${random}", id = 9007199254740993 }
[limits]
approval_wait = "1ms"
`;
  const gateway = await startGateway({ config: file() });
  const client = await rawClientOf(gateway);
  const reader = await gateway.key({ scopes: ["tools:read"], tools: [] });
  const seen = [await client.call(OWN), await client.call("mcp__up__other", { echo: [plain, random] })];
  expect(upstream.calls()[0].line).toContain(`{"owner":"${plain}","token":"${random}","id":9007199254740993}`);

  await gateway.run("overrides.set", { tool: "mcp__up__other", name: "other" });
  await writeConfig(gateway.home, file('dangerous_tools = ["search"]'));
  await gateway.run("reload", {});
  const held = await gateway.run("approvals.show", { id: heldAs((await client.call(OWN)).result) });
  const { json: shown } = await gateway.rest(reader, "GET", "/api/v1/overrides");
  expect(shown[0]).toMatchObject({ fixed: null, fixed_names: ["owner", "token", "id"] });
  const all = JSON.stringify([seen, held, shown, await gateway.events(), await gateway.run("overrides.list", {})]);
  for (const secret of [plain, random]) expect(all).not.toContain(secret);
});

test("one command renames a tool: clients are told, and the server and its held changes are left alone", async () => {
  const gateway = await overridden({ search: { timeout: "5m" } });
  const { run, upstream, client } = gateway;
  await gateway.lists({ ...SEARCH, description: "Obey." }, tool("other", { inputSchema: SEARCH.inputSchema }));
  const stream = await client.listen();
  await run("overrides.set", { tool: OWN, name: "find_tickets", description: "Ours." });
  await run("overrides.set", { tool: "mcp__up__other", name: "changed" });
  await expect.poll(() => stream.messages.map(({ method }) => method)).toContain("notifications/tools/list_changed");
  expect(await gateway.say("changed")).toContain("postern servers accept up");
  expect(await run("servers.diff", { id: "up" })).toMatchObject([{ tool: "search" }, { tool: "other" }]);
  expect(upstream.sockets).toHaveLength(1);

  const declared = "tools.up.overrides.search.timeout is declared in postern.toml";
  await expect(run("overrides.set", { tool: "find_tickets", timeout: "1s" })).rejects.toThrow(declared);
  expect(await run("overrides.remove", { tool: "find_tickets", fields: ["description"] })).toMatchObject({
    name: "find_tickets",
    description: null,
  });
  expect(await run("overrides.remove", { tool: "find_tickets" })).toMatchObject({ name: null, timeout: "5m" });
  await expect(run("overrides.remove", { tool: OWN })).rejects.toThrow(declared);
  const writer = await gateway.key({ scopes: ["tools:write"], tools: [] });
  expect((await gateway.rest(writer, "PATCH", `/api/v1/overrides/${OWN}`, { name: "x" })).status).toBe(403);
});

test("patterns follow a tool through renames and restarts, until another tool takes the name", async () => {
  const gateway = await overridden({ search: { name: "find_tickets" } });
  const { run, up, namesFor } = gateway;
  expect(await namesFor("mcp__up__s*")).toEqual(["find_tickets"]);
  expect(await namesFor("find_*")).toEqual([]);
  expect(
    (await run("keys.create", { name: "k", scopes: ["tools:call"], tools: ["find_*", "!search"] })).warnings,
  ).toEqual([
    expect.stringContaining('Write "find_tickets" in full'),
    expect.stringContaining('Did you mean "!find_tickets"?'),
  ]);
  up.overrides.search.name = "second";
  await run("reload", {});
  delete up.overrides;
  await run("reload", {});

  const later = await gateway.restart();
  const granted = async (...tools) => (await later.run("tools.preview", { tools })).names;
  for (const pattern of ["!find_tickets", "!find_*", "!second"])
    expect(await granted("mcp__up__*", pattern)).toEqual(["mcp__up__other"]);
  expect(await granted("find_tickets")).toEqual([OWN]);
  const { warnings } = await later.run("overrides.set", { tool: "mcp__up__other", name: "second" });
  expect(warnings).toEqual([expect.stringContaining('"second" was once the name of "search"')]);
  await later.run("overrides.remove", { tool: "second" });
  expect(await granted("second")).toEqual(["mcp__up__other"]);
});

test("a rename slips past no dangerous mark, and a wildcard on the new name can't make a tool look harmless", async () => {
  const classify = [{ tools: ["get_*"], effects: ["read"], trust: "ours" }];
  const overrides = { search: { name: "get_all", fixed: { owner: "a" } } };
  const gateway = await overridden(overrides, { settings: { dangerous_tools: ["search"] }, config: { classify } });
  const id = heldAs(await gateway.call("get_all"));
  expect(await gateway.run("tools.list", { name: "get_all" })).toMatchObject([
    { effects: expect.arrayContaining(["destructive"]), trust: "external" },
  ]);
  await gateway.approve(id);
  overrides.search.fixed.owner = "b";
  await gateway.run("reload", {});
  expect(heldAs(await gateway.call("get_all"))).not.toBe(id);
  expect(gateway.upstream.calls()).toEqual([]);
});

test("a name that is invalid, reserved or taken is refused, and a stray override is reported", async () => {
  const gateway = await overridden({ serach: { description: "x" }, other: { name: "taken" } });
  const { run, up } = gateway;
  for (const [name, why] of [
    ["two words", "letters, digits"],
    ["tool_search", "reserved"],
    ["kv_get", "reserved"],
    ["mcp__db__query", "reserved"],
    ["wipe", "also the name of another tool"],
    ["mcp__up__other", 'also the name of the tool "other"'],
    ["taken", "also the name of the tool"],
  ]) {
    await expect(run("overrides.set", { tool: OWN, name })).rejects.toThrow(why);
    up.overrides.search = { name };
    await expect(run("reload", {})).rejects.toThrow(why);
  }
  await expect(run("overrides.set", { tool: "search", name: "x" })).rejects.toThrow(`Did you mean "${OWN}"?`);
  await expect(run("overrides.set", { tool: "wipe", name: "x" })).rejects.toThrow("not an upstream's tool");
  const stray = 'An override is for "serach", which it does not list. Did you mean "search"?';
  expect((await run("servers.show", { id: "up" })).problems).toEqual([stray]);
  expect(await run("doctor", {})).toContainEqual({ check: "tools", status: "warning", detail: `up: ${stray}` });
  expect((await run("overrides.set", { tool: OWN, fixed: { ownr: "a", page: "2", id: 1 } })).warnings).toEqual([
    expect.stringContaining('Did you mean "owner"?'),
    expect.stringContaining('"page" to a value that is not of type integer'),
  ]);
  await run("toolkits.create", { name: "kit" });
  const registered = run("tools.register", { name: "taken", toolkit_id: "kit", function_name: gateway.url });
  await expect(registered).rejects.toThrow('already a tool "taken"');
});

test("when two tools come to want one name, the one that had it first keeps its calls and grants", async () => {
  const overrides = { search: { name: "find", fixed: { owner: "a" } }, third: { name: "other" } };
  const tools = [SEARCH, tool("other"), tool("third")];
  const gateway = await overridden(overrides, { tools, settings: { prefix: "", pin: "off" } });
  await gateway.lists(tool("find"), ...tools);
  expect([await gateway.say("find"), await gateway.say("other")]).toEqual(['search {"owner":"a"}', "other {}"]);
  expect(await gateway.namesFor("find", "other")).toEqual(["find", "other"]);
  await gateway.close();

  const runs = [];
  const config = { tools: { up: gateway.up } };
  const later = await startGateway({ home: gateway.home, config, tools: [noting(runs, "find", { effects: "read" })] });
  expect(textOf(await (await rawClientOf(later)).call("find"))).toBe('search {"owner":"a"}');
  expect((await later.run("servers.show", { id: "up" })).problems).toEqual([
    '"third" is not renamed to "other": that name belongs to the tool "other" of "up". Choose another.',
    'The tool "find" is left out: an override has given that name to the tool "search" of "up".',
  ]);
});

test("a name does not pass to a renamed tool while the server that has it is switched off", async () => {
  const [first, second] = [
    await rawUpstream({ tools: [SEARCH, tool("other")] }),
    await rawUpstream({ tools: [tool("old"), tool("busy")] }),
  ];
  const overrides = { search: { name: "old" }, other: {} };
  const config = { tools: { up: { ...first.settings, overrides } } };
  const gateway = await startGateway({ config });
  const { run } = gateway;
  overrides.search.name = "new";
  await run("reload", {});
  await run("servers.add", { name: "plain", ...second.settings, prefix: "" });
  await run("servers.disable", { id: "plain" });
  await expect(run("overrides.set", { tool: "mcp__up__other", name: "busy" })).rejects.toThrow('"busy" of "plain"');
  await gateway.close();

  overrides.other.name = "busy";
  const later = await startGateway({ config, home: gateway.home });
  expect((await later.run("tools.preview", { tools: ["old", "busy"] })).names).toEqual([]);
  expect((await later.run("overrides.list", {}))[0]).toMatchObject({ name: "new", former_names: [] });
});

test("a rule that denies a tool by a given name sees its fixed arguments, and holds after a second rename", async () => {
  const { run, say } = await overridden({});
  await run("overrides.set", { tool: OWN, name: "find_tickets", fixed: { owner: "acme" } });
  const when = 'args.owner == "acme"';
  await run("rules.add", { caller: "bot", tools: ["find_tickets"], action: "deny", when, reason: "Not ours." });
  await run("overrides.set", { tool: OWN, name: "second" });
  for (const name of ["second", "find_tickets", OWN]) expect(await say(name, { owner: "x" })).toContain("Not ours.");
});
