import { createHmac, hash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { said, tool } from "@postern/testkit/raw-upstream";
import { expect, onTestFinished, test, vi } from "vitest";
import { storedText } from "../support/database.js";
import { failure, startToolkit, times } from "../support/toolkit.js";

const SECRET = "marker+secret/0=";
const echo = (request, response) => sendJson(response, request, request.body.includes("fail") ? 400 : 200);

/** A gateway whose tool "t" is called with that provider. */
async function withProvider(settings, handler = echo) {
  const kit = await startToolkit({ handler });
  await kit.provide(settings);
  await kit.register("t", { credential_provider_name: "cred" });
  return { ...kit, sent: () => kit.api.requests.at(-1).headers.authorization };
}

/** An OAuth issuer that numbers its tokens. It answers once `before` has settled. */
async function issuer({ expires_in = 3600, before } = {}) {
  const server = await serveHttp(async (_, response) => {
    await before?.();
    sendJson(response, { access_token: `marker-token-${server.requests.length}`, expires_in });
  });
  const settings = { type: "oauth_client_credentials", token_url: server.url, client_id: "id", value: SECRET };
  return { ...server, settings };
}

/** Signature Version 4 as AWS's documentation gives it, for services other than S3. */
function signatureOf({ method, url, headers, body }, secret) {
  const [, scope, signed] = /Credential=\w+\/(\S+), SignedHeaders=([^,]+)/.exec(headers.authorization);
  const encode = (text) =>
    encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  const [path, query = ""] = url.split("?");
  const pairs = [...new URLSearchParams(query)].map((pair) => pair.map(encode).join("="));
  const canonical = [
    method,
    path.split("/").map(encode).join("/"),
    pairs.sort().join("&"),
    signed.replace(/([^;]+);?/g, (_, name) => `${name}:${headers[name]}\n`),
    signed,
    hash("sha256", body),
  ];
  const toSign = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash("sha256", canonical.join("\n"))].join("\n");
  const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
  return [...scope.split("/"), toSign].reduce(hmac, `AWS4${secret}`).toString("hex");
}

test.each([
  [{ type: "bearer" }, { headers: { authorization: `Bearer ${SECRET}` } }],
  [{ type: "header", header: "X-Key", prefix: "Token " }, { headers: { "x-key": `Token ${SECRET}` } }],
  [{ type: "query", parameter: "key" }, { url: `/?key=${encodeURIComponent(SECRET)}` }],
  [{ type: "basic", username: "me" }, { headers: { authorization: `Basic ${btoa(`me:${SECRET}`)}` } }],
])("%j is sent over the caller's own, and shown and stored nowhere", async (settings, sent) => {
  const kit = await withProvider({ ...settings, value: SECRET });
  const http = settings.parameter ? { query: ["key"] } : { headers: { key: settings.header ?? "Authorization" } };
  await kit.run("tools.update", { id: "t", http });
  const shown = [await kit.call("t", { key: "mine" }), await kit.call("t", { fail: SECRET })];

  expect(kit.api.requests).toMatchObject([sent, sent]);
  for (const path of ["credentials", "credentials/cred", "toolkits/kit/tools", "tools"])
    shown.push((await kit.rest(kit.admin, "GET", `/api/v1/${path}`)).json);
  expect(shown[3]).toMatchObject({ ...settings, used_by: ["t"] });
  const everything = JSON.stringify([shown, kit.logs, await kit.events()]) + (await storedText(kit.home));
  expect(["marker", btoa(`me:${SECRET}`)].filter((text) => everything.includes(text))).toEqual([]);
});

test("secrets in a tool's URL are sent, and shown and stored nowhere", async () => {
  const kit = await startToolkit({ handler: echo });
  const function_name = `${kit.api.url.replace("//", "//me:marker-one@")}/?api_key=marker-two`;
  const shown = [await kit.register("t", { function_name }), await kit.call("t"), await kit.call("t", { fail: 1 })];

  expect(kit.api.requests[0]).toMatchObject({
    url: "/?api_key=marker-two",
    headers: { authorization: `Basic ${btoa("me:marker-one")}` },
  });
  const everything = JSON.stringify([shown, kit.logs, await kit.events()]) + (await storedText(kit.home));
  expect(["marker", btoa("me:marker-one")].filter((text) => everything.includes(text))).toEqual([]);
});

test("an echoed secret is scrubbed however it is escaped, and where an error is cut short", async () => {
  let reply = "";
  const kit = await withProvider({ type: "bearer", value: SECRET }, (_, response) =>
    response.writeHead(400).end(reply),
  );
  await kit.run("tools.update", { id: "t", function_name: `${kit.api.url}/?hook=marker-in-the-url` });
  for (reply of [
    String.raw`{"error":"marker\u002Bsecret\/0\u003d"}`,
    "marker%2bsecret/0%3d",
    "<p>marker&#43;secret&#x2F;0=</p>",
    "x".repeat(1992) + SECRET,
    `${"x".repeat(1992)}marker-in-the-url`,
  ])
    expect.soft(await kit.say("t")).toMatch(/^HTTP 400: (?!.*marker)/);
});

test("a secret that is replaced during a call is still scrubbed from its result", async () => {
  const kit = await withProvider({ type: "bearer", value: SECRET }, async (request, response) => {
    await kit.run("credentials.update", { name: "cred", value: "the-next-one" });
    echo(request, response);
  });
  expect(await kit.say("t")).not.toContain("marker");
  await kit.call("t");
  expect(kit.sent()).toBe("Bearer the-next-one");
});

test("a secret is scrubbed however long it is, and however many symbols it has", async () => {
  const kit = await startToolkit();
  const value = Array.from({ length: 1024 }, (_, index) => hash("sha256", String(index))).join("");
  await kit.provide({ type: "query", parameter: "key", value });
  await kit.define("f", "(_, { credentials }) => credentials.value", { credential_provider_name: "cred" });
  expect(await kit.say("f")).toBe("[redacted]");
  await kit.run("credentials.update", { name: "cred", value: "+/".repeat(512) });
  expect(await kit.say("f")).toBe("[redacted]");
});

test("a secret is read from the environment or a file, as it is at the time", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const kit = await withProvider({ type: "bearer", value_env: "TEST_API_TOKEN" });
  expect(await kit.call("t")).toMatchObject(failure("TEST_API_TOKEN is not set"));
  vi.stubEnv("TEST_API_TOKEN", "marker-of-env");
  expect([await kit.say("t"), kit.sent()]).toEqual([expect.not.stringContaining("marker"), "Bearer marker-of-env"]);

  const value_file = join(tempFolder(), "token");
  await kit.run("credentials.update", { name: "cred", value_file });
  expect(await kit.call("t")).toMatchObject(failure("ENOENT"));
  for (const value of ["marker-of-file", "marker-rotated"]) {
    writeFileSync(value_file, `\uFEFF${value}\r\n`);
    await expect
      .poll(async () => [await kit.say("t"), kit.sent()], { interval: 200 })
      .toEqual([expect.not.stringContaining("marker"), `Bearer ${value}`]);
  }
});

test("a credential goes only to its hosts, as they are at the time of the call", async () => {
  const kit = await withProvider({ type: "bearer", value: SECRET });
  const { host } = new URL(kit.api.url);
  for (const hosts of [[], ["127.0.0.1:1"], ["27.0.0.1"], ["*.127.0.0.1"]]) {
    await kit.run("credentials.update", { name: "cred", hosts });
    expect(await kit.call("t")).toMatchObject(failure(`may not be sent to ${host}`));
  }
  expect(kit.api.requests).toEqual([]);
  await kit.run("credentials.update", { name: "cred", hosts: [host], value: undefined });
  await kit.call("t");
  expect(kit.sent()).toBe(`Bearer ${SECRET}`);
  await kit.run("tools.update", { id: "t", requires_credentials: false });
  await kit.call("t");
  expect(kit.sent()).toBeUndefined();
});

test("a provider's settings must fit its type, and one that is in use can't be deleted", async () => {
  const kit = await withProvider({ type: "bearer", value: SECRET });
  for (const [settings, reason] of [
    [{ name: "cred" }, "already"],
    [{ type: "header" }, "header: required"],
    [{ username: "me" }, "does not go with"],
    [{ value_env: "A" }, "give one of"],
    [{ hosts: ["http://127.0.0.1/"] }, "expected a host"],
  ])
    await expect(kit.provide({ name: "new", type: "bearer", value: SECRET, ...settings })).rejects.toThrow(reason);
  const remove = async () => (await kit.rest(kit.admin, "DELETE", "/api/v1/credentials/cred")).status;
  expect(await remove()).toBe(409);
  await kit.run("tools.update", { id: "t", credential_provider_name: null });
  expect([await remove(), await remove()]).toEqual([200, 404]);
});

test("AWS requests are signed by the published algorithm", async () => {
  // "get-vanilla", from AWS's own test suite, shows that the reference is right.
  const headers = {
    host: "example.amazonaws.com",
    "x-amz-date": "20150830T123600Z",
    authorization: "Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, SignedHeaders=host;x-amz-date",
  };
  expect(signatureOf({ method: "GET", url: "/", headers, body: "" }, "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY")).toBe(
    "5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31",
  );

  const aws = { access_key_id: "AKID", region: "eu-west-1", service: "lambda", session_token: "marker-session" };
  const kit = await withProvider({ type: "aws_sigv4", value: SECRET, ...aws });
  for (const method of ["GET", "POST"]) {
    const http = { method, path: "/items/{id}", query: ["z", "q"] };
    await kit.run("tools.update", { id: "t", http, input_schema: { properties: { id: {} } } });
    expect(await kit.say("t", { id: "a b/é(1)", z: [2, 1], q: "x+y *'", text: "café" })).not.toContain("marker");
    const request = kit.api.requests.at(-1);
    expect(kit.sent()).toMatch(/^AWS4-HMAC-SHA256 Credential=AKID\/\d{8}\/eu-west-1\/lambda\/aws4_request, .*host;/);
    expect(kit.sent()).toContain(`x-amz-security-token, Signature=${signatureOf(request, SECRET)}`);
  }
});

test.each([
  ["basic", { headers: { authorization: `Basic ${btoa(`id:${encodeURIComponent(SECRET)}`)}` } }, ""],
  ["post", {}, `&client_id=id&client_secret=${encodeURIComponent(SECRET)}`],
])("calls at once share one OAuth token, asked for by %s and then cached", async (client_auth, asked, form) => {
  const oauth = await issuer({ before: () => vi.waitUntil(async () => (await kit.usage("t")) >= 5, 15_000) });
  const kit = await withProvider({ ...oauth.settings, client_auth, scopes: ["a", "b"] });
  const results = [await times(5, () => kit.say("t")), await kit.say("t")];

  expect(oauth.requests).toMatchObject([{ ...asked, body: `grant_type=client_credentials&scope=a+b${form}` }]);
  expect(kit.api.requests.map(({ headers }) => headers.authorization)).toEqual(Array(6).fill("Bearer marker-token-1"));
  expect(JSON.stringify(results)).not.toContain("marker");
});

test("an OAuth token is renewed when it has expired", async () => {
  const kit = await withProvider((await issuer({ expires_in: 0.001 })).settings);
  await expect.poll(() => kit.call("t").then(kit.sent)).toBe("Bearer marker-token-2");
});

test("a revoked OAuth token is replaced once for all callers, and a new one that is refused is not", async () => {
  const oauth = await issuer();
  let accepted = "Bearer marker-token-1";
  const kit = await withProvider(oauth.settings, ({ headers }, response) =>
    response.writeHead(headers.authorization === accepted ? 200 : 401).end(),
  );
  await kit.call("t");
  accepted = "Bearer marker-token-2";
  expect(await times(5, () => kit.say("t"))).toEqual(Array(5).fill("HTTP 200"));
  expect(oauth.requests).toHaveLength(2);
  accepted = "nothing";
  expect(await kit.call("t")).toMatchObject(failure("HTTP 401"));
  expect(oauth.requests).toHaveLength(3);
});

test("an issuer's refusal names its code alone, and nothing is sent", async () => {
  const refusing = await serveHttp((_, response) =>
    sendJson(response, { error: "invalid_client", error_description: SECRET }, 401),
  );
  const kit = await withProvider({ ...(await issuer()).settings, token_url: refusing.url });
  expect(await kit.call("t")).toMatchObject(failure("HTTP 401 (invalid_client), with no token"));
  expect(kit.api.requests).toEqual([]);
});

test("an upstream MCP server is called with a provider's current secret, which it can't echo", async () => {
  const kit = await startToolkit({
    handler({ body, headers }, response) {
      const { id, method } = JSON.parse(body || "{}");
      const result = {
        initialize: {
          protocolVersion: "2025-11-25",
          capabilities: { tools: {} },
          serverInfo: { name: "s", version: "1" },
        },
        "tools/list": { tools: [tool("whoami")] },
        "tools/call": said(`You are ${headers.authorization}`),
      }[method];
      if (id === undefined) response.writeHead(method ? 202 : 405).end();
      else
        sendJson(response, { jsonrpc: "2.0", id, result, error: result ? undefined : { code: -32601, message: "No" } });
    },
  });
  const add = () => kit.run("servers.add", { name: "up", url: kit.api.url, credential_provider_name: "cred" });
  await kit.provide({ type: "bearer", value: SECRET, hosts: [] });
  await expect(add()).rejects.toThrow("may not be sent");
  await kit.run("credentials.update", { name: "cred", hosts: ["127.0.0.1"] });
  await add();

  expect(await kit.say("mcp__up__whoami")).toMatch(/^You are Bearer (?!marker)/);
  expect(new Set(kit.api.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${SECRET}`]));
  await kit.run("credentials.update", { name: "cred", value: "marker-rotated" });
  expect(await kit.say("mcp__up__whoami")).toMatch(/^You are Bearer (?!marker)/);
  expect(kit.api.requests.at(-1).headers.authorization).toBe("Bearer marker-rotated");
  await expect(kit.run("credentials.delete", { name: "cred" })).rejects.toThrow("still used by");
});
