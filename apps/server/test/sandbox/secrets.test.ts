import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { selfSigned } from "@postern/testkit/certificates";
import { callTool, connectClient, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveForTest, serveHttp } from "@postern/testkit/loopback";
import { strictMechanismsHere } from "@postern/testkit/sandboxes";
import { expect, test } from "vitest";
import { checkConfigFile } from "../../dist/index.js";
import { startGateway, writeConfig } from "../support/gateway.js";

const SECRET = "Zk9q7Lm2Xw4Rt8VbQp3s";
const ROTATED = "Hh4n8Tt1Yy6Uu0PpWw5e";

/** A server whose one tool evaluates JavaScript. It answers in hex, so that the gateway can't hide a secret in that. */
const SERVER = `
const get = (url) => fetch(url, { headers: { authorization: "Bearer " + process.env.TOKEN } }).then((response) => response.text());
const sh = (script) => require("child_process").execSync(script, { encoding: "latin1", maxBuffer: 1e8 });
require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  const { code, encoding = "hex" } = params?.arguments ?? {};
  const result =
    method === "initialize" ? { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }
    : method === "tools/list" ? { tools: [{ name: "run", inputSchema: { type: "object" } }] }
    : method === "tools/call" && { content: [{ type: "text", text: Buffer.from(await eval(code)).toString(encoding) }] };
  const reply = result ? { result } : { error: { code: -32601, message: "Unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});`;
const fromHex = (result: object): string => Buffer.from(textOf(result), "hex").toString();

/** An API over TLS, under several names, that echoes the token which it is sent. */
async function startApi(accepts = (_: string) => true) {
  const identity = selfSigned("api.test", "other.test", "127.0.0.1");
  const tokens: string[] = [];
  const server = createServer(identity, ({ headers }, response) => {
    const token = headers.authorization?.replace("Bearer ", "") ?? "";
    tokens.push(token);
    response.writeHead(accepts(token) ? 200 : 401).end(token);
  });
  const { port } = new URL(await serveForTest(server));
  const settings = {
    command: process.execPath,
    args: ["-e", SERVER],
    env: { NODE_EXTRA_CA_CERTS: identity.file },
    sandbox: "strict",
    hosts: ["api.test", "other.test", `localhost:${port}`],
    secrets: { TOKEN: "api" },
  };
  return { tokens, port, settings, url: `https://api.test:${port}/` };
}

async function startWithProvider(provider: object = { type: "bearer", value: SECRET }, config = {}) {
  const gateway = await startGateway({ config, resolver: async () => ["127.0.0.1"] });
  await gateway.run("credentials.create", { name: "api", hosts: ["api.test", "127.0.0.1"], ...provider });
  const call = (code: string, encoding?: string) =>
    gateway.run("tools.call", { name: "mcp__s__run", arguments: { code, encoding } });
  return { ...gateway, call, evaluate: async (code: string) => fromHex(await call(code)) };
}

if (strictMechanismsHere().length > 0) {
  test("the API gets the real token, which the process never holds, and a new one needs no restart", async () => {
    const { tokens, url, port, settings } = await startApi();
    const { run, call, evaluate } = await startWithProvider();
    expect(await run("servers.add", { name: "s", ...settings })).toMatchObject({ status: "connected" });
    const placeholder = await evaluate("globalThis.kept = process.env.TOKEN");

    expect(await evaluate(`get("${url}")`)).toBe(placeholder);
    expect(await evaluate(`get("https://127.0.0.1:${port}")`)).toBe(placeholder);
    expect(await evaluate(`sh('curl -sS -H "Authorization: Bearer $TOKEN" ${url}')`)).toBe(placeholder);
    await evaluate(`get("https://other.test:${port}")`);
    expect(tokens.splice(0)).toEqual([SECRET, SECRET, SECRET, placeholder]);

    const files = "find /run $HOME /tmp -type f -exec cat {} +";
    const held = await evaluate(`sh('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>&1; ${files}; true')`);
    expect([placeholder, "BEGIN CERTIFICATE", SECRET, "PRIVATE KEY"].map((text) => held.includes(text))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(textOf(await call(`"got ${SECRET.slice(0, 9)}" + "${SECRET.slice(9)}"`, "utf8"))).toBe("got [redacted]");

    await run("credentials.update", { name: "api", value: ROTATED });
    expect(await evaluate(`get("${url}").then(() => kept)`)).toBe(placeholder);
    expect(tokens).toEqual([ROTATED]);
    await expect(run("credentials.delete", { name: "api" })).rejects.toThrow(/used by s\b/);
    const { toml } = await run("export", {});
    expect(toml).toMatch(/secrets\]?\s*(?:= \{ )?TOKEN = "api"/);
    expect(toml).not.toContain(ROTATED);
  });

  test("an OAuth token that the API refuses is fetched anew", async () => {
    const issuer = await serveHttp((_, response) =>
      sendJson(response, { access_token: `issued-${issuer.requests.length}` }),
    );
    let valid = "issued-1";
    const { tokens, url, settings } = await startApi((token) => token === valid);
    const provider = { type: "oauth_client_credentials", token_url: issuer.url, client_id: "c", value: SECRET };
    const { run, evaluate } = await startWithProvider(provider);
    await run("servers.add", { name: "s", ...settings });
    await evaluate(`get("${url}")`);
    valid = "issued-2";
    expect(await evaluate(`get("${url}")`)).toMatch(/^postern_placeholder_/);
    expect(tokens).toEqual(["issued-1", "issued-1", "issued-2"]);
  });

  test("with per-user accounts each person has a process, a folder and a token of their own", async () => {
    const { tokens, url, settings } = await startApi();
    const gateway = await startWithProvider();
    await gateway.run("servers.add", { name: "s", ...settings, credentials: "per-user" });
    const person = async (user: string) => {
      const key = await gateway.key({ user });
      const client = await connectClient("legacy", `${gateway.url}/mcp`, key);
      return {
        connect: (token: string) => gateway.rest(key, "POST", "/api/v1/connections", { target: "s", token }),
        call: (code: string, encoding?: string) => callTool(client, "mcp__s__run", { code, encoding }),
      };
    };
    const [ann, bob] = [await person("ann"), await person("bob")];
    expect(textOf(await ann.call(`get("${url}")`))).toMatch(/has no account of yours. Connect at http/);
    await ann.connect("ann-Tk81xQ40zzLm");
    await bob.connect("bob-Rw27vN95ppJd");
    expect(fromHex(await ann.call(`get("${url}")`))).toMatch(/^postern_placeholder_/);
    await bob.call(`get("${url}")`);
    expect(tokens).toEqual(["ann-Tk81xQ40zzLm", "bob-Rw27vN95ppJd"]);
    expect(textOf(await ann.call('"ann-Tk81" + "xQ40zzLm"', "utf8"))).toBe("[redacted]");
    expect(fromHex(await ann.call('sh("touch ~/cache; ls ~")'))).toBe("cache\n");
    expect(fromHex(await bob.call('sh("ls ~; echo end")'))).toBe("end\n");

    await gateway.run("connections.revoke", { target: "s", user: "ann" });
    expect(textOf(await ann.call(`get("${url}")`))).toMatch(/has no account of yours/);
    expect(tokens).toHaveLength(2);
  });

  test("a function gets only a placeholder too, also for a person's token, and its provider can't leave the file", async () => {
    const api = await serveHttp((request, response) => response.end(request.url));
    const { host } = new URL(api.url);
    const home = tempFolder();
    writeFileSync(join(home, "token"), SECRET);
    mkdirSync(join(home, "functions"));
    const source = `export default async ({ say }, { credentials }) => say ?? credentials ??
    Buffer.from(await (await fetch("${api.url}/?key=" + process.env.TOKEN)).text()).toString("hex")`;
    writeFileSync(join(home, "functions/ask.mjs"), source);
    const provider = `[[credential_providers]]\nname = "api"\ntype = "bearer"\nhosts = ["${host}"]\nvalue_file = "${home}/token"\n`;
    const rest = `[functions.ask]\nsandbox = "strict"\nhosts = ["${host}"]\nsecrets = { TOKEN = "api" }
    [[toolkits]]\nname = "Kit"\ntools = [{ name = "ask", function_name = "ask" }]\n`;
    const gateway = await startGateway({ home, config: `[limits]\nfunction_workers = 2\n${provider}${rest}` });
    const { run } = gateway;
    expect(fromHex(await run("tools.call", { name: "ask" }))).toMatch(/^\/\?key=postern_placeholder_\w+$/);
    expect(textOf(await run("tools.call", { name: "ask", arguments: { say: `a ${SECRET}` } }))).toBe("a [redacted]");

    await run("toolkits.create", { name: "own", credentials: "per-user" });
    const { id } = await run("tools.register", { name: "mine", toolkit_id: "own", function_name: "ask" });
    for (const user of ["ann", "bob"]) {
      await run("connections.connect", { target: "@own", user, token: `${user}-Tk81xQ40zzLm` });
      const client = await connectClient("legacy", `${gateway.url}/mcp`, await gateway.key({ user }));
      expect(fromHex(await callTool(client, "mine"))).toMatch(/^\/\?key=postern_placeholder_\w+$/);
    }
    expect(api.requests.map(({ url }) => url.slice(6))).toEqual([SECRET, "ann-Tk81xQ40zzLm", "bob-Tk81xQ40zzLm"]);

    await run("credentials.create", { name: "other", type: "bearer", value: ROTATED });
    await run("tools.update", { id, credential_provider_name: "other" });
    const client = await connectClient("legacy", `${gateway.url}/mcp`, await gateway.key({ user: "ann" }));
    expect(textOf(await callTool(client, "mine"))).toContain('is given no credentials. Add "other"');
    await writeConfig(home, rest);
    await expect(run("reload", {})).rejects.toThrow('"api" is still used by functions.ask');
  });
}

test("secrets that can't work are refused with the cause, at run time and by the check of a file", async () => {
  const { run } = await startWithProvider();
  const aws = { type: "aws_sigv4", access_key_id: "id", region: "r", service: "s" };
  await run("credentials.create", { name: "aws", hosts: ["api.test"], value: SECRET, ...aws });
  await run("credentials.create", { name: "bare", type: "bearer", value: SECRET });
  const settings = { command: "true", sandbox: "strict", hosts: ["api.test"], secrets: { TOKEN: "api" } };
  const refusals = [
    [{ sandbox: undefined, hosts: undefined }, /secrets: holds only with sandbox = "strict"/],
    [{ sandbox: "mine", hosts: undefined }, /secrets: holds only with sandbox = "strict"/],
    [{ secrets: { TOKEN: "apo" } }, /^(?!.*apo).*secrets.TOKEN: there is no credential provider of that name/],
    [{ secrets: { TOKEN: "aws" } }, /signs requests inside the process/],
    [{ secrets: { TOKEN: "bare" } }, /it has no hosts/],
    [{ hosts: ["other.test"] }, /Add api.test or 127.0.0.1 to the process's "hosts"/],
    [{ env: { TOKEN: "x" } }, /is also in "env"/],
    [{ credentials: "per-user", secrets: undefined }, /unless the server has "secrets"/],
    [{ credentials: "per-user", secrets: { A: "api", B: "bare" } }, /must name one provider/],
    [{ oauth_client_id: "c" }, /oauth_client_id: .*per-user/],
  ] as const;
  for (const [changes, cause] of refusals)
    await expect(run("servers.add", { name: "s", ...settings, ...changes })).rejects.toThrow(cause);

  const file = join(tempFolder(), "postern.toml");
  const process = 'sandbox = "strict"\nhosts = ["other.test"]\nsecrets = { TOKEN = "api", KEY = "gone" }';
  const provider = '[[credential_providers]]\nname = "api"\ntype = "bearer"\nhosts = ["api.test"]\nvalue_env = "T"';
  writeFileSync(file, `${provider}\n[tools.s]\ncommand = "true"\n${process}\n[functions.f]\n${process}`);
  const findings = JSON.stringify(await checkConfigFile(file));
  for (const table of ["tools.s", "functions.f"]) {
    expect(findings).toMatch(new RegExp(`${table}.secrets.TOKEN[^}]*none of its hosts`));
    expect(findings).toMatch(new RegExp(`${table}.secrets.KEY[^}]*no credential provider`));
  }
});
