import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { openHttp, rawClient, rawClientOf, requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { describe, expect, test } from "vitest";
import { storedText } from "../support/database.js";
import { gatedGateway, heldAs, noting, skipMinutes } from "../support/gated.js";

const WIPE = { name: "wipe", arguments: {} };

/** Starts a call, and resolves once it is waiting: only then does its first progress come. */
const startWaiting = (client, era = "modern", params = WIPE) =>
  client.open(requestOf(era, 7, "tools/call", { ...params, _meta: { progressToken: 1 } }));

/** A gateway with the dangerous toolkit tool `drop`. */
async function withToolkit(options) {
  const backend = await serveHttp((_, response) => sendJson(response, { dropped: true }));
  const gateway = await gatedGateway(options);
  await gateway.run("toolkits.create", { name: "db" });
  await gateway.run("tools.register", { toolkit_id: "db", name: "drop", function_name: backend.url, dangerous: true });
  return { ...gateway, backend };
}

describe("a held call", () => {
  test.each(ERAS)("reports progress to a %s client, and completes when approved in time", async (era) => {
    const gateway = await gatedGateway({ patient: true });
    const client = await connectClient(era, `${gateway.url}/mcp`, await gateway.key());
    const reports = [];
    const result = callTool(client, "wipe", { disk: "a" }, { onprogress: ({ message }) => reports.push(message) });
    const id = await gateway.waiting();
    await expect.poll(() => reports[0]).toContain(`postern approvals approve ${id}`);
    expect(gateway.runs).toEqual([]);

    await gateway.approve(id);
    expect(textOf(await result)).toBe("wipe ran");
    expect(gateway.runs).toEqual([{ disk: "a" }]);
  });

  test("is told how to get approved; its repeats join it, and it runs once", async () => {
    const { call, approve, pending, runs, statusOf } = await gatedGateway();
    const first = await call("wipe", { a: 1, b: 2 });
    const id = heldAs(first);
    expect(first.isError).toBe(true);
    expect(textOf(first)).toMatch(new RegExp(`postern approvals approve ${id}\n.*repeat the same call`));
    expect(heldAs(await call("wipe", { b: 2, a: 1 }))).toBe(id);
    expect(await pending()).toMatchObject([
      { id, caller: "bot", effects: ["write", "destructive"], held_because: "the tool is marked as dangerous" },
    ]);

    await approve(id);
    expect(runs).toEqual([]);
    expect(textOf(await call("wipe", { b: 2, a: 1 }))).toBe("wipe ran");
    expect(await statusOf(await call("wipe", { a: 1, b: 2 }).then(heldAs))).toBe("pending");
    expect([await statusOf(id), runs.length]).toEqual(["used", 1]);
  });

  test("runs once among twenty racing repeats and approvers", async () => {
    const gateway = await gatedGateway({ patient: true });
    const [key, approver] = [await gateway.key(), await gateway.key({ scopes: ["approvals:write"] })];
    const clients = await Promise.all(ERAS.map((era) => rawClient(era, `${gateway.url}/mcp`, key)));
    const twenty = (each) => Promise.all(Array.from({ length: 20 }, (_, at) => each(at % 2)));
    const calls = await twenty((at) => startWaiting(clients[at], ERAS[at]));
    const id = await gateway.waiting();

    const decisions = await twenty(() => gateway.rest(approver, "POST", `/api/v1/approvals/${id}/approve`));
    const texts = await Promise.all(calls.map(async ({ ended }) => textOf((await ended).result)));
    expect(decisions.map(({ status }) => status).sort()).toEqual([200, ...Array(19).fill(409)]);
    expect(texts.filter((text) => text.includes("an identical call has used it"))).toHaveLength(19);
    expect(gateway.runs).toHaveLength(1);
  });

  test("runs once when twenty repeats race for an approval that is already given", async () => {
    const { call, approve, runs } = await gatedGateway();
    await approve(heldAs(await call("wipe")));
    const results = await Promise.all(Array.from({ length: 20 }, () => call("wipe")));
    expect([results.filter(({ isError }) => !isError).length, runs.length]).toEqual([1, 1]);
  });

  test("stays approved, denied or spent across a restart, with its arguments sealed", async () => {
    const first = await gatedGateway();
    const key = await first.key();
    const wipe = async ({ url }, disk) =>
      (await (await rawClient("modern", `${url}/mcp`, key)).call("wipe", { disk, password: "marker-hunter2" })).result;
    await first.approve(heldAs(await wipe(first, "approved")));
    await first.run("approvals.deny", { id: heldAs(await wipe(first, "denied")), reason: "never" });
    await first.approve(heldAs(await wipe(first, "spent")));
    await wipe(first, "spent");

    const second = await first.restart();
    expect(textOf(await wipe(second, "approved"))).toBe("wipe ran");
    expect(textOf(await wipe(second, "denied"))).toContain("never");
    expect(heldAs(await wipe(second, "spent"))).toBeDefined();
    expect(second.runs.map(({ disk }) => disk)).toEqual(["spent", "approved"]);
    await second.close();
    expect(await storedText(second.home)).not.toContain("marker-hunter2");
  });

  test("does not hold up a shutdown, and is told that it has not run", async () => {
    const gateway = await gatedGateway({ limits: { approval_wait: "1h", shutdown_timeout: "1h" } });
    const { ended } = await startWaiting(gateway.client);
    const id = await gateway.waiting();
    await gateway.close();
    expect(heldAs((await ended).result)).toBe(id);
  });

  test.each([...ERAS, "REST"])("keeps its approval for the repeat, if its %s client has hung up", async (era) => {
    const gateway = await gatedGateway({ patient: true });
    const key = await gateway.key();
    const hangUp = new AbortController();
    if (era === "REST") {
      const request = { headers: { authorization: `Bearer ${key}` }, body: WIPE };
      const send = (url, init) => fetch(url, { ...init, signal: hangUp.signal });
      openHttp(`${gateway.url}/mcp/tools/call`, request, send).catch(() => {});
    } else (await startWaiting(await rawClient(era, `${gateway.url}/mcp`, key), era)).hangUp();
    const id = await gateway.waiting();
    hangUp.abort();
    // The gateway has seen the closed socket by the time that it has answered two later requests.
    for (const _ of [1, 2]) await gateway.rest(undefined, "GET", "/api/v1/health");

    await gateway.approve(id);
    await expect.poll(() => gateway.events({ name: "wipe", status: "cancelled" })).toHaveLength(1);
    expect([await gateway.statusOf(id), gateway.runs]).toEqual(["approved", []]);
    expect(textOf((await gateway.rest(key, "POST", "/mcp/tools/call", WIPE)).json)).toBe("wipe ran");
  });

  test("is refused past the limits on waiting calls and on their size", async () => {
    const { client, call, pending } = await gatedGateway({ limits: { approvals_per_key: 1, approval_size: "1KiB" } });
    expect(textOf(await call("wipe", { pad: "x".repeat(1024) }))).toContain("limits.approval_size");
    const id = heldAs(await call("wipe"));
    expect((await client.call("wipe", { other: 1 })).error.message).toContain("limits.approvals_per_key");
    expect([heldAs(await call("wipe")), (await pending()).length]).toEqual([id, 1]);
  });

  test("is shown to its approver with every digit, and without padding or needless escapes", async () => {
    const { rest, key } = await gatedGateway();
    const body = `{"name":"wipe","arguments":{"cmd":"\\u0072m",${"\n".repeat(99)}"n":9007199254740993}}`;
    const id = heldAs((await rest(await key(), "POST", "/mcp/tools/call", body)).json);
    const shown = await rest(await key({ scopes: ["approvals:read"] }), "GET", `/api/v1/approvals/${id}`);
    expect(shown.text).toContain('"arguments":{"cmd":"rm","n":9007199254740993}');
  });
});

describe("an approval", () => {
  test.each([
    ["a value", { n: 1 }, { n: 2 }],
    ["a digit past 2^53", { n: 9007199254740992n }, { n: 9007199254740993n }],
    ["a type", { n: 1 }, { n: "1" }],
    ["an added argument", { n: 1 }, { n: 1, force: true }],
    ["the order of a list", { n: [1, 2] }, { n: [2, 1] }],
  ])("does not cover a change of %s", async (_, approved, changed) => {
    const { call, approve, statusOf } = await gatedGateway();
    await approve(heldAs(await call("wipe", approved)));
    expect(await statusOf(heldAs(await call("wipe", changed)))).toBe("pending");
    expect(textOf(await call("wipe", approved))).toBe("wipe ran");
  });

  test("follows its key through a rotation, and covers no other, even one of the same name", async () => {
    const { rest, key, run, approve, runs } = await gatedGateway();
    const wipe = async (secret) => (await rest(secret, "POST", "/mcp/tools/call", WIPE)).json;
    await approve(heldAs(await wipe(await key({ name: "ci" }))));
    await run("keys.revoke", { name: "ci" });
    await approve(heldAs(await wipe(await key({ name: "ci" }))));
    expect(heldAs(await wipe(await key()))).toBeDefined();
    expect(runs).toEqual([]);
    expect(textOf(await wipe((await run("keys.rotate", { name: "ci" })).key))).toBe("wipe ran");
  });

  test.each([
    ["description", () => ({ description: "Drops more." })],
    ["schema", () => ({ input_schema: { type: "object", maxProperties: 9 } })],
    ["URL", ({ url }) => ({ function_name: `${url}/production` })],
    ["method", () => ({ http: { method: "DELETE" } })],
  ])("does not cover a tool whose %s has changed", async (_, changes) => {
    const { call, approve, run, statusOf, backend } = await withToolkit();
    await approve(heldAs(await call("drop")));
    await run("tools.update", { id: "drop", ...changes(backend) });
    expect(await statusOf(heldAs(await call("drop")))).toBe("pending");
    expect(backend.requests).toEqual([]);
  });

  test("outlasts its server's reconnection, but not a change of its command", async () => {
    const [one, other] = [await rawUpstream({ tools: [tool("rm")] }), await rawUpstream({ tools: [tool("rm")] })];
    const { client, run, approve, waiting } = await gatedGateway({ patient: true });
    await run("servers.add", { name: "up", ...one.settings, dangerous_tools: ["rm"] });
    const approvedAfter = async (operation, input) => {
      const { ended } = await startWaiting(client, "modern", { name: "mcp__up__rm" });
      await run(operation, { id: "up", ...input });
      await approve(await waiting());
      return textOf((await ended).result);
    };
    expect(await approvedAfter("servers.reconnect")).toBe("rm");
    expect(await approvedAfter("servers.update", other.settings)).toContain("changed while the call waited");
    expect([one.calls().length, other.calls().length]).toEqual([1, 0]);
  });

  test.each([
    ["the tool is made inactive", "tools.update", { id: "drop", is_active: false }, "not found"],
    ["the tool needs a role", "tools.update", { id: "drop", allowed_roles: ["dba"] }, "not found"],
    ["the tool changes", "tools.update", { id: "drop", description: "Drops more." }, "changed while the call waited"],
  ])("runs nothing if, during the wait, %s", async (_, operation, input, answer) => {
    const { client, run, approve, waiting, backend } = await withToolkit({ patient: true });
    const { ended } = await startWaiting(client, "modern", { name: "drop" });
    await run(operation, input);
    await approve(await waiting());
    expect((await ended).text).toContain(answer);
    expect(backend.requests).toEqual([]);
  });

  test("can't be given if, during the wait, the key is revoked", async () => {
    const { client, run, approve, waiting, backend } = await withToolkit({ patient: true });
    const { ended } = await startWaiting(client, "modern", { name: "drop" });
    const id = await waiting();
    await run("keys.revoke", { name: "bot" });
    await expect(approve(id)).rejects.toThrow("already cancelled");
    expect((await ended).text).toContain("no longer works");
    expect(backend.requests).toEqual([]);
  });

  test.each(["pending", "approved"])("expires while %s", async (status) => {
    const { call, approve, statusOf, events, runs } = await gatedGateway();
    const id = heldAs(await call("wipe"));
    if (status === "approved") await approve(id);
    skipMinutes(61);
    expect(await statusOf(heldAs(await call("wipe")))).toBe("pending");
    await expect(approve(id)).rejects.toThrow("already expired");
    expect(runs).toEqual([]);
    expect((await events({ category: "approval" })).at(-1).detail).toBe(`${id} for bot expired while ${status}`);
  });

  test("that expires under a waiting call ends the wait", async () => {
    const { client, pending } = await gatedGateway({ patient: true });
    const { ended } = await startWaiting(client);
    skipMinutes(61);
    expect(await pending()).toEqual([]);
    expect(textOf((await ended).result)).toContain("expired, so wipe did not run");
  });
});

describe("a decision", () => {
  test("to deny carries its reason to the waiting caller", async () => {
    const { client, run, waiting, runs } = await gatedGateway({ patient: true });
    const { ended } = await startWaiting(client);
    await run("approvals.deny", { id: await waiting(), reason: "Not on a Friday" });
    const { result } = await ended;
    expect([result.isError, runs]).toEqual([true, []]);
    expect(textOf(result)).toMatch(/denied by \(operator\).*Not on a Friday/);
  });

  test("to deny takes back an unused approval, and stands for five minutes from being heard", async () => {
    const { call, run, approve, statusOf, runs } = await gatedGateway();
    const id = heldAs(await call("wipe"));
    await approve(id);
    await run("approvals.resolve", { id, action: "deny", reason: "Wrong disk" });
    await expect(approve(id)).rejects.toThrow("already denied");
    for (const minutes of [30, 4]) {
      skipMinutes(minutes);
      expect(textOf(await call("wipe"))).toContain("Wrong disk");
    }
    skipMinutes(2);
    expect([await statusOf(heldAs(await call("wipe"))), runs]).toEqual(["pending", []]);
  });

  test("is not for the key that caused the call, even an admin's, rotated, nor for one without the scope", async () => {
    const { rest, key, run, statusOf } = await gatedGateway();
    const id = heldAs(
      (await rest(await key({ name: "root", scopes: ["admin"] }), "POST", "/mcp/tools/call", WIPE)).json,
    );
    const barred = [(await run("keys.rotate", { name: "root" })).key, await key({ scopes: ["approvals:read"] })];
    for (const secret of barred) {
      for (const [verb, body] of [["approve"], ["deny"], ["resolve", { action: "approve" }]])
        expect((await rest(secret, "POST", `/api/v1/approvals/${id}/${verb}`, body)).status).toBe(403);
    }
    expect(await statusOf(id)).toBe("pending");
    expect((await rest(await key({ scopes: ["admin"] }), "POST", `/api/v1/approvals/${id}/approve`)).status).toBe(200);
  });

  test("is in the audit log with who made it, and so is the call that it let through", async () => {
    const { call, rest, key, run, events } = await gatedGateway();
    const [yes, no] = [heldAs(await call("wipe", { n: 1 })), heldAs(await call("wipe", { n: 2 }))];
    await rest(await key({ name: "ada", scopes: ["approvals:write"] }), "POST", `/api/v1/approvals/${yes}/approve`);
    await run("approvals.deny", { id: no, reason: "No" });
    for (const n of [1, 2]) await call("wipe", { n });
    expect(await events({ name: "wipe" })).toMatchObject([
      { category: "tool_call", actor: "bot", status: "held" },
      { category: "tool_call", actor: "bot", status: "held" },
      { category: "approval", actor: "ada", source: "rest", status: "ok", detail: `approved ${yes} for bot` },
      { category: "approval", actor: "(operator)", status: "denied", detail: `denied ${no} for bot: No` },
      { category: "tool_call", actor: "bot", status: "ok", detail: `approved by ada (${yes})` },
      { category: "tool_call", actor: "bot", status: "denied" },
    ]);
  });
});

describe("the gate", () => {
  test("stands before REST, a virtual server and tool_call, with one approval for them all", async () => {
    const { url, key, run, rest, approve, runs } = await gatedGateway();
    await run("virtual-servers.create", { name: "listed", tools: ["wipe"] });
    await run("virtual-servers.create", { name: "searched", tools: ["wipe"], discovery: "search" });
    const secret = await key();
    const through = async (name, ...call) =>
      (await (await rawClient("legacy", `${url}/servers/${name}/mcp`, secret)).call(...call)).result;
    const ways = [
      async () => (await rest(secret, "POST", "/mcp/tools/call", { name: "wipe" })).json,
      () => through("listed", "wipe"),
      () => through("searched", "tool_call", WIPE),
    ];
    for (const [done, way] of ways.entries()) {
      const [id, ...others] = await Promise.all(ways.map((each) => each().then(heldAs)));
      expect([others, runs.length]).toEqual([[id, id], done]);
      await approve(id);
      expect(textOf(await way())).toBe("wipe ran");
    }
  });

  test("holds a dangerous tool of the host's own that is named like a meta-tool", async () => {
    const { call } = await gatedGateway({ tools: [noting([], "tool_search", { effects: "read", dangerous: true })] });
    expect(heldAs(await call("tool_search"))).toBeDefined();
  });

  test("does not hold the operator, nor a tool that is destructive but unmarked", async () => {
    const { call, run } = await gatedGateway({ tools: [noting([], "prune", { effects: "destructive" })] });
    expect(textOf(await run("tools.call", WIPE))).toBe("wipe ran");
    expect(textOf(await call("prune"))).toBe("prune ran");
  });

  test("holds even a read for a key whose policy is always, but not its search", async () => {
    const gateway = await gatedGateway();
    await gateway.run("virtual-servers.create", { name: "all", tools: ["*"], discovery: "search" });
    const client = await rawClient(
      "modern",
      `${gateway.url}/servers/all/mcp`,
      await gateway.key({ approval: "always" }),
    );
    expect(textOf((await client.call("tool_search", { query: "version" })).result)).toContain("app_version");
    expect(textOf((await client.call("tool_call", { name: "app_version" })).result)).toContain(
      "every call with this key",
    );
    const other = await rawClientOf(gateway);
    expect((await other.call("app_version")).result.isError).toBeUndefined();
  });
});
