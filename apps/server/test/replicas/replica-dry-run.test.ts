import { lacksPostgres } from "@postern/testkit/postgres";
import { expect, test } from "vitest";
import { startReplicas } from "../support/replicas.js";

test.skipIf(lacksPostgres)("a dry run checks every replica's configuration, and reloads none", async () => {
  const { a, b } = await startReplicas();
  const key = await a.key();
  b.config.disabled_tools = ["look"];
  expect(await a.run("reload", { dry_run: true })).toEqual({ status: "checked", changes: [], warnings: [] });
  expect((await b.post(key, "look")).status).toBe(200);
  b.config.nonsense = true;
  expect((await a.run("reload", { dry_run: true })).warnings).toEqual([
    expect.stringMatching(/would keep its configuration.*nonsense/s),
  ]);
});
