import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { OPERATOR } from "@postern/core";
import { openSqliteStore } from "@postern/store";
import { expect, onTestFinished, test } from "vitest";
import { thresholdsSchema } from "../schemas.js";
import { EVAL_SCHEMA } from "../tables.js";
import { summarise } from "./summary.js";

test("a large run is summarised whole, without reading all its rows at once", async () => {
  const folder = mkdtempSync(join(tmpdir(), "postern-test-"));
  const store = openSqliteStore(join(folder, "postern.db"));
  onTestFinished(() => store.close().then(() => rmSync(folder, { recursive: true })));
  const db = await store.tables(EVAL_SCHEMA);
  const pairs = Array.from({ length: 1001 }, (_, pair) => pair);
  const sides = pairs.flatMap((pair) => ["baseline", "candidate"].map((side) => ({ run_id: 1, pair, side })));
  const measures = { rounds: 1, calls: 1, rejected_calls: 0, tokens: 1, shown: "" };
  const content = (number) => JSON.stringify({ prompt: `task ${number}`, category: "general" });
  const rows = {
    eval_frozen: pairs.map((number) => ({ run_id: 1, kind: "task", number, content: content(number) })),
    eval_samples: sides.map((sample) => ({ ...sample, ...measures })),
    eval_items: sides.map(({ side, ...item }, id) => ({ ...item, id, first: side, winner: id % 2 ? "a" : "b" })),
  };
  for (const [table, values] of Object.entries(rows)) await db.insertInto(table).values(values).execute();

  const sizes = [];
  const counting = db.withPlugin({
    transformQuery: ({ node }) => node,
    transformResult: async ({ result }) => sizes.push(result.rows.length) && result,
  });
  const plan = { variants: [{}, {}], tasks: pairs.length, thresholds: thresholdsSchema.parse({}) };
  const run = { id: 1, status: "closed", pairs_planned: pairs.length, plan };
  const [{ tally }] = (await summarise(counting, run, OPERATOR)).candidates;
  expect(tally.tasks.wins).toBe(1001);
  expect(tally.per_task.map(({ prompt }) => prompt)).toEqual(pairs.map((number) => `task ${number}`));
  expect(Math.max(...sizes)).toBeLessThanOrEqual(1000);
});
