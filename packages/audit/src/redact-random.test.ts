import { createHash, hash } from "node:crypto";
import { findSecrets, secretsOf } from "@postern/mcp-wire";
import { expect, test } from "vitest";
import { redactArguments } from "./redact.js";

const ALPHABETS = ["hex", "base62", "base64", "base64url"];

/** The same tokens in every run: three of each length from 20 to 64. */
function tokensIn(alphabet) {
  return Array.from({ length: 135 }, (_, seed) => {
    const bytes = createHash("shake256", { outputLength: 96 }).update(`${alphabet} ${seed}`).digest();
    const text = alphabet === "base62" ? bytes.toString("base64").replace(/\W/g, "") : bytes.toString(alphabet);
    return text.slice(0, 20 + (seed % 45));
  });
}

const SETTINGS = [
  (token) => ({ env: { ACME: token } }),
  (token) => ({ env: { OPTS: `-v -x ${token}` } }),
  (token) => ({ args: ["--acme", token] }),
  (token) => ({ args: ["serve", token] }),
  (token) => ({ headers: { Acme: `Custom ${token}` } }),
  (token) => ({ url: `https://mcp.example.com/s/${encodeURIComponent(token)}/mcp` }),
  (token) => ({ url: `https://mcp.example.com/mcp?x=${token}` }),
  (token) => ({ url: `https://mcp.example.com/mcp?${token}` }),
];
const ARGUMENTS = [
  (token) => ({ value: token }),
  (token) => ({ data: [{ value: token }, token] }),
  (token) => ({ argv: ["deploy", "--acme", token] }),
  (token) => ({ command: `deploy --acme ${token} now` }),
  (token) => ({ url: `https://example.com/?x=${token}&y=1` }),
  (token) => ({ content: `port: 80\nacme: ${token}\n` }),
];
const stored = (args) => redactArguments(JSON.stringify(args));

test.each(ALPHABETS)("a %s token in a setting whose name says nothing is scrubbed from results", (alphabet) => {
  const missed = tokensIn(alphabet).flatMap((token) =>
    SETTINGS.map((settingsWith) => settingsWith(token)).filter(
      (settings) => secretsOf(settings).credentials.text(`got ${token}.`) !== "got [redacted].",
    ),
  );
  expect(missed).toEqual([]);
});

test.each(ALPHABETS)("a %s token in an argument whose name says nothing is not stored", (alphabet) => {
  const missed = tokensIn(alphabet).flatMap((token) =>
    ARGUMENTS.filter((argsWith) => stored(argsWith(token)) !== JSON.stringify(argsWith("[redacted]"))).map((argsWith) =>
      argsWith(token),
    ),
  );
  expect(missed).toEqual([]);
});

const [COMMIT, SHA256, MD5] = ["sha1", "sha256", "md5"].map((algorithm) => hash(algorithm, "seed"));
const ID = tokensIn("base62")[24];

const ORDINARY = [
  "claude-3-5-sonnet-20241022",
  "meta-llama/Llama-3.1-70B-Instruct-Q4_K_M",
  "Qwen2.5-Coder-32B-Instruct-GPTQ-Int4",
  "Qwen/Qwen3-235B-A22B-FP8",
  "us.anthropic.claude-sonnet-4-20250514-v1:0",
  "northamerica-northeast1-b",
  "Standard_NC24ads_A100_v4",
  "ECDHE-RSA-AES256-GCM-SHA384",
  "SQL_Latin1_General_CP1_CI_AS",
  "x86_64-unknown-linux-gnu",
  "getUserAccountByEmailAddress",
  "America/Argentina/Buenos_Aires",
  "20240115T103000Z-backup",
  "web-7d9f8b6c5d-x2k4q",
  "feature/PROJ-1234-fix-oauth2-login",
  "12345678901234567890123",
  "3f2b8c1e-9d4a-4e7b-a6c5-1b2d3e4f5a6b",
  "i-0a1b2c3d4e5f67890",
  "01JGZ3NDEKTSV4RRFFQ69G5FAV",
  "ORD20240915ABCD123456",
  "DE89370400440532013000",
  "GB29NWBK60161331926819",
  "getUserById2FactorAuthV3",
  `0x${COMMIT}`,
  `org-${ID}`,
  `/var/folders/zz/${ID}/T`,
  `/c/Users/ann/${MD5}`,
  `./cache/${MD5}`,
  `${MD5}.r2.cloudflarestorage.com`,
  "db.c9akciq32xyz.eu-west-1.rds.amazonaws.com:5432",
  `ghcr.io/acme/app@sha256:${SHA256}`,
  `https://raw.githubusercontent.com/acme/app/${COMMIT}/openapi.json`,
  `git+https://github.com/acme/server@${COMMIT}`,
  `https://github.com/acme/server.git#${COMMIT}`,
  `https://docs.google.com/document/d/${ID}/edit`,
  `https://wiki.example.com:8443/files/${ID}`,
  `http://localhost/files/${ID}`,
];

test("ordinary values are kept in results and in the audit log, under a name that says nothing", () => {
  const changed = ORDINARY.filter(
    (value) =>
      secretsOf({ env: { ACME: value }, args: [value] }).credentials.text(value) !== value ||
      stored({ value }) !== JSON.stringify({ value }),
  );
  expect(changed).toEqual([]);
});

test("a commit, a digest or an id is kept where its name or place says what it is", () => {
  const env = { DEPLOYED_COMMIT: COMMIT, BUILD: COMMIT, IMAGE: SHA256, FOLDER_ID: ID, NOTION_PAGE: MD5 };
  const text = Object.values(env).join(" ");
  expect(secretsOf({ env, args: ["--since", COMMIT] }).credentials.text(text)).toBe(text);
  const args = {
    base: COMMIT,
    commits: [COMMIT, COMMIT],
    container: SHA256,
    playlist: ID,
    file_ids: [ID, ID],
    filter: { _id: { $in: [MD5.slice(0, 24)] } },
    path: `uploads/${ID}`,
    argv: ["git", "show", COMMIT],
    command: `git diff ${COMMIT} ${COMMIT} && docker rm ${SHA256} && fetch --id ${ID}`,
    sql: `select * from pages where id in ('${ID}', '${ID}')`,
    content: btoa("A file's content, in base64."),
  };
  expect(JSON.parse(stored(args))).toEqual(args);
});

test("an id is kept after a flag of git or docker, and under the name of a thing", () => {
  const args = {
    command: `git cherry-pick -x ${COMMIT} && git log ${COMMIT}~1 && docker rm -f ${SHA256}`,
    argv: ["reset", "--hard", COMMIT],
    body: `Reverts: ${COMMIT}`,
    sha256sum: SHA256,
    invoice: ID,
  };
  expect(JSON.parse(stored(args))).toEqual(args);
  for (const command of ["git pull && deploy --acme", "docker run acme/app --acme"])
    expect(stored({ command: `${command} ${COMMIT}` })).not.toContain(COMMIT);
  const scrubbed = (name) => secretsOf({ env: { [name]: MD5 } }).credentials.text(MD5);
  expect(["CLOUDFLARE_ACCOUNT", "HONEYCOMB_TEAM"].map(scrubbed)).toEqual([MD5, "[redacted]"]);
});

test("a token in a sentence is not stored", () => {
  expect(stored({ text: `Sign in with ${ID}.` })).toBe('{"text":"Sign in with [redacted]."}');
});

test.each(["dp.st.prod.", "dp.scim.", "dckr_oat_", "fm2_", "ya29.c.", "xoxe.xoxp-1-", "r8_a-b_", "pscale_pw_a.b"])(
  "a token that begins with %s is not stored, even in place of an id",
  (prefix) => expect(stored({ id: prefix + ID })).toBe('{"id":"[redacted]"}'),
);

test("a URL's host and port are not read as a name and its value", () => {
  expect(findSecrets(`https://example.com:8443/mcp/${ID}`, { isSetting: true })).toEqual([]);
  const url = `https://example.com:8443/mcp/${ID}`;
  expect(secretsOf({ url }).credentials.text(url)).toBe("https://example.com:8443/mcp/[redacted]");
});
