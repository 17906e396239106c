// Installs Postern in each way that the manual gives, in empty folders outside the checkout, and makes a tool call.
// `--libraries` also runs the READMEs of the packages that stand alone.
// With no flag it checks all three. `--git` installs the last commit, not the working tree.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { programsOf } from "./examples.mjs";

/** The packages that must do their main job alone, from their README. */
const STANDALONE = ["mcp-manager", "tool-registry", "skill-journal", "scopes", "eval"];
const WITHOUT_DATABASE = ["mcp-manager", "tool-registry"];
const DATABASE_PACKAGES = ["better-sqlite3", "pg", "kysely", "@postern/store"];
const MAX_EXAMPLE_LINES = 19;
const SQLITE = "node_modules/better-sqlite3";

const root = join(import.meta.dirname, "..");
const manifestOf = (folder) => JSON.parse(readFileSync(join(root, folder, "package.json"), "utf8"));
const { packageManager, devDependencies } = manifestOf(".");
const flag = { type: "boolean" };
const { values: chosen } = parseArgs({ options: { tarball: flag, libraries: flag, git: flag } });
const work = mkdtempSync(join(tmpdir(), "postern-packages-"));
const ownEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("POSTERN_")));

function run(cwd, command, ...args) {
  const env = { ...ownEnv, POSTERN_HOME: join(cwd, "home") };
  return execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function pack(folder) {
  const tarball = join(work, `${folder.replace("/", "-")}.tgz`);
  run(join(root, folder), "npx", "--yes", "--prefer-offline", packageManager, "pack", "--out", tarball);
  run(root, join(root, "node_modules/.bin/publint"), "run", tarball, "--strict");
  return tarball;
}

function install(name, ...packages) {
  const folder = join(work, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  run(folder, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...packages);
  return folder;
}

/** Installs libraries as `install` does, but compiles SQLite's addon only if no earlier install has. */
function installLibraries(name, tarballs) {
  const addon = readdirSync(work)
    .map((other) => join(work, other, SQLITE, "build/Release"))
    .find(existsSync);
  const folder = install(
    name,
    ...(addon ? ["--ignore-scripts"] : []),
    ...tarballs,
    `@types/node@${devDependencies["@types/node"]}`,
  );
  if (addon && existsSync(join(folder, SQLITE)))
    cpSync(join(addon, "better_sqlite3.node"), join(folder, SQLITE, "build/Release/better_sqlite3.node"));
  return folder;
}

function compileStrictly(folder) {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2023", types: ["node"], skipLibCheck: false };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  run(folder, join(root, "node_modules/.bin/tsc"), "--project", ".");
}

/** A function and an audit query each run in a worker, which is what bundling is likeliest to break. */
async function checkCommand(folder) {
  const binary = join(folder, "node_modules/.bin/postern");
  const postern = (...args) => JSON.parse(run(folder, binary, ...args, "--json"));
  const home = join(folder, "home");
  mkdirSync(join(home, "functions"), { recursive: true });
  writeFileSync(join(home, "functions/add.mjs"), "export default ({ a, b }) => ({ sum: a + b });");
  const gateway = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], {
    cwd: folder,
    env: { ...ownEnv, POSTERN_HOME: home },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(gateway, "close");
  try {
    const [, url] = /at (\S+)\/mcp/.exec(await Promise.race([once(gateway.stdout, "data"), ended])) ?? [];
    assert(url, "The gateway did not start.");
    postern("toolkits", "create", "kit");
    postern("tools", "register", "add", "--toolkit-id", "kit", "--function-name", "add");
    const { key } = postern("keys", "create", "check", "--scopes", "tools:call", "--tools", "add");
    const answer = await fetch(`${url}/mcp/tools/call`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify({ name: "add", arguments: { a: 2, b: 3 } }),
    });
    assert.deepEqual((await answer.json()).structuredContent, { sum: 5 });
    assert(postern("audit", "events").events.some(({ name, status }) => name === "add" && status === "ok"));
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text()) ?? [];
    assert(script, "The console's page is missing.");
    assert.match((await fetch(new URL(script, url))).headers.get("content-type"), /javascript/);
  } finally {
    gateway.kill();
    await ended;
  }
}

/** Every entry point of every library loads and has sound types, and an embedded gateway serves a call. */
function checkTogether(tarballs) {
  const folder = installLibraries("libraries", tarballs.values());
  const entries = [...tarballs.keys()]
    .map(manifestOf)
    .flatMap(({ name, exports }) => Object.keys(exports).map((path) => name + path.slice(1)));
  const reexports = entries.map((entry, index) => `export * as entry${index} from "${entry}";\n`);
  writeFileSync(join(folder, "entries.ts"), reexports.join(""));
  cpSync(join(import.meta.dirname, "packed-program.ts"), join(folder, "program.ts"));
  compileStrictly(folder);
  run(folder, process.execPath, "entries.js");
  assert.deepEqual(JSON.parse(run(folder, process.execPath, "program.js")), { sum: 5 });
}

/** A package's folder, and those of the workspace's packages that it needs, directly or not. */
function closureOf(folder) {
  const needed = Object.keys(manifestOf(folder).dependencies ?? {}).filter((name) => name.startsWith("@postern/"));
  return [...new Set([folder, ...needed.flatMap((name) => closureOf(name.replace("@postern", "packages")))])];
}

/** A package's README example runs in a project that has only that package and its dependencies. */
function checkAlone(name, tarballs) {
  const page = `packages/${name}/README.md`;
  const [example] = programsOf(page);
  assert(example?.language === "ts" && example.output, `${page} needs a ts example that shows what it prints.`);
  const lines = example.source.trimEnd().split("\n").length;
  assert(lines <= MAX_EXAMPLE_LINES, `The example in ${page} has ${lines} lines, and may have ${MAX_EXAMPLE_LINES}.`);

  const folder = installLibraries(
    name,
    closureOf(`packages/${name}`).map((each) => tarballs.get(each)),
  );
  if (WITHOUT_DATABASE.includes(name)) {
    const installed = JSON.parse(run(folder, "npm", "query", "*")).map((each) => each.name);
    assert.deepEqual(
      installed.filter((each) => DATABASE_PACKAGES.includes(each)),
      [],
      `${name} pulls in a database.`,
    );
  }
  writeFileSync(join(folder, "example.ts"), example.source);
  compileStrictly(folder);
  assert.equal(run(folder, process.execPath, "example.js"), example.output, `${page} shows other output.`);
  console.log(`${name}: its README's ${lines} lines ran alone`);
}

function checkLibraries() {
  const folders = ["apps/server", ...readdirSync(join(root, "packages")).map((name) => `packages/${name}`)];
  const tarballs = new Map(
    folders.filter((folder) => !manifestOf(folder).private).map((folder) => [folder, pack(folder)]),
  );
  checkTogether(tarballs);
  for (const name of STANDALONE) checkAlone(name, tarballs);
}

const checks = {
  tarball: () => checkCommand(install("tarball", pack("apps/cli"))),
  libraries: checkLibraries,
  git: () => checkCommand(install("git", `git+${pathToFileURL(root)}#${run(root, "git", "rev-parse", "HEAD").trim()}`)),
};

try {
  run(root, process.execPath, "scripts/build.mjs");
  for (const name of Object.keys(Object.keys(chosen).length > 0 ? chosen : checks)) {
    await checks[name]();
    console.log(`${name}: installed on Node ${process.versions.node}, and served a tool call`);
  }
  rmSync(work, { recursive: true });
} catch (error) {
  console.error(error.stdout ? `${error.message}\n${error.stdout}` : error, `\nThe installs are left in ${work}`);
  process.exitCode = 1;
}
