import { gzipSync } from "node:zlib";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { said } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { failure, startToolkit } from "../support/toolkit.js";

const BIG = 9007199254740993n;
const input_schema = { type: "object", properties: { id: {} } };
const FORM = "application/x-www-form-urlencoded";

test("each argument goes where the mapping puts it, with every digit", async () => {
  const kit = await startToolkit();
  await kit.register("t", { function_name: `${kit.api.url}/v1?own=1`, input_schema });
  for (const [http, args, sent] of [
    [null, { n: BIG }, { method: "POST", body: `{"n":${BIG}}`, headers: { "content-type": "application/json" } }],
    [{ method: "get" }, { q: "a&b=é", n: [1, BIG], no: null }, { url: `/v1?own=1&q=a%26b%3D%C3%A9&n=1&n=${BIG}` }],
    [{ method: "DELETE", path: "/x/{id}" }, { id: BIG }, { method: "DELETE", url: `/v1/x/${BIG}?own=1`, body: "" }],
    [
      { method: "PUT", query: { size: "page[size]" }, headers: { trace: "X-Trace" }, cookies: ["sid"] },
      { size: 2, trace: "t", sid: "a;b", rest: true },
      { url: "/v1?own=1&page%5Bsize%5D=2", headers: { "x-trace": "t", cookie: "sid=a%3Bb" }, body: '{"rest":true}' },
    ],
    [
      { method: "GET", styles: { a: "comma", b: "pipe", c: "deep" } },
      { a: [1, 2], b: [3, 4], c: { d: 5 }, e: { f: 6 } },
      { url: "/v1?own=1&a=1%2C2&b=3%7C4&c%5Bd%5D=5&f=6" },
    ],
    [{ body: "rows" }, { rows: [1, 2], dry: true }, { url: "/v1?own=1&dry=true", body: "[1,2]" }],
    [{ body: "text", content_type: "text/csv" }, { text: "a,b" }, { body: "a,b" }],
    [{ content_type: FORM }, { a: "x y", b: { c: 1 } }, { body: "a=x%20y&b%5Bc%5D=1" }],
    [{ content_type: "multipart/form-data" }, { a: "x" }, { body: expect.stringContaining('name="a"\r\n\r\nx\r\n--') }],
    [{ fixed: { user: "me" } }, { user: "you", a: 1 }, { body: '{"user":"me","a":1}' }],
  ]) {
    await kit.run("tools.update", { id: "t", http });
    await kit.call("t", args);
    expect.soft(kit.api.requests.pop()).toMatchObject(sent);
  }
});

test("a path argument is one encoded segment, or is refused", async () => {
  const kit = await startToolkit();
  await kit.register("t", { function_name: `${kit.api.url}/a/{id}/z`, input_schema });
  for (const [id, segment] of [
    ["a b", "a%20b"],
    ["a/b", "a%2Fb"],
    ["a?b#c", "a%3Fb%23c"],
    ["%2e%2e", "%252e%252e"],
    ["a..b\r\n", "a..b%0D%0A"],
  ]) {
    await kit.call("t", { id });
    expect(kit.api.requests.pop().url).toBe(`/a/${segment}/z`);
  }
  for (const id of ["..", ".", "", "../b", "b\\..", "..;", [".."], null, undefined])
    expect(await kit.call("t", { id })).toMatchObject(failure("Invalid arguments: id"));
  expect(kit.api.requests).toEqual([]);
});

test("an argument can't add a header, nor take the place of another parameter", async () => {
  const kit = await startToolkit();
  await kit.register("t", {
    function_name: `${kit.api.url}/?own=1`,
    http: { method: "GET", headers: ["note"], query: { user: "user_id", limit: "max" }, fixed: { user: "me" } },
  });
  for (const args of [
    { note: "a\r\nX-Other: 1" },
    { note: ["a", "\n"] },
    { own: 2 },
    { user_id: "you" },
    { filter: { own: 2 } },
    { filter: { user_id: "you" } },
    { filter: { max: 1000 } },
  ])
    expect.soft(await kit.call("t", args)).toMatchObject(failure(`Invalid arguments: ${Object.keys(args)}`));
  await kit.call("t", { user: "you", limit: 5 });
  expect(kit.api.requests.map(({ url }) => url)).toEqual(["/?own=1&user_id=me&max=5"]);
});

test("a reply becomes the content that its type calls for", async () => {
  let reply = [];
  const kit = await startToolkit({ handler: (_, response) => response.writeHead(reply[0], reply[1]).end(reply[2]) });
  await kit.register("t");
  const bytes = Buffer.from([0x89, 0x50, 0xff, 0]);
  const data = bytes.toString("base64");
  const blob = (mimeType) => ({
    content: [{ type: "resource", resource: { uri: "http-reply:body", mimeType, blob: data } }],
  });
  const asJson = (value) => [JSON.stringify(value), { ...said(JSON.stringify(value)), structuredContent: value }];
  const sheet = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
  for (const [type, body, result, status = 200, headers = {}] of [
    ["application/vnd.api+json", ...asJson({ a: "é" })],
    ["application/json", ...asJson({ content: [], totalPages: 0 })],
    ["application/json", ...asJson({ content: [{ type: "text", text: "a" }], usage: 1 })],
    ["application/json", ...asJson({ content: [{ type: "image", url: "a.png" }] })],
    ["application/json", JSON.stringify(said("its own")), said("its own")],
    ["application/json", "[1]", said("[1]")],
    ["application/json", "not JSON", said("not JSON")],
    ["text/plain; charset=ISO-8859-1", Buffer.from("café", "latin1"), said("café")],
    ["text/plain", gzipSync("packed"), said("packed"), 200, { "content-encoding": "gzip" }],
    ["image/svg+xml", "<svg/>", said("<svg/>")],
    ["image/png", bytes, { content: [{ type: "image", mimeType: "image/png", data }] }],
    [sheet, bytes, blob(sheet)],
    ["", bytes, blob("application/octet-stream")],
    ["", "", said("HTTP 204"), 204],
    ["application/json", '{"error":"no"}', { ...said('HTTP 404: {"error":"no"}'), isError: true }, 404],
    ["text/html", "x".repeat(100_000), { ...said(`HTTP 500: ${"x".repeat(2000)}…`), isError: true }, 500],
  ]) {
    reply = [status, { "content-type": type, ...headers }, body];
    expect.soft(await kit.call("t")).toEqual(result);
  }
  reply = [200, { "content-type": "application/json" }, `{"n":${BIG}}`];
  expect((await kit.post("t")).text).toContain(`"structuredContent":{"n":${BIG}}`);
});

test("a reply past the limit fails alone, compressed or not", async () => {
  const large = "x".repeat(100_000);
  const kit = await startToolkit({
    config: { limits: { message_size: "64KiB" } },
    handler({ body }, response) {
      if (body.includes("gzip")) response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(large));
      else response.end(body.includes("plain") ? large : "small");
    },
  });
  await kit.register("t");
  for (const as of ["plain", "gzip"]) expect(await kit.call("t", { as })).toMatchObject(failure("limits.message_size"));
  expect(await kit.say("t")).toBe("small");
});

test("calls in a row share a connection, and carry nothing of the caller's", async () => {
  const kit = await startToolkit();
  let connections = 0;
  kit.api.server.on("connection", () => connections++);
  await kit.register("t");
  for (let count = 0; count < 5; count++) await kit.call("t");
  expect([kit.api.requests.length, connections]).toEqual([5, 1]);
  expect(JSON.stringify(kit.api.requests)).not.toContain("pst_");
});

test.each(["GET", "POST"])("a %s that is dropped or fails is not sent again", async (method) => {
  const kit = await startToolkit({
    handler: (_, response) =>
      kit.api.requests.length === 1 ? sendJson(response, {}, 503, { "retry-after": "0" }) : response.destroy(),
  });
  await kit.register("t", { http: { method } });

  expect(await kit.call("t")).toMatchObject(failure("HTTP 503"));
  expect(await kit.call("t")).toMatchObject(failure("outcome is unknown"));
  expect(kit.api.requests).toHaveLength(2);
  expect((await kit.events({ category: "tool_call" })).map(({ status }) => status)).toEqual(["error", "unknown"]);
});

test("a redirect is followed within the origin, and a credential never leaves it", async () => {
  const other = await serveHttp((_, response) => response.end());
  let redirect = [];
  const kit = await startToolkit({
    handler: ({ url }, response) =>
      response.writeHead(url === "/new" ? 200 : redirect[0], { location: redirect[1] }).end(),
  });
  await kit.provide({ type: "header", header: "X-Key", value: "token-1" });
  await kit.register("t", { credential_provider_name: "cred" });
  for (const [method, status, followedBy, body] of [
    ["POST", 307, "POST", "{}"],
    ["POST", 302, "GET", ""],
    ["PUT", 303, "GET", ""],
    ["PUT", 302, "PUT", "{}"],
    ["DELETE", 301, "DELETE", ""],
  ]) {
    redirect = [status, "/new"];
    await kit.run("tools.update", { id: "t", http: { method } });
    await kit.call("t");
    expect
      .soft(kit.api.requests.at(-1))
      .toMatchObject({ url: "/new", method: followedBy, body, headers: { "x-key": "token-1" } });
  }
  redirect = [307, "/again"];
  expect(await kit.call("t")).toMatchObject(failure("without end"));
  redirect = [307, other.url];
  expect(await kit.call("t")).toMatchObject(failure("another origin"));
  expect(other.requests).toEqual([]);
});
