import { rawUpstream, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startReplicas } from "../support/replicas.js";

test("a replica on which a server is idle follows the definitions that another replica reads", async () => {
  const upstream = await rawUpstream({ tools: [tool("t")] });
  const config = { tools: { up: { ...upstream.settings, idle_timeout: "30ms", pin: "off" } } };
  const { a, b } = await startReplicas({ config });
  const shownBy = (replica) => expect.poll(() => replica.run("servers.show", { id: "up" }), { timeout: 10_000 });
  for (const replica of [a, b]) await shownBy(replica).toMatchObject({ status: "idle" });
  const starts = upstream.sockets.length;

  upstream.tools = [tool("t"), tool("added")];
  await a.run("tools.call", { name: "mcp__up__t" });
  await shownBy(b).toMatchObject({ status: "idle", tool_count: 2 });
  expect(upstream.sockets).toHaveLength(starts + 1);
});
