import { parseToml } from "@postern/core";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test, vi } from "vitest";
import { checkConfigFile } from "../../dist/index.js";
import {
  allFrom,
  create,
  echoingApi,
  exportOf,
  listing,
  NOTHING,
  oneOfEach,
  SECRET,
  startDeclared,
} from "../support/declared.js";
import { startGateway, writeConfig } from "../support/gateway.js";

// biome-ignore lint/suspicious/noTemplateCurlyInString: this is text that the file must not expand.
const LITERAL = "Costs ${PRICE}";
const SCHEMA =
  '{"type":"object","properties":{"z":{"default":null},"id":{"type":"integer","maximum":12345678901234567890},"token":{}}}';

/** By the variable that the export names for each. */
const SECRETS = {
  CREDENTIAL_PROVIDERS_AWS_SESSION_TOKEN: "plain session words",
  CREDENTIAL_PROVIDERS_AWS_VALUE: "plain key words",
  CREDENTIAL_PROVIDERS_CRED_VALUE: SECRET,
  TOOLKITS_OWN_ACCOUNTS_OAUTH_CLIENT_SECRET: "weakling",
  TOOLKITS_KIT_TOOLS_IN_FIXED_HTTP_FIXED_K: "opensesame",
  TOOLKITS_KIT_TOOLS_IN_JSON_HTTP_FIXED: "nested-Secret-77",
  TOOLKITS_KIT_TOOLS_IN_PATH_HTTP_PATH: "Hq7Lm2Xv9Tb4Rw7YcZk3Jq8L",
  TOOLKITS_KIT_TOOLS_IN_URL_FUNCTION_NAME: "pass1234",
  TOOLKITS_KIT_TOOLS_IN_URL_FUNCTION_NAME_PART_2: "Hunter2abc",
};

test("an export has no secret, and an empty gateway that loads it exports the same and sends the same", async () => {
  const [api, gateway] = [await echoingApi(), await startGateway()];
  const things = oneOfEach(api);
  const [session_token, value, , oauth_client_secret, k, api_key, inPath, password, inQuery] = Object.values(SECRETS);
  const aws = { type: "aws_sigv4", access_key_id: "id", region: "eu-west-1", service: "lambda" };
  things.credential_providers.push({ name: "aws", ...aws, value, session_token });
  things.toolkits.push({ name: "Own accounts", credentials: "per-user", oauth_client_secret, tools: [] });
  const base = { function_name: api.url };
  things.toolkits[0].tools.push(
    {
      name: "in-url",
      function_name: `${api.url.replace("//", `//ada:${password}@`)}/a?k=${inQuery}&v=2024-01-01-beta`,
    },
    { name: "in-path", ...base, http: { path: `/hooks/${inPath}` }, effects: ["read"], description: LITERAL },
    { name: "in-fixed", ...base, http: { headers: { k: "X-Api-Key", token: "X-Token" }, fixed: { k, page: 1.5 } } },
    { name: "in-json", ...base, http: { fixed: { parent: null, huge: 1e30, auth: { api_key } } } },
    { name: "off", function_name: "module", is_active: false, dangerous: true, allowed_roles: ["ops"], trust: "ours" },
  );
  Object.assign(things.schedules[0], { schedule: "CRON_TZ=Asia/Tokyo 0 7 * * *", tags: ["daily"], enabled: false });
  await create(gateway, things);
  const admin = await gateway.key({ name: "admin", scopes: ["admin"] });
  const exact = `{"name":"exact","toolkit_id":"kit","function_name":"${api.url}","input_schema":${SCHEMA},"http":{"fixed":{"n":12345678901234567891}}}`;
  await gateway.rest(admin, "POST", "/mcp/tools", exact);
  const paths = { "/pets/{id}": { get: { parameters: [{ name: "id", in: "path", schema: { type: "integer" } }] } } };
  const file = JSON.stringify({ openapi: "3.1.0", info: { title: "宠物" }, paths });
  await gateway.run("toolkits.import-openapi", { file, base_url: api.url });
  await gateway.run("keys.revoke", { name: "admin" });

  const { toml, variables } = await exportOf(gateway);
  for (const secret of Object.values(SECRETS)) expect(toml).not.toContain(secret);
  const names = variables.flatMap(({ name }) => (name === "POSTERN_DATABASE_URL" ? [] : name.slice("POSTERN_".length)));
  expect(names).toEqual(Object.keys(SECRETS).sort());
  const home = tempFolder();
  await writeConfig(home, toml);
  expect((await checkConfigFile(`${home}/postern.toml`)).filter(({ status }) => status === "error")).toEqual([]);
  for (const [name, secret] of Object.entries(SECRETS)) vi.stubEnv(`POSTERN_${name}`, secret);
  const loaded = await startGateway({ home, config: toml });
  expect((await exportOf(loaded)).toml).toBe(toml);

  const behaviourOf = async ({ key, rest, run }) => {
    const caller = await key({ name: "caller", roles: ["ops"] });
    const { text, json } = await rest(caller, "POST", "/mcp/tools/list", {});
    const replies = [];
    for (const { name } of json.tools)
      replies.push((await rest(caller, "POST", "/mcp/tools/call", { name, arguments: { id: 7 } })).text);
    const sent = api.requests.splice(0).map(({ method, url, headers, body }) => ({ method, url, headers, body }));
    const [{ source, ...schedule }] = (await run("schedules.list", {})).schedules;
    return { text, replies, sent, schedule };
  };
  const original = await behaviourOf(gateway);
  expect(original.text).toContain(SCHEMA);
  expect(original.sent).toHaveLength(7);
  expect(original.sent.map(({ body }) => body)).toContain('{"id":7,"n":12345678901234567891}');
  expect(await behaviourOf(loaded)).toEqual(original);

  // Saved as the same gateway's file, it changes nothing.
  await gateway.close();
  const before = (await exportOf(loaded)).toml;
  const same = await startGateway({ home: gateway.home, config: before });
  expect((await exportOf(same)).toml).toBe(before);
  expect(await listing(same)).toEqual(expect.arrayContaining(allFrom("config")));
});

test("JSON text keeps every digit of a declared fixed value, and its secrets are scrubbed", async () => {
  const api = await echoingApi();
  const fixed = '{"id":12345678901234567890,"auth":{"api_key":"nested-Secret-77"}}';
  const tools = [{ name: "ask", function_name: api.url, http: { fixed } }];
  const gateway = await startGateway({ config: { toolkits: [{ name: "Kit", tools }] } });
  const sent = { name: "ask", arguments: { note: "nested-Secret-77" } };
  await gateway.rest(await gateway.key(), "POST", "/mcp/tools/call", sent);
  expect(api.requests[0].body).toContain(fixed.slice(1));
  expect(JSON.stringify([await gateway.events(), await exportOf(gateway)])).not.toContain("nested-Secret-77");
});

test("a schedule that someone other than an administrator wrote is not exported, since it would gain authority", async () => {
  const gateway = await startGateway();
  const keys = {
    admin: await gateway.key({ name: "admin", scopes: ["admin"] }),
    gone: await gateway.key({ name: "gone", scopes: ["admin"] }),
    user: await gateway.key({ name: "user", scopes: ["schedules:write"] }),
  };
  for (const [name, key] of Object.entries({ ...keys, adopted: keys.user }))
    await gateway.rest(key, "POST", "/api/v1/schedules", { name, schedule: "@daily" });
  await create(gateway, { ...NOTHING, schedules: [{ name: "operator", schedule: "@daily" }] });
  // Its author may still not approve its calls.
  await gateway.run("schedules.update", { name: "adopted", message: "Go." });
  await gateway.run("keys.revoke", { name: "gone" });

  const { toml, warnings } = await exportOf(gateway);
  expect(parseToml(toml, "export", "invalid_config").schedules.map(({ name }) => name)).toEqual(["admin", "operator"]);
  expect(warnings.join().match(/(?<=The schedule ")\w+/g)).toEqual(["adopted", "gone", "user"]);
});

test("a file's bad references are found with no gateway", async () => {
  const home = tempFolder();
  await writeConfig(
    home,
    `virtual_servers = [{ name = "v", toolkits = ["kot"], servers = ["up"] }]
schedules = [{ name = "job", schedule = "@daily", channel = "ops" }]
tools.crm = { url = "https://crm.test/mcp", credential_provider_name = "crm" }
toolkits = [{ name = "Kit", tools = [{ name = "t", function_name = "f", credential_provider_name = "cred" }] }]
`,
  );
  const findings = await checkConfigFile(`${home}/postern.toml`);
  expect(findings.map(({ detail }) => detail.split(":")[0]).sort()).toEqual([
    "schedules[0].channel",
    "toolkits[0].tools[0].credential_provider_name",
    "tools.crm.credential_provider_name",
    "virtual_servers[0].servers[0]",
    "virtual_servers[0].toolkits[0]",
  ]);
});

test("what is paused or can no longer run is exported as switched off, so that the file loads", async () => {
  const api = await echoingApi();
  const things = oneOfEach(api);
  const gateway = await startDeclared({
    channels: [{ name: "ops" }],
    schedules: [{ name: "paused", schedule: "@daily" }],
  });
  things.schedules[0].channel = "ops";
  await create(gateway, things);
  await gateway.run("credentials.update", { name: "cred", hosts: ["other.test"] });
  await gateway.run("schedules.update", { name: "paused", enabled: false });
  await gateway.reload({ channels: [] });

  const { toml, warnings } = await exportOf(gateway);
  expect(warnings).toEqual([
    expect.stringContaining('"ask" can\'t be called'),
    expect.stringContaining('"job" is exported'),
  ]);
  expect(JSON.stringify(await gateway.run("doctor", {}))).toContain("may not be sent to");
  expect(parseToml(toml, "export", "invalid_config")).toMatchObject({
    toolkits: [{ tools: [{ is_active: false }] }],
    schedules: [
      { name: "job", enabled: false },
      { name: "paused", schedule: "@daily", enabled: false },
    ],
  });
  vi.stubEnv("POSTERN_CREDENTIAL_PROVIDERS_CRED_VALUE", SECRET);
  expect((await exportOf(await startGateway({ config: toml }))).toml).toBe(toml);
});
