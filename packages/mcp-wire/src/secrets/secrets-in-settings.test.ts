import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { Json } from "../json/json.js";
import { secretsOf } from "./secrets-in-settings.js";

const random = (seed, length = 32) => hash("sha512", seed, "base64").replace(/[+/=]/g, "").slice(0, length);
const TOKEN = random("token");
const HEX = hash("md5", "token");
const UUID = "3f2b8c1e-9d4a-4e7b-a6c5-1b2d3e4f5a6b";
const STRIPE = ["sk", "live", random("stripe", 24)].join("_");
const PASSWORD = "Tr0ub4dor&3";

test.each([
  ["PROJECT_KEY", "BILLING"],
  ["SORT_KEY", "created_at"],
  ["JIRA_KEY", "BILLING"],
  ["AUTH_MODE", "oauth2"],
  ["AUTH_TYPE", "client_credentials"],
  ["TOKEN_FILE", "/no/such/token"],
  ["TOKEN_URL", "https://login.example.com/oauth2/token"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/gcp/mistyped.json"],
  ["SECRET_NAME", "billing-production"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "keys/service-account.json"],
  ["K8S_SECRET_NAMESPACE", "kube-system"],
  ["SECRET_MANAGER_PROJECT", "acme-prod"],
  ["AUTH_AUDIENCE", "billing-service-api"],
  ["NOTION_DATABASE", HEX],
  ["TRELLO_BOARD", HEX.slice(0, 24)],
  ["S3_BUCKET", `logs-${HEX}`],
  ["SONAR_PROJECT_KEY", "acme_billing-service"],
  ["STRIPE_PUBLISHABLE_KEY", random("public")],
  ["SOURCE", `https://sheets.googleapis.com/v4/spreadsheets/${random("sheet", 44)}/values`],
  ["MAX_TOKENS", "100000"],
  ["USE_TOKEN", "false"],
  ["PGHOST", "db.c9akciq32xyz.eu-west-1.rds.amazonaws.com"],
  ["AWS_REGION", "ap-southeast-2"],
  ["MODEL", "claude-3-5-sonnet-20241022"],
  ["TZ", "America/Los_Angeles"],
  ["PROJECT_ID", UUID],
  ["GIT_COMMIT", hash("sha1", "commit")],
  ["DRIVE_FOLDER_ID", random("folder")],
  ["SHEET", `https://docs.google.com/spreadsheets/d/${random("sheet", 44)}/edit`],
])("%s is no secret, in a result or an error", (name, value) => {
  const { all, credentials } = secretsOf({ env: { [name]: value } });
  const text = `${value}-142 ${name}=${value}`;
  expect([credentials.text(text), all.text(text)]).toEqual([text, text]);
});

test("a UUID or a commit under a name that says nothing is left in results", () => {
  const env = { WORKSPACE: UUID, BASE: hash("sha1", "commit") };
  expect(secretsOf({ env }).credentials.text(JSON.stringify(env))).toBe(JSON.stringify(env));
});

test.each([
  [{ args: ["--no-password", "orders_db"] }, "orders_db"],
  [{ args: ["--allow-secrets", "my-project"] }, "my-project"],
  [{ url: `https://api.notion.com/v1/blocks/${HEX}/children` }, HEX],
  [{ url: `https://api.example.com/workspaces/${HEX}/mcp` }, HEX],
  [{ fixed: { spreadsheet: TOKEN } }, TOKEN],
])("what follows a switch, and the id of a thing, are left in results: %j", (settings, value) => {
  expect(secretsOf(settings).credentials.text(`got ${value}`)).toBe(`got ${value}`);
});

test("errors keep the parts of settings that are no secret", () => {
  const args = [
    "-y",
    "@acme/server-postgres",
    "/srv/mistyped",
    `postgres://reporter:${TOKEN}@dbhost/orders?sslmode=disable`,
  ];
  const text = "@acme/server-postgres: /srv/mistyped: reporter can't disable a trigger of orders at dbhost";
  expect(secretsOf({ command: "npx", args }).all.text(text)).toBe(text);
});

test.each([
  ["pasted with white space", { env: { API_TOKEN: ` ${TOKEN} \n` } }, TOKEN],
  ["a header pasted with a space", { headers: { Authorization: `Bearer ${TOKEN} ` } }, TOKEN],
  ["letters that are no word", { env: { DB_PASSWORD: "supersecret" } }, "supersecret"],
  ["a vendor's token", { env: { STRIPE_SK: STRIPE } }, STRIPE],
  ["random, under any name", { env: { ACME: TOKEN } }, TOKEN],
  ["hexadecimal, under any name", { env: { ACME: HEX } }, HEX],
  ["a UUID that is a key", { env: { HEROKU_KEY: UUID } }, UUID],
  ...["S3_KEY", "COSMOS_PRIMARY_KEY", "FB_PAGE_TOKEN", "GITLAB_GROUP_TOKEN", "API_KEY_PROJECT"].map((name) => [
    `random, in ${name}`,
    { env: { [name]: TOKEN } },
    TOKEN,
  ]),
  ...["DBPASS", "SMTPPWD", "PASSWORD_DB"].map((name) => [`in ${name}`, { env: { [name]: PASSWORD } }, PASSWORD]),
  ["one of several tokens", { env: { API_TOKENS: `${TOKEN},${HEX}` } }, HEX],
  ["base64 that begins like a path", { env: { AWS_SECRET_ACCESS_KEY: `/k7/${TOKEN}` } }, `/k7/${TOKEN}`],
  ["in a list of headers", { env: { OTEL_EXPORTER_OTLP_HEADERS: `x-honeycomb-team=${TOKEN}` } }, TOKEN],
  ["a bare argument", { args: ["serve", TOKEN] }, TOKEN],
  [
    "in a Slack webhook",
    { env: { NOTIFY: `https://hooks.slack.com/services/T01/B02/${"X".repeat(24)}` } },
    "X".repeat(24),
  ],
  ["in anyone's webhook", { env: { WEBHOOK_URL: `https://n8n.example.com/x/${UUID}` } }, UUID],
  ["in a server's path", { url: `https://mcp.example.com/s/${TOKEN}/mcp` }, TOKEN],
  ["in ADO.NET", { env: { DB: `Server=db;User Id=sa;Password=${PASSWORD};Encrypt=true` } }, PASSWORD],
  ["in ADO.NET, with a space", { args: ["Password=open sesame 9;Server=db"] }, "open sesame 9"],
  ["in ADO.NET, quoted", { env: { DB: 'Server=db;Password="a;b""c-9x";' } }, 'a;b"c-9x'],
  ["in ODBC, braced", { env: { DB: "Driver={SQL Server};UID=sa;PWD={a;b}}c-9x};" } }, "a;b}c-9x"],
  ["in JDBC", { env: { DB: "jdbc:postgresql://db/app?user=app&password=s3%40cret9&ssl=true" } }, "s3@cret9"],
  ["in JDBC for SQL Server", { args: [`jdbc:sqlserver://db:1433;user=sa;password=${PASSWORD}`] }, PASSWORD],
  ["in libpq", { args: ["--dsn", "host=db password=hunter22 dbname=app"] }, "hunter22"],
  ["in libpq, quoted", { env: { DSN: String.raw`host=db password='it\'s me 9' dbname=app` } }, "it's me 9"],
  ["in a Go DSN", { env: { DSN: "app:hunter22@tcp(db:3306)/app" } }, "hunter22"],
  ["in a URL, unescaped", { env: { DB: "postgres://app:hun#ter/22@db/app" } }, "hun#ter/22"],
  ["in JSON", { env: { HEADERS: JSON.stringify({ Authorization: "Bearer abc-def-1" }) } }, "abc-def-1"],
  [
    "deep in JSON",
    { args: ["--config", JSON.stringify({ a: [{ b: JSON.stringify({ apiKey: "é-abc-1" }) }] })] },
    "é-abc-1",
  ],
  ["in a header argument", { args: ["--header", "X-Api-Key: abc-def-1"] }, "abc-def-1"],
  ["in a one-line command", { command: `node server.mjs --token "abc def 1" --quiet` }, "abc def 1"],
  ["in a shell's command", { args: ["-c", "API_TOKEN=abc-def-1 exec server"] }, "abc-def-1"],
  ["inside Basic", { headers: { Authorization: `Basic ${btoa("ann:hunter22")}` } }, "hunter22"],
  ["after a user", { env: { NEO4J_AUTH: "neo4j/hunter22" } }, "hunter22"],
  ["one cookie of several", { headers: { Cookie: `theme=dark; sid=${HEX}` } }, HEX],
  ["a fixed argument", { fixed: { api_key: "abc-def-1" } }, "abc-def-1"],
])("a secret is replaced: %s", (_, settings, secret) => {
  expect(secretsOf(settings).credentials.text(`got (${secret}).`)).toBe("got ([redacted]).");
});

test.each([
  ["postgres", { args: ["postgresql://postgres:postgres@localhost/app"] }],
  ["password", { env: { DB_PASSWORD: "password" } }],
  ["changeme", { env: { API_TOKEN: "changeme" } }],
  ["root", { env: { MYSQL_PWD: "root" } }],
  ["dev", { env: { DB: "postgres://dev:dev@localhost/shop" } }],
  ["shop_db1", { env: { DB: "postgres://app:shop_db1@localhost/shop_db1" } }],
  ["app_user", { env: { PGUSER: "app_user", PGPASSWORD: "app_user" } }],
])("the password %s is replaced only where it stands as a credential", (word, settings) => {
  const places = [
    "postgres://ann:X@db/app",
    "Server=db;Password=X;",
    '{"password": "X"}',
    String.raw`{\"password\":\"X\"}`,
    "PGPASSWORD=X psql",
    "  POSTGRES_PASSWORD: X\n",
    "- name: DB_PASSWORD\n  value: X",
    "Authorization: Bearer X",
    "--password X",
    "mysql -uann -pX shop",
    "<password>X</password>",
  ];
  const prose = `image: ${word}:15\nUSER=${word}\n${word}://${word}@db/${word}\nA basic ${word} setup for user "${word}"`;
  for (const scrubber of Object.values(secretsOf(settings))) {
    expect(places.map((place) => scrubber.text(place.replace("X", word)))).toEqual(
      places.map((place) => place.replace("X", "[redacted]")),
    );
    expect(scrubber.text(prose)).toBe(prose);
    const row = (secret) => ({
      user: word,
      password: secret,
      env: [{ name: "PGPASSWORD", value: secret }],
      all: [word],
    });
    expect(scrubber.json(Json.of(row(word))).value).toEqual(row("[redacted]"));
    const untouched = Json.of({ text: prose, [word]: word === "password" ? 1 : word });
    expect(scrubber.json(untouched)).toBe(untouched);
  }
});
