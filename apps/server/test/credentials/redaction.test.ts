import { hash } from "node:crypto";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ERAS, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson } from "@postern/testkit/loopback";
import { rawClientOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { startToolkit } from "../support/toolkit.js";

const FILE_SERVER = fileURLToPath(new URL("../../node_modules/.bin/mcp-server-filesystem", import.meta.url));
const TOKEN = hash("sha256", "token", "base64").replace(/\W/g, "");
const DSN = "postgresql://postgres:postgres@localhost/app?sslmode=disable";
const REFUSAL = /was not called: its arguments hold \[redacted\].*would replace the real value/;

test("reading, editing and writing files through server-filesystem never leaves the marker on disk", async () => {
  const folder = realpathSync(tempFolder());
  const files = {
    "compose.yml": "# BILLING-142\nimage: postgres:15\nuser: postgres\n",
    ".env": `API_TOKEN=${TOKEN}\nDATABASE_URL=${DSN}\nPORT=80\n`,
    "notes.txt": `Sign in to staging with ${TOKEN} until March.\n`,
    "manual.md": "A secret looks like this:\nAPI_TOKEN=[redacted]\n",
  };
  const at = (name) => join(folder, name);
  for (const [name, text] of Object.entries(files)) writeFileSync(at(name), text);
  const env = { PROJECT_KEY: "BILLING", DATABASE_URL: DSN, API_TOKEN: `${TOKEN} ` };
  const config = { tools: { fs: { command: FILE_SERVER, args: [folder], env, isolation: "shared" } } };
  const callerOf = async (gateway) => {
    const key = await gateway.key();
    return async (name, args) =>
      (await gateway.rest(key, "POST", "/mcp/tools/call", { name: `mcp__fs__${name}`, arguments: args })).json;
  };
  const first = await startGateway({ config });
  let call = await callerOf(first);
  const read = (name) => call("read_text_file", { path: at(name) });
  const write = async (name, content) => textOf(await call("write_file", { path: at(name), content }));

  const compose = await read("compose.yml");
  expect([textOf(compose), compose._meta]).toEqual([files["compose.yml"], undefined]);
  expect(await write("early.txt", "password=[redacted]")).toContain("Successfully");
  const [dotEnv, notes, manual] = [await read(".env"), await read("notes.txt"), await read("manual.md")];
  expect(textOf(dotEnv)).toBe(
    `API_TOKEN=[redacted]\nDATABASE_URL=${DSN.replace(":postgres@", ":[redacted]@")}\nPORT=80\n`,
  );
  expect([dotEnv._meta, manual._meta]).toEqual([{ "postern/redacted": true }, undefined]);
  const note = "A secret in the reply was replaced by [redacted]";
  const reads = await first.events({ name: "mcp__fs__read_text_file" });
  expect(reads.map(({ detail }) => detail)).toEqual([null, note, note, null]);

  // Another key writes, after a restart.
  await first.close();
  const second = await startGateway({ config, home: first.home });
  call = await callerOf({ ...second, key: () => second.key({ name: "another" }) });
  for (const [name, content] of [
    [".env", textOf(dotEnv).replace("80", "81")],
    ["copy.env", textOf(dotEnv)],
    ["copy.txt", textOf(notes)],
    ["notes.txt", "Until April, [redacted] opens staging."],
    ["config.json", String.raw`{"token":"\u005b\u0072edacted\u005d"}`],
  ])
    expect(await write(name, content), name).toMatch(REFUSAL);
  for (const name of [".env", "notes.txt"]) expect(readFileSync(at(name), "utf8")).toBe(files[name]);
  expect((await second.events({ category: "tool_call" })).at(-1)).toMatchObject({ status: "denied", detail: REFUSAL });

  expect(await write("manual.md", `# Secrets\n${textOf(manual)}`)).toContain("Successfully");
  expect(await write("faq.md", "Logs show [redacted] where a value was hidden.")).toContain("Successfully");
  expect((await call("search_files", { path: folder, pattern: "[redacted]" })).isError).toBeUndefined();
  await call("edit_file", { path: at(".env"), edits: [{ oldText: "PORT=80", newText: "PORT=81" }] });
  expect(readFileSync(at(".env"), "utf8")).toBe(files[".env"].replace("PORT=80", "PORT=81"));
});

test("a changed error, prompt or resource says so, and the marker is refused where it was put", async () => {
  const upstream = await rawUpstream({
    tools: ["run", "search_notes"].map((name) => tool(name)),
    capabilities: { tools: {}, prompts: {}, resources: {} },
    methods: {
      "prompts/list": () => ({ prompts: [{ name: "p" }] }),
      "resources/list": () => ({ resources: [{ name: "r", uri: "notes://r" }] }),
      "prompts/get": () => ({ messages: [{ role: "user", content: { type: "text", text: TOKEN } }] }),
      "resources/read": ({ uri }) => ({ contents: [{ uri, text: TOKEN }], _meta: { theirs: 1 } }),
      "tools/call": ({ arguments: { fail } }, { id, send }) =>
        fail ? void send({ id, error: { code: 1, message: `Can't disable ${TOKEN}` } }) : said("done"),
    },
  });
  const up = { ...upstream.settings, env: { ACME: TOKEN, DSN } };
  const gateway = await startGateway({ config: { tools: { up, plain: upstream.settings } } });
  const mark = { "postern/redacted": true };
  for (const era of ERAS) {
    const client = await rawClientOf(gateway, era);
    const [{ uri }] = (await client.request("resources/list")).result.resources.filter(({ uri }) => /\bup\b/.test(uri));
    expect((await client.request("resources/read", { uri })).result._meta).toMatchObject({ theirs: 1, ...mark });
    expect((await client.request("prompts/get", { name: "mcp__up__p" })).result._meta).toMatchObject(mark);
    expect((await client.call("mcp__up__run", { fail: true })).error).toEqual({
      code: 1,
      message: "Can't disable [redacted]",
      data: { _meta: mark },
    });
  }
  const client = await rawClientOf(gateway);
  const say = async (name, args) => textOf((await client.call(name, args)).result);
  const escaped = String.raw`{"name":"mcp__up__run","arguments":{"text":"[\u0072edacted]"}}`;
  expect(textOf((await gateway.rest(await gateway.key(), "POST", "/mcp/tools/call", escaped)).json)).toMatch(REFUSAL);
  expect(await say("mcp__up__search_notes", { text: "[redacted]" })).toBe("done");
  expect(await say("mcp__plain__run", { text: "[redacted]" })).toMatch(REFUSAL);
  expect(await say("mcp__plain__run", { label: "[redacted]" })).toBe("done");

  const sql = "alter table orders disable trigger user; set role postgres";
  await say("mcp__up__run", { sql, note: TOKEN });
  expect(JSON.parse((await gateway.events()).at(-1).arguments)).toEqual({ sql, note: "[redacted]" });
});

test("a toolkit's replies are marked and guarded likewise, with a provider's secret that was pasted with a space", async () => {
  const kit = await startToolkit({
    handler: ({ headers }, response) => sendJson(response, { sent: headers["x-key"] }),
  });
  await kit.provide({ type: "header", header: "X-Key", value: `${TOKEN} ` });
  await kit.register("save", { credential_provider_name: "cred" });
  expect(await kit.call("save")).toMatchObject({
    structuredContent: { sent: "[redacted]" },
    _meta: { "postern/redacted": true },
  });
  expect(await kit.say("save", { sent: "[redacted]" })).toMatch(REFUSAL);
  expect(kit.api.requests).toHaveLength(1);
});

test("a key that only reads sees no fixed value and no token in a path, and writing that back loses neither", async () => {
  const kit = await startToolkit();
  const fixed = { tenant: "acme-internal", nested: { pin: 1234 } };
  await kit.register("post", { function_name: `${kit.api.url}/hooks/${TOKEN}`, http: { fixed } });
  const reader = await kit.key({ scopes: ["tools:read"] });
  const { json: shown } = await kit.rest(reader, "GET", "/mcp/tools/post");
  expect(shown).toMatchObject({
    function_name: `${kit.api.url}/hooks/[redacted]`,
    http: { fixed: { tenant: "[redacted]", nested: "[redacted]" } },
  });
  expect((await kit.rest(reader, "GET", "/api/v1/toolkits/kit/tools")).json).toEqual([shown]);

  expect((await kit.rest(kit.admin, "PUT", "/mcp/tools/post", shown)).json.http.fixed).toEqual(fixed);
  await kit.call("post");
  expect(kit.api.requests).toMatchObject([{ url: `/hooks/${TOKEN}`, body: JSON.stringify(fixed) }]);
});

test("a token that is percent-encoded in a tool's path is not shown either", async () => {
  const kit = await startToolkit();
  await kit.register("post", { function_name: `${kit.api.url}/s/${TOKEN}%3D%3D/run` });
  const { json } = await kit.rest(await kit.key({ scopes: ["tools:read"] }), "GET", "/mcp/tools/post");
  expect(json.function_name).toBe(`${kit.api.url}/s/[redacted]/run`);
});

test("a tool without annotations is taken to read by the words of its own name, not by its server's", async () => {
  const writers = ["index_document", "find_and_modify", "findOneAndUpdate", "list_append"];
  const readers = ["search_datasets", "get_settings", "searchNotes"];
  const upstream = await rawUpstream({
    tools: [...writers, ...readers].map((name) => tool(name)),
    methods: { "tools/call": () => said(`token=${TOKEN}`) },
  });
  const search = { ...upstream.settings, env: { ACME: TOKEN }, prefix: "search_" };
  const gateway = await startGateway({ config: { tools: { search } } });
  const client = await rawClientOf(gateway);
  const say = async (name, args) => textOf((await client.call(`search_${name}`, args)).result);
  const text = await say("get_settings", {});
  const refused = [];
  for (const name of [...writers, ...readers]) if (REFUSAL.test(await say(name, { text }))) refused.push(name);
  expect(refused).toEqual(writers);
});
