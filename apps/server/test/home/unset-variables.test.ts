import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { backUp, configSchema, fetchFromStoredState, z } from "../../dist/index.js";
import { homeAt } from "../../dist/operations.js";

// biome-ignore lint/suspicious/noTemplateCurlyInString: this is postern.toml's syntax.
const UNSET = "${NOT_SET}";
const URL_ = "https://example.test/x";
const RULE = { caller: "a", tools: ["b"] };

/** A valid configuration with an entry of every kind. */
const FULL = {
  traces: { endpoint: URL_ },
  auth: { oidc: { issuer: URL_, groups: [{ name: "staff", scopes: ["tools:call"] }] } },
  approvals: { deny: [RULE], hold: [RULE], auto_approve: [RULE], webhook: { url: URL_, secret: "s".repeat(16) } },
  classify: [{ tools: ["a"], trust: "ours" }],
  llm: { providers: [{ name: "p", type: "openai", prices: { remote: { input: 1, output: 1 } } }] },
  agents: [{ name: "default", llm_model: "m" }],
  channels: [{ name: "c" }],
  chat_apps: { remote: { type: "slack", token: "t", app_token: "t" } },
  groups: [{ name: "g" }],
  keys: [{ name: "k" }],
  credential_providers: [{ name: "p", type: "bearer", value: "v" }],
  toolkits: [{ name: "k", tools: [{ name: "t", function_name: URL_ }] }],
  virtual_servers: [{ name: "v" }],
  schedules: [{ name: "s", schedule: "@daily" }],
  tools: { remote: { url: URL_ }, local: { command: "server", sandbox: "strict" } },
  functions: { remote: { sandbox: "strict" } },
};
const OF_A_COMMAND = [
  "command",
  "args",
  "env",
  "cwd",
  "sandbox",
  "read",
  "write",
  "hosts",
  "secrets",
  "package",
  "install_scripts",
];

/** The path of every table, list and value that the schema has. */
function pathsIn(schema, path = []) {
  const inner = [
    ...Object.entries(schema.properties ?? {}),
    ...(schema.items ? [[0, schema.items]] : []),
    ...(typeof schema.additionalProperties === "object" ? [["remote", schema.additionalProperties]] : []),
  ];
  return inner.flatMap(([key, each]) => [[...path, key], ...pathsIn(each, [...path, key])]);
}

const PATHS = pathsIn(z.toJSONSchema(configSchema, { io: "input", unrepresentable: "any" }))
  .filter(([table]) => table !== "database")
  .map((path) => (path[0] === "tools" && OF_A_COMMAND.includes(path[2]) ? path.with(1, "local") : path));

function withUnset(paths) {
  const config = JSON.parse(JSON.stringify(FULL));
  for (const path of paths) {
    let holder = config;
    for (const [at, key] of path.slice(0, -1).entries()) {
      if (typeof holder[key] !== "object") holder[key] = path[at + 1] === 0 ? [] : {};
      holder = holder[key];
    }
    holder[path.at(-1)] = UNSET;
  }
  return config;
}

const pairsOf = (table) => Object.entries(table).map(([key, value]) => `${key} = ${inline(value)}`);
function inline(value) {
  if (Array.isArray(value)) return `[${value.map(inline)}]`;
  return typeof value === "object" ? `{${pairsOf(value)}}` : JSON.stringify(value);
}

/** Gives a function that asks a stopped gateway with this configuration. */
function offline(config, root = tempFolder()) {
  writeFileSync(join(root, "postern.toml"), pairsOf(config).join("\n"));
  return async (path, body) => {
    const init = body && { method: "POST", body: JSON.stringify(body) };
    return (await fetchFromStoredState(homeAt(root), new Request(`http://localhost/api/v1/${path}`, init))).json();
  };
}

test("keys can be listed offline whichever setting names an unset variable", async () => {
  const root = tempFolder();
  await offline({}, root)("keys", { name: "ide", scopes: ["tools:call"] });
  expect(PATHS.length).toBeGreaterThan(150);
  // Settings at the same depth hide none of each other, so each depth takes one run.
  for (const depth of new Set(PATHS.map(({ length }) => length))) {
    const ask = offline(withUnset(PATHS.filter(({ length }) => length === depth)), root);
    expect((await ask("keys"))[0], `depth ${depth}`).toMatchObject({ name: "ide" });
  }
});

test("an unknown setting is shown as written, and never as its default", async () => {
  const ask = offline({
    api: { listen: UNSET },
    agents: [{ name: "default", session_tier: UNSET }],
    tools: { remote: { url: UNSET } },
  });
  expect(JSON.stringify(await ask("agents"))).toContain(UNSET);
  expect(await ask("status")).toMatchObject({ url: `http://${UNSET}`, servers: 1 });
  expect(await ask("doctor")).toContainEqual({
    check: "config",
    status: "warning",
    detail: expect.stringContaining("api.listen: the environment variable NOT_SET is not set"),
  });
});

test("work that needs an unknown limit is refused, and a backup is not", async () => {
  const root = join(tempFolder(), "home");
  mkdirSync(root);
  const ask = offline({ limits: { skill_size: UNSET, audit_retention: UNSET, message_size: UNSET } }, root);
  const { error } = await ask("agents/default/skills", { name: "notes", description: "Notes", body: "Text" });
  expect(error.message).toContain("limits.skill_size: the environment variable NOT_SET is not set");
  await expect(backUp(root, join(root, "../backup"))).resolves.toBeUndefined();
});

test("a real mistake beside an unset variable is still named, and the database's variable is needed", async () => {
  await expect(offline({ agents: [{ name: "a", session_tier: UNSET, toolz: [] }] })("keys")).rejects.toThrow(
    /postern.toml: agents\[0\]: unknown key "toolz"/,
  );
  await expect(offline({ database: { url: UNSET } })("keys")).rejects.toThrow("NOT_SET is not set");
});
