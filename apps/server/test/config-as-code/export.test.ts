// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own placeholders
import { parseToml } from "@postern/core";
import { tempFolder } from "@postern/testkit/folders";
import { onPostgres } from "@postern/testkit/postgres";
import { afterEach, expect, test, vi } from "vitest";
import { startGateway, writeConfig } from "../support/gateway.js";

afterEach(() => void vi.unstubAllEnvs());

const exportOf = (gateway) => gateway.run("export", {});
/** The export without this project's database. */
async function settingsOf(gateway) {
  const { database, ...settings } = parseToml((await exportOf(gateway)).toml, "export", "invalid_config");
  return settings;
}
const idle = (settings) => ({ enabled: false, ...settings });
const TOKEN = "Zk3Jq8Lm2Xv9Tb4Rw7Yc";

test("a secret that is written out becomes a variable, and what surrounds it stays", async () => {
  const gateway = await startGateway({
    config: {
      auth: {
        oidc: {
          issuer: "http://127.0.0.1:9/3f2a9c1e-1111-4222-8333-abcdefabcdef/v2.0",
          client_id: "postern",
          client_secret: "weak",
          groups: [{ name: "staff", scopes: ["tools:call"] }],
        },
      },
      approvals: { webhook: { url: "http://127.0.0.1/hooks/Hq7Lm2Xv9Tb4Rw7Y", secret: "0123456789abcdef" } },
      llm: { providers: [{ name: "main", type: "openai", api_key: "provider-key-1" }] },
      agents: [{ name: "default", persona_dir: "copied provider-key-1 here" }],
      tools: {
        db: idle({
          command: "server",
          args: ["postgres://postgres:postgres@db/postgres", "--password", "pw", "--api-key=abc123def", "--fast"],
          env: { PGUSER: "ada", PGPASSWORD: "hunter2", MAPS_KEY: "abc", LOG_LEVEL: "debug", ACME: TOKEN },
        }),
        web: idle({
          url: "http://ada:pass1234@127.0.0.1:9/mcp?api_key=Qw7Lm2Xv9Tb4&page=1",
          headers: { Authorization: "Bearer tok-12345", Accept: "application/json" },
          oauth_client_secret: "client-secret-1",
        }),
      },
    },
  });
  const { auth, approvals, llm, agents, tools } = await settingsOf(gateway);
  expect(auth.oidc).toMatchObject({
    issuer: "http://127.0.0.1:9/3f2a9c1e-1111-4222-8333-abcdefabcdef/v2.0",
    client_secret: "${POSTERN_AUTH_OIDC_CLIENT_SECRET}",
  });
  expect(approvals.webhook).toEqual({
    url: "http://127.0.0.1/hooks/${POSTERN_APPROVALS_WEBHOOK_URL}",
    secret: "${POSTERN_APPROVALS_WEBHOOK_SECRET}",
  });
  expect(llm.providers[0].api_key).toBe("${POSTERN_LLM_PROVIDERS_MAIN_API_KEY}");
  expect(agents[0].persona_dir).toBe("copied ${POSTERN_AGENTS_DEFAULT_PERSONA_DIR} here");
  expect(tools.db.args).toEqual([
    "postgres://postgres:${POSTERN_TOOLS_DB_ARGS_0}@db/postgres",
    "--password",
    "${POSTERN_TOOLS_DB_ARGS_2}",
    "--api-key=${POSTERN_TOOLS_DB_ARGS_3}",
    "--fast",
  ]);
  expect(tools.db.env).toEqual({
    ACME: "${POSTERN_TOOLS_DB_ENV_ACME}",
    LOG_LEVEL: "debug",
    MAPS_KEY: "${POSTERN_TOOLS_DB_ENV_MAPS_KEY}",
    PGPASSWORD: "${POSTERN_TOOLS_DB_ENV_PGPASSWORD}",
    PGUSER: "ada",
  });
  expect(tools.web).toMatchObject({
    url: "http://ada:${POSTERN_TOOLS_WEB_URL}@127.0.0.1:9/mcp?api_key=${POSTERN_TOOLS_WEB_URL_PART_2}&page=1",
    headers: { Authorization: "Bearer ${POSTERN_TOOLS_WEB_HEADERS_AUTHORIZATION}", Accept: "application/json" },
    oauth_client_secret: "${POSTERN_TOOLS_WEB_OAUTH_CLIENT_SECRET}",
  });
  const { toml, variables } = await exportOf(gateway);
  expect(variables.map(({ name }) => name)).toEqual([...new Set(toml.match(/(?<=\$\{)\w+/g))].sort());
  expect(toml.includes('url = "${POSTERN_DATABASE_URL}"')).toBe(onPostgres);
});

test("the file's references and escapes stay, and an edit counts only once it is reloaded", async () => {
  vi.stubEnv("GH", TOKEN);
  vi.stubEnv("WAIT", "45s");
  const config = `[limits]\napproval_wait = "\${WAIT}"\n[tools.s]\ncommand = "x"\nenabled = false
    args = ["$\${GH}", "$$\${GH}", "\${not one}", "see ${TOKEN}", "a$${TOKEN}"]
    env = { GITHUB_TOKEN = "\${GH}", API_KEY = "sk-\${GH}", SECRET = "\${GH}hunter22" }\n`;
  const gateway = await startGateway({ config });
  await writeConfig(gateway.home, `disabled_tools = ["app_version"]\n${config}`);
  expect(await settingsOf(gateway)).toEqual({
    limits: { approval_wait: "${WAIT}" },
    tools: {
      s: idle({
        command: "x",
        args: [
          "$${GH}",
          "$$${GH}",
          "${not one}",
          "see ${POSTERN_TOOLS_S_ARGS_3}",
          expect.stringMatching(/^a?\$\{\w+\}$/),
        ],
        env: { API_KEY: "sk-${GH}", GITHUB_TOKEN: "${GH}", SECRET: "${GH}${POSTERN_TOOLS_S_ENV_SECRET}" },
      }),
    },
  });
  expect((await exportOf(gateway)).variables).toContainEqual({
    name: "GH",
    setting: "tools.s.env.API_KEY",
    generated: false,
  });
  await gateway.run("reload", {});
  expect((await settingsOf(gateway)).disabled_tools).toEqual(["app_version"]);
});

test("in a config object, where ${NAME} is only text, the export keeps it as text", async () => {
  const config = { tools: { s: idle({ command: "sh", args: ["-c", "echo ${HOME}"] }) } };
  const gateway = await startGateway({ config });
  config.tools.s.command = "edited";
  expect((await settingsOf(gateway)).tools.s).toEqual(idle({ command: "sh", args: ["-c", "echo $${HOME}"] }));
});

test("settings whose variables would share a name each get their own, and never one that the file uses", async () => {
  vi.stubEnv("POSTERN_TOOLS_C_ENV_TOKEN", "from-outside-1");
  const server = (id, env) => `[tools.${id}]\ncommand = "x"\nenabled = false\nenv = ${env}\n`;
  const config =
    server("a-b", '{ TOKEN = "first-value-1" }') +
    server("a_b", '{ TOKEN = "second-value-2" }') +
    server("c", '{ TOKEN = "third-value-3", OTHER_TOKEN = "${POSTERN_TOOLS_C_ENV_TOKEN}" }');
  const { tools } = await settingsOf(await startGateway({ config }));
  const references = Object.values(tools).flatMap(({ env }) => Object.values(env));
  expect(new Set(references).size).toBe(4);
  for (const { env } of Object.values(tools)) expect(env.TOKEN).toMatch(/^\$\{POSTERN_TOOLS_\w+_TOKEN_[\dA-F]{8}\}$/);
});

test("order, spelling and defaults do not change the text, but an order that has a meaning is kept", async () => {
  const classify = [
    { tools: ["z*"], trust: "ours" },
    { tools: ["a*"], trust: "external" },
  ];
  const llm = { providers: ["z", "a"].map((name) => ({ name, type: "openai" })) };
  const bare = { z: idle({ command: "x", prefix: "" }), y: idle({ command: "x", prefix: "" }) };
  const config = {
    classify,
    llm,
    limits: { call_timeout: "1800s", approval_wait: "90s", message_size: "32MiB" },
    api: { mcp_server: { enabled: false } },
    middleware: [],
    agents: [{ name: "b", max_tool_rounds: 25 }, { name: "a" }],
    tools: {
      ...bare,
      b: idle({ isolation: "KEY", env: { B: 1, A: "2" }, command: "x", args: [], pin: "hold" }),
      a: idle({ command: "x" }),
    },
  };
  const gateway = await startGateway({ config });
  const { toml } = await exportOf(gateway);
  const settings = await settingsOf(gateway);
  expect(Object.keys(settings.tools)).toEqual(["a", "b", "z", "y"]);
  const tidy = {
    classify,
    llm,
    limits: { approval_wait: "90s" },
    agents: [{ name: "a" }, { name: "b" }],
    tools: { a: idle({ command: "x" }), b: idle({ command: "x", env: { A: "2", B: "1" }, isolation: "key" }), ...bare },
  };
  expect(settings).toEqual(tidy);
  for (const key of Object.keys(config)) config[key] = tidy[key];
  expect((await gateway.run("reload", {})).changes).toEqual([]);
  expect((await exportOf(gateway)).toml).toBe(toml);
});

test("any text is read back as it was, however it is quoted", async () => {
  const args = [
    '"',
    "'",
    "'''",
    "a'b\"",
    "\\",
    "\\n",
    "a\nb",
    "\nb'",
    "a\r\nb",
    "\t\u007f",
    "é😀",
    'x = "\\"\ny = 1',
    "",
  ];
  const env = Object.fromEntries(args.map((text, at) => [`V${at}`, text]));
  const gateway = await startGateway({
    home: tempFolder(),
    config: { tools: { s: idle({ command: "x", args, env }) } },
  });
  expect((await settingsOf(gateway)).tools.s).toEqual(idle({ command: "x", args, env }));
});

test("a multi-line string says the same in a file with Windows line ends", async () => {
  const config = "[tools.s]\r\ncommand = '''\r\none\r\ntwo'''\r\nenabled = false\r\n";
  expect((await settingsOf(await startGateway({ config }))).tools.s.command).toBe("one\ntwo");
});

test("a value that only might be a secret is held back, and one that was stored unless it is plainly harmless", async () => {
  const env = { ACME: "hunter2", TEAM: "platform-eng", LOG_LEVEL: "debug-2", COLOUR: "always", PORT: "3000" };
  const gateway = await startGateway({ config: { tools: { file: idle({ command: "x", env }) } } });
  await gateway.run("servers.add", idle({ name: "stored", command: "x", env }));
  const headers = { "X-Custom": "open-sesame", Accept: "application/json" };
  await gateway.run(
    "servers.add",
    idle({ name: "web", url: "http://127.0.0.1:9/?k=open-sesame2&sets=repos,issues", headers }),
  );
  const { tools } = await settingsOf(gateway);
  expect(tools.file.env).toEqual({ ...env, ACME: "${POSTERN_TOOLS_FILE_ENV_ACME}" });
  expect(tools.stored.env).toEqual({
    ...env,
    ACME: "${POSTERN_TOOLS_STORED_ENV_ACME}",
    TEAM: "${POSTERN_TOOLS_STORED_ENV_TEAM}",
  });
  expect(tools.web).toMatchObject({
    url: "http://127.0.0.1:9/?k=${POSTERN_TOOLS_WEB_URL}&sets=repos,issues",
    headers: { ...headers, "X-Custom": "${POSTERN_TOOLS_WEB_HEADERS_X_CUSTOM}" },
  });
});

test("fixed arguments with a secret number are written as JSON text, where a variable can stand for it", async () => {
  const overrides = { t: { fixed: { password: 87654321, page: 2, note: "${X}" } } };
  const gateway = await startGateway({ config: { tools: { s: idle({ command: "x", overrides }) } } });
  expect((await settingsOf(gateway)).tools.s.overrides.t.fixed).toBe(
    '{"password":${POSTERN_TOOLS_S_OVERRIDES_T_FIXED},"page":2,"note":"$${X}"}',
  );
});

test("a list that is added to at run time keeps the file's references", async () => {
  vi.stubEnv("HIDDEN", "some_tool");
  const gateway = await startGateway({ config: 'disabled_tools = ["${HIDDEN}"]\n' });
  await gateway.run("tools.disable", { name: "app_version" });
  expect((await settingsOf(gateway)).disabled_tools).toEqual(["${HIDDEN}", "app_version"]);
});
