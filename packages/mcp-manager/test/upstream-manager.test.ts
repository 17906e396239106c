import { type Launcher, type LaunchSpec, plainLauncher, UpstreamManager } from "@postern/mcp-manager";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test } from "vitest";

async function startManager(...options: Parameters<typeof UpstreamManager.open>): Promise<UpstreamManager> {
  const manager = await UpstreamManager.open(...options);
  onTestFinished(() => manager.close());
  await manager.start();
  await Promise.all(manager.servers().map(({ starting }) => starting));
  return manager;
}

test("with no options it supervises the servers that are added, and announces their lists", async () => {
  const manager = await startManager();
  const announced: string[][] = [];
  manager.open(() => announced.push(manager.servers().flatMap(({ listing }) => [...listing.tools.keys()])));
  const { upstream } = await manager.add("Team Notes", (await rawUpstream({ tools: [tool("find")] })).settings);
  await upstream.starting;
  expect([upstream.id, upstream.status.state, announced.at(-1)]).toEqual(["team-notes", "connected", ["find"]]);
  await manager.remove("team-notes");
  expect(announced.at(-1)).toEqual([]);
});

test("a server is started by the launcher that it names, and never plainly if there is none of that name", async () => {
  const { settings, sockets } = await rawUpstream();
  const launched: string[] = [];
  const noting = (label: string): Launcher => ({
    launch(spec) {
      launched.push(`${label} ${spec.kind} ${spec.name}`);
      return plainLauncher.launch(spec);
    },
  });
  const manager = await startManager({
    launchers: { standard: noting("standard"), jail: noting("jail") },
    declared: {
      a: settings,
      b: { ...settings, sandbox: "jail" },
      c: { ...settings, sandbox: "off" },
      d: { ...settings, sandbox: "gaol" },
    },
  });
  const refusal = 'there is no launcher "gaol". The choices are "standard", "jail", "off"';
  expect([launched.sort(), sockets.length]).toEqual([["jail server b", "standard server a"], 3]);
  expect(manager.get("d").upstream.status.error).toContain(refusal);
  await expect(manager.add("e", { ...settings, sandbox: "gaol" })).rejects.toThrow(refusal);
});

test("a browser server gets a temporary profile unless its isolation is shared", async () => {
  const specs = new Map<string, LaunchSpec>();
  const standard: Launcher = {
    launch(spec) {
      specs.set(spec.name, spec);
      throw new Error("not started");
    },
  };
  const browser = { command: "npx", args: ["chrome-devtools-mcp"] };
  await startManager({
    launchers: { standard },
    declared: { keyed: browser, one: { ...browser, isolation: "shared" } },
  });
  expect([specs.get("keyed")?.args, specs.get("one")?.args]).toEqual([[...browser.args, "--isolated"], browser.args]);
});

test("a server that needs stored credentials is not called without them", async () => {
  const manager = await startManager({ declared: { crm: { url: "http://127.0.0.1:1", credentials: "per-user" } } });
  expect(manager.get("crm").upstream.status.error).toContain("it needs stored credentials");
});

test("a launcher that never answers holds up neither the start's timeout nor the shutdown", async () => {
  const manager = await startManager({
    launchers: { standard: { launch: () => new Promise(() => {}) } },
    declared: { stuck: { command: "notes-server" } },
    limits: { start_timeout: 20, shutdown_timeout: 20 },
  });
  expect(manager.get("stuck").upstream.status.error).toContain("limits.start_timeout");
  await manager.close();
}, 3000);

test("a launcher's failure to end a process goes to the server's log, and the shutdown goes on", async () => {
  const standard: Launcher = {
    async launch(spec) {
      const child = await plainLauncher.launch(spec);
      return { ...child, end: () => child.end().then(() => Promise.reject(new Error("no such container"))) };
    },
  };
  const manager = await startManager({ launchers: { standard }, declared: { a: (await rawUpstream()).settings } });
  await manager.close();
  expect(manager.get("a").upstream.log.last(1)[0]?.text).toContain("no such container");
});
