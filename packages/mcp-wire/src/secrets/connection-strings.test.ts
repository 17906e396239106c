import { expect, test } from "vitest";
import { secretsOf } from "./secrets-in-settings.js";

const scrubbed = (name: string, value: string, text: string): string =>
  secretsOf({ env: { [name]: value } }).credentials.text(text);

test.each([
  ["OTEL_EXPORTER_OTLP_HEADERS", "x-honeycomb-team=§,x-ds=prod", "hc8Kd92LmQ0zXv71Pq"],
  ["OTEL_EXPORTER_OTLP_HEADERS", "x-ds=prod,api-key=§,x-region=eu", "abc-def-1"],
  ["OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20§,x-ds=prod", "abc-def-1"],
  ["TARGET", "scott/§@db:1521/orcl", "Tig3rPw99"],
  ["TARGET", "scott/§@//db/orcl", "Tig3rPw99"],
  ["ORACLE_CONNECT", "scott/§@orcl", "Tig3rPw99"],
  ["TARGET", "user:§@tcp(host)/db", "Go:ph/er@99"],
  ["TARGET", "mysql://user:§@tcp(host:3306)/db", "Gopher99pw"],
  ["TARGET", "postgres://app:§@db/app", "12345/abc"],
  ["TARGET", "redis://:§@cache:6379", "2024#winter"],
  ["SESSION_KEY", "§", "correct-horse-battery-staple"],
  ["MEILI_KEY", "§", "my-local-master-key"],
  ["DB_PASSWORD", "§", "/Summer2026"],
])("the secret in %s=%s is replaced", (name, value, secret) => {
  expect(scrubbed(name, value.replace("§", secret), `got ${secret} in prod`)).toBe("got [redacted] in prod");
});

test.each([
  ["SONAR_KEY", "com.acme:shop-api2"],
  ["SONAR_KEY", "acme_billing-service"],
  ["JIRA_KEY", "customer-support-desk"],
  ["SSH_KEY", "id_ed25519"],
  ["PRIVATE_KEY", "keys/id_rsa_deploy"],
  ["PWD", "/Work/app"],
  ["PWD", "/SRC"],
  ["GOOGLE_APPLICATION_CREDENTIALS", "/Secrets/gcp"],
  ["SPREADSHEET", "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms"],
  ["DRIVE_FOLDER", "0B7xQm2LpW9vNZk3RtY8uHc1"],
  ["DB_ACTION", "actions/setup-python3@v4"],
  ["IMAGE", "docker://registry:5000/shop-api2@sha256:1234abcd"],
  ["DB", "postgres://db:5432/app?user=ann@example.com"],
  ["PACKAGE", "http://localhost:4873/lodash@4"],
])("%s=%s is left in results", (name, value) => {
  expect(scrubbed(name, value, `got ${value}`)).toBe(`got ${value}`);
});
