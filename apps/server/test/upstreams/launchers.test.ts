import { silentLogger } from "@postern/core";
import { type Launcher, plainLauncher } from "@postern/mcp-manager/launchers";
import { createGateway } from "@postern/server";
import { tempFolder } from "@postern/testkit/folders";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test } from "vitest";

test("a server is started by the host's launcher that its sandbox setting names, and an unknown name is refused", async () => {
  const { settings } = await rawUpstream({ tools: [tool("t")] });
  const jail: Launcher = { launch: (spec) => plainLauncher.launch({ ...spec, command: settings.command }) };
  const gateway = await createGateway({ home: tempFolder(), launchers: { jail }, logger: silentLogger });
  onTestFinished(() => gateway.close());
  const add = (name: string, sandbox: string) =>
    gateway.run("servers.add", { ...settings, command: "only-the-launcher-can-start-this", name, sandbox });
  expect(await add("a", "jail")).toMatchObject({ status: "connected", sandbox: "jail", tool_count: 1 });
  await expect(add("b", "gaol")).rejects.toThrow('The choices are "standard", "strict", "jail", "off"');
});
