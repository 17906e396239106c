import { connectUpstream, type Launcher, plainLauncher } from "@postern/mcp-manager";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { NOTE, stockUpstream } from "@postern/testkit/stock-upstream";
import { expect, onTestFinished, test } from "vitest";

async function connect(...given: Parameters<typeof connectUpstream>) {
  const upstream = await connectUpstream(...given);
  onTestFinished(() => upstream.close());
  return upstream;
}

test.each([
  ["2025", "stdio"],
  ["2025", "http"],
  ["2025", "sse"],
  ["2026", "stdio"],
  ["2026", "http"],
] as const)("the tools, prompts and resources of a %s server over %s are plain values", async (era, transport) => {
  const upstream = await connect((await stockUpstream(era, transport)).settings);
  expect(await upstream.callTool("region", { region: "eu" })).toEqual({ content: [{ type: "text", text: "eu" }] });
  expect((await upstream.listTools()).map(({ name }) => name)).toContain("region");
  expect(await upstream.listPrompts()).toMatchObject([{ name: "note" }]);
  expect(await upstream.getPrompt("note")).toEqual({ messages: [] });
  expect(await upstream.listResources()).toMatchObject([{ uri: NOTE }]);
  expect(await upstream.listResourceTemplates()).toEqual([]);
  expect(await upstream.readResource(NOTE)).toEqual({ contents: [{ uri: NOTE, text: "note" }] });
  await expect(upstream.getPrompt("absent")).rejects.toThrow(/refused prompts\/get: .*absent/);
});

test("a server that can't be reached is rejected with the cause, and what it printed less its secrets", async () => {
  await expect(connectUpstream({ command: "/no/such/server" })).rejects.toThrow("was not found");
  await expect(connectUpstream({ url: "notes" })).rejects.toThrow(/Invalid server address.*url/s);
  const args = ["-e", "console.error('bad token', process.env.API_TOKEN); process.exit(3)"];
  const failing = connectUpstream({ command: process.execPath, args, env: { API_TOKEN: "q8Zr4Lw0pXv72Nd5" } });
  await expect(failing).rejects.toThrow("it exited with status 3\n  bad token [redacted]");
});

test("a call is cancelled at the server, a lost call is not sent again, and the next one restarts the server", async () => {
  const server = await rawUpstream({
    tools: [tool("wait"), tool("crash"), tool("ok")],
    methods: {
      "tools/call"({ name }, { socket }) {
        if (name === "crash") socket.destroy();
        return name === "ok" ? { content: [] } : undefined;
      },
    },
  });
  const upstream = await connect(server.settings);
  const abort = new AbortController();
  const waiting = upstream.callTool("wait", {}, { signal: abort.signal });
  await expect.poll(server.calls).toHaveLength(1);
  abort.abort();
  await expect(waiting).rejects.toMatchObject({ code: "cancelled" });
  await expect(upstream.callTool("crash")).rejects.toMatchObject({ code: "outcome_unknown" });
  expect(await upstream.callTool("ok")).toEqual({ content: [] });
  expect(server.calls().map(({ params }) => params.name)).toEqual(["wait", "crash", "ok"]);
  expect(server.received.map(({ method }) => method)).toContain("notifications/cancelled");

  await upstream.close();
  await expect(upstream.listTools()).rejects.toThrow("it has been stopped");
  await expect.poll(() => server.sockets.every(({ destroyed }) => destroyed)).toBe(true);
});

test("a launcher can wrap the command, and its own failure is the cause", async () => {
  const { settings } = await rawUpstream({ tools: [tool("t")] });
  const launcher: Launcher = {
    launch: (spec) => plainLauncher.launch({ ...spec, command: "nice", args: [settings.command, ...spec.args] }),
  };
  const upstream = await connect({ ...settings, command: "replaced-by-the-launcher" }, { launcher });
  expect(await upstream.listTools()).toMatchObject([{ name: "t" }]);
  const broken = { launch: () => Promise.reject(new Error("no sandbox here")) };
  await expect(connectUpstream(settings, { launcher: broken })).rejects.toThrow("no sandbox here");
});
