import { textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { startGateway } from "./gateway.js";

export const SECRET = "correct-horse-battery";
export const IN_THE_FILE = "is declared in postern.toml. Change it there, then run: postern reload";
export const NOTHING = { credential_providers: [], toolkits: [], virtual_servers: [], schedules: [] };

/** An API that replies with the request's Authorization header. */
export const echoingApi = () =>
  serveHttp(({ headers }, response) => sendJson(response, { got: headers.authorization }));

/** One thing of each kind, which refer to one another. */
export const oneOfEach = ({ url }) => ({
  credential_providers: [{ name: "cred", type: "bearer", hosts: ["127.0.0.1"], value: SECRET }],
  toolkits: [{ name: "Kit", tools: [{ name: "ask", function_name: `${url}/ask`, credential_provider_name: "cred" }] }],
  virtual_servers: [{ name: "v", toolkits: ["kit"] }],
  schedules: [{ name: "job", schedule: "@every 1h", message: "Go." }],
});

/** Makes at run time what a configuration declares. */
export async function create(gateway, { credential_providers, toolkits, virtual_servers, schedules }) {
  for (const provider of credential_providers) await gateway.run("credentials.create", provider);
  for (const { tools, ...toolkit } of toolkits) {
    const { id } = await gateway.run("toolkits.create", toolkit);
    for (const tool of tools) await gateway.run("tools.register", { ...tool, toolkit_id: id });
  }
  for (const server of virtual_servers) await gateway.run("virtual-servers.create", server);
  for (const schedule of schedules) await gateway.run("schedules.create", schedule);
}

/** "name source" for each provider, toolkit, virtual server and schedule. */
export async function listing({ run }) {
  const lists = await Promise.all(
    ["credentials", "toolkits", "virtual-servers"].map((kind) => run(`${kind}.list`, {})),
  );
  const { schedules } = await run("schedules.list", {});
  return [...lists, schedules].flat().map(({ name, source }) => `${name} ${source}`);
}

export const allFrom = (source) => ["cred", "Kit", "v", "job"].map((name) => `${name} ${source}`);

/** A gateway whose `reload` takes the top-level settings to replace. */
export async function startDeclared(config = {}, { home = tempFolder(), tools } = {}) {
  const gateway = await startGateway({ config, home, tools });
  const key = await gateway.key({ name: `caller-${process.hrtime.bigint()}`, user: "ada" });
  return {
    ...gateway,
    callerKey: key,
    reload(changes) {
      Object.assign(config, changes);
      return gateway.run("reload", {});
    },
    async say(name, args = {}) {
      const { json } = await gateway.rest(key, "POST", "/mcp/tools/call", { name, arguments: args });
      return json.error?.message ?? textOf(json);
    },
    async restart(next = config) {
      await gateway.close();
      return startDeclared(next, { home, tools });
    },
  };
}

/** A gateway's export, less the `[database]` that belongs to that gateway alone. */
export async function exportOf({ run }) {
  const exported = await run("export", {});
  return { ...exported, toml: exported.toml.replace(/^\[database\]\n.*\n+/m, "") };
}
