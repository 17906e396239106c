import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { serveHttp } from "@postern/testkit/loopback";
import { TOOLKIT_SCHEMA } from "@postern/toolkits";
import { documentAt } from "@postern/toolkits/openapi";
import { expect, test } from "vitest";
import { storeOf } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { gets, importer, text } from "../support/openapi-importer.js";

test("another API of the title takes nothing over from the same address, or from a server that it newly names", async () => {
  const kit = await importer();
  await kit.send(text(gets("login", "items")), kit.at);
  const elsewhere = text(gets("login", "users"), { servers: [{ url: `${kit.api.url}/two` }] });

  await expect(kit.send(text(gets("users")), kit.at)).rejects.toThrow("give --toolkit fastapi");
  await expect(kit.send(elsewhere)).rejects.toThrow("may hold another API");
  expect(await kit.isOn("items")).toBe(true);
  const replaced = await kit.send(text(gets("users")), { toolkit: "fastapi", ...kit.at });
  expect(replaced.deactivated).toEqual(["items", "login"]);
});

test("however much two APIs of one title share, the second changes nothing unless the toolkit is named", async () => {
  const kit = await importer();
  await kit.provide({ type: "bearer", value: "token-1" });
  const source = "openapi.json";
  await kit.send(text(gets("health", "login", "items")), { ...kit.at, source, credential_provider_name: "cred" });
  const before = await kit.run("toolkits.tools", { id: "fastapi" });
  const elsewhere = { servers: [{ url: `${kit.api.url}/two` }] };

  for (const names of ["health", "health users", "health login", "health login users", "health login items users"]) {
    const paths = gets(...names.split(" "));
    for (const [file, more] of [[text(paths)], [text(paths), { source }], [text(paths, elsewhere), { source }]])
      await expect.soft(kit.send(file, more)).rejects.toThrow(/--toolkit NAME.*--toolkit fastapi/);
  }
  await expect(kit.send(text(gets("health", "login", "users")), kit.at)).rejects.toThrow("--toolkit NAME");
  expect(await kit.run("toolkits.tools", { id: "fastapi" })).toEqual(before);
});

test("the same document, the same file at the same address, or the same endpoints need no name", async () => {
  const kit = await importer();
  const path = join(tempFolder(), "api.json");
  const fromFile = async (contents, more?) => {
    writeFileSync(path, contents);
    const { file, ...rest } = await documentAt(path);
    return kit.send(file, { ...rest, ...more });
  };
  await fromFile(text(gets("a", "b")), kit.at);
  expect(await fromFile(text(gets("a", "c")), kit.at)).toMatchObject({ added: ["c"], deactivated: ["b"] });
  expect(await kit.send(text(gets("a", "c")))).toMatchObject({ updated: ["a", "c"] });
  expect(await kit.send(text(gets("a", "c", "d")), kit.at)).toMatchObject({ added: ["d"] });
  await expect(kit.send(text(gets("a", "b")))).rejects.toThrow("--toolkit NAME");
});

test("tools with no record of their document are updated only at their own address", async () => {
  const first = await importer();
  const at = (path) => [{ url: first.api.url + path }];
  await first.send(text(gets("a", "b"), { servers: at("/one") }));
  await first.close();
  const store = await storeOf(first.home);
  const db = await store.tables(TOOLKIT_SCHEMA);
  for (const { id, settings } of await db.selectFrom("toolkit_tools").selectAll().execute()) {
    const { document_server, provenance, ...rest } = JSON.parse(settings);
    await db
      .updateTable("toolkit_tools")
      .set({ settings: JSON.stringify(rest) })
      .where("id", "=", id)
      .execute();
  }
  await store.close();
  const { run } = await startGateway({ home: first.home });
  const send = (file) => run("toolkits.import-openapi", { file });

  for (const servers of [at("/two"), undefined])
    await expect(send(text(gets("a", "b", "c"), { servers }))).rejects.toThrow("--toolkit NAME");
  const c = { get: { operationId: "c", servers: at("/uploads") } };
  expect(await send(text({ ...gets("a", "b"), "/c": c }, { servers: at("/one") }))).toMatchObject({
    updated: ["a", "b"],
    addresses: [`${first.api.url}/one`, `${first.api.url}/uploads`],
  });
});

test("an operation at a new origin gets the toolkit's credential only if the import names it", async () => {
  const kit = await importer();
  const other = await serveHttp((_, response) => response.end());
  await kit.provide({ type: "bearer", value: "token-1", hosts: ["127.0.0.1"] });
  const servers = [{ url: kit.api.url }];
  await kit.send(text(gets("a"), { servers }), { credential_provider_name: "cred" });
  const at = (operationId, url) => ({ get: { operationId, servers: [{ url }] } });
  const next = text({ ...gets("a"), "/b": at("b", `${kit.api.url}/v2`), "/c": at("c", other.url) }, { servers });

  expect(await kit.send(next)).toMatchObject({ added: ["b"], skipped: [expect.stringContaining("--credential")] });
  await kit.call("b");
  expect(kit.api.requests).toMatchObject([{ url: "/v2/b", headers: { authorization: "Bearer token-1" } }]);
  expect(await kit.send(next, { credential_provider_name: "cred" })).toMatchObject({ added: ["c"] });
});

test("a fixed value is sent where it was, though its argument is renamed or is not in the document", async () => {
  const kit = await importer();
  const document = (...parameters) => text({ "/a": { get: { operationId: "a", parameters } } });
  const owner = { name: "owner", in: "header" };
  await kit.send(document(owner), kit.at);
  const { http } = await kit.run("tools.show", { id: "a" });
  const own = { headers: { ...http.headers, tenant: "X-Tenant" }, fixed: { owner: "me", tenant: "ours" } };
  await kit.run("tools.update", { id: "a", http: { ...http, ...own } });

  await kit.update(document({ name: "owner", in: "query" }, owner));
  await kit.call("a", { owner: "you" });
  expect(kit.api.requests).toMatchObject([{ url: "/a?owner=you", headers: { owner: "me", "x-tenant": "ours" } }]);
});

test("a file that its server fails to give ends the import, and a redirected document is read once", async () => {
  const get = { operationId: "a", parameters: [{ $ref: "#/components/parameters/n" }] };
  const components = { parameters: { n: { name: "n", in: "query", schema: { $ref: "n.json" } } } };
  const served = { "/api.json": text({ "/a": { get } }, { components, servers: [{ url: "" }] }), "/n.json": "{}" };
  const kit = await importer({
    handler: ({ url }, response) =>
      response.writeHead(url === "/latest" ? 302 : served[url] ? 200 : 503, { location: "/api.json" }).end(served[url]),
  });
  expect(await kit.send(`${kit.api.url}/latest`)).toMatchObject({ addresses: [`${kit.api.url}/`] });
  expect(kit.api.requests.map(({ url }) => url)).toEqual(["/latest", "/api.json", "/n.json"]);

  served["/n.json"] = "";
  await expect(kit.send(`${kit.api.url}/latest`)).rejects.toThrow(/Nothing was imported.*n\.json.*HTTP 503/);
});
