import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "@postern/testkit/clients";
import { sendJson, serveHttp } from "@postern/testkit/loopback";
import { exactJson } from "@postern/testkit/raw-client";
import { expect } from "vitest";
import { startGateway } from "./gateway.js";

/** A gateway with the toolkit "kit", and an `api` on loopback that `handler` answers. Calls go over REST, with a key. */
export async function startToolkit({ handler = (_, response) => sendJson(response, { ok: true }), ...options } = {}) {
  const [gateway, api] = await Promise.all([startGateway(options), serveHttp(handler)]);
  const [admin, caller] = [await gateway.key({ scopes: ["admin"] }), await gateway.key()];
  const toolkit = await gateway.run("toolkits.create", { name: "Kit" });
  const register = (name, fields) =>
    gateway.run("tools.register", { name, toolkit_id: "kit", function_name: api.url, ...fields });
  const write = (name, source) => {
    mkdirSync(join(gateway.home, "functions"), { recursive: true });
    writeFileSync(join(gateway.home, "functions", `${name}.mjs`), source);
  };
  const post = (name, args = {}, key = caller) =>
    gateway.rest(key, "POST", "/mcp/tools/call", exactJson({ name, arguments: args }));
  const call = async (...given) => (await post(...given)).json;

  return {
    ...gateway,
    api,
    admin,
    toolkit,
    register,
    write,
    post,
    call,
    say: async (...given) => textOf(await call(...given)),
    /** Registers a function whose default export is `source`. */
    define(name, source, fields = {}) {
      write(name, `export default ${source}`);
      return register(name, { function_name: name, ...fields });
    },
    /** Makes the credential provider "cred". */
    provide: (settings) => gateway.run("credentials.create", { name: "cred", hosts: ["127.0.0.1"], ...settings }),
    usage: async (id) => (await gateway.run("tools.show", { id })).usage_count,
  };
}

export const failure = (text) => ({ isError: true, content: [{ type: "text", text: expect.stringContaining(text) }] });

export const times = (count, run) => Promise.all(Array.from({ length: count }, (_, index) => run(index)));
