import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { OPERATOR } from "@postern/core";
import { Providers, Vault } from "@postern/credentials";
import { type Launcher, type LaunchSpec, plainLauncher } from "@postern/mcp-manager/launchers";
import { openSqliteStore } from "@postern/store";
import { textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { defineTool, InProcessSource, Registry, type Tool, z } from "@postern/tool-registry";
import { expect, onTestFinished, test } from "vitest";
import { Toolkits, type ToolkitsOptions } from "../src/index.js";

/** A registry with the host's `tools`, and then the toolkit "kit". */
async function start({ tools = [], ...options }: { tools?: Tool[] } & Partial<ToolkitsOptions> = {}) {
  const folder = tempFolder();
  const store = openSqliteStore(join(folder, "toolkits.db"));
  const vault = await Vault.open({ store, keyFile: join(folder, "secret.key") });
  const providers = await Providers.open({ store, vault });
  const registry = new Registry();
  onTestFinished(() => registry.close().then(() => store.close()));
  const toolkits = new Toolkits({ store, vault, providers, registry, functionsFolder: folder, ...options });
  for (const source of [new InProcessSource(tools), toolkits]) await registry.addSource(source);
  await toolkits.create("Kit");
  return {
    toolkits,
    providers,
    call: (name: string, args = {}) => registry.callTool(OPERATOR, name, args),
    define(name: string, source: string, fields = {}) {
      writeFileSync(join(folder, `${name}.mjs`), `export default ${source}`);
      return toolkits.register("kit", { name, function_name: name, ...fields });
    },
  };
}

test("a page of rows under `content` is data, and only a real MCP result is passed on as one", async () => {
  const api = await serveHttp(({ body }, response) => sendJson(response, body));
  const inProcess = defineTool({
    name: "in_process",
    description: "Echoes.",
    input: z.looseObject({}),
    effects: "read",
    handler: (args) => args,
  });
  const { toolkits, define, call } = await start({ tools: [inProcess] });
  await define("function", "(args) => args");
  await toolkits.register("kit", { name: "http", function_name: api.url });
  const page = { content: [], totalElements: 0 };
  const result = { content: [{ type: "text", text: "Done" }] };
  for (const name of ["in_process", "function", "http"]) {
    const asData = { content: [{ type: "text", text: JSON.stringify(page) }], structuredContent: page };
    expect(await call(name, page), name).toEqual(asData);
    expect(await call(name, result), name).toEqual(result);
  }
});

test("a function's process is started by the given launcher, and a failed start is reported and tried again", async () => {
  const specs: LaunchSpec[] = [];
  const launcher: Launcher = {
    launch(spec) {
      if (specs.push(spec) === 1) throw new Error("the sandbox is not ready");
      return plainLauncher.launch({ ...spec, env: { ...spec.env, SANDBOX: "on" } });
    },
  };
  const { define, call } = await start({ launcher });
  await define("where", "() => process.env.SANDBOX");
  expect(textOf(await call("where"))).toContain("The function where can't be started: the sandbox is not ready");
  expect([textOf(await call("where")), textOf(await call("where"))]).toEqual(["on", "on"]);
  expect(specs.map(({ kind, name }) => `${kind} ${name}`)).toEqual(["function where", "function where"]);
});

test("a credential is injected, and is in no result, however that is cut or encoded", async () => {
  const secret = "s3cr3t-Zx81Qm0Lp27";
  const api = await serveHttp(({ url, headers }, response) => {
    if (url === "/cut") response.writeHead(500).end(`${"x".repeat(1985)}${headers.authorization}`);
    else response.writeHead(200, { "content-type": "image/png" }).end(headers.authorization);
  });
  const { toolkits, providers, define, call } = await start();
  await providers.create("cred", { type: "bearer", value: secret, hosts: ["127.0.0.1"] });
  const fields = { credential_provider_name: "cred" };
  for (const name of ["cut", "image"])
    await toolkits.register("kit", { name, function_name: `${api.url}/${name}`, ...fields });
  await define("throws", "(_, { credentials }) => { throw new Error(credentials.value) }", fields);

  expect(textOf(await call("cut"))).not.toContain("s3cr3t");
  expect(atob((await call("image")).content[0].data)).toBe("Bearer [redacted]");
  expect(textOf(await call("throws"))).toBe("[redacted]");
  expect(api.requests[0].headers.authorization).toBe(`Bearer ${secret}`);
});

test("a renamed tool frees its name and keeps its count, and a toolkit's tools go with it", async () => {
  const api = await serveHttp((_, response) => sendJson(response, {}));
  const { toolkits, call } = await start();
  const register = () => toolkits.register("kit", { name: "first", function_name: api.url });
  await register();
  await expect(register()).rejects.toThrow('There is already a tool "first"');
  await call("first");
  await toolkits.change("first", { name: "second" });
  await register();
  expect(toolkits.records().map(({ name, usage_count }) => `${name} ${usage_count}`)).toEqual(["first 0", "second 1"]);
  await toolkits.remove("kit", true);
  await expect(call("second")).rejects.toThrow("not found");
});

test("a launch that hangs is given up with its call, and holds up neither the next call nor the shutdown", async () => {
  let launches = 0;
  const launcher: Launcher = { launch: (spec) => (launches++ ? plainLauncher.launch(spec) : new Promise(() => {})) };
  const { toolkits, define, call } = await start({ launcher, limits: { function_workers: 2, shutdown_timeout: 50 } });
  await define("hello", '() => "hello"', { timeout_seconds: 0.02 });
  expect(textOf(await call("hello"))).toContain("timed out");
  await toolkits.change("hello", { timeout_seconds: 3 });
  expect(textOf(await call("hello"))).toBe("hello");
  await toolkits.close();
}, 5000);

test("a failure that comes with status 200 loses opaque settings, as any other failure does", async () => {
  const tenant = "Qx7mP2vL9wZ4kT";
  const api = await serveHttp((_, response) =>
    sendJson(response, { isError: true, content: [{ type: "text", text: `No tenant ${tenant}` }] }),
  );
  const { toolkits, call } = await start();
  await toolkits.register("kit", {
    name: "t",
    function_name: api.url,
    http: { method: "POST", fixed: { shard: tenant } },
  });
  expect(textOf(await call("t"))).toBe("No tenant [redacted]");
});
