import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { databaseFor, databaseToml } from "@postern/testkit/postgres";
import { onTestFinished } from "vitest";
import { createGateway } from "../../dist/index.js";

/** Writes a home's postern.toml, in which this project's database is named too. Gives all that it wrote. */
export async function writeConfig(home, text = "") {
  const database = await databaseFor(home);
  const whole = database ? text + databaseToml(database.url) : text;
  mkdirSync(home, { recursive: true });
  writeFileSync(join(home, "postern.toml"), whole, { mode: 0o600 });
  return whole;
}

/** What to give `createGateway` as its `config`. */
async function configFor(home, config) {
  if (typeof config === "string") return void (await writeConfig(home, config));
  const database = config.database ? undefined : await databaseFor(home);
  if (!database) return config;
  // A backup or a rotation finds the database by the file.
  if (!existsSync(join(home, "postern.toml"))) await writeConfig(home);
  // Not a copy, as a test may edit its config before a reload.
  return Object.assign(Object.create(config), { database });
}

/**
 * A real gateway on a loopback port, closed when the test ends. `config` is an object, or the text of postern.toml.
 * Pass an earlier gateway's `home` to restart it.
 */
export async function startGateway({
  config = {},
  tools = [],
  home = tempFolder(),
  wait = true,
  console,
  resolver,
  middleware,
  onEnd = onTestFinished,
} = {}) {
  const logs = [];
  const log = (fields, message) => logs.push({ ...fields, message });
  const gateway = await createGateway({
    home,
    tools,
    console,
    resolver,
    middleware,
    config: await configFor(home, config),
    logger: { info: log, warn: log, error: log },
  });
  onEnd(() => gateway.close());
  const { url } = await gateway.listen("127.0.0.1:0");
  if (wait) await gateway.ready();
  let keys = 0;

  return {
    ...gateway,
    url,
    home,
    logs,
    /** By default, a key that may call every tool. */
    async key(input = {}) {
      const tools = input.scopes?.includes("admin") ? [] : ["*"];
      return (await gateway.run("keys.create", { name: `key-${++keys}`, scopes: ["tools:call"], tools, ...input })).key;
    },
    /** Audit events, oldest first. */
    async events(filter = {}) {
      return (await gateway.run("audit.events", { limit: 10_000, ...filter })).events.reverse();
    },
    /** `body` is sent as it is if it is text or a form, and else as JSON. */
    async rest(key, method, path, body) {
      const response = await fetch(url + path, {
        method,
        headers: key ? { authorization: `Bearer ${key}` } : {},
        body: typeof body === "object" && !(body instanceof FormData) ? JSON.stringify(body) : body,
      });
      const text = await response.text();
      const isJson = text && !response.headers.has("content-disposition");
      return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined };
    },
  };
}
