import { expect, test } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { startToolkit } from "../support/toolkit.js";

test("an in-process tool or a function never runs with a rounded integer", async () => {
  const input = z.object({ ids: z.array(z.unknown()) });
  const own = defineTool({
    name: "own",
    description: "Echoes.",
    input,
    effects: "read",
    handler: ({ ids }) => ids.join(),
  });
  const gateway = await startToolkit({ tools: [own] });
  await gateway.define("echo", "({ ids }) => ids.join()");
  for (const name of ["own", "echo"]) {
    const refused = await gateway.post(name, { ids: [1, 9007199254740993n] });
    expect(refused.text).toContain("ids.1 has more digits");
    const exact = [9007199254740992n, "9007199254740993", 0.1234567890123456, 10n ** 20n];
    expect(await gateway.say(name, { ids: exact })).toBe(exact.join());
  }
});
