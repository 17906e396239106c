// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own placeholders
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { isRunning } from "@postern/testkit/running";
import { reportOf, selfReporting, tomlFor } from "@postern/testkit/self-reporting-upstream";
import { afterEach, expect, test, vi } from "vitest";
import { startGateway, writeConfig } from "../support/gateway.js";

const SERVER = '[tools.s]\ncommand = "never-run"\n';

async function reloadWith(gateway, text) {
  await writeConfig(gateway.home, text);
  return gateway.run("reload");
}

afterEach(() => void vi.unstubAllEnvs());

test.each([
  ['[api]\nlisen = "MARKER"', 'api: unknown key "lisen". Did you mean "listen"?'],
  ['[tool.s]\ncommand = "MARKER"', 'unknown key "tool". Did you mean "tools"?'],
  [`${SERVER}evn = { A = "MARKER" }`, 'tools.s: unknown key "evn". Did you mean "env"?'],
  ["[api]\nlisten = 8080", 'api.listen: expected a host and port such as "127.0.0.1:8080"'],
  ["[limits]\ncall_timeout = 30", 'limits.call_timeout: expected a duration such as "30s"'],
  ['[limits]\ncalls_per_key = "5"', "calls_per_key: expected number, received string. Leave out the quotes"],
  [`${SERVER}enabled = "false"`, "tools.s.enabled: expected boolean, received string. Write true or false"],
  [`${SERVER}args = "--token MARKER"`, 'tools.s.args: expected array, received string. Write a list, as in ["a", "b"]'],
  [`${SERVER}env = ["A=MARKER"]`, "tools.s.env: expected record, received array. Write names with their values"],
  [`${SERVER}env = { VERSION = 1.10 }`, "tools.s.env.VERSION: expected string, received number. Put it in quotes"],
  [`${SERVER}cwd = ""`, "tools.s.cwd: must not be empty"],
  [`${SERVER}isolation = "keys"`, 'tools.s.isolation: "keys" is not known. Did you mean "key"?'],
  [`${SERVER}headers = { A = "MARKER" }`, 'tools.s.headers: does not go with "command"'],
  ['[tools.s]\nurl = "127.0.0.1/?key=MARKER"', "tools.s.url: expected an http:// or https:// URL"],
  ['[tools."a b"]\ncommand = "x"', "a server's id is letters and digits"],
  [
    `${SERVER}args = ["MARKER\${POSTERN_TEST_UNSET}"]`,
    "args.0: the environment variable POSTERN_TEST_UNSET is not set",
  ],
  [`${SERVER}env = { A = MARKER }`, "is not valid TOML, at line 3, column 13"],
  [`${SERVER}cwd =\u00a0"MARKER"`, "That line holds the invisible character U+00A0"],
  ['[api]\rlisten = "MARKER"\r', "That line holds the invisible character U+000D"],
])("%j is refused with the file, the key and the fix, and without its values", async (config, message) => {
  const home = tempFolder();
  const error = await startGateway({ home, config }).catch((thrown) => thrown);
  expect(error.code).toBe("invalid_config");
  expect(error.message).toContain(join(home, "postern.toml"));
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("MARKER");
});

test("${NAME} reads the environment once, and $${NAME} is left as text", async () => {
  vi.stubEnv("FIRST", 'a "$&" ${SECOND}');
  vi.stubEnv("SECOND", "");
  const config = `# \${UNSET}\n${tomlFor("s", selfReporting("${FIRST}", "<${SECOND}>", "$${FIRST}", "$FIRST"))}`;
  expect((await reportOf(await startGateway({ config }), "s")).args).toEqual([
    'a "$&" ${SECOND}',
    "<>",
    "${FIRST}",
    "$FIRST",
  ]);
});

test("a file saved on Windows is read, with numbers in env as text, and is never rewritten", async () => {
  const config = `\uFEFF${tomlFor("s", selfReporting("café"))}env = { PORT = 3000 }\n`.replaceAll("\n", "\r\n");
  const home = tempFolder();
  const written = await writeConfig(home, config);
  const gateway = await startGateway({ home, config });
  expect(await reportOf(gateway, "s")).toMatchObject({ args: ["café"], env: { PORT: "3000" } });
  await gateway.run("servers.add", { name: "t", command: "never-run", enabled: false });
  await gateway.close();
  expect(readFileSync(join(gateway.home, "postern.toml"), "utf8")).toBe(written);
});

test("a reload restarts only what changed", async () => {
  const ids = ["same", "narrowed", "changed", "removed"];
  const gateway = await startGateway({ config: ids.map((id) => tomlFor(id, selfReporting())).join("") });
  await gateway.run("servers.add", { name: "stored", ...selfReporting() });
  const pids = await Promise.all([...ids, "stored"].map(async (id) => (await reportOf(gateway, id)).pid));

  const { warnings } = await reloadWith(
    gateway,
    [
      'disabled_tools = ["app_version"]\n[api]\nlisten = "127.0.0.1:0"\n',
      tomlFor("added", selfReporting()),
      tomlFor("changed", selfReporting("new")),
      tomlFor("narrowed", { ...selfReporting(), disabled_tools: ["other"] }),
      tomlFor("same", selfReporting()),
    ].join(""),
  );
  await gateway.ready();
  expect(warnings).toEqual(["api.listen takes effect at the next start."]);
  expect(pids.map(isRunning)).toEqual([true, true, false, false, true]);
  expect((await reportOf(gateway, "changed")).args).toEqual(["new"]);
  const tools = await gateway.run("tools.list");
  expect(tools.map(({ server_id }) => server_id).join(" ")).toBe(
    "added added changed changed narrowed same same stored stored",
  );
});

test("a bad file leaves all of the running configuration in force", async () => {
  const gateway = await startGateway({ config: tomlFor("s", selfReporting()) });
  await gateway.run("servers.add", { name: "stored", command: "never-run", enabled: false });
  const { pid } = await reportOf(gateway, "s");

  for (const [fault, message] of [
    ["[tools", "not valid TOML"],
    ["[limits]\ncalls = 1", 'unknown key "calls"'],
    [tomlFor("Stored", selfReporting()), "a server with this id was added at run time"],
  ]) {
    await expect(reloadWith(gateway, `disabled_tools = ["app_version"]\n${fault}`)).rejects.toThrow(message);
    await gateway.run("servers.reconnect", { id: "stored" });
    expect((await reportOf(gateway, "s")).pid).toBe(pid);
    expect(await gateway.run("tools.list")).toHaveLength(3);
  }
});
