import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { npmRegistry, serverScript } from "@postern/testkit/package-registries";
import { expect, test } from "vitest";
import { postern } from "../support/cli.js";

test("servers install reads a server.json with no gateway running, names what it lacks, and shows its progress", async () => {
  const [home, cwd, npm] = [tempFolder(), tempFolder(), await npmRegistry()];
  npm.publish({ name: "notes", version: "1.0.0", bin: "index.js" }, { "index.js": serverScript({ find: "Finds." }) });
  const environmentVariables = [{ name: "NOTES_TOKEN", description: "Your token", isRequired: true, isSecret: true }];
  const packages = [{ registryType: "npm", identifier: "notes", transport: { type: "stdio" }, environmentVariables }];
  writeFileSync(join(cwd, "server.json"), JSON.stringify({ name: "com.acme/notes", packages }));
  const options = { cwd, env: { NPM_CONFIG_REGISTRY: npm.url, NOTES_TOKEN: "abc" } };

  const refused = await postern(home, "servers", "install", "server.json", options);
  expect(refused).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("NOTES_TOKEN: Your token\nOn a command line, give each as"),
  });

  const [unset, withNpx] = await Promise.all([
    postern(home, "servers", "install", "server.json", "--var", "PIN", options),
    postern(home, "servers", "install", "npx", "-y", "notes", options),
  ]);
  expect(unset.stderr).toContain("--var: PIN is not set");
  expect(withNpx.stderr).toContain("Give just the package");

  const words = ["server.json", "--var", "NOTES_TOKEN", "--json", "--", "--root", "/srv"];
  const { json, stderr } = await postern(home, "servers", "install", ...words, options);
  expect(stderr).toContain("Downloading npm:notes\n");
  expect(json).toMatchObject({ id: "notes", package: "npm:notes@1.0.0", env_names: ["NOTES_TOKEN"], arg_count: 2 });
  expect(json).not.toHaveProperty("type");
});
