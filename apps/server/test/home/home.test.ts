import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { tempFolder } from "@postern/testkit/folders";
import { serveHttp } from "@postern/testkit/loopback";
import { reportOf, selfReporting } from "@postern/testkit/self-reporting-upstream";
import { afterEach, expect, test, vi } from "vitest";
import { storedText } from "../support/database.js";
import { startGateway } from "../support/gateway.js";

const idle = { command: "never-run", enabled: false };
const modeOf = (...path) => (statSync(join(...path)).mode & 0o777).toString(8);
const filesIn = (home) =>
  Object.fromEntries(
    readdirSync(home, { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => [name, readFileSync(join(home, name), "latin1")]),
  );

afterEach(() => void vi.unstubAllEnvs());

test("a secret in stored settings reaches its server, but no reply, log, audit row or file", async () => {
  const remote = await serveHttp((_, response) => response.writeHead(401).end());
  const gateway = await startGateway();
  const key = await gateway.key({ scopes: ["admin"] });
  const local = { name: "local", ...selfReporting("MARKER-in-args"), env: { PLAIN: "MARKER-in-env" } };
  const far = { name: "far", url: `${remote.url}/mcp?k=MARKER-in-url`, headers: { "X-A": "MARKER-in-header" } };
  const file = JSON.stringify({ mcpServers: { imported: { ...idle, env: { A: "MARKER-in-file" } } } });

  const replies = [];
  for (const [status, method, path, body] of [
    [201, "POST", "/api/mcp/servers", local],
    [201, "POST", "/api/mcp/servers", far],
    [409, "POST", "/api/mcp/servers", far],
    [400, "POST", "/api/mcp/servers", { name: "bad", ...idle, env: ["A=MARKER-in-list"] }],
    [400, "POST", "/api/mcp/servers", '{"env": {"A": MARKER-unquoted}}'],
    [200, "POST", "/api/v1/servers/import", { file }],
    [200, "PATCH", "/api/mcp/servers/imported", { args: ["MARKER-in-patch"] }],
    [200, "GET", "/api/mcp/servers"],
    [200, "GET", "/api/mcp/servers/local/logs"],
    [200, "GET", "/api/mcp/servers/far/logs"],
    [200, "GET", "/api/v1/audit/events"],
  ]) {
    const reply = await gateway.rest(key, method, path, body);
    expect(reply.status, reply.text).toBe(status);
    replies.push(reply.text);
  }

  expect(await reportOf(gateway, "local")).toMatchObject({ args: ["MARKER-in-args"], env: local.env });
  expect(remote.requests[0]).toMatchObject({ url: "/mcp?k=MARKER-in-url", headers: { "x-a": "MARKER-in-header" } });
  expect(replies.join()).toContain("started with [redacted]");
  expect(JSON.stringify([replies, gateway.logs])).not.toContain("MARKER");
  const whileOpen = await storedText(gateway.home);
  await gateway.close();
  const stored = whileOpen + (await storedText(gateway.home));
  expect([stored.includes("imported"), stored.includes("MARKER")]).toEqual([true, false]);
});

async function homeWithSecret() {
  const gateway = await startGateway();
  await gateway.run("servers.add", { name: "s", ...idle, env: { TOKEN: "x" } });
  await gateway.close();
  return gateway.home;
}

async function expectSecretIn(home) {
  expect(await (await startGateway({ home })).run("servers.list")).toMatchObject([{ env_names: ["TOKEN"] }]);
}

test("POSTERN_SECRET_KEY, in hex or base64, stands in for secret.key", async () => {
  const key = randomBytes(32);
  vi.stubEnv("POSTERN_SECRET_KEY", key.toString("hex"));
  const home = await homeWithSecret();
  vi.stubEnv("POSTERN_SECRET_KEY", key.toString("base64"));
  await expectSecretIn(home);
  expect(readdirSync(home)).not.toContain("secret.key");
});

test.each([
  ["a missing key file", (file) => rmSync(file), /secret\.key is missing\. (Restore|Copy)/],
  ["another key in the file", (file) => writeFileSync(file, "ab".repeat(32)), /secret\.key is not the key/],
  ["an empty key file", (file) => writeFileSync(file, ""), /secret\.key must hold 32 bytes/],
  ["another key in the environment", () => vi.stubEnv("POSTERN_SECRET_KEY", "ab".repeat(32)), /_KEY is not the key/],
  ["a passphrase in the environment", () => vi.stubEnv("POSTERN_SECRET_KEY", "open sesame"), /_KEY must hold 32/],
])("%s is a clear error, and overwrites nothing", async (_, spoil, message) => {
  const home = await homeWithSecret();
  const original = filesIn(home)["secret.key"];
  spoil(join(home, "secret.key"));
  const before = filesIn(home);

  await expect(startGateway({ home })).rejects.toThrow(message);
  expect(filesIn(home)).toEqual(before);
  vi.stubEnv("POSTERN_SECRET_KEY", original);
  await expectSecretIn(home);
});

test("a server with no sandbox given a folder that contains the home is refused, unless it sets allow_home", async () => {
  const outer = tempFolder();
  const [home, beside, link] = ["home", "home-2", "link"].map((name) => join(outer, name));
  mkdirSync(beside);
  symlinkSync(outer, link);
  const gateway = await startGateway({ home });
  const add = (name, settings) => gateway.run("servers.add", { name, ...idle, sandbox: "off", ...settings });

  for (const [index, [field, settings]] of [
    ["args[0]", { args: [home] }],
    ["args[1]", { args: ["-y", `${outer}/`] }],
    ["args[0]", { args: [`--root=${outer}`] }],
    ["args[0]", { args: [link] }],
    ["args[0]", { args: [pathToFileURL(outer).href] }],
    ["args[0]", { args: [".."], cwd: beside }],
    ["env.ROOTS", { env: { ROOTS: `${beside}:${outer}` } }],
    ["cwd", { cwd: outer }],
  ].entries()) {
    await expect(add("s", settings)).rejects.toThrow(`${field} is a folder that contains Postern's home`);
    await add(`allowed-${index}`, { ...settings, allow_home: true });
  }
  await add("beside", { args: [beside] });
  await expect(gateway.run("servers.update", { id: "beside", args: [outer] })).rejects.toThrow("allow_home = true");
});

test("a declared server with no sandbox that is given the home is not started, and the others are", async () => {
  const home = tempFolder();
  const exposed = { ...selfReporting(home), sandbox: "off" };
  const tools = { exposed, allowed: { ...exposed, allow_home: true } };
  expect(await (await startGateway({ home, config: { tools } })).run("servers.list")).toMatchObject([
    { status: "error", error: expect.stringContaining("allow_home = true"), stderr: [] },
    { status: "connected" },
  ]);
});

test.each([
  ["that is new", () => join(tempFolder(), "new", "home")],
  ["with a very long path", () => join(tempFolder(), "long".repeat(40))],
  [
    "that was made open to all",
    () => {
      const home = tempFolder();
      chmodSync(home, 0o755);
      return home;
    },
  ],
])("a home %s is private, and so is all that is in it", async (_, make) => {
  const { home } = await startGateway({ home: make(), config: { tools: { s: selfReporting() } } });
  expect(modeOf(home)).toBe("700");
  const entries = readdirSync(home, { withFileTypes: true });
  expect(entries.find(({ name }) => name === "postern.sock").isSocket()).toBe(true);
  expect(entries.filter((entry) => modeOf(home, entry.name) !== (entry.isDirectory() ? "700" : "600"))).toEqual([]);
});
