// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the files' own placeholders

import { serveHttp } from "@postern/testkit/loopback";
import { reportOf, selfReporting, tomlFor } from "@postern/testkit/self-reporting-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const json = JSON.stringify;
const idle = { command: "never-run", disabled: true };
const variables = { TOKEN: "t0", "api-key": "k1", userHome: "/home/ada" };

/** Each client's file, for a remote server's URL; and what its local and remote servers should then be given. */
const FILES = {
  "Claude Desktop, saved on Windows": {
    file: () => {
      const local = { ...selfReporting("café", "X-Team:${TEAM}"), env: { TEAM: "blue", PORT: 3000 } };
      return `\uFEFF${json({ globalShortcut: "", mcpServers: { local } }, null, 2)}`.replaceAll("\n", "\r\n");
    },
    local: { args: ["café", "X-Team:${TEAM}"], env: { TEAM: "blue", PORT: "3000" } },
  },
  "Claude Code": {
    file: (url) => {
      const local = { type: "stdio", ...selfReporting("${MODE:-fast}", "${TOKEN}"), env: { TOKEN: "${TOKEN}" } };
      const remote = { type: "http", url, headers: { Authorization: "Bearer ${TOKEN}" } };
      return json({ mcpServers: { remote }, projects: { "/srv/a": { mcpServers: { local } }, "/srv/b": {} } });
    },
    local: { args: ["fast", "t0"] },
    headers: { authorization: "Bearer t0" },
  },
  Cursor: {
    file: (url) => {
      const local = selfReporting("${userHome}${/}a${pathSeparator}b");
      return json({ mcpServers: { local, remote: { url, headers: { "X-Key": "${env:TOKEN}" } } } });
    },
    local: { args: ["/home/ada/a/b"] },
    headers: { "x-key": "t0" },
  },
  "VS Code": {
    file: (url) => `// Servers for this workspace
      {
        "inputs": [{ "type": "promptString", "id": "api-key", "password": true }],
        "servers": {
          /* Run here */
          "local": ${json({ ...selfReporting("a//b"), env: { A: "${input:api-key}", B: null }, dev: { watch: "${file}" } })},
          "remote": { "type": "http", "url": "${url}", "headers": { "X-Key": "\${input:api-key}", }, }, // Shared
        },
      }`,
    local: { args: ["a//b"], env: { A: "k1" } },
    headers: { "x-key": "k1" },
  },
  "VS Code's settings": {
    file: () => json({ "editor.tabSize": 2, mcp: { servers: { local: selfReporting("a") } } }),
    local: { args: ["a"] },
  },
  Codex: {
    file: (url) => `model = "any"
      ${tomlFor("local", selfReporting("${TOKEN}")).replace("tools", "mcp_servers")}
      env_vars = ["userHome", "TOKEN", { name = "api-key", source = "local" }]
      env = { TOKEN = "own" }
      [mcp_servers.remote]
      url = "${url}"
      bearer_token_env_var = "TOKEN"
      http_headers = { X-Region = "eu" }
      env_http_headers = { X-Key = "api-key" }`,
    local: { args: ["${TOKEN}"], env: { userHome: "/home/ada", TOKEN: "own", "api-key": "k1" } },
    headers: { authorization: "Bearer t0", "x-region": "eu", "x-key": "k1" },
  },
};

test.each(Object.keys(FILES))("the servers of %s are imported as that client would run them", async (client) => {
  const { file, local, headers } = FILES[client];
  const remote = await serveHttp((_, response) => response.writeHead(401).end());
  const gateway = await startGateway();
  const results = async (dry_run) =>
    (await gateway.run("servers.import", { file: file(remote.url), variables, dry_run })).map(({ result }) => result);
  const each = (result) => Array(headers ? 2 : 1).fill(result);

  expect(await results(true)).toEqual(each("would add"));
  expect([await gateway.run("servers.list"), remote.requests]).toEqual([[], []]);
  expect(await results(false)).toEqual(each("added"));
  await gateway.ready();
  expect(await reportOf(gateway, "local")).toMatchObject(local);
  if (headers) expect(remote.requests[0].headers).toMatchObject(headers);
  expect(await results(false)).toEqual(each("skipped"));
});

test("an entry that can't be taken as it is says why, and does not stop the others", async () => {
  const gateway = await startGateway();
  const entries = [
    ["skipped", { ...idle, args: ["${workspaceFolder}"] }, "--variables workspaceFolder=VALUE"],
    ["skipped", { ...idle, args: ["${config:python.path}"] }, "--variables python.path=VALUE"],
    ["skipped", { ...idle, envFile: ".env" }, '"envFile" is not read'],
    ["added", { ...idle, args: [gateway.home] }, "was not found"],
    ["skipped", { ...idle, type: "ws" }, 'transport: "ws" is not known'],
    ["skipped", { comand: "x" }, '"comand" has no counterpart'],
    ["skipped", "npx", "not an object"],
    ["added", { ...idle, autoApprove: [] }, '"autoApprove" has no counterpart'],
    ["added", { ...idle, args: ["./server.js"] }, "relative path"],
    ["skipped", { ...idle, enabled_tools: "a" }, "list of allowed tools is not valid"],
  ];
  const mcpServers = Object.fromEntries(entries.map(([, entry], index) => [`s${index}`, entry]));

  const imported = await gateway.run("servers.import", { file: json({ mcpServers }) });
  expect(imported.map(({ result, notes }) => [result, notes.join()])).toEqual(
    entries.map(([result, , note]) => [result, expect.stringContaining(note)]),
  );
  expect((await gateway.run("servers.list")).map(({ status }) => status)).toEqual(["disabled", "disabled", "disabled"]);
});

test.each([
  ["", 'The file has no "mcpServers"'],
  ['{\n"mcpServers": {\n"a": {"env": {"A": "MARKER" "B": "2"}}}}', "not valid JSON: comma expected on line 3"],
  ['```json\n{"mcpServers": {}}\n```', 'The file does not begin with "{" as JSON would, and is not valid TOML'],
  ["[mcp_servers.a]\ncommand = MARKER", "is not valid TOML, at line 2"],
])("%j is refused with the cause, and without its values", async (file, message) => {
  const error = await (await startGateway()).run("servers.import", { file }).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("MARKER");
});
