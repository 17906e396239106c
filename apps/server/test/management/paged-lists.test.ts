import { rawClientOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { consoleGateway } from "../support/console.js";
import { noting } from "../support/gated.js";

const namesOf = ({ tools }) => tools.map(({ name }) => name);

test("tools are browsed and searched in pages that leave none out, and a key that only calls sees its own", async () => {
  const names = Array.from({ length: 130 }, (_, at) => `stock_${String(at).padStart(3, "0")}`);
  const gateway = await consoleGateway({ tools: names.map((name) => noting([], name, { effects: "read" })) });
  await gateway.run("tools.disable", { name: "stock_001" });
  const browse = (input) => gateway.run("tools.browse", input);

  const pages = [await browse({ q: "stock", limit: 100 }), await browse({ q: "stock", limit: 100, offset: 100 })];
  expect(pages).toMatchObject([
    { total: 130, has_more: true },
    { total: 130, has_more: false },
  ]);
  expect(pages.flatMap(namesOf)).toEqual(names);
  expect(await browse({ state: "off" })).toMatchObject({ tools: [{ name: "stock_001", state: "off" }], total: 1 });
  expect((await browse({ q: "stocks" })).total).toBe(129);
  expect(await gateway.run("tools.search", { q: "stock", limit: 100, offset: 100 })).toHaveLength(29);
  expect(await gateway.run("tools.tokens", { limit: 5 })).toMatchObject({ has_more: true });

  const key = await gateway.key({ tools: ["stock_00*"] });
  expect((await gateway.rest(key, "GET", "/api/v1/tools/browse?q=stock")).json.total).toBe(9);
  await gateway.run("groups.create", { name: "stock", tools: ["stock_*", "!stock_1*"] });
  const preview = await gateway.run("tools.preview", { tools: ["look"], groups: ["stock"], limit: 10 });
  expect(preview).toMatchObject({ count: 100, has_more: true });
});

test("a toolkit's tools are paged and searched, but not by a secret in their URL", async () => {
  const { run } = await consoleGateway();
  await run("toolkits.create", { name: "shop" });
  for (const name of ["a", "b", "c"])
    await run("tools.register", {
      toolkit_id: "shop",
      name,
      function_name: `https://shop.example/${name}s?token=x7k2q9w4z8v1b5n3`,
    });
  const names = async (input) => (await run("toolkits.tools", { id: "shop", ...input })).map(({ name }) => name);
  expect(await names({})).toEqual(["a", "b", "c"]);
  expect(await names({ limit: 1, offset: 1 })).toEqual(["b"]);
  expect(await names({ q: "SHOP /cs" })).toEqual(["c"]);
  expect(await names({ q: "x7k2" })).toEqual([]);
});

test("decided approvals are listed apart from those that wait, the latest decision first", async () => {
  const gateway = await consoleGateway();
  const client = await rawClientOf(gateway, "modern");
  const ids = [];
  for (const n of [1, 2, 3, 4])
    ids.push((await client.call("wipe", { n })).result._meta["postern/approval"].approval_id);
  for (const id of [ids[1], ids[0]]) {
    const { decided_at } = await gateway.run("approvals.deny", { id });
    await expect.poll(Date.now, { interval: 1 }).toBeGreaterThan(Date.parse(decided_at));
  }
  const list = (input) => gateway.run("approvals.list", { limit: 1, ...input });
  expect(await list({})).toMatchObject({ approvals: [{ status: "pending" }], total: 2, has_more: true });
  expect(await list({ status: "decided" })).toMatchObject({ approvals: [{ id: ids[0] }], total: 2, has_more: true });
  expect(await list({ status: "decided", offset: 1 })).toMatchObject({ approvals: [{ id: ids[1] }], has_more: false });
});

test("the rule that a held call suggests approves that call, and no other", async () => {
  const gateway = await consoleGateway();
  const client = await rawClientOf(gateway, "modern");
  const args = { path: 'a "b"\n\\é😀\u0001', in: [1, "x", null, -2.5, 1e21], "a-b": { deep: true } };
  const isHeld = async (given) => (await client.call("wipe", given)).result._meta?.["postern/approval"] !== undefined;
  expect(await isHeld(args)).toBe(true);
  const [{ rule }] = (await gateway.run("approvals.list", {})).approvals;
  await gateway.run("rules.add", rule);
  expect([await isHeld(args), await isHeld({ ...args, path: "b" }), await isHeld({ ...args, more: 1 })]).toEqual([
    false,
    true,
    true,
  ]);

  await gateway.run("rules.add", { caller: "*", tools: ["look"], action: "hold" });
  const { approval_id: id } = (await client.call("look", {})).result._meta["postern/approval"];
  expect((await gateway.run("approvals.show", { id })).rule).toBeNull();
});

test("an approver is told who pulled the emergency stop, and why", async () => {
  const gateway = await consoleGateway();
  const key = await gateway.key({ scopes: ["approvals:read"] });
  await gateway.run("panic", { reason: "a leak" });
  const { json } = await gateway.rest(key, "GET", "/api/v1/panic");
  expect(json).toMatchObject({ stopped: true, by: "(operator)", reason: "a leak" });
});

test("a task set is opened a page at a time", async () => {
  const gateway = await consoleGateway();
  await gateway.run("tasks.import", { name: "set", file: "prompt,notes\none,first\ntwo,\nthree,\n" });
  expect(await gateway.run("tasks.show", { name: "set", limit: 1, offset: 1 })).toMatchObject({
    tasks: [{ prompt: "two", category: "general", history: [] }],
    total: 3,
    has_more: true,
  });
});
