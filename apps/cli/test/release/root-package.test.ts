import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";

const read = (path) => parse(readFileSync(new URL(`../../../../${path}`, import.meta.url), "utf8"));

test("the root package, which npm installs from a git URL, has the CLI's dependencies, version and files", () => {
  const [root, cli, { catalog }] = ["package.json", "apps/cli/package.json", "pnpm-workspace.yaml"].map(read);
  const ranges = Object.entries(cli.dependencies).map(([name, its]) => [
    name,
    its === "catalog:" ? catalog[name] : its,
  ]);
  expect(root.dependencies).toEqual(Object.fromEntries(ranges));
  expect(root).toMatchObject({ version: cli.version, files: cli.files.map((path) => `apps/cli/${path}`) });
  expect(JSON.stringify(root)).not.toMatch(/"(?:workspace|catalog):/);
});
