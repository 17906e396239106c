import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { plainLauncher } from "@postern/mcp-manager/launchers";
import { textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../dist/index.js";

test("functions are started by the host's standard launcher", async () => {
  const home = tempFolder();
  mkdirSync(join(home, "functions"));
  writeFileSync(join(home, "functions/where.mjs"), "export default () => process.env.SANDBOX");
  const standard = { launch: (spec) => plainLauncher.launch({ ...spec, env: { ...spec.env, SANDBOX: spec.name } }) };
  const gateway = await createGateway({ home, launchers: { standard } });
  onTestFinished(() => gateway.close());
  await gateway.run("toolkits.create", { name: "Kit" });
  await gateway.run("tools.register", { name: "where", toolkit_id: "kit", function_name: "where" });
  expect(textOf(await gateway.run("tools.call", { name: "where" }))).toBe("where");
});
