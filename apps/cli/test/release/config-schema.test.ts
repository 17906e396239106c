// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own placeholders
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseToml } from "@postern/core";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { blocksOf } from "../support/manual.js";

const ROOT = join(import.meta.dirname, "../../../..");
const PUBLISHED = readFileSync(join(ROOT, "docs/reference/postern.schema.json"), "utf8");
const validate = new Ajv({ strictTypes: false, code: { optimize: false } }).compile(JSON.parse(PUBLISHED));
const accepts = (text) => validate(parseToml(text, "example", "invalid_config"));

test("the package ships the schema of the reference", () => {
  expect(readFileSync(join(ROOT, "apps/cli/dist/postern.schema.json"), "utf8")).toBe(PUBLISHED);
});

test("its patterns have none of the syntax for which Taplo refuses a whole schema", () => {
  const patterns = PUBLISHED.match(/(?<="pattern": )".*"/g).map((quoted) => JSON.parse(quoted));
  const unreadable = (pattern) => /\\0|\[[^\]]*\[/.test(pattern.replace(/\\[^0]/g, "_"));
  expect(patterns.length).toBeGreaterThan(10);
  expect(patterns.filter(unreadable)).toEqual([]);
});

test("the schema accepts every example in the manual", () => {
  const pages = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
  const examples = ["README.md", ...pages].flatMap((page) => [
    ...blocksOf(page, "toml"),
    ...blocksOf(page).flatMap((script) => script.match(/(?<=postern\.toml"? <<'END'\n).*?(?=^END$)/gms) ?? []),
  ]);
  expect(examples.length).toBeGreaterThan(10);
  for (const example of examples) expect([example, accepts(example) || validate.errors]).toEqual([example, true]);
});

test.each([
  'database.url = "${DATABASE_URL}"',
  'tools.s = { url = "${URL}", isolation = "${MODE}", prefix = "${TEAM}_" }',
  'tools.s = { command = "x", args = [1], env = { PORT = 3000, DEBUG = true } }',
  'approvals.webhook = { url = "https://${HOST}/x", secret = "${S}" }',
  'agents = [{ name = "${NAME}", session_tier = "${TIER}" }]',
])("the schema accepts, as the loader does: %s", (text) => {
  expect(accepts(text)).toBe(true);
});

test.each([
  'tool.s.command = "x"',
  'tools.s.comand = "x"',
  'limits.call_timeot = "5s"',
  'limits.calls_per_key = "${COUNT}"',
  'tools.s = { command = "x", isolation = "keys" }',
  'tools.s = { command = "x", isolation = "$${MODE}" }',
  'tools."${NAME}".command = "x"',
])("the schema refuses, as the loader does: %s", (text) => {
  expect(accepts(text)).toBe(false);
});
