import { hash } from "node:crypto";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { rawClientOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const FILE_SERVER = fileURLToPath(new URL("../../node_modules/.bin/mcp-server-filesystem", import.meta.url));
const TOKEN = hash("sha256", "token", "base64").replace(/\W/g, "");
const REFUSAL = /was not called: its arguments hold \[redacted\]/;

test("a marker that one server's reply held can't be written over the secret through another, but can be quoted", async () => {
  const folder = realpathSync(tempFolder());
  const at = (name) => join(folder, name);
  const files = {
    ".env": `API_TOKEN=${TOKEN}\nPORT=80\n`,
    "token.txt": `${TOKEN}\n`,
    "notes.txt": `Sign in to staging with ${TOKEN} until March.\n`,
    "manual.md": "A secret looks like this:\nAPI_TOKEN=[redacted]\n",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(at(name), text);
  const reader = await rawUpstream({
    tools: [tool("show")],
    methods: { "tools/call": ({ arguments: { object } }) => said(files[object.replace("HEAD:", "")]) },
  });
  const writers = ["run", "create_or_update_file", "update_issue", "send_command", "store"];
  const senders = ["slack_post_message", "create_issue", "addComment", "send_email"];
  const other = await rawUpstream({
    tools: [
      ...[...writers, ...senders].map((name) => tool(name)),
      ...["commit", "save"].map((name) => tool(name, { annotations: { destructiveHint: false } })),
    ],
    methods: { "tools/call": () => said("done") },
  });
  const tools = {
    git: { ...reader.settings, env: { API_TOKEN: TOKEN } },
    fs: { command: FILE_SERVER, args: [folder], isolation: "shared" },
    other: other.settings,
  };
  const client = await rawClientOf(await startGateway({ config: { tools } }));
  const say = async (name, args) => textOf((await client.call(`mcp__${name}`, args)).result);
  const write = (name, content) => say("fs__write_file", { path: at(name), content });
  const show = (name) => say("git__show", { object: `HEAD:${name}` });
  const [dotEnv, token, notes] = [await show(".env"), await show("token.txt"), await show("notes.txt")];

  for (const [name, content] of [
    [".env", dotEnv.replace("80", "81")],
    [".env", "RENAMED=[redacted]"],
    ["token.txt", token],
    ["notes.txt", "Until April, [redacted] opens staging."],
    ["notes.tmp", notes],
    ["env.json", '{"api_token": "[redacted]"}'],
  ])
    expect(await write(name, content), content).toMatch(REFUSAL);
  for (const [name, text] of Object.entries(files)) expect(readFileSync(at(name), "utf8")).toBe(text);
  for (const command of [
    'echo "API_TOKEN=[redacted]" > "$FILE"',
    "printf '[redacted]' >./token.txt",
    `cat > "$FILE" <<EOF\n${dotEnv}EOF`,
  ])
    expect(await say("other__run", { command }), command).toMatch(REFUSAL);

  const refused = [];
  for (const name of [...writers, ...senders, "commit", "save"])
    if (REFUSAL.test(await say(`other__${name}`, { file: ".env", text: `I found:\n${dotEnv}` }))) refused.push(name);
  expect(refused).toEqual([...writers, "save"]);

  const manual = await say("fs__read_text_file", { path: at("manual.md") });
  expect(await write("manual.md", `# Secrets\n${manual}`)).toContain("Successfully");
  expect(await write("faq.md", "In .env, you see [redacted] where a value was hidden.")).toContain("Successfully");
  expect(await write("mask.ts", 'export const MASK = "[redacted]";')).toContain("Successfully");
  expect(await say("other__run", { command: "grep -cF '[redacted]' gateway.log" })).toBe("done");
});
