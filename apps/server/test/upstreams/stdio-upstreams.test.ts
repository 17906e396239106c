import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ERAS, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { hostPid, shellPidReport } from "@postern/testkit/running";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { relayTo } from "../support/relay.js";

const tools = [tool("t")];
const echo = async (gateway) => textOf((await gateway.request("tools/call", { name: "mcp__up__t" })).result);
const count = ({ received }, wanted) => received.filter(({ method }) => method === wanted).length;
/** The upstream's command, started by a shell after `prelude`. */
const wrapped = ({ settings }, prelude) => ({
  command: "sh",
  args: ["-c", `${prelude}\n"$0" "$@"`, settings.command, ...settings.args],
});

test("banners and logs on stdout and a flood on stderr lose no reply, and are kept in a bounded log", async () => {
  const noise = [
    "Listening…",
    "[1,2]",
    "null",
    '{"level":"info"}',
    '{"jsonrpc":"2.0","id":{"toString":1},"result":{}}',
    '{"jsonrpc":"2.0","method":"notifications/resources/updated","params":{"uri":{"toString":1}}}',
  ];
  const upstream = await rawUpstream({
    tools,
    methods: {
      "tools/call"(_, { socket }) {
        socket.write(`${noise.join("\n")}\nno line break: `);
        return said("heard");
      },
    },
  });
  const gateway = await relayTo({ settings: wrapped(upstream, "echo Welcome; seq 100000 >&2") });
  const logs = async () =>
    (await gateway.run("servers.logs", { id: "up", limit: 500 })).map(({ stream, text }) => `${stream} ${text}`);

  await expect.poll(logs).toContain("stderr 100000");
  expect(await Promise.all([echo(gateway), echo(gateway)])).toEqual(["heard", "heard"]);
  expect(await logs()).toHaveLength(500);
  expect(await logs()).toEqual(
    expect.arrayContaining(["stdout Listening…", 'stdout {"level":"info"}', "stdout no line break:"]),
  );
});

test("while one upstream hangs at start and others fail, the rest are served and each status gives its cause", async () => {
  const [good, late] = [await rawUpstream({ tools }), await rawUpstream({ tools })];
  const flag = join(tempFolder(), "mended");
  const servers = {
    hung: { command: "sh", args: ["-c", "cat >/dev/null"] },
    missing: { command: "./no-such-command" },
    late: wrapped(late, `test -e '${flag}' || { echo no licence >&2; exit 3; }`),
    good: good.settings,
  };
  const gateway = await startGateway({ config: { tools: servers, limits: { connect_timeout: "10m" } }, wait: false });
  const status = (id) => gateway.run("servers.show", { id });
  const call = async (name) => textOf(await gateway.run("tools.call", { name }));

  expect(await call("mcp__good__t")).toBe("t");
  expect((await status("hung")).status).toBe("connecting");
  await expect
    .poll(() => status("missing"))
    .toMatchObject({ status: "error", error: expect.stringContaining("was not found") });
  await expect
    .poll(() => status("late"))
    .toMatchObject({
      status: "error",
      error: "it exited with status 3",
      stderr: expect.arrayContaining(["no licence"]),
    });
  writeFileSync(flag, "");
  await expect.poll(() => status("late")).toMatchObject({ status: "connected", error: null, tool_count: 1 });
});

test("a start that hangs is given up at the limit, and tried again", async () => {
  const settings = { command: "sh", args: ["-c", "echo waiting for a lock >&2; cat >/dev/null"] };
  const gateway = await relayTo({ settings }, { limits: { connect_timeout: "50ms", start_timeout: "150ms" } });
  await expect.poll(gateway.status).toMatchObject({
    status: "error",
    error: "no answer within 150ms (limits.start_timeout)",
    stderr: expect.arrayContaining(["waiting for a lock"]),
  });
  await expect
    .poll(() => gateway.logs.filter(({ server, cause }) => server === "up" && cause).length)
    .toBeGreaterThan(1);
});

test.each(ERAS)("a call during which a %s upstream dies has an unknown outcome and is not replayed", async (era) => {
  let back = () => {};
  const returned = new Promise((resolve) => {
    back = resolve;
  });
  const upstream = await rawUpstream({
    era,
    capabilities: { tools: {} },
    methods: {
      "tools/list": async () => (upstream.sockets.length > 1 ? returned : { tools }),
      "tools/call": (_, { socket }) => (upstream.calls().length === 1 ? void socket.destroy() : said("back")),
    },
  });
  const gateway = await relayTo(upstream);

  expect(await echo(gateway)).toMatch(/"up" was lost.*outcome is unknown/);
  expect(await gateway.status()).toMatchObject({ status: "error", error: "it exited with status 0" });
  back({ tools });
  await expect.poll(gateway.status).toMatchObject({ status: "connected" });
  expect(await echo(gateway)).toBe("back");
  expect(upstream.calls()).toHaveLength(2);
  expect(await gateway.events({ category: "tool_call" })).toMatchObject([{ status: "unknown" }, { status: "ok" }]);
});

test("a wrapper's whole process group ends on remove, reconnect and shutdown, even what ignores SIGTERM", async () => {
  const endings = {
    remove: (gateway) => gateway.run("servers.remove", { id: "up" }),
    reconnect: (gateway) => gateway.run("servers.reconnect", { id: "up" }),
    shutdown: (gateway) => gateway.close(),
  };
  const living = (group) =>
    execFileSync("ps", ["-A", "-o", "pgid=,stat="], { encoding: "utf8" }).match(
      new RegExp(`^\\s*${group}\\s+[^Z\\s]`, "gm"),
    ) ?? [];
  // Side by side, because each waits out the time that SIGTERM is given.
  await Promise.all(
    Object.entries(endings).map(async ([name, end]) => {
      const file = join(tempFolder(), "group");
      const prelude = `test -e '${file}' || { echo ${shellPidReport("$$")} > '${file}'; trap '' TERM; sleep 60 & }`;
      const gateway = await startGateway();
      await gateway.run("servers.add", { name: "up", ...wrapped(await rawUpstream({ tools }), prelude) });
      const pid = hostPid(readFileSync(file, "utf8"));
      const group = Number(execFileSync("ps", ["-o", "pgid=", "-p", String(pid)], { encoding: "utf8" }));
      expect(living(group).length, name).toBeGreaterThan(1);
      await end(gateway);
      await expect.poll(() => living(group), { message: name }).toEqual([]);
    }),
  );
});

test("an old server that exits on the probe, ignores it or falls silent gets the old handshake, which is remembered", async () => {
  const reactions = {
    exits: (socket) => socket.destroy(),
    ignores() {},
    // Corked, it sends nothing again.
    silent: (socket) => socket.cork(),
  };
  await Promise.all(
    Object.entries(reactions).map(async ([name, react]) => {
      const upstream = await rawUpstream({
        tools,
        methods: { "server/discover": (_, { socket }) => void react(socket) },
      });
      const gateway = await relayTo(upstream, { limits: { connect_timeout: name === "silent" ? "3s" : "20s" } });
      await expect
        .poll(gateway.status, { message: name })
        .toMatchObject({ status: "connected", protocol_version: "2025-11-25" });
      if (name === "ignores") expect(upstream.sockets).toHaveLength(1);

      const [probes, handshakes] = [count(upstream, "server/discover"), count(upstream, "initialize")];
      for (const socket of upstream.sockets) socket.destroy();
      await expect.poll(() => count(upstream, "initialize")).toBeGreaterThan(handshakes);
      expect([await echo(gateway), count(upstream, "server/discover")], name).toEqual(["t", probes]);
    }),
  );
});

test("a server that needs most of the time limit to start is connected in its newest era", async () => {
  const hello = { capabilities: {}, protocolVersion: "2025-11-25", serverInfo: { name: "both", version: "1" } };
  const kinds = [
    [{ era: "legacy" }, "2025-11-25"],
    [{ era: "modern" }, "2026-07-28"],
    [{ era: "modern", methods: { initialize: () => hello } }, "2026-07-28"],
  ];
  await Promise.all(
    kinds.map(async ([kind, protocol_version]) => {
      const upstream = await rawUpstream({ tools, capabilities: { tools: {} }, ...kind });
      const gateway = await relayTo(
        { settings: wrapped(upstream, "sleep 2.1") },
        { limits: { connect_timeout: "4s" } },
      );
      await expect.poll(gateway.status).toMatchObject({ status: "connected", protocol_version });
    }),
  );
});

test("a server that refuses or ignores ping is alive, and one that answers nothing is restarted", async () => {
  const pings = { refuses: undefined, ignores() {}, dead: (_, { socket }) => void socket.cork() };
  await Promise.all(
    Object.entries(pings).map(async ([name, ping]) => {
      const upstream = await rawUpstream({ tools, methods: { ping } });
      const gateway = await relayTo(upstream, { limits: { health_interval: "20ms", connect_timeout: "2s" } });
      await expect.poll(gateway.status).toMatchObject({ status: "connected" });
      const starts = upstream.sockets.length;
      if (name === "dead") return expect.poll(() => upstream.sockets.length).toBeGreaterThan(starts);
      await expect.poll(() => count(upstream, "ping")).toBeGreaterThan(2);
      expect(upstream.sockets, name).toHaveLength(starts);
    }),
  );
});
