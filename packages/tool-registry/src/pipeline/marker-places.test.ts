import { Json } from "@postern/mcp-wire";
import { expect, test } from "vitest";
import { markerPlaces } from "./marker-places.js";

test.each([1, 2, 4])("the marker is found in large arguments with a letter escaped by %i backslashes", (count) => {
  for (const [at, letter] of [..."redacted"].entries()) {
    const escaped = `${"\\".repeat(count)}u00${letter.charCodeAt(0).toString(16)}`;
    const marker = `[${"redacted".slice(0, at)}${escaped}${"redacted".slice(at + 1)}]`;
    const json = Json.parse(Buffer.from(`{"text":"${" ".repeat(17_000 + at)}token=${marker}"}`), { maxDepth: 1 });
    expect(markerPlaces(json, 9)).toEqual([{ before: "token", after: "", inProse: false, count: 1 }]);
  }
});
