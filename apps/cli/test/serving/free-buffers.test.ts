import { setImmediate as nextTurn } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { Json } from "@postern/mcp-wire";
import { expect, test } from "vitest";
import { freeBuffersEarly } from "../../src/serving/free-buffers.js";

test("the Buffers of large messages are freed before many pile up, and no other context gets `gc`", async () => {
  freeBuffersEarly();
  const message = Buffer.from(JSON.stringify("x".repeat(2 ** 20)));
  const before = process.memoryUsage().arrayBuffers;
  for (let count = 0; count < 16; count++) {
    Json.parse(Buffer.from(message), { maxDepth: 1 });
    await nextTurn();
  }
  await expect.poll(() => process.memoryUsage().arrayBuffers - before).toBeLessThan(10 * 2 ** 20);
  expect(runInNewContext("typeof gc")).toBe("undefined");
});
