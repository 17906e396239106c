import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { createGateway } from "@postern/server";
import { tempFolder } from "@postern/testkit/folders";
import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { agentGateway } from "../support/agents.js";
import { skipMinutes } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";

const logger = { info() {}, warn() {}, error() {} };

test("a schedule that catches up after a crash has its upstreams' tools", async () => {
  const { settings } = await rawUpstream({ tools: [tool("t")] });
  const before = await agentGateway(() => "ok");
  await before.run("servers.add", { name: "up", ...settings });
  await before.run("schedules.create", { name: "job", schedule: "@every 1h" });
  await before.close();

  // A crash leaves children, which the next start ends before it connects. This one takes a moment to go.
  const args = ["-c", `trap 'sleep 0.3' TERM\n"$0" "$@"`, settings.command, ...settings.args];
  const other = await startGateway({ config: { tools: { slow: { command: "sh", args } } } });
  copyFileSync(join(other.home, "children"), join(before.home, "children"));
  skipMinutes(90);
  const { model } = await before.restart();
  await expect.poll(() => model.requests).toHaveLength(1);
  expect(JSON.stringify(model.requests[0])).toContain("mcp__up__t");
});

test("a source that fails to close leaves no client's stream open", async () => {
  const sources = [{ name: "broken", close: () => Promise.reject(new Error("No.")) }];
  const gateway = await createGateway({ home: tempFolder(), config: {}, sources, logger });
  const { key } = await gateway.run("keys.create", { name: "ide", scopes: ["tools:call"] });
  const headers = { authorization: `Bearer ${key}`, accept: "text/event-stream" };
  const response = await gateway.fetch(new Request("http://localhost/sse", { headers }));
  const ended = vi.fn();
  void response.text().then(ended);
  await gateway.close();
  await expect.poll(() => ended.mock.calls[0]?.[0]).toContain("event: endpoint");
});

test("a start that fails in its last step leaves no timer running", async () => {
  const home = tempFolder();
  const first = await createGateway({ home, config: {}, logger });
  await first.run("servers.add", { name: "up", command: "true" });
  await first.close();

  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const clashing = { tools: { Up: { command: "true" } } };
  await expect(createGateway({ home, config: clashing, logger })).rejects.toThrow("was added at run time");
  expect(vi.getTimerCount()).toBe(0);
});
