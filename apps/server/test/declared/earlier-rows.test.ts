import { AGENT_SCHEMA } from "@postern/agents";
import { PROVIDER_SCHEMA, Vault } from "@postern/credentials";
import { tempFolder } from "@postern/testkit/folders";
import { TOOLKIT_SCHEMA, VIRTUAL_SERVER_SCHEMA } from "@postern/toolkits";
import { expect, test } from "vitest";
import { storeOf } from "../support/database.js";
import { allFrom, echoingApi, listing, oneOfEach, startDeclared } from "../support/declared.js";

const ID = "3f2a9c1e-1111-4222-8333-abcdefabcdef";

test("rows from before things had a source open as made at run time, and can be taken over", async () => {
  const [home, api] = [tempFolder(), await echoingApi()];
  const store = await storeOf(home);
  const vault = await Vault.open({ store, keyFile: `${home}/secret.key` });
  const insert = async (schema, steps, table, row) => {
    const db = await store.tables({ ...schema, migrations: schema.migrations.slice(0, steps) });
    await db.insertInto(table).values(row).execute();
  };
  const sealed_settings = await vault.seal({ type: "bearer", value: "old-secret" }, "credential cred");
  await insert(PROVIDER_SCHEMA, 1, "credential_providers", { name: "cred", sealed_settings });
  await insert(TOOLKIT_SCHEMA, 2, "toolkits", { id: ID, name: "Kit", slug: "kit", description: "" });
  await insert(TOOLKIT_SCHEMA, 2, "toolkit_tools", {
    id: ID,
    toolkit_id: ID,
    name: "ask",
    usage_count: 5,
    settings: JSON.stringify({ is_active: true, allowed_roles: [], timeout_seconds: null, trust: "external" }),
    sealed_backend: await vault.seal({ function_name: api.url, http: null }, `tool ${ID}`),
    input_schema: '{"type":"object"}',
  });
  const definition = JSON.stringify({ name: "v", toolkits: [ID], servers: [], tools: [], discovery: "list" });
  await insert(VIRTUAL_SERVER_SCHEMA, 1, "virtual_servers", { name: "v", definition });
  await insert(AGENT_SCHEMA, 1, "schedules", {
    ...{ name: "job", schedule: "@daily", timezone: "UTC", agent: "default", session_mode: "isolated" },
    ...{ tags: "[]", enabled: 0, owner_id: "operator", owner: "(operator)", authors: '["operator"]' },
  });
  await store.close();

  const gateway = await startDeclared({}, { home });
  expect(await listing(gateway)).toEqual(allFrom("api"));
  expect(await gateway.run("tools.update", { id: "ask", description: "Edited" })).toMatchObject({ source: "api" });
  await gateway.reload(oneOfEach(api));
  expect(await listing(gateway)).toEqual(allFrom("config"));
  expect(await gateway.run("tools.show", { id: "ask" })).toMatchObject({ id: ID, usage_count: 5 });
});
