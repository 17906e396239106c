import { expect, test } from "vitest";
import { redactArguments } from "./redact.js";

const stored = (args: object): unknown => JSON.parse(redactArguments(JSON.stringify(args)));

test.each([
  "echo § | docker login -u ann --password-stdin registry",
  `echo -n "§" | helm registry login host --password-stdin`,
  "printf '%s' '§' | gh auth login --with-token",
  "echo §|sudo -S reboot",
  "docker login -u ann --password-stdin <<< §",
  "htpasswd -b /etc/users ann §",
  "htpasswd -Bbn ann '§' > users && nginx -s reload",
  "requests.get(url, auth=('ann','§'))",
  'HTTPBasicAuth(user, "§")',
  "sqlplus -s scott/§@orcl",
  "helm install --set db.password=§,replicas=3",
])("the password is taken out of: %s", (command) => {
  expect(stored({ command: command.replace("§", "hunter2") })).toEqual({ command: command.replace("§", "[redacted]") });
});

test.each(["tvly-", "tvly-dev-", "sb_secret_"])("a token that begins with %s is taken out", (prefix) => {
  expect(stored({ note: `Use ${prefix}${"Ab3dEf9h".repeat(4)}.` })).toEqual({ note: "Use [redacted]." });
});

test.each([
  { token: "USDC", pass: 2, sellToken: "stETH" },
  { sql: "select 1 from a join other on a.token = other.token" },
  { sql: "update users set password=excluded.password where id = 4" },
  { command: "echo $TOKEN | docker login --password-stdin" },
  { command: "echo done | tee log; cat token | docker login --password-stdin" },
  { command: "htpasswd -D /etc/users ann" },
  { uses: "actions/checkout@v4", image: "library/nginx@sha256:1234abcd" },
])("what is no secret is kept: %j", (args) => {
  expect(stored(args)).toEqual(args);
});

test("a PIN, a one-time code and a dotted password are still hidden", () => {
  expect(stored({ pass: 4711, token: "493817", ini: "password = blue.horse" })).toEqual({
    pass: "[redacted]",
    token: "[redacted]",
    ini: "password = [redacted]",
  });
});
