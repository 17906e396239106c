// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own placeholders
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { checkConfigFile } from "../../dist/index.js";
import { startGateway, writeConfig } from "../support/gateway.js";
import { putFiles } from "../support/management.js";

const linesOf = (findings) => findings.map(({ check, status, detail }) => `${check} ${status}: ${detail}`);

async function check(text, others = {}) {
  const folder = tempFolder();
  putFiles(folder, { "postern.toml": text, ...others });
  const before = readdirSync(folder, { recursive: true });
  const findings = await checkConfigFile(join(folder, "postern.toml"));
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
  return linesOf(findings);
}

test("unset variables are listed, and are no fault wherever text may stand", async () => {
  expect(
    await check(`middleware = ["kept-elsewhere"]
      database.url = "\${UNSET_DB}"
      api.listen = "\${UNSET_HOST}:\${UNSET_PORT}"
      limits.call_timeout = "\${UNSET_TIME}"
      tools.s = { url = "\${UNSET_URL}", isolation = "\${UNSET_WORD}" }
      agents = [{ name = "a", llm_provider = "\${UNSET_WORD}" }]`),
  ).toEqual([
    expect.stringMatching(/^config ok: /),
    expect.stringMatching(
      /^variables warning: .*: UNSET_DB, UNSET_HOST, UNSET_PORT, UNSET_TIME, UNSET_URL, UNSET_WORD$/,
    ),
  ]);
});

test("every fault is reported with its place, though others come before it", async () => {
  const servers = [..."abcdef"].map((id) => `tools.${id} = { command = 1 }\n`).join("");
  const lines = await check(
    `${servers}middleware = ["broken"]
    limits = { calls_per_key = "\${UNSET_COUNT}", call_timeot = "5s" }
    agents = [{ name = "a", llm_provider = "absent" }]`,
    { "middleware/broken.mjs": "export default {" },
  );
  expect(lines.sort()).toEqual(
    [
      /^config error: agents\[0\].llm_provider: there is no provider "absent"/,
      /^config error: limits.calls_per_key: only text can come from a variable/,
      /^config error: limits: unknown key "call_timeot". Did you mean "call_timeout"/,
      /^config error: middleware\[0\]: .*line 1/,
      ...[..."abcdef"].map((id) => `config error: tools.${id}.command: expected string`),
      /^variables warning: .*UNSET_COUNT/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test("a file that is missing or is not TOML is a fault", async () => {
  expect(linesOf(await checkConfigFile(join(tempFolder(), "absent.toml")))).toEqual([
    expect.stringMatching(/^config error: .*absent.toml can't be read/),
  ]);
  expect(await check("\n[tools")).toEqual([expect.stringMatching(/^config error: .*not valid TOML, at line 2/)]);
});

test("a running gateway's doctor finds the fault in a file that would stop its next start", async () => {
  const gateway = await startGateway({ config: "" });
  await writeConfig(gateway.home, "[api]\nlisen = 1\n");
  expect(linesOf(await gateway.run("doctor", {}))).toContainEqual(
    expect.stringMatching(/^config error: api: unknown key "lisen"/),
  );
});

test("bad conditions and references to what the file lacks are all found", async () => {
  const lines = await check(`keys = [{ name = "k", groups = ["absent"] }]
    approvals.deny = [{ caller = "k", tools = ["t"], when = "args.a >" }, { caller = "k", tools = ["t"], when = "\${UNSET}" }]
    tools.s = { url = "https://example.com/mcp", credential_provider_name = "absent" }
    toolkits = [{ name = "kit", tools = [{ name = "t", function_name = "f", credential_provider_name = "absent" }] }]
    virtual_servers = [{ name = "v", servers = ["absent"] }]
    schedules = [{ name = "s", schedule = "@daily", message = "m", agent = "absent" }]`);
  expect(lines.flatMap((line) => /^config error: (\w+)/.exec(line)?.[1] ?? []).sort(), lines.join("\n")).toEqual([
    "approvals",
    "keys",
    "schedules",
    "toolkits",
    "tools",
    "virtual_servers",
  ]);
});

test("a home's file may refer to what was made at run time, though it then fails by itself", async () => {
  const gateway = await startGateway({ config: "" });
  await gateway.run("groups.create", { name: "staff", scopes: ["tools:call"] });
  await writeConfig(gateway.home, 'keys = [{ name = "k", groups = ["staff"] }]\n');
  expect(await gateway.run("doctor", {})).toContainEqual(expect.objectContaining({ check: "config", status: "ok" }));
  expect(await checkConfigFile(join(gateway.home, "postern.toml"))).toMatchObject([{ status: "error" }]);
});
