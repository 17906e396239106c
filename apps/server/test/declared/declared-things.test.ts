import { parseToml } from "@postern/core";
import { homeAt } from "@postern/home";
import { browserOf } from "@postern/testkit/browser";
import { tempFolder } from "@postern/testkit/folders";
import { rawClient } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { defineTool, fetchFromStoredState, z } from "../../dist/index.js";
import { rowsOf, storedText } from "../support/database.js";
import {
  allFrom,
  create,
  echoingApi,
  IN_THE_FILE,
  listing,
  NOTHING,
  oneOfEach,
  SECRET,
  startDeclared,
} from "../support/declared.js";
import { writeConfig } from "../support/gateway.js";

test("declared things work, keep their ids and counts, store no secret, and can't be changed at run time", async () => {
  const api = await echoingApi();
  const gateway = await startDeclared(oneOfEach(api));
  expect(await listing(gateway)).toEqual(allFrom("config"));
  expect(await gateway.say("ask")).toBe('{"got":"Bearer [redacted]"}');
  expect(api.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);

  await gateway.run("toolkits.create", { name: "Other" });
  await gateway.run("tools.register", { name: "other", toolkit_id: "other", function_name: api.url });
  const document = JSON.stringify({ openapi: "3.1.0", info: { title: "Kit" }, paths: { "/a": { get: {} } } });
  for (const [operation, input] of [
    ["credentials.update", { name: "cred", value: "another" }],
    ["credentials.delete", { name: "cred" }],
    ["toolkits.update", { id: "kit", description: "Edited" }],
    ["toolkits.delete", { id: "kit", force: true }],
    ["toolkits.import-openapi", { file: document, base_url: api.url }],
    ["tools.register", { name: "more", toolkit_id: "kit", function_name: api.url }],
    ["tools.update", { id: "ask", description: "Edited" }],
    ["tools.update", { id: "other", toolkit_id: "kit" }],
    ["tools.delete", { id: "ask" }],
    ["virtual-servers.update", { name: "v", tools: ["*"] }],
    ["virtual-servers.delete", { name: "v" }],
    ["schedules.update", { name: "job", message: "Edited", enabled: false }],
    ["schedules.delete", { name: "job" }],
  ])
    await expect(gateway.run(operation, input), operation).rejects.toThrow(IN_THE_FILE);
  for (const kind of Object.keys(NOTHING))
    await expect(create(gateway, { ...NOTHING, [kind]: oneOfEach(api)[kind] })).rejects.toThrow("There is already");

  const tool = await gateway.run("tools.show", { id: "ask" });
  expect(tool).toMatchObject({ usage_count: 1, source: "config", requires_credentials: true });
  expect(await storedText(gateway.home)).not.toContain(SECRET);
  expect((await rowsOf(gateway.home)).credential_providers).toEqual([]);
  expect(await (await gateway.restart()).run("tools.show", { id: tool.id })).toEqual(tool);
  expect(await (await startDeclared(oneOfEach(api))).run("tools.show", { id: tool.id })).toEqual({
    ...tool,
    usage_count: 0,
  });
});

test("a reload holds at once, and tells only the sessions whose lists have changed", async () => {
  const api = await echoingApi();
  const config = oneOfEach(api);
  config.virtual_servers.push({ name: "steady", tools: ["ask"] });
  const gateway = await startDeclared(config);
  const [changing, steady] = await Promise.all(
    ["v", "steady"].map((name) => rawClient("legacy", `${gateway.url}/servers/${name}/mcp`, gateway.callerKey)),
  );
  const streams = [await changing.listen(), await steady.listen()];
  await Promise.all([changing.names(), steady.names()]);

  config.toolkits[0].tools.push({ name: "tell", function_name: api.url, input_schema: '{"required":["a"]}' });
  config.credential_providers[0].value = "a-rotated-secret";
  await gateway.reload();
  expect(await changing.names()).toEqual(["ask", "tell"]);
  await expect.poll(() => streams[0].messages).toMatchObject([{ method: "notifications/tools/list_changed" }]);
  expect(await gateway.say("ask")).toBe('{"got":"Bearer [redacted]"}');
  expect(api.requests[0].headers.authorization).toBe("Bearer a-rotated-secret");

  config.toolkits[0].tools[1].input_schema = '{"required":["b"]}';
  await gateway.reload({ virtual_servers: config.virtual_servers.slice(1) });
  expect(await gateway.say("tell", { a: 1 })).toContain("b");
  expect(api.requests).toHaveLength(1);
  expect((await gateway.rest(gateway.callerKey, "POST", "/servers/v/mcp", {})).status).toBe(404);
  expect(await steady.names()).toEqual(["ask"]);
  expect(streams[1].messages).toEqual([]);

  await gateway.reload(NOTHING);
  expect(await listing(gateway)).toEqual([]);
  expect(await gateway.say("ask")).toContain("ask");
  expect(api.requests).toHaveLength(1);
});

test("a bad declaration is refused with its place, and changes nothing", async () => {
  const api = await echoingApi();
  const own = defineTool({ name: "own", description: "Own", input: z.object({}), effects: "read", handler: () => "" });
  const gateway = await startDeclared({ ...oneOfEach(api), channels: [{ name: "ops" }] }, { tools: [own] });
  const stored = { name: "kept", function_name: api.url, credential_provider_name: "cred" };
  await create(gateway, { ...NOTHING, toolkits: [{ name: "Stored", tools: [stored] }] });
  await gateway.run("toolkits.update", { id: "stored", name: "Renamed" });
  const before = await listing(gateway);

  const good = { ...oneOfEach(api), tools: {} };
  const idle = { url: api.url, enabled: false };
  const twice = (kind) => ({ [kind]: [...good[kind], ...good[kind]] });
  const first = (kind, changes) => ({ [kind]: [{ ...good[kind][0], ...changes }] });
  const tool = (changes) => first("toolkits", { tools: [{ ...good.toolkits[0].tools[0], ...changes }] });
  for (const [changes, complaint] of [
    [twice("credential_providers"), 'credential_providers[1].name: "cred" is used twice'],
    [twice("toolkits"), 'toolkits[1].tools[0].name: "ask" is used twice'],
    [{ toolkits: [...good.toolkits, { name: "KIT" }] }, 'toolkits[1].name: "kit" is used twice'],
    [twice("virtual_servers"), 'virtual_servers[1].name: "v" is used twice'],
    [twice("schedules"), 'schedules[1].name: "job" is used twice'],
    [first("credential_providers", { type: "header" }), "credential_providers[0].header: required for the type"],
    [first("credential_providers", { hosts: [] }), 'tools[0].credential_provider_name: The credential "cred" may not'],
    [{ ...NOTHING }, 'credential_providers: "cred" is still used by kept.'],
    [tool({ credential_provider_name: "crd" }), 'There is no credential provider "crd". Did you mean "cred"?'],
    [tool({ input_schema: { type: "array" } }), 'toolkits[0].tools[0].input_schema: its type must be "object"'],
    [
      tool({ input_schema: "{" }),
      "toolkits[0].tools[0].input_schema: expected a table, or a JSON object as text. Invalid JSON",
    ],
    [tool({ http: { path: "/{id}" } }), 'tools[0].input_schema: has no property "id"'],
    [tool({ http: { fixed: "[]" } }), "toolkits[0].tools[0].http.fixed: expected a table"],
    [tool({ name: "own" }), 'toolkits[0].tools[0].name: There is already a tool "own"'],
    [
      { tools: { idle: { ...idle, overrides: { a: { name: "new" } } } }, ...tool({ name: "new" }) },
      'of the server "idle"',
    ],
    [tool({ name: "kept" }), 'There is already a tool "kept", of the toolkit "stored".'],
    [first("toolkits", { name: "工具" }), "toolkits[0].slug: required"],
    [{ toolkits: [...good.toolkits, { name: "Renamed" }] }, 'Add slug = "stored" to take it over'],
    [first("virtual_servers", { toolkits: ["kot"] }), 'virtual_servers[0].toolkits[0]: There is no toolkit "kot".'],
    [first("virtual_servers", { servers: ["up"] }), 'virtual_servers[0].servers[0]: There is no server "up".'],
    [first("schedules", { schedule: "0 0 30 2 *" }), "schedules[0].schedule: The schedule"],
    [first("schedules", { timezone: "Mars/Olympus" }), "schedules[0].timezone: "],
    [first("schedules", { agent: "nobody" }), 'schedules[0].agent: There is no agent "nobody".'],
    [first("schedules", { channel: "opz" }), 'schedules[0].channel: There is no channel "opz".'],
    [first("schedules", { session_tier: "autonomous" }), "schedules[0].session_tier: A schedule can't raise"],
    [first("schedules", { skill: "brief" }), 'schedules[0].skill: There is no skill "brief".'],
  ]) {
    const refusal = { code: "invalid_config", message: expect.stringContaining(complaint) };
    await expect(gateway.reload({ ...good, ...changes }), complaint).rejects.toMatchObject(refusal);
    expect(await listing(gateway)).toEqual(before);
  }
  expect(await gateway.say("ask")).toContain("got");

  await gateway.run("servers.add", { name: "added", ...idle });
  await gateway.reload({ ...good, ...first("virtual_servers", { toolkits: ["stored"], servers: ["added"] }) });
  await expect(gateway.run("servers.remove", { id: "added" })).rejects.toThrow('the virtual server "v"');
  await expect(gateway.run("toolkits.delete", { id: "stored", force: true })).rejects.toThrow('the virtual server "v"');
  await expect(gateway.restart({ ...good, toolkits: [] })).rejects.toThrow("virtual_servers[0].toolkits[0]: ");
});

test("the file takes stored things over with what they hold, and they do not come back when it drops them", async () => {
  const api = await echoingApi();
  const things = oneOfEach(api);
  things.toolkits[0].credentials = "per-user";
  let gateway = await startDeclared();
  await create(gateway, things);
  await gateway.run("tools.register", { name: "unlisted", toolkit_id: "kit", function_name: api.url });
  await gateway.run("virtual-servers.create", { name: "stored", toolkits: ["kit"] });
  const [link] = /http\S+\/connect\/\S+/.exec(await gateway.say("ask"));
  await browserOf("ada").open(link, { form: { key: gateway.callerKey, token: "personal-token-of-ada" } });
  await gateway.say("ask");
  await gateway.run("schedules.run", { name: "job" });
  const { id } = await gateway.run("tools.show", { id: "ask" });
  const [{ next_run }] = (await gateway.run("schedules.list", {})).schedules;
  const session = await rawClient("legacy", `${gateway.url}/servers/v/mcp`, gateway.callerKey);

  await gateway.reload(things);
  expect(await listing(gateway)).toEqual(allFrom("config").toSpliced(3, 0, "stored api"));
  expect(await session.names()).toEqual(["ask"]);
  expect(gateway.logs).toContainEqual(expect.objectContaining({ toolkit: "kit", tools: ["unlisted"] }));
  await gateway.say("ask");
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(
    Array(2).fill("Bearer personal-token-of-ada"),
  );
  expect(await gateway.run("tools.show", { id: "ask" })).toMatchObject({ id, usage_count: 2 });
  expect(await gateway.run("virtual-servers.show", { name: "stored" })).toMatchObject({ toolkits: ["kit"] });
  expect((await gateway.run("schedules.list", {})).schedules).toMatchObject([
    { next_run, last_run: expect.any(String) },
  ]);

  gateway = await gateway.restart({});
  expect(await listing(gateway)).toEqual(["stored api"]);
  await expect(gateway.run("tools.show", { id: "ask" })).rejects.toThrow("No toolkit has a tool");

  // A toolkit that returns to the file, as after a rollback, has lost nothing.
  await gateway.reload(things);
  expect(await gateway.say("ask")).toContain("got");
  expect(await gateway.run("tools.show", { id: "ask" })).toMatchObject({ id, usage_count: 3 });

  // New things of the same names inherit nothing.
  await gateway.reload(NOTHING);
  await create(gateway, things);
  expect(await gateway.say("ask")).toContain("/connect/");
  expect(await gateway.run("toolkits.tools", { id: "kit" })).toMatchObject([{ usage_count: 0, source: "api" }]);
  expect((await gateway.run("schedules.runs", { name: "job" })).runs).toEqual([]);
  expect((await listing(await gateway.restart())).sort()).toEqual([...allFrom("api"), "stored api"].sort());
});

test("with the gateway stopped, declared things are listed without their variables, and nothing is taken over", async () => {
  const home = tempFolder();
  const gateway = await startDeclared({}, { home });
  await gateway.run("virtual-servers.create", { name: "v" });
  await gateway.close();
  const get = async (path) => (await fetchFromStoredState(homeAt(home), new Request(`http://localhost${path}`))).json();
  await writeConfig(
    home,
    `credential_providers = [{ name = "cred", type = "bearer", hosts = ["a.test"], value = "\${NOT_SET}" }]
virtual_servers = [{ name = "v", toolkits = ["kit"] }]
[[toolkits]]
name = "Kit"
tools = [{ name = "ask", function_name = "https://a.test/\${NOT_SET}/ask", credential_provider_name = "cred" }]
`,
  );
  expect(await get("/api/v1/virtual-servers")).toMatchObject([{ source: "config", toolkits: ["kit"] }]);
  expect(await get("/api/v1/credentials")).toMatchObject([{ name: "cred", used_by: ["ask"] }]);
  expect(JSON.stringify(await get("/api/v1/doctor"))).not.toContain('"error"');
  await writeConfig(home);
  expect(await get("/api/v1/virtual-servers")).toMatchObject([{ source: "api" }]);
});

test("a declared tool can be switched off, which is shown and exported, and outlasts a reload", async () => {
  const things = oneOfEach(await echoingApi());
  const gateway = await startDeclared(things);
  await gateway.run("tools.disable", { name: "ask" });
  things.toolkits[0].tools[0].description = "Edited";
  await gateway.reload();
  expect(await gateway.say("ask")).not.toContain("got");
  expect(await gateway.run("toolkits.tools", { id: "kit" })).toMatchObject([
    { is_active: false, warnings: [expect.stringContaining("Switched off by (operator)")] },
  ]);
  const { toolkits } = parseToml((await gateway.run("export", {})).toml, "export", "invalid_config");
  expect(toolkits).toMatchObject([{ tools: [{ name: "ask", description: "Edited", is_active: false }] }]);
  await gateway.run("tools.enable", { name: "ask" });
  expect(await gateway.say("ask")).toContain("got");
});

test("a fixed value is scrubbed if the name that it is sent under marks it as a secret", async () => {
  const http = { headers: { k: "Authorization" }, fixed: { k: "open-sesame-77" } };
  const tools = [{ name: "ask", function_name: (await echoingApi()).url, http }];
  const gateway = await startDeclared({ toolkits: [{ name: "Kit", tools }] });
  expect(await gateway.say("ask")).toBe('{"got":"[redacted]"}');
});
