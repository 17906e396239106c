import { rawClientOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { startToolkit } from "../support/toolkit.js";

test("a client that listed a tool hears that it has gone, however briefly it was there", async () => {
  const kit = await startToolkit();
  const client = await rawClientOf(kit);
  const stream = await client.listen();
  const notices = () => stream.messages.filter(({ method }) => method === "notifications/tools/list_changed").length;
  for (let round = 0; round < 5; round++) {
    const before = notices();
    await kit.register("brief");
    expect(await client.names()).toContain("brief");
    await kit.run("tools.delete", { id: "brief" });
    await expect.poll(notices).toBeGreaterThan(before);
  }
});
