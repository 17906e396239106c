import { Json } from "@postern/mcp-wire";
import { expect, test } from "vitest";
import { whyReport } from "../../src/reports/why-report.js";

test("every pattern behind a tool is shown whole, with its group", () => {
  const grants = ["mcp__files__read_*", "!mcp__files__read_media_file"].map((pattern) => ({
    pattern,
    group: "support",
  }));
  const tools = [{ name: "mcp__files__read_media_file", outcome: "hidden", reason: null, grants, rules: [] }];
  const report = whyReport(Json.of({ callers: [{ name: "ann", tools }] }));
  for (const { pattern } of grants) expect(report).toContain(`${pattern} (support)`);
});
