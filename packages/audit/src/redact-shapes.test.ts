import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { redactArguments, redactText } from "./redact.js";

const random = (length) => hash("sha512", "seed", "base64").replace(/[+/=]/g, "").slice(0, length);
const stored = (args) => JSON.parse(redactArguments(JSON.stringify(args)));
const filled = (args, secret) => JSON.parse(JSON.stringify(args).replaceAll("§", secret));
const pem = (edge) => `-----${edge} RSA PRIVATE ${"KEY"}-----`;

test.each([
  { command: "export API_TOKEN=§ && ./deploy" },
  { command: "PGPASSWORD='§' psql -h db" },
  { command: '$env:API_KEY = "§"' },
  { command: "deploy --token § --region eu" },
  { command: "deploy --api-key=§" },
  { command: 'curl -H "X-Api-Key: §" https://example.com' },
  { command: "curl -H 'Authorization: token §' https://example.com" },
  { command: "curl -u ann:§ https://example.com" },
  { command: String.raw`curl -d "{\"password\":\"§\",\"user\":\"ann\"}"` },
  { command: "aws configure set aws_secret_access_key §" },
  { command: "mysql -u ann -p§ shop" },
  { command: "curl https://example.com \\\n  -u ann:§" },
  { command: "curl -su ann:§ https://example.com" },
  { command: "sqlcmd -S db -U sa -P §" },
  { code: 'const apiKey: string = "§";' },
  { code: "define('DB_PASSWORD', '§');" },
  { code: "await page.fill('#password', '§');" },
  { code: "await page.getByLabel('Password').fill('§');" },
  { content: '<add key="ApiKey" value="§"/>' },
  { content: "db:\n  password: |\n    §\n  host: db" },
  { argv: ["deploy", "--password", "§", "--quiet"] },
  { argv: ["sshpass", "-p", "§", "ssh"] },
  { headers: [{ name: "X-Api-Key", value: "§" }] },
  { headers: [["Authorization", "§"]] },
  { env: [{ Value: "§", Key: "DB_PASSWORD" }] },
  { element: "Password field", text: "§" },
  { content: `${pem("BEGIN")}\n§\n${pem("END")}\nrest` },
  { content: "db:\n  password: §\n  host: db" },
  { dsn: "Server=db;Password=§;Encrypt=true" },
  { dsn: "host=db password=§ sslmode=disable" },
  { dsn: "redis://:§@cache:6379" },
  { body: '{"auth":{"client_secret":"§"},"id":1}' },
  { sql: "changeEvents user ann with password '§'" },
  { url: "https://example.com/?access_token=§&page_token=abc" },
  { url: "https://hooks.slack.com/services/T01/B02/§" },
  { url: "https://discord.com/api/webhooks/123/§" },
  { url: "https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/§" },
])("a secret is taken out by its place, and the rest is kept: %j", (args) => {
  expect(stored(filled(args, "hunter2"))).toEqual(filled(args, "[redacted]"));
});

test.each([
  ...["glpat-", "sk_live_", "npm_", "hf_", "AIza", "xapp-", "xoxb-", "ghp_", "sk-ant-", "shpat_", "lin_api_"].map(
    (prefix) => [prefix, random(36)],
  ),
  ...["glft-", "glagent-", "sk_prod_", "ABSK", "AKCp", "dp.pt.", "pscale_tkn_", "sq0atp-", "HRKU-"].map((prefix) => [
    prefix,
    random(43),
  ]),
  ...["dapi", "pul-", "rubygems_", "PMAK-", `pat${random(14)}.`].map((prefix) => [prefix, hash("sha256", "seed")]),
  ["glc_", `${random(20)}+/${random(20)}==`],
  ["abc8Q~", random(34)],
  ["AKIA", random(16).toUpperCase()],
  ["SG.", `${random(22)}.${random(43)}`],
  ["eyJ", `${random(20)}.${random(30)}.${random(30)}`],
])("a token that begins with %s is taken out of prose", (prefix, rest) => {
  expect(stored({ note: `Use ${prefix}${rest}, please` })).toEqual({ note: "Use [redacted], please" });
});

test("what an investigator needs is kept", () => {
  const args = {
    issue_key: "BILLING-142",
    page_token: random(40),
    nextToken: random(40),
    sort_key: "created_at",
    idempotency_key: "3f2b8c1e-9d4a-4e7b-a6c5-1b2d3e4f5a6b",
    max_tokens: 100,
    cursor: btoa(JSON.stringify({ after: 123456789012 })),
    Key: "reports/3f2b8c1e9d4a4e7b.pdf",
    document: random(44),
    secret_name: "billing",
    branch: "sk-1234-fix-login-redirect",
    module: "src/hooks/useAuthenticatedFetch",
    token_file: "/run/token",
    has_password: true,
    columns: ["password", "email"],
    query: "from:ann@example.com password reset",
    command: "npm_config_registry=x mkdir -p build && deploy --token $API_TOKEN --sort-key name",
    code: "const token = getToken(); if (password === other) return;",
    url: "https://example.com:8443/a?to=ann@example.com",
  };
  expect(stored(args)).toEqual(args);
  for (const error of ["Unexpected token: expected a string", "Invalid arguments: password: required"])
    expect(redactText(error, 100)).toBe(error);
});

test("a passphrase in YAML is taken out to the end of its line", () => {
  expect(redactText("db:\n  password: correct horse battery # old\n", 100)).toBe("db:\n  password: [redacted] # old\n");
});

test("long strings share the whole allowance, and short ones stay whole wherever they stand", () => {
  expect(stored({ sql: "x".repeat(3500) }).sql).toMatch(/^x{2000,2048}…$/);
  const { old, next, path } = stored({ old: "a".repeat(9000), next: "b".repeat(3000), path: "p".repeat(300) });
  expect(path).toBe("p".repeat(300));
  for (const text of [old, next]) expect(text).toMatch(/^\w{840,880}…$/);
  const { rows, table } = stored({ rows: Array(900).fill({ note: "n".repeat(50) }), table: "orders" });
  expect([table, rows[20], rows.at(-1)]).toEqual(["orders", { note: "n".repeat(50) }, "…"]);
});

test("a secret that the cut would divide is taken out whole", () => {
  for (let before = 2000; before < 2050; before += 7) {
    const text = `${"x ".repeat(before / 2)}postgres://ann:${"hunter2".repeat(9)}@db ${"y".repeat(9000)}`;
    expect(stored({ text }).text).not.toContain("hun");
  }
  expect(stored({ text: `${pem("BEGIN")}\n${random(64).repeat(200)}` }).text).toBe(`${pem("BEGIN")}\n[redacted]…`);
});
