import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";

const COMMITTED = join(import.meta.dirname, "../../../docs/reference");
const pagesIn = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]));

test("docs/reference says what the source says", () => {
  const fresh = tempFolder();
  execFileSync(process.execPath, [join(import.meta.dirname, "../dist/reference.js"), fresh]);
  expect(pagesIn(COMMITTED), "It is out of date. Run: npm run docs").toEqual(pagesIn(fresh));
});

test("a choice's default is shown, although its value is transformed", () => {
  expect(pagesIn(COMMITTED)["config.md"]).toContain('| `transport` | `streamable`, `sse` | `"streamable"` |');
});
