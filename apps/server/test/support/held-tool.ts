import { expect, onTestFinished } from "vitest";
import { defineTool, z } from "../../dist/index.js";

/** An in-process tool whose calls wait in `calls` until the test finishes them. */
export function heldTool(name = "held", effects = "read") {
  const calls = [];
  const tool = defineTool({
    name,
    description: "Waits to be finished.",
    input: z.object({}),
    effects,
    handler: (_, context) => new Promise((finish) => calls.push({ context, finish })),
  });
  return {
    tool,
    calls,
    /** The call at that position, once it has begun. It is finished with the test, if not before. */
    async begun(index = 0) {
      await expect.poll(() => calls.length).toBeGreaterThan(index);
      onTestFinished(() => calls[index].finish());
      return calls[index];
    },
  };
}
