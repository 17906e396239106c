// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own placeholders
import { isRunning } from "@postern/testkit/running";
import { reportOf, selfReporting, tomlFor } from "@postern/testkit/self-reporting-upstream";
import { afterEach, expect, test, vi } from "vitest";
import { startGateway, writeConfig } from "../support/gateway.js";

afterEach(() => void vi.unstubAllEnvs());

const idle = (id, rest) => `[tools.${id}]\ncommand = "x"\nenabled = false\n${rest}\n`;
const rule = (caller) => `[[approvals.auto_approve]]\ncaller = "${caller}"\ntools = ["t"]\n`;
const providers = (...names) => names.map((name) => `[[llm.providers]]\nname = "${name}"\ntype = "openai"\n`).join("");

test("a dry run lists what a reload then does, with no secret, and changes nothing", async () => {
  vi.stubEnv("SAME", "same-secret-1");
  const gateway = await startGateway({
    config: [
      '[limits]\ncall_timeout = "60s"\ncalls_per_key = 5\n',
      tomlFor("gone", selfReporting()),
      idle(
        "s",
        'args = ["--token", "MARKER-0"]\nenv = { TOKEN = "MARKER-1", REGION = "eu", API_KEY = "same-secret-1" }',
      ),
      rule("kept") + rule("old") + providers("a", "b"),
    ].join(""),
  });
  const { pid } = await reportOf(gateway, "gone");
  const before = await gateway.run("export", {});
  await writeConfig(
    gateway.home,
    [
      'disabled_tools = ["app_version"]\n[api]\nlisten = "127.0.0.1:0"\n[limits]\ncall_timeout = "1m"\n',
      idle(
        "s",
        'args = ["--token", "MARKER-0", "-v"]\nenv = { TOKEN = "MARKER-2", REGION = "us", API_KEY = "${SAME}" }',
      ),
      idle("new", 'env = { TOKEN = "MARKER-3" }'),
      rule("new") + rule("kept") + providers("b", "a"),
    ].join(""),
  );

  const admin = await gateway.key({ scopes: ["admin"] });
  const { json: tried, text } = await gateway.rest(admin, "POST", "/api/v1/reload", { dry_run: true });
  expect(text).not.toContain("MARKER");
  expect(tried).toMatchObject({ status: "checked", warnings: ["api.listen takes effect at the next start."] });
  const args = ["--token", "[redacted]"];
  const expected = [
    { change: "changed", thing: "disabled_tools", to: ["app_version"] },
    { change: "changed", thing: "api", field: "listen", to: "127.0.0.1:0", restart: true },
    { change: "changed", thing: "limits", field: "calls_per_key", from: 5 },
    { change: "removed", thing: "approvals.auto_approve", from: { caller: "old", tools: ["t"] } },
    { change: "added", thing: "approvals.auto_approve", to: { caller: "new", tools: ["t"] } },
    { change: "changed", thing: "llm.providers", field: "(order)" },
    { change: "removed", thing: "tools.gone", from: expect.objectContaining({ command: expect.any(String) }) },
    { change: "added", thing: "tools.new", to: { command: "x", enabled: false, env: { TOKEN: "[redacted]" } } },
    { change: "changed", thing: "tools.s", field: "args", from: args, to: [...args, "-v"] },
    { change: "changed", thing: "tools.s", field: "env.REGION", from: "eu", to: "us" },
    { change: "changed", thing: "tools.s", field: "env.TOKEN", secret: true },
  ];
  expect(tried.changes).toEqual(expect.arrayContaining(expected));
  expect(tried.changes).toHaveLength(expected.length);
  await gateway.run("keys.revoke", { name: "key-1" });
  expect(await gateway.run("export", {})).toEqual(before);
  expect((await reportOf(gateway, "gone")).pid).toBe(pid);

  expect(await gateway.run("reload", {})).toEqual({ ...tried, status: "reloaded" });
  await expect.poll(() => isRunning(pid)).toBe(false);
  // The restart is still due.
  expect(await gateway.run("reload", {})).toEqual({ status: "reloaded", changes: [], warnings: tried.warnings });
});

test("a dry run refuses what a reload refuses, in the same words", async () => {
  const gateway = await startGateway({ config: "" });
  for (const text of [
    "[tools",
    "[limits]\ncalls = 1",
    'middleware = ["absent"]',
    idle("s", 'cwd = "${POSTERN_TEST_UNSET}"'),
  ]) {
    await writeConfig(gateway.home, `${text}\n`);
    const refusal = await gateway.run("reload", { dry_run: true }).catch((error) => error);
    expect(refusal.code).toBe("invalid_config");
    await expect(gateway.run("reload", {})).rejects.toThrow(refusal.message);
  }
});

test("a reload on a signal is audited as one", async () => {
  const gateway = await startGateway();
  await gateway.reloadOnSignal();
  expect(await gateway.events({ source: "signal" })).toMatchObject([{ name: "reload", status: "ok" }]);
});
