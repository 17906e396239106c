import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { serveHttp } from "@postern/testkit/loopback";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { hostPid, isRunning, shellPidReport } from "@postern/testkit/running";
import { tomlFor } from "@postern/testkit/self-reporting-upstream";
import { expect, onTestFinished, test } from "vitest";
import { postern, serve } from "../support/cli.js";

function configure(home, text) {
  writeFileSync(join(home, "postern.toml"), text);
  return home;
}

/** Asks with a new connection, since one that was busy as the gateway began to stop is still served. */
async function accepts(url) {
  const socket = connect(new URL(url).port, "127.0.0.1");
  const connected = await once(socket, "connect").catch(() => false);
  socket.destroy();
  return connected !== false;
}

/** An upstream that leaves its calls to the test, behind a shell whose other child outlives the server's input. */
async function wrappedUpstream(settings = {}) {
  const upstream = await rawUpstream({ tools: [tool("write")], methods: { "tools/call": () => undefined } });
  const file = join(tempFolder(), "pids");
  const { command, args } = upstream.settings;
  const script = `sleep 120 >/dev/null 2>&1 & echo ${shellPidReport("$$")},${shellPidReport("$!")} > "$0"; exec "$@"`;
  const toml = tomlFor("s", { command: "sh", args: ["-c", script, file, command, ...args], ...settings });
  return { ...upstream, toml, pids: () => readFileSync(file, "utf8").split(",").map(hostPid) };
}

test("the first start needs no configuration, prints its address and the next steps, and makes no key", async () => {
  const home = join(tempFolder(), "new");
  const { url, stop } = await serve(home);
  expect((await fetch(`${url}/api/v1/health`)).status).toBe(200);
  expect((await fetch(`${url}/mcp`, { method: "POST" })).status).toBe(401);
  expect((await postern(home, "status", "--json")).json).toMatchObject({ running: true, url, keys: 0 });

  const { status, stdout, stderr } = await stop("SIGINT");
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/postern servers install .*Sign your browser in.*postern console.*claude mcp add/s);
  expect(stdout).not.toMatch(/#\/link\/|Bearer/);
  expect(stdout).toContain(`claude mcp add-json --scope user postern '{"type":"http","url":"${url}/mcp"`);
  expect(stdout).not.toContain("pst_");
});

test("a start that fails says why in one line", async () => {
  const { url } = await serveHttp(() => {});
  const results = await Promise.all([
    postern(tempFolder(), "serve", "--listen", new URL(url).host),
    postern(configure(tempFolder(), "[apl]"), "serve", "--listen", "127.0.0.1:0"),
  ]);
  expect(results).toMatchObject([
    { status: 1, stderr: expect.stringMatching(/^postern: Can't serve at .*--listen or api\.listen\.\n$/) },
    { status: 1, stderr: expect.stringMatching(/^postern: .*postern\.toml: unknown key "apl".*\n$/) },
  ]);
});

test("SIGHUP and postern reload apply a good file, and report a bad one", async () => {
  const [kept, added] = [await rawUpstream(), await rawUpstream()];
  const good = tomlFor("kept", kept.settings);
  const { home, child, output } = await serve(configure(tempFolder(), good));
  await expect.poll(() => kept.sockets.length).toBe(1);

  configure(home, `${good}tokn = "MARKER"`);
  child.kill("SIGHUP");
  await expect.poll(() => output.stderr).toMatch(/Not reloaded.*unknown key "tokn"/);
  const refused = await postern(home, "reload");
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('unknown key "tokn"') });
  expect(output.stderr + refused.stderr).not.toContain("MARKER");

  configure(home, good + tomlFor("added", added.settings));
  child.kill("SIGHUP");
  await expect.poll(() => added.sockets.length).toBe(1);
  configure(home, good);
  expect((await postern(home, "reload")).status).toBe(0);
  await expect.poll(() => added.sockets[0].destroyed).toBe(true);
  expect(kept.sockets.map(({ destroyed }) => destroyed)).toEqual([false]);
});

test("the gateway outlives the reader of its log", async () => {
  const { home, child, stop } = await serve(tempFolder());
  child.stderr.destroy();
  expect((await postern(home, "servers", "add", "s", "--json", "--", "no-such-program")).json?.status).toBe("error");
  expect((await stop()).status).toBe(0);
});

test("SIGTERM lets a call finish, and leaves no child", async () => {
  const upstream = await wrappedUpstream();
  const { home, url, stop } = await serve(configure(tempFolder(), upstream.toml));
  const call = postern(home, "tools", "call", "mcp__s__write");
  await expect.poll(() => upstream.calls().length).toBe(1);
  const pids = upstream.pids();
  expect(pids.map(isRunning)).toEqual([true, true]);

  const stopped = stop();
  await expect.poll(() => accepts(url)).toBe(false);
  upstream.send({ id: upstream.calls()[0].id, result: said("Written.") });
  expect(await call).toMatchObject({ status: 0, stdout: "Written.\n" });
  expect((await stopped).status).toBe(0);
  expect(pids.filter(isRunning)).toEqual([]);
});

test('after a SIGKILL the next start ends only what was left behind, and a write in flight is "unknown"', async () => {
  const bystander = spawn("sleep", ["120"], { detached: true, stdio: "ignore" });
  onTestFinished(() => void bystander.kill());
  // In a sandbox, nothing is left behind.
  const upstream = await wrappedUpstream({ sandbox: "off" });
  const { home, stop } = await serve(configure(tempFolder(), upstream.toml));
  const call = postern(home, "tools", "call", "mcp__s__write", '{"n":1}');
  await expect.poll(() => upstream.calls().length).toBe(1);
  const [server, orphan] = upstream.pids();

  await stop("SIGKILL");
  expect(await call).toMatchObject({ status: 1, stderr: expect.stringContaining("may have taken effect") });
  expect(isRunning(orphan)).toBe(true);
  await serve(home);
  expect([server, orphan, bystander.pid].map(isRunning)).toEqual([false, false, true]);
  const { json } = await postern(home, "audit", "events", "--category", "tool_call", "--json");
  expect(json.events).toMatchObject([{ name: "mcp__s__write", status: "unknown", arguments: '{"n":1}' }]);
  expect(upstream.calls()).toHaveLength(1);
});

test("middleware can neither end the gateway with a stray rejection nor keep it alive with a timer", async () => {
  const home = configure(tempFolder(), 'middleware = ["guard"]\n');
  mkdirSync(join(home, "middleware"));
  const guard =
    'setInterval(() => {}, 60000); export default { before() { Promise.reject(new Error("webhook down")); } };';
  writeFileSync(join(home, "middleware", "guard.mjs"), guard);
  const { url, stop } = await serve(home);
  await postern(home, "tools", "call", "app_version");
  expect((await fetch(`${url}/api/v1/health`)).status).toBe(200);
  expect(await stop()).toMatchObject({ status: 0, stderr: expect.stringContaining("webhook down") });
});
