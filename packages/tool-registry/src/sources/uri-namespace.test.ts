import { UriTemplate } from "@modelcontextprotocol/server";
import { Json } from "@postern/mcp-wire";
import { damaged, fuzz } from "@postern/testkit/fuzz";
import fc from "fast-check";
import { expect, test } from "vitest";
import { UriNamespace, withResultUris } from "./uri-namespace.js";

test("a marked URI is valid, keeps ui://, and is unmarked by its own server alone", () => {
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
    const marked = new UriNamespace(own).qualify(uri);
    expect(URL.canParse(marked)).toBe(true);
    expect(marked.startsWith("ui://")).toBe(uri.startsWith("ui://"));
    expect(new UriNamespace(own).unqualify(marked)).toBe(uri);
    for (const other of others) expect(new UriNamespace(other).unqualify(marked)).toBeUndefined();
  });
  fuzz(property, 300);
});

const damagedUri = damaged(fc.constantFrom("file:///a", "ui://app/b", "ui://mcp.a/c", "mcp.a+ui://d"), [
  ...'+./:%"\\ é',
]).map(String);

test("what is not a valid URI makes the round trip too", () => {
  const property = fc.property(damagedUri, (uri) => {
    const marked = new UriNamespace("a").qualify(uri);
    expect(new UriNamespace("a").unqualify(marked)).toBe(uri);
    expect(new UriNamespace("a_b").unqualify(marked)).toBeUndefined();
  });
  fuzz(property, 300);
});

test("a marked template expands to what the server's own would", () => {
  const start = fc.constantFrom("file:///", "ui://", "ui:", "{+a}", "{a}://", "");
  const rest = fc.array(fc.constantFrom("x", "/", "{a}", "{+b}", "{/a,b}", "{?a,b}", "{#b}", "{.a}"), { maxLength: 3 });
  const value = fc.oneof(fc.constantFrom("ui", "ui://x", "//x", "../y", ""), fc.string());
  const property = fc.property(start, rest, value, value, (first, others, a, b) => {
    const [template, space] = [first + others.join(""), new UriNamespace("my_docs")];
    const expanded = new UriTemplate(space.qualify(template)).expand({ a, b });
    expect(space.unqualify(expanded)).toBe(new UriTemplate(template).expand({ a, b }));
  });
  fuzz(property, 300);
});

test("a result's links are marked, however its slashes are escaped and whatever its size, and its text is not", async () => {
  const resultOf = (uri, text) => ({
    content: [
      { type: "text", text, uri: text },
      { type: "resource_link", uri },
      { type: "resource", resource: { uri, text } },
      7,
    ],
    contents: [{ uri, text }],
    messages: [{ content: { type: "resource_link", uri } }],
    _meta: { app: text.startsWith("ui://") ? uri : text },
  });
  const property = fc.asyncProperty(
    damagedUri,
    fc.constantFrom("/", "\\/"),
    fc.constantFrom(0, 16_384),
    async (uri, slash, padding) => {
      const space = new UriNamespace("a");
      const text = JSON.stringify(resultOf(uri, uri)).replaceAll("/", slash).replace("{", "{".padEnd(padding));
      const marked = await withResultUris(Json.parse(Buffer.from(text), { maxDepth: 8 }), (own) => space.qualify(own));
      expect(marked.value).toEqual(resultOf(space.qualify(uri), uri));
    },
  );
  await fuzz(property);
});
