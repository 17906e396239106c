import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { documentAt } from "@postern/toolkits/openapi";
import { expect, test } from "vitest";
import { gets, importer, text } from "../support/openapi-importer.js";
import { failure } from "../support/toolkit.js";

test("Swagger 2.0's address, bodies, forms and lists reach the API", async () => {
  const kit = await importer();
  const list = (name, collectionFormat?) => ({ name, in: "query", type: "array", collectionFormat });
  const body = { name: "pet", in: "body", required: true, schema: { $ref: "#/definitions/Pet" } };
  const paths = {
    "/pets/{id}": {
      parameters: [{ name: "id", in: "path", type: "integer", required: true }],
      get: { operationId: "get", parameters: [list("a"), list("b", "multi")] },
      put: { operationId: "put", parameters: [body] },
      patch: {
        operationId: "patch",
        consumes: ["application/json-patch+json", "application/merge-patch+json"],
        parameters: [body],
      },
      post: { operationId: "post", parameters: [{ name: "note", in: "formData", type: "string", required: true }] },
    },
  };
  const definitions = { Pet: { type: "object", properties: { age: { type: "integer", "x-nullable": true } } } };
  const host = new URL(kit.api.url).host;
  await kit.send(JSON.stringify({ swagger: "2.0", host, basePath: "/v2", schemes: ["http"], paths, definitions }));

  await kit.call("get", { id: 1, a: [1, 2], b: [3, 4] });
  for (const name of ["put", "patch"]) await kit.call(name, { id: 1, body: { age: null } });
  await kit.call("post", { id: 1, body: { note: "hi" } });
  expect(await kit.call("post", { id: "x", body: { note: "" } })).toMatchObject(failure("id: must be integer"));
  expect(kit.api.requests).toMatchObject([
    { url: expect.stringMatching(/^\/v2\/pets\/1\?a=1(,|%2C)2&b=3&b=4$/) },
    { body: '{"age":null}', headers: { "content-type": "application/json" } },
    { headers: { "content-type": "application/merge-patch+json" } },
    { body: "note=hi", headers: { "content-type": "application/x-www-form-urlencoded" } },
  ]);
});

test("references lead to operations and path items in the document's folder, and never out of it", async () => {
  const kit = await importer();
  const folder = tempFolder();
  const files = {
    "secret.yaml": "operationId: secret",
    "api/main.yaml": `openapi: 3.0.3
paths:
  /a: { delete: { $ref: "ops/bulk delete.yaml" } }
  /b: { $ref: "ops/item.json#/b" }
  /c: { get: { $ref: ../secret.yaml } }
  /d: { get: { $ref: link.yaml } }
  /e: { get: { $ref: "..%2Fsecret.yaml" } }
  /f: { get: { $ref: .private/key } }
components: { parameters: { tag: { name: tag, in: query, required: true } } }`,
    "api/ops/bulk delete.yaml": "operationId: purge\nparameters: [$ref: '../main.yaml#/components/parameters/tag']",
    "api/ops/item.json": '{"b": {"get": {"operationId": "b", "x-sample": {"$ref": "sample.yaml"}}}}',
    "api/.private/key": "operationId: hidden",
    "api/ops/sample.yaml": "unread: true",
  };
  for (const [path, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  symlinkSync("../secret.yaml", join(folder, "api/link.yaml"));

  const unread: string[] = [];
  const { file, ...others } = await documentAt(join(folder, "api/main.yaml"), {
    onUnread: (line) => unread.push(line),
  });
  expect(Object.keys(others.files ?? {}).sort()).toEqual(["ops/bulk delete.yaml", "ops/item.json"]);
  expect(unread).toContain("link.yaml is left out: it is outside the document's folder");
  const { added, skipped } = await kit.send(file, { ...others, ...kit.at });
  expect(added).toEqual(["purge", "b"]);
  expect(skipped).toHaveLength(4);
  expect(skipped[0]).toMatch(/^GET \/c: .*outside the document's folder/);
  expect(await kit.call("purge")).toMatchObject(failure("tag: required"));
});

test("a document at a URL has its references and its server resolved there, and no other origin is asked", async () => {
  const other = await serveHttp((_, response) => sendJson(response, {}));
  const paths = { "/a": { get: { $ref: "a.json" } }, "/b": { get: { $ref: `${other.url}/b.json` } } };
  const served = { "/docs/api.json": text(paths, { servers: [{ url: "../v1" }] }), "/docs/a.json": "operationId: a" };
  const moved = { "/latest": "/docs/api.json", "/away": other.url };
  const kit = await importer({
    handler: ({ url }, response) =>
      response.writeHead(moved[url] ? 302 : served[url] ? 200 : 404, { location: moved[url] ?? "" }).end(served[url]),
  });

  expect(await kit.send(`${kit.api.url}/latest`)).toMatchObject({
    added: ["a"],
    addresses: [`${kit.api.url}/v1`],
    skipped: [expect.stringContaining("outside the document's origin")],
  });
  await expect(kit.send(`${kit.api.url}/away`)).rejects.toThrow("redirects to another origin");
  await expect(kit.send(`${kit.api.url}/none`)).rejects.toThrow("HTTP 404");
  expect(other.requests).toEqual([]);
});

test("a dead reference loses only what needs it, and switches nothing off", async () => {
  const kit = await importer();
  await kit.send(text(gets("a", "b", "c")), kit.at);
  const paths = { ...gets("a"), "/b": { $ref: "#/paths/~1b" }, "/c": { get: { parameters: [{ $ref: "#/gone" }] } } };
  const components = { schemas: { Unused: { properties: { example: { $ref: "#/nowhere" } } } } };
  expect(await kit.update(text(paths, { components }))).toMatchObject({
    updated: ["a"],
    deactivated: [],
    skipped: [expect.stringMatching(/^\/b: .*back to itself/), expect.stringMatching(/^GET \/c: .*no "gone"/)],
    notes: [
      expect.stringContaining("#/nowhere"),
      'GET /b: its tool "b" stays as it was',
      'GET /c: its tool "c" stays as it was',
    ],
  });
});

test("a repeated key is reported, and a document past a limit, or with every operation skipped, makes nothing", async () => {
  const kit = await importer();
  const yaml = "openapi: 3.0.0\npaths:\n  /a: { get: {} }\n  /a: { put: { responses: { 200: {} } } }";
  const long = `${yaml}\n#${" ".repeat(300_000)}`;
  const json = '{"openapi": "3.0.0", "paths": {"/a": {"get": {}}, "/a": {"put": {}}}}';
  await kit.register("taken");
  const laughs = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}]`).join("\n");
  const many = Object.fromEntries(Array.from({ length: 5001 }, (_, n) => [`/${n}`, { $ref: `${n}.yaml` }]));

  await expect(kit.send(`l0: &l0 [1]\n${laughs}`)).rejects.toThrow("aliases expand");
  await expect(kit.send(text(many))).rejects.toThrow("at most 5000 files");
  await expect(kit.send(text(gets("taken")), kit.at)).rejects.toThrow(/every operation was skipped.*already a tool/s);
  expect(await kit.run("toolkits.list", {})).toHaveLength(1);
  for (const file of [yaml, long, json])
    expect((await kit.send(file, kit.at)).notes).toEqual([expect.stringContaining("repeats a key")]);
});

test("a second API with the same title is refused, whatever it shares with the first", async () => {
  const kit = await importer();
  await kit.provide({ type: "bearer", value: "token-1" });
  const servers = (path) => ({ servers: [{ url: kit.api.url + path }] });
  await kit.send(text(gets("health", "items"), servers("/one")), { credential_provider_name: "cred" });
  const before = await kit.run("toolkits.tools", { id: "fastapi" });

  for (const [file, more] of [
    [text(gets("health", "users"))],
    [text(gets("users")), { toolkit: "fastapi" }],
    [text(gets("health", "items", "users"), servers("/two"))],
    [text(gets("health", "items")), { base_url: `${kit.api.url}/two` }],
  ])
    await expect.soft(kit.send(file, more)).rejects.toThrow("--toolkit NAME");
  expect(await kit.run("toolkits.tools", { id: "fastapi" })).toEqual(before);
  expect(await kit.send(text(gets("users")), { toolkit: "second", ...kit.at })).toMatchObject({ credentials: [] });
  expect(await kit.send(text(gets("health", "items")), { toolkit: "fastapi", ...kit.at })).toMatchObject({
    changed: ["health: function_name", "items: function_name"],
  });
});

test("an operation that returns is on again, unless a person switched it off", async () => {
  const kit = await importer();
  const all = text(gets("a", "b", "before", "meanwhile"));
  await kit.send(all, kit.at);
  await kit.run("tools.disable", { name: "before" });
  await kit.update(text(gets("a")));
  await kit.run("tools.disable", { name: "meanwhile" });
  expect(await kit.isOn("b")).toBe(false);

  expect(await kit.update(all)).toMatchObject({ reactivated: ["b"] });
  expect(await Promise.all(["b", "before", "meanwhile"].map(kit.isOn))).toEqual([true, false, false]);
});

test("a dry run changes nothing, and tells what the import then does and costs", async () => {
  const kit = await importer();
  await kit.provide({ type: "bearer", value: "token-1" });
  await kit.send(text(gets("a", "b", "c")), { ...kit.at, credential_provider_name: "cred" });
  const before = await kit.run("toolkits.tools", { id: "fastapi" });
  const next = text({ ...gets("a", "d"), "/b": { get: { description: "New" } } });

  const { tokens, ...report } = await kit.update(next, { dry_run: true });
  expect(report).toMatchObject({ added: ["d"], changed: ["b: description"], deactivated: ["c"] });
  expect(report).toMatchObject({ addresses: [kit.api.url], credentials: ["cred"] });
  expect(await kit.run("toolkits.tools", { id: "fastapi" })).toEqual(before);
  expect(await kit.update(next)).toEqual({ ...report, dry_run: false });
  expect((await kit.run("tools.tokens", {})).toolkits).toMatchObject([{ tools: 3, tokens }]);
});

test("each security scheme suggests the command that creates its credential", async () => {
  const kit = await importer();
  const securitySchemes = {
    token: { type: "http", scheme: "Bearer" },
    key: { type: "apiKey", in: "header", name: "Authorization", description: 'With the prefix "Token"' },
    odd: { type: "apiKey", in: "query", name: "a'; b" },
    old: { type: "apiKey", in: "query", name: "token", description: "Deprecated" },
    machine: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/token" } } },
  };
  const { suggested_credentials } = await kit.send(text(gets("a"), { components: { securitySchemes } }), kit.at);
  expect(suggested_credentials).toEqual(
    [
      "bearer",
      "header --header Authorization --prefix 'Token '",
      `oauth_client_credentials --token-url ${kit.api.url}/token --client-id CLIENT_ID`,
      "query --parameter 'a'\\''; b'",
    ].map((flags) => `postern credentials create fastapi --type ${flags} --host ${new URL(kit.api.url).host}`),
  );
});

test("an import leaves out what the credential sets, and notes a flawed keyword", async () => {
  const kit = await importer();
  await kit.provide({ type: "header", header: "X-Key", value: "token-1" });
  const parameters = [
    { name: "x-key", in: "header", required: true },
    { name: "kind", in: "query", schema: { enum: [] } },
  ];
  const file = text({ "/a": { get: { operationId: "a", parameters } } });
  const { notes } = await kit.send(file, { ...kit.at, credential_provider_name: "cred" });
  expect(notes).toEqual([expect.stringMatching(/^GET \/a: .*enum/)]);
  await kit.send(file);
  await kit.call("a", { kind: "any" });
  expect(kit.api.requests).toMatchObject([{ url: "/a?kind=any", headers: { "x-key": "token-1" } }]);
});

test("an Accept parameter that lists its values is sent one of them, by default JSON", async () => {
  const kit = await importer();
  const parameters = [{ name: "Accept", in: "header", schema: { enum: ["text/plain", "application/json"] } }];
  await kit.send(text({ "/a": { get: { operationId: "a", parameters } } }), kit.at);
  for (const args of [{}, { Accept: "text/plain" }]) await kit.call("a", args);
  expect(kit.api.requests.map(({ headers }) => headers.accept)).toEqual(["application/json", "text/plain"]);
});

test("an operation that would lack a part is skipped, and a server's variable must have a value", async () => {
  const kit = await importer();
  const paths = {
    ...gets("a"),
    "/b": { get: { $ref: "#/x-text" } },
    "/c": { get: { parameters: [{ $ref: "#/x-list" }] } },
    "/d": { parameters: { $ref: "#/gone" }, get: {} },
  };
  for (const version of [{}, { openapi: undefined, swagger: "2.0" }]) {
    const { skipped } = await kit.send(text(paths, { "x-text": "Not found", "x-list": [], ...version }), kit.at);
    expect(skipped.map((line) => line.replace(/:.*:/, ":"))).toEqual([
      "GET /b: its target is not an object",
      "GET /c: its target is not an object",
      'GET /d: there is no "gone"',
    ]);
  }
  const regional = text(gets("e"), { servers: [{ url: `${kit.api.url}/{region}` }] });
  await expect(kit.send(regional, { toolkit: "regional" })).rejects.toThrow('Give "base_url"');
});

test("references and aliases that multiply cost no more than their text, and JSON may be as loose as YAML", async () => {
  const kit = await importer();
  // Each pointer passes twice through the one before it.
  const twice = (n) => [`r${n + 1}`, { $ref: `#/x-twice/r${n}/next${n}/self` }];
  const levels = Array.from({ length: 40 }, (_, n) => n);
  const r0 = {
    self: { $ref: "#/x-twice/r0" },
    ...Object.fromEntries(levels.map((n) => [`next${n}`, { $ref: `#/x-twice/r${n}` }])),
  };
  const chain = Array.from({ length: 200 }, (_, n) => ({ $ref: `#/x-chain/${n + 1}` }));
  const paths = { "/a": { get: { $ref: "#/x-twice/r20" } }, "/b": { get: chain[0] } };
  const file = text(paths, { "x-twice": { r0, ...Object.fromEntries(levels.map(twice)) }, "x-chain": chain });
  expect(await kit.send(file.replace(/\}$/, ",}"), kit.at)).toMatchObject({
    added: ["get_a"],
    skipped: [expect.stringContaining("more than 100 others")],
  });
  const repeated = `a: &a ${"x".repeat(50_000)}\nb: [${"*a, ".repeat(2000)}]`;
  await expect(kit.send(repeated)).rejects.toThrow("aliases expand");
});

test("an operation's own server is noted when base_url replaces it, and a file of several types must name one", async () => {
  const kit = await importer();
  const requestBody = { content: { "image/png": {}, "image/jpeg": {} } };
  const put = { operationId: "upload", servers: [{ url: `${kit.api.url}/uploads` }], requestBody };
  const { notes } = await kit.send(text({ ...gets("a", "b"), "/c": { put } }), kit.at);
  expect(notes).toEqual([`PUT /c: "base_url" replaces its own server, ${kit.api.url}/uploads`]);
  expect(await kit.call("upload", { body: { base64: "/9j/" } })).toMatchObject(failure("content_type: required"));
});

test("a schema is found by its $id or $anchor, and a reference inside it is relative to it", async () => {
  const kit = await importer();
  const integer = { type: "integer" };
  const schemas = {
    A: { $anchor: "count", ...integer },
    B: { $id: "urn:shop:b", allOf: [{ $ref: "#/$defs/n" }], $defs: { n: integer } },
    C: { $id: "schemas/c", allOf: [{ $ref: "#/components/schemas/A" }] },
  };
  const refs = { a: "#count", b: "urn:shop:b", c: "schemas/c", d: "d.yaml#size" };
  const parameters = Object.entries(refs).map(([name, $ref]) => ({ name, in: "query", schema: { $ref } }));
  const file = text({ "/a": { get: { operationId: "a", parameters } } }, { components: { schemas } });
  const files = { "d.yaml": "Size: { $anchor: size, type: integer }" };
  expect(await kit.send(file, { ...kit.at, files })).toMatchObject({ notes: [] });
  for (const name of Object.keys(refs))
    expect(await kit.call("a", { [name]: "x" })).toMatchObject(failure(`${name}: must be integer`));
});
