import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseToml, shellWord } from "@postern/core";
import { configSchema } from "@postern/server";
import { expect, test } from "vitest";
import { blocksOf, programsOf, runBlocks } from "../support/manual.js";

const ROOT = join(import.meta.dirname, "../../../..");
const DOCS = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
// The pages whose commands run against the gateway of getting started.
const GUIDES = ["cli", "clients", "keys", "upstreams", "toolkits", "approvals", "management", "skills", "audit"]
  .concat(
    "operations",
    "security",
    "library",
    "oauth",
    "console",
    "importing",
    "proxies",
    "teams",
    "rules",
    "config-as-code",
  )
  .concat("sign-in", "overrides", "large-results", "code-mode")
  .map((name) => `docs/${name}.md`);
const READMES = ["apps", "packages"]
  .flatMap((group) => readdirSync(join(ROOT, group)).map((name) => `${group}/${name}/README.md`))
  .filter((page) => existsSync(join(ROOT, page)));
const having = (language) =>
  [...(language === "sh" ? GUIDES : DOCS), ...READMES].filter((page) => blocksOf(page, language).length > 0);

const IN_CHECKOUT = `export TMPDIR="$PWD"; cd ${shellWord(ROOT)}`;
const TOUR = blocksOf("docs/getting-started.md");
// The tour's gateway, server and key, without its demonstration of a call or its whole seconds of waiting for the start.
const SET_UP = TOUR.slice(0, 3)
  .join("")
  .replace(/^postern tools call .*\n/m, "")
  .replace(/^curl .*--retry.* (\S+)$/m, "for _ in {1..400}; do curl -s $1 && break; sleep 0.05; done");

function expectShown(page, { status, output }) {
  expect(status, output).toBe(0);
  for (const line of blocksOf(page, "text").join("").split("\n")) expect(output).toContain(line);
}

test("getting started runs as written, and prints what it shows", async () => {
  const run = await runBlocks([IN_CHECKOUT, ...TOUR]);
  expectShown("docs/getting-started.md", run);
  expect(run.output).toMatch(/mcp__files__write_file +ok .*approved by \(operator\)/);
});

/** Each example starts a gateway or a compiler, which takes too long for every run of `npm test`. CI runs them all. */
const ifAsked = (examples) => (process.env.POSTERN_TEST_ALL ? examples : []);

test.each(ifAsked(having("sh")))("the commands in %s run against the gateway of getting started", async (page) => {
  const stop = "kill $GATEWAY; wait $GATEWAY";
  expectShown(page, await runBlocks([IN_CHECKOUT, SET_UP, ...blocksOf(page), stop]));
});

// The testkit's example is itself a test, which only Vitest can run.
const PROGRAMS = [...DOCS, ...READMES]
  .filter((page) => page !== "packages/testkit/README.md")
  .flatMap((page) => programsOf(page).map((program, index) => [index + 1, page, program]));
const TYPES = shellWord(join(ROOT, "node_modules/@types"));
const COMPILE = `${shellWord(join(ROOT, "node_modules/.bin/tsc"))} --strict --skipLibCheck --module nodenext --target es2023 --types node --typeRoots ${TYPES} example.mts`;

test.each(ifAsked(PROGRAMS))("program %i of %s prints what it shows", async (_, page, { language, source, output }) => {
  const folder = join(ROOT, page.startsWith("docs/") ? "apps/server" : dirname(page));
  const { name } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const run = await runBlocks([
    `mkdir -p node_modules/@postern && ln -s ${shellWord(folder)} node_modules/${name}`,
    `ln -s ${shellWord(join(folder, "node_modules"))} ../node_modules`,
    `cat > example.m${language} <<'END'\n${source}END`,
    language === "ts" ? COMPILE : "",
    "node example.mjs",
  ]);
  expect(run).toMatchObject({ status: 0, output });
});

test.each(having("toml"))("the configuration in %s is valid", (page) => {
  for (const block of blocksOf(page, "toml"))
    expect(configSchema.safeParse(parseToml(block, page, "invalid_config")).error).toBeUndefined();
});

// Postern is on no registry, so whatever has its name there is someone else's. And npx asks before it downloads.
test("no command in the manual or a message fetches a package called postern, or stops to ask", () => {
  const grep = [
    "grep",
    "--untracked",
    "-nE",
    "(npx|bunx|pnpx|dlx|npm|pnpm|yarn) ",
    "--",
    "*.md",
    "deploy",
    "*/src/*",
    ":!*.test.ts",
  ];
  const lines = execFileSync("git", grep, { cwd: ROOT, encoding: "utf8" }).split("\n");
  const fetchesPostern =
    /\b(npx|bunx|pnpx|dlx|(npm|pnpm|yarn) (exec|x|i|install|add))( (?!--no-install)-[\w-]*)* (postern\b|@postern\/)/;
  // Vitest is installed in the checkout.
  const asks = /(`|^[^:]+:\d+: *|(--|[&|;$]) |\$\()npx (?!-y |--yes |--no-install |vitest )[\w@-]/;
  expect(lines.length).toBeGreaterThan(20);
  expect(lines.filter((line) => fetchesPostern.test(line) || asks.test(line))).toEqual([]);
  // A server's or client's settings give the command and its arguments apart.
  const settings = ["README.md", ...DOCS, ...READMES].flatMap((page) => [
    ...readFileSync(join(ROOT, page), "utf8").matchAll(/"npx",?\s+"?args"? ?[=:] \[([^\]]*)/g),
  ]);
  expect(settings.length).toBeGreaterThan(0);
  for (const [, args] of settings) expect(args).toMatch(/^"(--no-install"|(-y|--yes)", "(?!@?postern\b))/);
});

test("every link to a heading leads to one", () => {
  const read = (path) => readFileSync(join(ROOT, path), "utf8");
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  for (const page of ["README.md", "CONTRIBUTING.md", ...DOCS, ...READMES])
    for (const [, file, anchor] of read(page).matchAll(/\]\(([\w./-]+\.md)#([^)]+)\)/g))
      expect(anchorsOf(join(dirname(page), file)), `${page} links to ${file}`).toContain(anchor);
});
