// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the files' own placeholders
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { browserOf } from "@postern/testkit/browser";
import { tempFolder } from "@postern/testkit/folders";
import { startIssuer } from "@postern/testkit/issuer";
import { serveHttp } from "@postern/testkit/loopback";
import { protectedUpstream } from "@postern/testkit/protected-upstream";
import { reportOf, selfReporting } from "@postern/testkit/self-reporting-upstream";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

const json = JSON.stringify;

/** A person's home, with a server in `app` and Node in `My Tools`. */
function personsHome() {
  const home = tempFolder();
  for (const folder of ["app", "My Tools"]) mkdirSync(join(home, folder));
  writeFileSync(join(home, "app/server.cjs"), `process.argv.splice(1, 1);${selfReporting().args[1]}`);
  symlinkSync(process.execPath, join(home, "My Tools/node"));
  return home;
}

test("a command line, a path with spaces, ~ and a project's relative path all start", async () => {
  const [gateway, userHome] = [await startGateway(), personsHome()];
  const PATH = dirname(process.execPath);
  const line = `MODE="a b" node ~/app/server.cjs --flag 'x y' \${TOKEN} "$TOKEN" http://a.test/?q=1 # why`;
  const mcpServers = {
    line: { command: line, args: ["last"], env: { PATH } },
    spaced: { command: "~/My Tools/node", args: ["server.cjs", "~/notes", "a~"], cwd: "~/app", env: { D: "~/d" } },
  };
  const projects = {
    [join(userHome, "app")]: { mcpServers: { near: { command: "node server.cjs -v", env: { PATH } } } },
  };
  const variables = { userHome, TOKEN: "t 'k;" };

  const imported = await gateway.run("servers.import", { file: json({ mcpServers, projects }), variables });
  expect(imported).toMatchObject(Array(3).fill({ result: "added" }));
  await gateway.ready();
  expect(await reportOf(gateway, "line")).toMatchObject({
    args: ["--flag", "x y", "t 'k;", "t 'k;", "http://a.test/?q=1", "last"],
    env: { MODE: "a b" },
  });
  const spaced = { args: [`${userHome}/notes`, "a~"], env: { D: `${userHome}/d` } };
  expect(await reportOf(gateway, "spaced")).toMatchObject(spaced);
  expect((await reportOf(gateway, "near")).args).toEqual(["-v"]);
});

test("a command that can't start is skipped with the reason, and without its arguments", async () => {
  const [gateway, userHome] = [await startGateway(), personsHome()];
  const entries = [
    [{ command: "no-such-program --token MARKER" }, 'its command "no-such-program" was not found'],
    [{ command: "C:\\Program Files\\x.exe" }, 'Files\\x.exe" was not found'],
    [{ command: "~/app/server.cjs" }, "is not executable"],
    [{ command: process.execPath, args: ["~/app/gone.js"] }, 'gone.js" was not found'],
    [{ command: process.execPath, cwd: "~/gone" }, "is not a folder"],
    [{ command: "node a.js MARKER | tee log" }, 'has "|", which needs a shell'],
    [{ command: "cd app && node a.js" }, 'has "&&"'],
    [{ command: 'node a.js "$(cat MARKER)"' }, "a command substitution"],
    [{ command: "node *.js" }, "a file pattern"],
    [{ command: "node a.js 'MARKER" }, "a quote that is not closed"],
    [{ command: "A=MARKER B=2" }, "names no program"],
    [{ command: process.execPath, env: { KEY: "$UNSET_KEY" } }, "--variables UNSET_KEY=VALUE"],
  ];
  const mcpServers = Object.fromEntries(entries.map(([entry], index) => [`s${index}`, entry]));

  const imported = await gateway.run("servers.import", { file: json({ mcpServers }), variables: { userHome } });
  expect(imported.map(({ result, notes }) => [result, notes[0]])).toEqual(
    entries.map(([, note]) => ["skipped", expect.stringContaining(note)]),
  );
  expect(json(imported)).not.toContain("MARKER");
});

test("Gemini CLI's variables, httpUrl and lists of tools and servers are kept", async () => {
  const [gateway, remote] = await Promise.all([
    startGateway(),
    serveHttp((_, response) => response.writeHead(401).end()),
  ]);
  const mcpServers = {
    local: { ...selfReporting("--root=$ROOT/a", "5$ROOT"), env: { A: "$ROOT", B: "$ecret" }, excludeTools: ["other"] },
    remote: { httpUrl: `${remote.url}/new`, url: `${remote.url}/old`, headers: { "X-Key": "Bearer $ROOT" } },
    narrowed: { ...selfReporting(), includeTools: ["report"] },
    both: { ...selfReporting(), includeTools: ["report", "other(x)", "*"], excludeTools: ["report"] },
    off: selfReporting(),
  };
  const file = json({ mcp: { excluded: ["off"] }, mcpServers });
  await gateway.run("servers.import", { file, variables: { ROOT: "r" } });
  await gateway.ready();

  expect(await reportOf(gateway, "local")).toMatchObject({
    args: ["--root=r/a", "5$ROOT"],
    env: { A: "r", B: "$ecret" },
  });
  expect(remote.requests[0]).toMatchObject({ url: "/new", headers: { "x-key": "Bearer r" } });
  const listed = await gateway.rest(await gateway.key(), "GET", "/mcp/tools/list");
  expect(listed.json.tools.map(({ name }) => name)).toEqual([
    "app_version",
    "mcp__local__report",
    "mcp__narrowed__report",
    "mcp__both__other",
  ]);
});

test("each client's OAuth settings are those that the login uses", async () => {
  const [gateway, issuer] = await Promise.all([startGateway(), startIssuer()]);
  const { url } = await protectedUpstream(issuer);
  const redirect_uris = [`${gateway.url}/api/v1/oauth/callback`];
  issuer.addClient({ client_id: "open", redirect_uris });
  issuer.addClient({ client_id: "closed", client_secret: "its-secret", redirect_uris });
  const authServerMetadataUrl = `${issuer.url}/.well-known/openid-configuration`;
  const mcpServers = {
    claude: {
      type: "http",
      url,
      oauth: { clientId: "open", callbackPort: 1, scopes: "write read", authServerMetadataUrl },
    },
    cursor: { url, auth: { CLIENT_ID: "closed", CLIENT_SECRET: "${env:SECRET}", scopes: ["write"] } },
    gemini: { httpUrl: url, oauth: { enabled: true, clientId: "closed", clientSecret: "$SECRET", scopes: ["write"] } },
  };
  const codex = `[mcp_servers.codex]\nurl = "${url}"\nscopes = ["write"]\noauth = { client_id = "open" }`;
  const vscode = json({ servers: { vscode: { type: "http", url, oauth: { clientId: "open" } } } });
  for (const file of [json({ mcpServers }), codex, vscode])
    await gateway.run("servers.import", { file, variables: { SECRET: "its-secret" } });
  await gateway.ready();

  for (const [id, client_id, scope] of [
    ["claude", "open", "write read"],
    ["cursor", "closed", "write"],
    ["gemini", "closed", "write"],
    ["codex", "open", "write"],
    ["vscode", "open", ""],
  ]) {
    const login = await gateway.run("servers.login", { id });
    expect((await browserOf("ada").open(login.url)).text).toContain("Connected");
    const { params } = issuer.exchanges.findLast(({ path }) => path === "/auth");
    expect(params, id).toMatchObject({ client_id, scope: expect.stringContaining(scope) });
  }
});
