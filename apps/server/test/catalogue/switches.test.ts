import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { gatedGateway, heldAs } from "../support/gated.js";

const UP = { id: "up" };
const textOf = ({ result, error }) => error?.message ?? result.content[0].text;

/** A server whose tool `hang` never answers, and whose `drop` is dangerous. */
async function server() {
  const methods = { "tools/call": ({ name }) => (name === "hang" ? undefined : said(name)) };
  const upstream = await rawUpstream({ tools: ["hang", "drop", "look"].map((name) => tool(name)), methods });
  return { upstream, up: { ...upstream.settings, isolation: "shared", dangerous_tools: ["drop"] } };
}

test("a declared server is switched off at once, says by whom, and stays off through a reload and a restart", async () => {
  const { upstream, up } = await server();
  const gateway = await gatedGateway({ patient: true, config: { tools: { up } } });
  const { run, client } = gateway;
  const [running, held] = [client.call("mcp__up__hang"), client.call("mcp__up__drop")];
  const approval = await gateway.waiting();
  await expect.poll(upstream.calls).toHaveLength(1);

  const oncall = await gateway.key({ name: "oncall", scopes: ["tools:write"], tools: [] });
  await gateway.rest(oncall, "POST", "/api/mcp/servers/up/disable", { reason: "It leaks" });
  expect(textOf(await running)).toContain(
    "switched the server off, which cancelled the call. It may have had an effect",
  );
  expect(textOf(await held)).toContain("It did not run");
  expect(await gateway.statusOf(approval)).toBe("cancelled");
  await expect.poll(() => upstream.sockets.every(({ destroyed }) => destroyed)).toBe(true);

  up.args = [...up.args, "changed"];
  await run("reload", {});
  expect(await client.names()).not.toContain("mcp__up__look");
  const later = await gateway.restart();
  expect(await later.run("servers.list", {})).toMatchObject([
    { status: "disabled", disabled_by: "oncall", disabled_at: expect.any(String), disabled_reason: "It leaks" },
  ]);
  expect((await later.run("doctor", {})).find(({ check }) => check === "switches").detail).toMatch(
    /^The server "up" was switched off by oncall at .* \(It leaks\)\. .*postern servers enable up$/,
  );
  expect(upstream.sockets).toHaveLength(1);
  expect(await later.run("servers.enable", UP)).toMatchObject({ status: "connected", disabled_by: null });
});

test("one tool is switched off by any name, and its server and other calls go on", async () => {
  const { upstream, up } = await server();
  const gateway = await gatedGateway({ config: { tools: { up: { ...up, overrides: { hang: { name: "wait" } } } } } });
  const { run, client } = gateway;
  const stream = await client.listen();
  const running = client.call("wait");
  const [wipe, drop] = [heldAs(await gateway.call("wipe")), heldAs(await gateway.call("mcp__up__drop"))];
  await gateway.approve(wipe);
  await expect.poll(upstream.calls).toHaveLength(1);

  await run("tools.disable", { name: "wait" });
  expect(textOf(await running)).toContain("switched the tool off");
  await expect.poll(() => stream.messages.map(({ method }) => method)).toContain("notifications/tools/list_changed");
  await run("tools.disable", { name: "wipe" });
  expect([await gateway.statusOf(wipe), await gateway.statusOf(drop)]).toEqual(["cancelled", "pending"]);
  await run("reload", {});
  for (const name of ["wait", "mcp__up__hang", "wipe"]) expect(textOf(await client.call(name))).toContain("not found");
  expect([textOf(await client.call("mcp__up__look")), upstream.sockets.length]).toEqual(["look", 1]);
  expect(await run("tools.list", { disabled: true })).toMatchObject([
    { name: "wipe", disabled_by: "(operator)" },
    { name: "wait", disabled_by: "(operator)" },
  ]);

  await run("tools.enable", { name: "wipe" });
  await run("servers.disable", UP);
  await run("tools.enable", { name: "mcp__up__hang" });
  await run("tools.disable", { name: "mcp__up__look" });
  await run("servers.enable", UP);
  expect(await client.names()).toEqual(["app_version", "wipe", "wait", "mcp__up__drop"]);
});

test("what the file disables can't be switched on, and a stored thing's own setting follows its switch", async () => {
  const { up } = await server();
  const config = { disabled_tools: ["wipe"], tools: { off: { ...up, enabled: false } } };
  const { run, client, url } = await gatedGateway({ config });
  await expect(run("servers.enable", { id: "off" })).rejects.toThrow("with enabled = false");
  await expect(run("tools.enable", { name: "wipe" })).rejects.toThrow("disabled in postern.toml");

  await run("servers.add", { name: "up", ...up });
  await run("toolkits.create", { name: "kit" });
  await run("tools.register", { name: "ask", toolkit_id: "kit", function_name: url });
  for (const name of ["ask", "mcp__up__look"])
    expect(await run("tools.disable", { name })).toMatchObject({ enabled: false, disabled_by: "(operator)" });
  expect(await run("servers.disable", UP)).toMatchObject({ enabled: false, disabled_tools: ["look"] });
  expect((await run("doctor", {})).map(({ detail }) => detail).join()).toContain("postern tools enable ask");
  await run("servers.update", { ...UP, enabled: true, disabled_tools: [] });
  await run("tools.update", { id: "ask", is_active: true });
  expect(await client.names()).toEqual(expect.arrayContaining(["ask", "mcp__up__look"]));
  expect((await run("doctor", {})).filter(({ check }) => check === "switches")).toEqual([]);
});
