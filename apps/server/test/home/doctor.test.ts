import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { putFiles } from "../support/management.js";

/** How full the disk is, is not for a test to say. */
const faultsOf = async (gateway) =>
  (await gateway.run("doctor", {}))
    .filter(({ check, status }) => status !== "ok" && check !== "disk")
    .map(({ check, status, detail }) => `${check} ${status}: ${detail}`);

test("doctor finds nothing wrong with a sound gateway, and answers only an administrator", async () => {
  const up = await rawUpstream({ tools: [tool("t")] });
  const gateway = await startGateway({ config: { tools: { up: up.settings } } });
  const [caller, admin] = [await gateway.key(), await gateway.key({ scopes: ["admin"] })];
  expect(await faultsOf(gateway)).toEqual([]);
  expect((await gateway.rest(caller, "GET", "/api/v1/doctor")).status).toBe(403);
  const { json } = await gateway.rest(admin, "GET", "/api/v1/doctor");
  expect(json).toContainEqual({ check: "servers", status: "ok", detail: "1 configured." });
});

test("doctor names each thing that is wrong", async () => {
  const up = await rawUpstream({ tools: [tool("t")] });
  const gateway = await startGateway({
    config: { tools: { up: { ...up.settings, disabled_tools: ["absent"] }, broken: { command: "/no/such/command" } } },
  });
  await gateway.key({ name: "brief", expires: "1h" });
  await gateway.key({ name: "typo", tools: ["mcp__pu__*"] });
  putFiles(gateway.home, { "skills/bad.md": "---\nname: [\n---\n" });
  await gateway.run("panic", {});
  expect(await faultsOf(gateway)).toEqual(
    [
      /^gateway warning: The emergency stop/,
      /^servers error: broken: /,
      /^tools warning: up: .*absent/,
      /^keys warning: "brief" expires/,
      /^keys warning: The grants of "typo"/,
      /^skills warning: skills\/bad.md/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
