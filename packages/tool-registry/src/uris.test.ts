import fc from "fast-check";
import { expect, test } from "vitest";
import { damaged, fuzz } from "../../mcp-wire/test/support/fuzz.js";
import { UriSpace } from "./uris.js";

test("N7: a marked URI is valid, keeps ui://, and is unmarked by its own server alone", () => {
  const ids = fc.shuffledSubarray(["a", "a_b", "a-b", "a--b", "ab", "a_b_c", "B", "7"], { minLength: 2 });
  const starts = fc.constantFrom(
    "file:///",
    "ui://",
    "ui://app/",
    "urn:x:",
    "db://host:1/",
    "mcp.a+file:///",
    "ui://mcp.a/",
  );
  const uris = fc.oneof(
    fc.webUrl({ withQueryParameters: true }),
    fc.tuple(starts, fc.webSegment()).map((parts) => parts.join("")),
  );
  const property = fc.property(ids, uris, ([own, ...others], uri) => {
    const marked = new UriSpace(own).mark(uri);
    expect(URL.canParse(marked)).toBe(true);
    expect(marked.startsWith("ui://")).toBe(uri.startsWith("ui://"));
    expect(new UriSpace(own).unmark(marked)).toBe(uri);
    for (const other of others) expect(new UriSpace(other).unmark(marked)).toBeUndefined();
  });
  fuzz(property, 300);
});
