import { expect, test } from "vitest";
import { failure, startToolkit } from "../support/toolkit.js";

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const bodyOf = (schema) => ({ required: true, content: { "application/json": { schema } } });
const parameter = (place, name, more) => ({ in: place, name, schema: { type: "string" }, ...more });

const PATHS = {
  "/pets": {
    get: {
      operationId: "listPets",
      summary: "List pets",
      tags: ["pets"],
      parameters: [parameter("query", "tags", { explode: false, schema: { type: "array" } })],
    },
    post: { operationId: "addPets", tags: ["pets"], requestBody: bodyOf({ type: "array", items: ref("Pet") }) },
  },
  "/pets/{id}": {
    parameters: [parameter("path", "id")],
    put: {
      operationId: "putPet",
      tags: ["pets"],
      parameters: [parameter("query", "id"), parameter("header", "id"), parameter("query", "body")],
      requestBody: bodyOf(ref("Pet")),
    },
    delete: { tags: ["admin"] },
  },
};
const PET = {
  type: "object",
  required: ["id", "created"],
  properties: {
    id: { type: "integer" },
    created: { type: "string", readOnly: true },
    young: { type: "array", items: ref("Pet") },
  },
};

async function importer() {
  const kit = await startToolkit();
  const send = (file, options) => kit.run("toolkits.import-openapi", { file, ...options });
  const load = ({ openapi = "3.0.3", paths = PATHS, schemas = { Pet: PET }, ...options } = {}) => {
    const servers = [{ url: `${kit.api.url}/{version}`, variables: { version: { default: "v1" } } }];
    return send(JSON.stringify({ openapi, info: { title: "Pet Shop" }, servers, paths, components: { schemas } }), {
      source: "pets.json",
      ...options,
    });
  };
  return { ...kit, send, load };
}

test("each operation becomes a tool, with effects from its method", async () => {
  const kit = await importer();
  expect(await kit.load()).toMatchObject({ toolkit: "pet-shop", skipped: [] });
  expect((await kit.run("tools.list", {})).slice(1)).toMatchObject([
    { name: "addPets", effects: ["write", "outside"], dangerous: false },
    { name: "delete_pets_id", effects: ["write", "destructive", "outside"], dangerous: true },
    { name: "listPets", effects: ["read", "outside"], dangerous: false, description: "List pets" },
    { name: "putPet", effects: ["write", "outside"], dangerous: false },
  ]);
});

test.each(["3.0.3", "3.1.0"])("in OpenAPI %s every argument arrives in its place", async (openapi) => {
  const kit = await importer();
  await kit.load({ openapi });
  await kit.call("putPet", {
    id: "a/b",
    id_query: "q",
    id_header: "h",
    body_query: "b",
    body: { id: 9007199254740993n },
  });
  await kit.call("addPets", { body: [{ id: 1 }, { id: 2 }] });
  await kit.call("listPets", { tags: ["a", "b"] });

  expect(kit.api.requests).toMatchObject([
    { method: "PUT", url: "/v1/pets/a%2Fb?id=q&body=b", headers: { id: "h" }, body: '{"id":9007199254740993}' },
    { method: "POST", url: "/v1/pets", body: '[{"id":1},{"id":2}]' },
    { method: "GET", url: "/v1/pets?tags=a,b", body: "" },
  ]);
});

test("a recursive schema validates at every depth", async () => {
  const kit = await importer();
  await kit.load();
  const family = (id) => ({ id: "1", body: { id: 1, young: [{ id: 2, young: [{ id }] }] } });
  expect(await kit.say("putPet", family(3))).toBe('{"ok":true}');
  expect(await kit.call("putPet", family("3"))).toMatchObject(failure("body.young.0.young.0.id: must be integer"));
});

test.each([
  ["3.0.3", { type: "number", nullable: true, minimum: 0, exclusiveMinimum: true }],
  ["3.1.0", { type: ["number", "null"], exclusiveMinimum: 0 }],
])("OpenAPI %s's way to write null and an open bound is understood", async (openapi, age) => {
  const kit = await importer();
  await kit.load({ openapi, schemas: { Pet: { type: "object", properties: { age } } } });
  for (const age of [null, 1, 0, "1"]) await kit.call("addPets", { body: [{ age }] });
  expect(kit.api.requests.map(({ body }) => body)).toEqual(['[{"age":null}]', '[{"age":1}]']);
});

test("YAML is read with its anchors and merge keys, a byte-order mark and Windows line ends", async () => {
  const kit = await importer();
  const yaml = `\uFEFFopenapi: 3.1.0
info: { title: Notes }
x-shared:
  day: &day { name: day, in: query, schema: { type: string, enum: [2024-01-02, no] } }
paths:
  /notes:
    get:
      operationId: notes
      parameters:
        - *day
        - <<: *day
          name: until
          required: true
`;
  await kit.send(yaml.replaceAll("\n", "\r\n"), { base_url: kit.api.url });
  expect(await kit.call("notes")).toMatchObject(failure("until: required"));
  await kit.call("notes", { day: "no", until: "2024-01-02" });
  expect(kit.api.requests).toMatchObject([{ url: "/notes?day=no&until=2024-01-02" }]);
});

test("filters pick operations by tag, id or path, and one that matches nothing is refused", async () => {
  const kit = await importer();
  for (const [prefix, filter, added] of [
    ["a_", { tags: ["Admin"] }, ["a_delete_pets_id"]],
    ["b_", { operations: ["*Pets"] }, ["b_listPets", "b_addPets"]],
    ["c_", { tags: ["admin"], operations: ["GET /pets"] }, ["c_delete_pets_id", "c_listPets"]],
  ])
    expect(await kit.load({ toolkit: prefix, prefix, ...filter })).toMatchObject({ added });
  await expect(kit.load({ tags: ["pest"] })).rejects.toThrow('no tag "pest"');
});

test("importing again updates in place, and keeps what the operator has set", async () => {
  const kit = await importer();
  await kit.provide({ type: "bearer", value: "token-1" });
  await kit.load({ base_url: `${kit.api.url}/staging`, credential_provider_name: "cred" });
  await kit.call("listPets");
  const { http } = await kit.run("tools.show", { id: "listPets" });
  const own = { name: "pets", allowed_roles: ["ops"], dangerous: true, http: { ...http, fixed: { owner: "me" } } };
  const { id } = await kit.run("tools.update", { id: "listPets", ...own });
  const paths = { "/pets": { ...PATHS["/pets"], get: { summary: "All pets" } }, "/toys": { get: {} } };

  expect(await kit.load({ paths })).toMatchObject({
    added: ["get_toys"],
    updated: ["pets", "addPets"],
    deactivated: ["delete_pets_id", "putPet"],
  });
  expect(await kit.run("tools.show", { id })).toMatchObject({
    ...own,
    http: { fixed: { owner: "me" } },
    description: "All pets",
    usage_count: 1,
  });
  await kit.call("get_toys");
  expect(kit.api.requests.at(-1)).toMatchObject({ url: "/staging/toys", headers: { authorization: "Bearer token-1" } });
  expect(await kit.load({ paths, operations: ["addPets"] })).toMatchObject({ updated: ["addPets"], deactivated: [] });
});

test("operationIds that are long, repeated or not in Latin letters give distinct, usable names", async () => {
  const kit = await importer();
  const ids = ["列出宠物", "a.b", "a_b", "x".repeat(90), "x".repeat(90), "mcp__a", "mcp__a"];
  const paths = Object.fromEntries(ids.map((operationId, index) => [`/p${index}`, { get: { operationId } }]));
  const { added } = await kit.load({ paths });
  for (const name of added) await kit.call(name);

  expect(added[0]).toBe("get_p0");
  expect(kit.api.requests.map(({ url }) => url)).toEqual(ids.map((_, index) => `/v1/p${index}`));
});

test("an operation that can't be taken is left out with its reason, and no reference is fetched", async () => {
  const kit = await importer();
  await kit.register("taken");
  const paths = {
    "/a": { post: { requestBody: { $ref: `${kit.api.url}/a.json` } } },
    "/b": { trace: {} },
    "/c": { get: { operationId: "taken" } },
    "/d": { $ref: "./d.yaml" },
    "/e": { get: {} },
  };
  const { added, skipped } = await kit.load({ paths });
  expect(added).toEqual(["get_e"]);
  expect(
    skipped.map((line) => line.replace(/:.*(not among the files|outside|never sent|already).*/, ": $1")).sort(),
  ).toEqual(["/d: not among the files", "GET /c: already", "POST /a: outside", "TRACE /b: never sent"]);
  expect(kit.api.requests).toEqual([]);
});

test("a document that can't be used is refused with its cause, and leaves nothing behind", async () => {
  const kit = await importer();
  for (const [file, reason] of [
    ['{"swagger":"1.2"}', "of version 1.2"],
    ["", "is empty"],
    ["openapi: 3.0.0\npaths: [", "can't be read"],
    ["openapi: 3.0.0\npaths: {}", "no operations"],
    ["openapi: 3.0.0\nservers: [{ url: /v1 }]\npaths: { /a: { get: {} } }", "base_url"],
    ["openapi: 3.0.0\npaths: { /a: { $ref: '#/nowhere' } }", "nowhere"],
  ])
    await expect.soft(kit.send(file)).rejects.toThrow(reason);
  expect(await kit.run("toolkits.list", {})).toHaveLength(1);
});
