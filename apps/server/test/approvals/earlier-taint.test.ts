import { textOf } from "@postern/testkit/clients";
import { expect, test } from "vitest";
import { noting } from "../support/gated.js";
import { startGateway } from "../support/gateway.js";

test.each([
  ["keys.update", { name: "bot", approval: "tainted" }, "untrusted content"],
  ["rules.add", { caller: "bot", tools: ["send"], action: "deny", when: "tainted" }, "denies it"],
])("a taint from before %s made it matter is stored, for other replicas and restarts", async (change, input, said) => {
  const tools = [noting([], "browse", { effects: ["read", "outside"] }), noting([], "send", { effects: "write" })];
  const options = { tools, config: { limits: { approval_wait: "1ms" } } };
  const first = await startGateway(options);
  const key = await first.key({ name: "bot" });
  await first.rest(key, "POST", "/mcp/tools/call", { name: "browse" });
  await first.run(change, input);
  await first.close();

  const { rest } = await startGateway({ ...options, home: first.home });
  expect(textOf((await rest(key, "POST", "/mcp/tools/call", { name: "send" })).json)).toContain(said);
});
