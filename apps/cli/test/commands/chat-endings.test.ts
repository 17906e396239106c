import { expect, test } from "vitest";
import { agentGateway } from "../../../server/test/support/agents.js";
import { postern } from "../support/cli.js";

test("postern chat exits with 1 if its one message is refused", async () => {
  const gateway = await agentGateway(() => ({ refuses: true }));
  expect(await postern(gateway.home, "chat", "Go")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("refused this request"),
  });
});

test("postern sessions join prints the reply of a turn that has ended, or why it failed", async () => {
  const gateway = await agentGateway(({ said }) => (said === "Go" ? "Done" : { status: 401 }));
  const join = async (message) => {
    await gateway.chat(message, { conversation_id: "talk" }).catch(() => {});
    return postern(gateway.home, "sessions", "join", "talk");
  };
  expect(await join("Go")).toMatchObject({ stdout: "Done\n", stderr: expect.stringContaining("last one replied") });
  expect(await join("Fail")).toMatchObject({ stdout: "", stderr: expect.stringMatching(/last one failed: .*401/) });
});
