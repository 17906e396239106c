import { lacksPostgres } from "@postern/testkit/postgres";
import { expect, test } from "vitest";
import { putFiles } from "../support/management.js";
import { startReplicas } from "../support/replicas.js";

test.skipIf(lacksPostgres)("doctor notices a replica with other middleware files", async () => {
  const { a, b } = await startReplicas();
  const details = async () => (await a.run("doctor", {})).map(({ detail }) => detail).join("\n");
  expect(await details()).not.toContain("middleware/");
  putFiles(b.home, { "middleware/guard.mjs": "export default { before() {} };" });
  expect(await details()).toContain("has other files in its middleware/");
});
