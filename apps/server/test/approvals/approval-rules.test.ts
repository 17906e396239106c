import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "@postern/testkit/clients";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { databaseOf, failing } from "../support/database.js";
import { gatedGateway, heldAs, noting, skipMinutes } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";

const tools = ["wipe", "drop"].map((name) => noting([], name, { effects: "destructive", dangerous: true }));
const runs = async ({ rest }, key, name = "wipe") =>
  !heldAs((await rest(key, "POST", "/mcp/tools/call", { name })).json);

test("a changed rule keeps its name and other settings, and a refused change leaves it as it was", async () => {
  const config = '[limits]\napproval_wait = "1ms"\n[[approvals.hold]]\nname = "filed"\ncaller = "*"\ntools = ["x"]';
  const gateway = await startGateway({ config, tools });
  const { run } = gateway;
  const key = await gateway.key({ name: "ci" });
  const stored = async () => (await run("rules.list", {})).filter(({ source }) => source === "api");
  const first = await run("rules.add", { caller: "ci", tools: ["wipe"], when: "tainted", expires: "1h" });
  const { id } = await run("rules.update", { id: first.id, tools: ["drop"], unset: ["when"] });
  expect(id).not.toBe(first.id);
  expect(await stored()).toMatchObject([{ id, tools: ["drop"], when: null, expires_at: first.expires_at }]);
  expect([await runs(gateway, key), await runs(gateway, key, "drop")]).toEqual([false, true]);

  await run("rules.update", { id, name: "drops" });
  await run("rules.update", { id: "drops", action: "hold", unset: ["expires"] });
  await expect(run("rules.update", { id: "drops", when: "a = 1" })).rejects.toThrow("when: at column");
  await expect(run("rules.update", { id: "drops", caller: "nobody" })).rejects.toThrow("matches no key");
  await expect(run("rules.update", { id: "drops", name: "filed" })).rejects.toThrow("already a rule named");
  await expect(run("rules.update", { id: "filed", action: "deny" })).rejects.toThrow("Change it there");
  expect(await stored()).toMatchObject([{ id: "drops", action: "hold", caller: "ci", when: null, expires_at: null }]);
});

test("only an administrator is told which rules name no caller or tool", async () => {
  const hold = [
    { name: "right", caller: "*", tools: ["wipe"] },
    { name: "wrong", caller: "gone", tools: ["absent_*"] },
  ];
  const gateway = await startGateway({ config: { approvals: { hold } }, tools });
  expect((await gateway.run("rules.list", { check: true })).map(({ problems }) => problems)).toEqual([
    [],
    [expect.stringContaining('"gone" matches no key'), expect.stringContaining("absent_*")],
  ]);
  const approver = await gateway.key({ scopes: ["approvals:read"], tools: [] });
  expect((await gateway.rest(approver, "GET", "/api/v1/approval-rules?check=true")).status).toBe(403);
});

describe("an auto-approve rule", () => {
  test("in postern.toml covers only its callers and tools, is audited, and goes with a reload", async () => {
    const limits = '[limits]\napproval_wait = "1ms"\n';
    const config = `${limits}[[approvals.auto_approve]]\ncaller = "ci-*"\ntools = ["wi*"]`;
    const gateway = await startGateway({ config, tools });
    const [ci, other] = [await gateway.key({ name: "ci-1" }), await gateway.key({ name: "not-ci-1" })];
    expect([await runs(gateway, ci), await runs(gateway, ci, "drop"), await runs(gateway, other)]).toEqual([
      true,
      false,
      false,
    ]);
    const [{ id }] = await gateway.run("rules.list", {});
    expect(await gateway.events({ category: "approval" })).toMatchObject([
      { name: "wipe", actor: `rule:${id}`, detail: `approved for ci-1 by the rule ${id}` },
    ]);

    await expect(gateway.run("rules.remove", { id })).rejects.toThrow("declared in postern.toml");
    writeFileSync(join(gateway.home, "postern.toml"), limits);
    await gateway.run("reload", {});
    expect(await runs(gateway, ci)).toBe(false);
  });

  test("made at run time survives a restart, until it expires or is removed", async () => {
    const first = await gatedGateway();
    const [timed, permanent] = [await first.key({ name: "timed" }), await first.key({ name: "permanent" })];
    await first.run("rules.add", { caller: "timed", tools: ["wipe"], expires: "2h" });
    const { id } = await first.run("rules.add", { caller: "permanent", tools: ["*"] });
    expect(await runs(first, timed)).toBe(true);

    const second = await first.restart();
    const both = async (gateway) => [await runs(gateway, timed), await runs(gateway, permanent)];
    expect(await both(second)).toEqual([true, true]);
    skipMinutes(121);
    expect(await both(second)).toEqual([false, true]);
    expect(await second.run("rules.list", {})).toMatchObject([{ id, source: "api", expires_at: null }]);
    await second.run("rules.remove", { id });
    expect(await both(second)).toEqual([false, false]);
    expect(await both(await second.restart())).toEqual([false, false]);
  });

  test("that names a key outlasts its rotation, and ends with its revocation", async () => {
    const first = await gatedGateway();
    for (const name of ["ci", "ci2"]) await first.key({ name });
    const add = async (caller, tool) => (await first.run("rules.add", { caller, tools: [tool] })).id;
    const [own, ...others] = [await add("ci", "wipe"), await add("ci*", "app_version"), await add("ci2", "wipe")];
    expect(await runs(first, (await first.run("keys.rotate", { name: "ci" })).key)).toBe(true);
    await expect(first.run("keys.revoke", { name: "ci3" })).rejects.toThrow("no key");
    expect(await first.run("keys.revoke", { name: "ci" })).toMatchObject({ ended_rules: [own] });

    const successor = await first.key({ name: "ci" });
    expect(await runs(first, successor)).toBe(false);
    const second = await first.restart();
    expect(await runs(second, successor)).toBe(false);
    expect((await second.run("rules.list", {})).map(({ id }) => id).sort()).toEqual(others.sort());
  });

  test("and the key that it names end together or not at all", async () => {
    const gateway = await gatedGateway();
    await gateway.run("rules.add", { caller: "bot", tools: ["wipe"] });
    const { exec } = await databaseOf(gateway.home);
    const state = async () => [(await gateway.run("keys.list", {}))[0].status, await gateway.run("rules.list", {})];
    const fault = failing("delete", "approval_rules", "cut short");
    await exec(...fault.begin);
    await expect(gateway.run("keys.revoke", { name: "bot" })).rejects.toThrow();
    expect(await state()).toMatchObject(["active", [{ caller: "bot" }]]);
    await exec(...fault.end);
    await gateway.run("keys.revoke", { name: "bot" });
    expect(await state()).toEqual(["revoked", []]);
  });

  test("must name a caller that there is, or be a pattern", async () => {
    const oidc = { issuer: "http://127.0.0.1:1" };
    const { run } = await gatedGateway({ config: { auth: { oidc } } });
    const add = (caller) => run("rules.add", { caller, tools: ["wipe"] });
    await expect(add("bott")).rejects.toThrow('matches no key, agent or person. Did you mean "bot"?');
    await expect(add("default")).rejects.toThrow('Did you mean "agent:default"?');
    expect(await run("rules.list", {})).toEqual([]);
    for (const caller of ["bot", "b*", "agent:default", "oidc:ada"]) expect((await add(caller)).warnings).toEqual([]);
    expect((await add("ci-*")).warnings).toEqual(['"ci-*" matches no key, agent or person so far.']);
  });

  test("is made and removed only by an admin", async () => {
    const { rest, key } = await gatedGateway();
    const [approver, admin] = [
      await key({ scopes: ["approvals:write", "tools:write"] }),
      await key({ scopes: ["admin"] }),
    ];
    const add = (secret) => rest(secret, "POST", "/api/v1/approval-rules", { caller: "*", tools: ["*"] });
    const [refused, made] = [await add(approver), await add(admin)];
    const removal = await rest(approver, "DELETE", `/api/v1/approval-rules/${made.json.id}`);
    expect([refused.status, made.status, removal.status]).toEqual([403, 201, 403]);
  });
});

describe("the webhook", () => {
  /** The manual's own receiver, which uses the Standard Webhooks reference library. */
  function documentedReceiver() {
    const manual = readFileSync(new URL("../../../../docs/approvals.md", import.meta.url), "utf8");
    const [, source] = /```js\nimport { Webhook } from "standardwebhooks";(.*?)```/s.exec(manual);
    return new Function("Webhook", source.replace("export function", "return function"))(Webhook);
  }

  const bytes = Buffer.from(Array.from({ length: 32 }, (_, at) => 255 - at));
  test.each([
    ["a whsec_ secret", `whsec_${bytes.toString("base64")}`],
    ["a plain secret", "a secret of some length, café €"],
  ])("tells of each waiting call once, without its arguments, signed with %s", async (_, secret) => {
    const { url, requests } = await serveHttp((_, response) => sendJson(response, {}));
    const { call } = await gatedGateway({ config: { approvals: { webhook: { url, secret } } } });
    const startedAt = Math.floor(Date.now() / 1000);
    const ids = [];
    for (const disk of ["marker-a", "marker-a", "marker-b"]) ids.push(heldAs(await call("wipe", { disk })));
    const told = () => requests.map(({ headers }) => headers["webhook-id"]).sort();
    await expect.poll(told).toEqual(ids.slice(1).sort());

    const [{ method, headers, body }] = requests;
    const id = headers["webhook-id"];
    expect([method, headers["content-type"]]).toEqual(["POST", "application/json"]);
    expect(Number(headers["webhook-timestamp"])).toSatisfy((at) => at >= startedAt && at <= Date.now() / 1000);
    expect(JSON.parse(body)).toMatchObject({
      type: "approval.pending",
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
      data: { id, caller: "bot", tool: "wipe", command: `postern approvals approve ${id}` },
    });
    expect(body).not.toContain("marker");
    const verify = documentedReceiver();
    expect(verify(secret, body, headers)).toEqual(JSON.parse(body));
    expect(() => verify(secret, `${body} `, headers)).toThrow("No matching signature");
  });

  test("is sent again under the same id when it fails, and holds nothing up", async () => {
    const { url, requests } = await serveHttp((_, response) => sendJson(response, {}, 503));
    const webhook = { url: `${url}/marker-path`, secret: "a secret of some length" };
    const { call, approve, logs } = await gatedGateway({ config: { approvals: { webhook } } });
    const id = heldAs(await call("wipe"));
    await expect.poll(() => requests.slice(0, 2).map(({ headers }) => headers["webhook-id"])).toEqual([id, id]);
    await approve(id);
    expect(textOf(await call("wipe"))).toBe("wipe ran");
    expect(logs).toContainEqual(expect.objectContaining({ approval: id, cause: "it answered HTTP 503" }));
    expect(JSON.stringify(logs)).not.toContain("marker-path");
  });
});
