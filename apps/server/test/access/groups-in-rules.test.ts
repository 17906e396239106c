import { startIssuer } from "@postern/testkit/issuer";
import { expect, test } from "vitest";
import { noting } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";

const access = { scopes: ["tools:call"], tools: ["*"] };
const start = (config) =>
  startGateway({ config, tools: ["read", "drop"].map((name) => noting([], name, { effects: "read" })) });

test("why and a rule's trial apply the rules for every caller to a group's members", async () => {
  const deny = [
    { caller: "*", tools: ["drop"] },
    { caller: "g*", tools: ["read"] },
  ];
  const { run } = await start({ groups: [{ name: "support", ...access }], approvals: { deny } });
  const outcome = async (tool) => (await run("why", { caller: "group:support", tool })).callers[0].tools[0].outcome;
  expect([await outcome("drop"), await outcome("read")]).toEqual(["denied", "runs"]);
  const trial = { caller: "*", tools: ["read"], action: "hold", as: "group:support", arguments: {} };
  expect((await run("rules.test", trial)).calls).toMatchObject([{ outcome: "hold" }]);
});

test("a group stays while a rule names it, so that the next reload and start succeed", async () => {
  const config = {};
  const { run } = await start(config);
  await run("groups.create", { name: "support", ...access });
  await run("rules.add", { caller: "group:support", tools: ["drop"], action: "deny", name: "stored" });
  config.approvals = { hold: [{ caller: "group:support", tools: ["read"], name: "past", expires: "2001-01-01" }] };
  await run("reload", {});
  await expect(run("groups.remove", { name: "support" })).rejects.toThrow("named by these rules: stored, past");
  // The declared rule would hide the new one, although it has expired.
  await expect(run("rules.add", { caller: "*", tools: ["*"], action: "deny", name: "past" })).rejects.toThrow(
    "already a rule named",
  );

  await run("rules.remove", { id: "stored" });
  config.approvals = {};
  await run("reload", {});
  expect(await run("groups.remove", { name: "support" })).toMatchObject({ name: "support" });
});

test("a rule can name an entry of auth.oidc.groups as its group", async () => {
  const issuer = await startIssuer();
  const { run, rest, url } = await start({
    auth: { oidc: { issuer: issuer.url, groups: [{ name: "dev", ...access }] } },
    approvals: { deny: [{ caller: "group:dev", tools: ["drop"], name: "declared" }] },
  });
  await run("rules.add", { caller: "group:dev", tools: ["read"], action: "deny", name: "stored" });
  await run("reload", {});
  const token = await issuer.sign({ aud: `${url}/mcp`, sub: "ada", groups: ["dev"] });
  const answer = async (name) => (await rest(token, "POST", "/mcp/tools/call", { name })).json.content[0].text;
  expect(await answer("drop")).toContain("the rule declared denies it");
  expect(await answer("read")).toContain("the rule stored denies it");
});

test("a stored rate limit is exported as it is usually written", async () => {
  const { run } = await start({});
  await run("groups.create", { name: "slow", rate_limit: "5/10s" });
  expect(await run("keys.create", { name: "ci", ...access, rate_limit: "60/m" })).toMatchObject({
    rate_limit: "60/1m",
  });
  expect(JSON.stringify(await run("export", {})).match(/\d+\/\w+(?=\\")/g)).toEqual(["5/10s", "60/m"]);
});
