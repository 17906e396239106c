import { calling, inRounds } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { evalGateway } from "../support/evals.js";
import { heldTool } from "../support/held-tool.js";

test("an eval run stops, and reads nothing more, once its agent has lost a grant", async () => {
  const slow = heldTool();
  const gateway = await evalGateway(inRounds(calling("held"), calling("look")), { tasks: 1, tools: [slow.tool] });
  const id = await gateway.start({ concurrency: 1 });
  await slow.begun();
  gateway.config.agents[0].tools = ["held"];
  await gateway.run("reload", {});
  const finishCalls = () => {
    for (const { finish } of slow.calls) finish("done");
    return gateway.status(id);
  };
  await expect.poll(finishCalls).not.toMatchObject({ status: "running" });
  expect([gateway.runs, JSON.stringify(await gateway.status(id))]).toEqual([
    [],
    expect.stringMatching(/"stopped".*no longer has the grant/),
  ]);
});
