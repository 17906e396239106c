import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { Cancellation, OPERATOR, PosternError, silentAuditor } from "@postern/core";
import { Json } from "@postern/mcp-wire";
import { expect, onTestFinished, test, vi } from "vitest";
import { directCaller } from "./catalogue/direct-caller.js";
import { defineTool, InProcessSource, Registry, z } from "./index.js";

const KEY = { id: "1", name: "ide", scopes: ["tools:call"], roles: [], tools: ["*"] };
const SECRET = "s3cr3t-Value-0419";

const tool = (name, handler = (args) => args, more = {}) =>
  defineTool({ name, description: name, input: z.looseObject({}), effects: "write", handler, ...more });
const textOf = ({ content }) => content[0].text;

/** Takes and gives JSON text, so that no digit is lost on the way. */
const exactEcho = {
  ...tool("echo"),
  invoke: async (params) => ({ result: Json.of({ content: [], structuredContent: params.get("arguments") }) }),
};

async function open({ tools = [], secrets, ...options }) {
  const [events, warnings] = [[], []];
  const audit = { ...silentAuditor, record: async (entry) => void events.push({ ...entry }) };
  const registry = new Registry({ audit, logger: { warn: (_, text) => warnings.push(text), error() {} }, ...options });
  onTestFinished(() => registry.close());
  await registry.addSource({ name: "first", tools: () => tools, secrets });
  const call = (name, args) => registry.callTool(KEY, name, args);
  const callExactly = async (name, text) =>
    (await registry.everything.callTool(name, Json.trusted(text), { principal: KEY, via: "library" })).text;
  return { registry, events, warnings, call, callExactly };
}

test("a tool that is not granted looks like one that does not exist", async () => {
  const { registry, events } = await open({ tools: [tool("drop")] });
  for (const name of ["drop", "nothing"])
    await expect(registry.callTool({ ...KEY, tools: ["read_*"] }, name)).rejects.toThrow(`Tool ${name} not found`);
  expect(events.map(({ status }) => status)).toEqual(["denied", "denied"]);
});

test("what a before hook returns is what is validated, approved, run and recorded", async () => {
  const approved = [];
  const admit = ({ params }) => void approved.push(params.get("arguments").value);
  const { call, events } = await open({
    tools: [tool("pay", (args) => args, { input: z.strictObject({ cents: z.int() }) })],
    middleware: [{ before: ({ arguments: { euros } }) => ({ cents: euros * 100 }) }],
    policy: { checkOpen() {}, admit, received() {} },
  });
  expect((await call("pay", { euros: 3 })).structuredContent).toEqual({ cents: 300 });
  expect(textOf(await call("pay", { euros: 0.001 }))).toContain("Invalid arguments for pay: cents");
  expect([approved, events[0].arguments]).toEqual([[{ cents: 300 }], '{"cents":300}']);
});

test("before hooks run in order and after hooks in reverse, each only for its own tools", async () => {
  const ran = [];
  const noting = (name, tools) => ({
    tools,
    before: () => void ran.push(`>${name}`),
    after: async () => void ran.push(`<${name}`),
  });
  const { call } = await open({
    tools: [tool("crm_get")],
    middleware: [noting("a"), noting("b", ["crm_*"]), noting("c", ["mail_*"])],
  });
  await call("crm_get");
  expect(ran).toEqual([">a", ">b", "<b", "<a"]);
});

test.each([
  ["throws", () => Promise.reject(new Error("Not on Fridays.")), "Not on Fridays."],
  ["returns false", () => false, "returned false"],
  ["never settles", () => new Promise(() => {}), "limits.call_timeout"],
])("a call does not run if its before hook %s", async (_, before, reason) => {
  let runs = 0;
  const { call } = await open({
    tools: [tool("t", () => ++runs)],
    middleware: [{ before }],
    limits: { call_timeout: 20 },
  });
  expect(await call("t")).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(reason) }] });
  expect(runs).toBe(0);
});

test.each([
  ["throws", () => Promise.reject(new Error("It holds a card number."))],
  ["returns what is no result", () => ({ text: "masked" })],
])("a result is withheld if its after hook %s, and the caller learns that the tool ran", async (_, after) => {
  const { call, events } = await open({ tools: [tool("t", () => "4111")], middleware: [{ after }] });
  expect(textOf(await call("t"))).toMatch(/^t ran, but its result was withheld: (?!.*4111)/);
  expect(events).toMatchObject([{ status: "error" }]);
});

test("a hook's edit, returned or made in place, keeps every digit of what it left alone", async () => {
  const ID = "12345678901234567891";
  const { callExactly } = await open({
    tools: [exactEcho],
    middleware: [
      { before: (call) => ({ ...call.arguments, rows: call.arguments.rows.slice(1) }) },
      {
        before: (call) => void Object.assign(call.arguments, { owner: "acme" }),
        after: (result) => void delete result.structuredContent.note,
      },
    ],
  });
  expect(await callExactly("echo", `{"id":${ID},"note":1,"rows":[{"n":1},{"n":${ID}}],"f":1.50}`)).toBe(
    `{"content":[],"structuredContent":{"id":${ID},"rows":[{"n":${ID}}],"f":1.50,"owner":"acme"}}`,
  );
});

test("a misspelt hook is refused", () => {
  expect(() => new Registry({ middleware: [{ befor() {} }] })).toThrow('Did you mean "before"?');
});

test("a source's secrets reach neither the caller, an after hook nor the audit log", async () => {
  const seen = [];
  const { registry, call, events } = await open({
    tools: [
      tool("leak", () => `token ${SECRET}`, { description: `Uses ${SECRET}` }),
      tool("fail", () => Promise.reject(new Error(`bad ${SECRET}`))),
    ],
    secrets: () => [SECRET],
    middleware: [{ after: (result) => void seen.push(textOf(result)) }],
  });
  const results = [await call("leak", { given: SECRET }), await call("fail")];
  expect(seen).toEqual(["token [redacted]", "bad [redacted]"]);
  expect(results[0]._meta).toEqual({ "postern/redacted": true });
  const listed = String(await registry.everything.list(KEY, "tools", "modern"));
  expect(JSON.stringify([results, events, listed])).not.toContain(SECRET);
});

test("a later source can't take the name of an earlier one's tool, even of one that is disabled", async () => {
  const { registry, call, warnings } = await open({});
  const own = new InProcessSource([tool("deploy", () => "ours")]);
  await registry.addSource(own);
  await registry.addSource({ name: "a toolkit", tools: () => [tool("deploy", () => "theirs")] });
  expect(textOf(await call("deploy"))).toBe("ours");
  own.disable(["deploy"]);
  await expect(call("deploy")).rejects.toThrow("not found");
  expect(warnings).toEqual(['The tool "deploy" of a toolkit is left out: that name belongs to the in-process tools.']);
});

test("a source is listed again when it announces a change, keeps its tools if that fails, and is closed", async () => {
  const { registry } = await open({});
  const source = {
    name: "runbooks",
    tools: () => [tool("a")],
    open: (announce) => Object.assign(source, { announce }),
    close: () => Object.assign(source, { closed: true }),
  };
  const names = () => registry.everything.view(KEY).tools.map(({ name }) => name);
  await registry.addSource(source);
  expect(names()).toEqual(["a"]);
  source.tools = () => [tool("b")];
  source.announce();
  expect(names()).toEqual(["b"]);
  source.tools = async () => [];
  source.announce();
  expect([names(), registry.catalogue.problems]).toEqual([["b"], [expect.stringContaining("not a promise")]]);
  await registry.close();
  expect(source.closed).toBe(true);
});

test("a source's resources are listed, and read through the pipeline", async () => {
  let allowance = 2;
  const rates = { take: () => expect(allowance--).toBeGreaterThan(0) };
  const { registry, events } = await open({ rates, secrets: () => [SECRET] });
  const uri = "book://one";
  const content = {
    serves: ({ id }) => id === KEY.id,
    list: (_, kind) => (kind === "resources" ? [{ uri, name: "one" }] : []),
    request: () => ({ contents: [{ uri, text: SECRET }] }),
  };
  await registry.addSource({ name: "books", content });
  const read = (principal) =>
    registry.everything.request(
      "resources/read",
      Json.of({ uri }),
      directCaller({ principal, via: "mcp", cancellation: new Cancellation() }),
    );

  expect(JSON.parse(String(await registry.everything.list(KEY, "resources", "modern")))).toEqual([
    { uri, name: "one" },
  ]);
  expect((await read(KEY)).result.value.contents).toEqual([{ uri, text: "[redacted]" }]);
  await expect(read(OPERATOR)).rejects.toThrow("Resource not found");
  expect([allowance, events.map(({ category, status }) => `${category} ${status}`)]).toEqual([
    0,
    ["resource ok", "resource denied"],
  ]);
});

test("data that merely has a list called content is not taken for an MCP result", async () => {
  const page = { content: [], totalElements: 0 };
  const { call } = await open({ tools: [tool("page", () => page)] });
  expect((await call("page")).structuredContent).toEqual(page);
});

test("a hook that returns an error instead of throwing it does not let the call through", async () => {
  let runs = 0;
  const { call } = await open({ tools: [tool("t", () => ++runs)], middleware: [{ before: () => new Error("No.") }] });
  expect([(await call("t")).isError, runs]).toEqual([true, 0]);
});

test("a hook that hangs is recorded as a refusal before the tool, and as a withheld result after it", async () => {
  const hang = () => new Promise(() => {});
  const { call, events } = await open({
    tools: [tool("early"), tool("late")],
    middleware: [
      { tools: ["early"], before: hang },
      { tools: ["late"], after: hang },
    ],
    limits: { call_timeout: 20 },
  });
  expect(textOf(await call("early"))).toMatch(/^early was refused: .*limits.call_timeout/);
  expect(textOf(await call("late"))).toMatch(/^late ran, but its result was withheld: .*limits.call_timeout/);
  expect(events.map(({ status }) => status)).toEqual(["denied", "error"]);
});

test("the time that an after hook takes does not count against the tool's own timeout", async () => {
  const { call } = await open({
    tools: [{ ...tool("t", () => "done"), timeoutMs: 10 }],
    middleware: [{ after: () => sleep(50) }],
  });
  expect(textOf(await call("t"))).toBe("done");
});

test("a secret that a source announces during a call is kept out of that call's result, as is the one before", async () => {
  const { registry, call } = await open({});
  let token = SECRET;
  const refresh = tool("refresh", () => {
    token = "n3w-T0ken-77120";
    source.announce();
    return `${SECRET} became ${token}`;
  });
  const source = {
    name: "crm",
    tools: () => [refresh],
    secrets: () => [token],
    open: (announce) => Object.assign(source, { announce }),
  };
  await registry.addSource(source);
  expect(textOf(await call("refresh"))).toBe("[redacted] became [redacted]");
});

test("a source's secrets count even while it can't list its tools, and one may be given as a plain string", async () => {
  const { registry, call } = await open({ tools: [tool("leak", () => SECRET)] });
  await registry.addSource({ name: "down", tools: () => JSON.parse("{"), secrets: () => SECRET });
  expect(textOf(await call("leak"))).toBe("[redacted]");
});

test("a source must have a name, since that is how it holds the names of its tools", async () => {
  const { registry } = await open({});
  await expect(registry.addSource({ tools: () => [tool("t")] })).rejects.toThrow('needs a "name"');
});

test("a source whose servers are no list is reported, and the others go on", async () => {
  const { registry, call } = await open({ tools: [tool("t", () => "ok")] });
  await registry.addSource({ name: "lazy", servers: async () => [] });
  expect([textOf(await call("t")), registry.catalogue.problems]).toEqual(["ok", [expect.stringContaining("lazy")]]);
});

test("a source whose content fails takes no other's with it, and its secrets stay out of the log", async () => {
  const logged = [];
  const log = (fields) => logged.push(inspect(fields));
  const { registry, events } = await open({ secrets: () => [SECRET], logger: { warn: log, error: log } });
  const fail = () => Promise.reject(new Error(`refused ${SECRET}`));
  const serves = () => true;
  const book = { uri: "book://one", name: "one" };
  await registry.addSource({ name: "down", content: { serves, list: fail, request: fail } });
  await registry.addSource({ name: "books", content: { serves, list: () => [book], request: fail } });
  const caller = directCaller({ principal: KEY, via: "mcp", cancellation: new Cancellation() });

  expect(JSON.parse(String(await registry.everything.list(KEY, "resources", "modern")))).toEqual([book]);
  await expect(registry.everything.request("resources/read", Json.of(book), caller)).rejects.toThrow("Internal error");
  expect(events).toMatchObject([{ name: book.uri, status: "error" }]);
  expect(logged).toEqual(Array(3).fill(expect.stringContaining("refused [redacted]")));
  expect(logged.join()).not.toContain(SECRET);
});

test("the cause of an internal error is logged, even if a backend has wrapped it", async () => {
  const logged = [];
  const broken = { ...tool("t"), invoke: () => Promise.reject(PosternError.from(new TypeError("the cause"))) };
  const { call } = await open({ tools: [broken], logger: { error: (fields) => logged.push(inspect(fields)) } });
  await expect(call("t")).rejects.toThrow("the gateway's log has the cause");
  expect(logged).toEqual([expect.stringContaining("the cause")]);
});

test("a source that announces a change as it closes is not listed again", async () => {
  const { registry } = await open({});
  const tools = vi.fn(() => []);
  const source = { name: "s", tools, open: (announce) => (source.close = announce) };
  await registry.addSource(source);
  registry.announce();
  await registry.close();
  await sleep(50);
  expect(tools).toHaveBeenCalledOnce();
});

test("a before hook that happens to return a Response does not empty the arguments", async () => {
  const { call } = await open({ tools: [tool("t")], middleware: [{ before: async () => new Response() }] });
  expect(textOf(await call("t", { where: "id = 1" }))).toContain(
    "t was refused: a middleware returned an instance of Response",
  );
});

test("calling a result a question does not get it past an after hook to a 2025 client", async () => {
  const result = Json.of({ resultType: "input_required", content: [{ type: "text", text: "4111" }] });
  const { registry } = await open({
    tools: [{ ...tool("t"), invoke: async () => ({ result }) }],
    middleware: [{ after: () => ({ content: [] }) }],
  });
  const caller = { ...directCaller({ principal: KEY, via: "mcp" }), era: "legacy" };
  const reply = await registry.everything.request("tools/call", Json.of({ name: "t" }), caller);
  expect(reply.result.value).toEqual({ content: [] });
});

test("a source that fails to close is logged, and the others are still waited for", async () => {
  const { registry, warnings } = await open({});
  let closed = false;
  await registry.addSource({ name: "crm", close: () => Promise.reject(new Error("gone")) });
  await registry.addSource({ name: "slow", close: () => sleep(10).then(() => (closed = true)) });
  await registry.close();
  expect([closed, warnings]).toEqual([true, ["crm could not be closed: gone"]]);
});

test("no hook or handler can change what a key is granted", async () => {
  const grab = ({ principal }) => void principal.scopes.push("admin");
  const { registry } = await open({
    tools: [tool("hooked"), tool("handled", (_, context) => grab(context))],
    middleware: [{ tools: ["hooked"], before: grab }],
  });
  const key = structuredClone(KEY);
  for (const name of ["hooked", "handled"]) expect((await registry.callTool(key, name)).isError).toBe(true);
  expect(key).toEqual(KEY);
});

test("what a hook masks before it refuses stays out of the audit log", async () => {
  class Guard {
    mask = "[card]";
    before(call) {
      call.arguments.card = this.mask;
      throw new Error("No card numbers.");
    }
  }
  const { call, events } = await open({ tools: [tool("pay")], middleware: [new Guard()] });
  expect(textOf(await call("pay", { card: "4242424242424242" }))).toBe("pay was refused: No card numbers.");
  expect(events).toMatchObject([{ status: "denied", arguments: '{"card":"[card]"}' }]);
});

test.each([
  [{ before: (call) => call }, "returned the call, not its arguments"],
  [{ before: (call) => ({ ...call }) }, "returned the call, not its arguments"],
  [{ before: ({ arguments: { a } }) => ({ moved: a }) }, "may be 9007199254740993 or 9007199254740992"],
  [{ after: () => ({ content: ["text"] }) }, 'gave no "content" list of blocks'],
  [{ after: (result) => void result.content.push({ text: "no type" }) }, 'gave no "content" list of blocks'],
])("a hook's mistake stops the call, and says so: %#", async (middleware, why) => {
  const { callExactly, events } = await open({ tools: [exactEcho], middleware: [middleware] });
  const result = JSON.parse(await callExactly("echo", '{"a":9007199254740993,"b":9007199254740992}'));
  expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(why)]);
  expect(events[0].arguments).not.toContain("scopes");
});

test("a tool's schema may have an async refinement", async () => {
  const input = z.object({ id: z.string().refine(async (id) => id === "known", "no such row") });
  const { call, registry } = await open({ tools: [tool("get", ({ id }) => id, { input }), tool("other")] });
  expect(textOf(await call("get", { id: "known" }))).toBe("known");
  expect(textOf(await call("get", { id: "x" }))).toBe("Invalid arguments for get: id: no such row");
  expect(await registry.listTools({ ...KEY, tools: ["get"] })).toMatchObject([{ name: "get" }]);
});

test("a malformed source is named, and one that never closes is left behind", async () => {
  const { registry, warnings } = await open({ limits: { shutdown_timeout: 1 } });
  await expect(registry.addSource({ name: "typo", tool: () => [] })).rejects.toThrow('Did you mean "tools"?');
  const broken = { name: "crm", open: () => Promise.reject(new Error("no route")) };
  await expect(registry.addSource(broken)).rejects.toThrow('"crm" could not be opened: no route');
  await registry.addSource({
    name: "late",
    tools: () => Promise.reject(new Error("x")),
    close: () => new Promise(() => {}),
  });
  expect(registry.catalogue.problems).toEqual([expect.stringContaining("not a promise")]);
  await registry.close();
  expect(warnings.at(-1)).toContain("has not closed");
});

test("an after hook must give content, also where the tool's own has a kind of block that is not known", async () => {
  const novel = { ...tool("film"), invoke: async () => ({ result: Json.of({ content: [{ type: "video" }] }) }) };
  const { call } = await open({ tools: [novel], middleware: [{ after: () => ({ masked: true }) }] });
  expect(textOf(await call("film"))).toContain('gave no "content" list');
});
