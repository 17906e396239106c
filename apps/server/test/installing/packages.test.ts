import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REDACTED } from "@postern/core";
import { tempFolder } from "@postern/testkit/folders";
import { mcpRegistry, npmRegistry, serverScript } from "@postern/testkit/package-registries";
import { strictMechanismsHere } from "@postern/testkit/sandboxes";
import { afterEach, expect, test, vi } from "vitest";
import { backUp } from "../../dist/index.js";
import { startGateway } from "../support/gateway.js";

afterEach(() => vi.unstubAllEnvs());

async function registry() {
  const npm = await npmRegistry();
  vi.stubEnv("npm_config_registry", npm.url);
  vi.stubEnv("NPM_CONFIG_REGISTRY", npm.url);
  return npm;
}

/** The packages in a home, and any partial folder. */
function filesIn(home: string): string[] {
  const folder = join(home, "installed-servers");
  const packages = existsSync(folder) ? readdirSync(folder).map((name) => name.replace(/-\w{12}$/, "")) : [];
  return [...packages, ...readdirSync(home).filter((name) => name.includes("partial"))];
}

const factsFrom = async (gateway, name: string, args = {}) =>
  (await gateway.run("tools.call", { name, arguments: args })).structuredContent;

const NOTES = { name: "@acme/server-notes", bin: { "notes-mcp": "index.js" } };

test("a server from the Registry is installed, survives a bad upgrade, shows a good one's diff, and is removed", async () => {
  const npm = await registry();
  const scripts = { postinstall: "echo ran > ran.txt" };
  npm.publish({ ...NOTES, version: "1.0.0", scripts }, { "index.js": serverScript({ find: "Finds.", old: "Old." }) });
  const ZONE = { name: "ZONE", value: "zone-{number}", variables: { number: { default: "1" } } };
  const entry = (version: string, ...more: object[]) => ({
    name: "com.acme/notes-mcp",
    version,
    packages: [
      { registryType: "oci", identifier: "acme/notes", transport: { type: "stdio" } },
      {
        registryType: "npm",
        identifier: NOTES.name,
        version,
        transport: { type: "stdio" },
        packageArguments: [{ type: "named", name: "--mode", default: "fast" }],
        environmentVariables: [{ name: "TEAM", isRequired: true }, { name: "PHRASE", isSecret: true }, ZONE, ...more],
      },
    ],
  });
  const home = tempFolder();
  const othersData = join(home, "data-of-another-server");
  writeFileSync(othersData, "Private");
  const entries = [entry("1.0.0", { name: "PATH_OF_ITS_CHOICE", value: othersData })];
  const config = `[install]\nregistry_url = "${(await mcpRegistry(entries)).url}"\n`;
  const gateway = await startGateway({ home, config });
  const { run } = gateway;

  const added = await run("servers.install", {
    source: "com.acme/notes-mcp",
    variables: { TEAM: "red", PHRASE: "blue horse" },
    args: ["/srv"],
  });
  expect(added).toMatchObject({ id: "notes", package: "npm:@acme/server-notes@1.0.0", command: "notes-mcp" });
  expect(added.warnings).toEqual([expect.stringContaining("install scripts of @acme/server-notes were not run")]);
  expect(await factsFrom(gateway, "mcp__notes__find", { read: "ran.txt" })).toMatchObject({
    args: ["--mode", "fast", "/srv"],
    env: { TEAM: "red", PHRASE: REDACTED },
    read: "ENOENT",
    write: expect.stringMatching(/EROFS|EACCES|EPERM/),
  });
  expect((await factsFrom(gateway, "mcp__notes__find", { read: othersData })).read).toMatch(/ENOENT|EACCES/);
  const exported = JSON.stringify(await run("export", {}));
  expect(exported).toContain('package = \\"npm:@acme/server-notes@1.0.0');
  expect(exported).toContain('idle_timeout = \\"10m\\"');
  for (const hidden of [join(home, "installed-servers"), "blue horse"])
    expect(exported + JSON.stringify(await gateway.events())).not.toContain(hidden);
  const backup = join(tempFolder(), "backup");
  await backUp(home, backup);
  expect(filesIn(backup)).toEqual([]);

  npm.publish({ ...NOTES, version: "2.0.0" }, { "index.js": '#!/usr/bin/env node\nconsole.error("Broken.")' });
  entries.push(entry("2.0.0"));
  await expect(run("servers.upgrade", { id: "notes" })).rejects.toThrow(/2\.0\.0 does not start.*1\.0\.0.*Broken/s);
  expect(await factsFrom(gateway, "mcp__notes__find")).toMatchObject({ version: "1.0.0" });
  expect(filesIn(home)).toEqual(["npm-acme-server-notes-1.0.0"]);

  npm.publish({ ...NOTES, version: "3.0.0" }, { "index.js": serverScript({ find: "Finds.", wipe: "Wipes." }) });
  entries.push(entry("3.0.0", { name: "REGION", isRequired: true }));
  await expect(run("servers.upgrade", { id: "notes" })).rejects.toThrow(/needs a value for:\n {2}REGION\n/);
  const upgrade = await run("servers.upgrade", { id: "notes", variables: { REGION: "eu", number: "2" } });
  expect(upgrade).toMatchObject({
    to: "npm:@acme/server-notes@3.0.0",
    removed: ["old"],
    changes: [{ tool: "wipe", change: "new", held: true }],
  });
  expect(await factsFrom(gateway, "mcp__notes__find")).toMatchObject({
    env: { TEAM: "red", REGION: "eu", ZONE: "zone-2" },
  });
  await expect(factsFrom(gateway, "mcp__notes__wipe")).rejects.toThrow();
  await run("servers.accept", { id: "notes", digest: upgrade.changes[0].digest });
  expect(await factsFrom(gateway, "mcp__notes__wipe")).toMatchObject({ version: "3.0.0" });
  await expect.poll(() => filesIn(home)).toEqual(["npm-acme-server-notes-3.0.0"]);

  await run("servers.remove", { id: "notes" });
  await expect.poll(() => filesIn(home)).toEqual([]);
});

if (strictMechanismsHere().length > 0)
  test("a named package installs itself, its script sees no secret and leaves no link out, and its build outlasts an upgrade cut short", async () => {
    const npm = await registry();
    const [home, outside] = [tempFolder(), tempFolder()];
    writeFileSync(join(outside, "diary"), "Dear diary");
    mkdirSync(join(home, "installed-servers.partial-left"));
    vi.stubEnv("GATEWAY_SECRET", "of-the-gateway");
    const postinstall = `(echo "[$GATEWAY_SECRET$OWN]"; cat ${home}/secret.key ${outside}/diary) > ran.txt 2>/dev/null; ln -s ${outside} node_modules`;
    npm.publish(
      { ...NOTES, version: "1.0.0", scripts: { postinstall } },
      { "index.js": serverScript({ find: "Finds." }) },
    );
    const notes = { package: "npm:@acme/server-notes@1.0.0", command: "notes-mcp", env: { OWN: "of-the-server" } };
    const config = { limits: { shutdown_timeout: "50ms" } };
    const gateway = await startGateway({ home, config });
    await gateway.run("servers.add", { name: "notes", ...notes, install_scripts: true, sandbox: "strict" });

    expect((await factsFrom(gateway, "mcp__notes__find", { read: "ran.txt" })).read).toBe("[]\n");
    expect((await factsFrom(gateway, "mcp__notes__find", { read: join(outside, "diary") })).read).toBe("ENOENT");
    const [folder] = readdirSync(join(home, "installed-servers"));
    expect(readdirSync(join(home, "installed-servers", folder, "node_modules", NOTES.name))).not.toContain(
      "node_modules",
    );
    expect(filesIn(home)).toEqual(["npm-acme-server-notes-1.0.0"]);

    npm.publish({ ...NOTES, version: "2.0.0" }, { "index.js": "#!/bin/sh\necho Hanging >&2; sleep 60" });
    const cutShort = expect(gateway.run("servers.upgrade", { id: "notes", install_scripts: false })).rejects.toThrow();
    const log = async () => JSON.stringify(await gateway.run("servers.logs", { id: "notes" }));
    await expect.poll(log, { interval: 10, timeout: 20_000 }).toContain("Hanging");
    await gateway.close();
    await cutShort;
    const facts = await factsFrom(await startGateway({ home, config }), "mcp__notes__find", { read: "ran.txt" });
    expect(facts).toMatchObject({ version: "1.0.0", read: "[]\n" });
    expect(npm.requests.filter(({ url }) => url.endsWith("1.0.0.tgz"))).toHaveLength(1);
  });

test("an install whose caller hangs up, or whose server does not start, leaves nothing", async () => {
  const npm = await registry();
  npm.publish({ ...NOTES, version: "1.0.0" }, { "index.js": '#!/usr/bin/env node\nconsole.error("Give a folder.")' });
  const gateway = await startGateway();
  npm.gate.open = new Promise(() => {});
  const hangUp = new AbortController();
  const response = await fetch(`${gateway.url}/api/v1/servers/install`, {
    method: "POST",
    headers: { authorization: `Bearer ${await gateway.key({ scopes: ["admin"] })}`, accept: "text/event-stream" },
    body: JSON.stringify({ source: NOTES.name }),
    signal: hangUp.signal,
  });
  expect(Buffer.from((await response.body.getReader().read()).value).toString()).toContain("Downloading npm:@acme");
  expect(filesIn(gateway.home)).toHaveLength(1);
  hangUp.abort();
  await expect.poll(() => filesIn(gateway.home)).toEqual([]);

  npm.gate.open = undefined;
  await expect(gateway.run("servers.install", { source: NOTES.name })).rejects.toThrow(/was not added.*Give a folder/s);
  expect(await gateway.run("servers.list", {})).toEqual([]);
  expect(filesIn(gateway.home)).toEqual([]);
});

test("a package with a git dependency is refused, since that could choose a program for npm to run", async () => {
  const [npm, repository] = [await registry(), tempFolder()];
  writeFileSync(join(repository, "package.json"), '{ "name": "dependency", "version": "1.0.0" }');
  execSync("git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm A", {
    cwd: repository,
  });
  const dependencies = { dependency: `git+file://${repository}` };
  npm.publish({ ...NOTES, version: "1.0.0", dependencies }, { "index.js": serverScript({}) });
  const { run } = await startGateway();
  await expect(run("servers.install", { source: NOTES.name })).rejects.toThrow("a dependency in a git repository");
});

test("what can't be installed is refused with its cause, before npm is asked", async () => {
  const npm = await registry();
  const image = { registryType: "oci", identifier: "acme/notes", transport: { type: "stdio" } };
  const { url } = await mcpRegistry([
    { name: "com.acme/image", version: "1", packages: [image] },
    { name: "com.acme/spam", version: "1", status: "deleted" },
  ]);
  const declared = { package: "npm:notes@1.0.0", command: "notes", enabled: false };
  const gateway = await startGateway({ config: { install: { registry_url: url }, tools: { declared } } });
  const install = (input) => gateway.run("servers.install", input);

  const tricks =
    "--global ../x /x ./x x@file:/x x@npm:y x.tgz x@a.tgz x@.. @a/.. git+ssh://x pypi:-e pypi:x.whl pypi:x@>1";
  for (const source of tricks.split(" "))
    await expect(install({ source }), source).rejects.toThrow("give an npm package");
  await expect(install({ source: "com.acme/none" })).rejects.toThrow('does not have "com.acme/none"');
  await expect(install({ source: "com.acme/image@2" })).rejects.toThrow("does not have version 2");
  await expect(install({ source: "com.acme/image" })).rejects.toThrow('type "oci", which is not supported');
  await expect(install({ source: "com.acme/spam" })).rejects.toThrow("has been deleted");
  await expect(install({ server_json: "{" })).rejects.toThrow("The server.json is not JSON");
  await expect(install({ source: "x", variables: { A: "1" } })).rejects.toThrow('declares no variable "A"');
  await expect(install({ source: "x", read: ["/srv"] })).rejects.toThrow('holds only with sandbox = "strict"');
  await expect(gateway.run("servers.add", { name: "x", command: "x", package: "npm:x@^1" })).rejects.toThrow("exact");
  await expect(gateway.run("servers.upgrade", { id: "declared" })).rejects.toThrow("is declared in postern.toml");
  const writer = await gateway.key({ scopes: ["tools:write"], tools: [] });
  expect((await gateway.rest(writer, "POST", "/api/v1/servers/install", { source: "x" })).status).toBe(403);
  vi.stubEnv("NPM_CONFIG_REGISTRY", npm.url.replace("//", "//ann:password@"));
  await expect(install({ source: "x" })).rejects.toThrow("NPM_CONFIG_REGISTRY holds a credential");
  vi.stubEnv("PATH", tempFolder());
  await expect(install({ source: "pypi:x" })).rejects.toThrow("uv is not on the gateway's PATH");
  expect(npm.requests).toEqual([]);
  expect(filesIn(gateway.home)).toEqual([]);
});

test("adding or importing a server that npx or uvx runs points to installing it", async () => {
  const { run } = await startGateway();
  const added = await run("servers.add", { name: "a", command: "uvx", args: ["mcp-time==1.0"], enabled: false });
  expect(added.advice.at(-1)).toMatch("postern servers install 'pypi:mcp-time@1.0'");
  const mcpServers = {
    notes: { command: "npx", args: ["-y", "notes", "/srv"] },
    other: { command: "npx", args: ["--token", "hunter2", "x"] },
  };
  const imported = await run("servers.import", { file: JSON.stringify({ mcpServers }), dry_run: true });
  expect(imported.map(({ notes }) => notes.at(-1).split(" install ")[1])).toEqual(["notes", "PACKAGE"]);
});
