import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect, createServer as createSocketServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { serveModel } from "@postern/testkit/model-server";
import { tempDatabase } from "@postern/testkit/postgres";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { rawClient } from "@postern/testkit/raw-client";
import { onTestFinished } from "vitest";
import { noting } from "./gated.js";
import { startGateway } from "./gateway.js";

/** A load balancer on loopback that gives each request to the next of its `targets`. */
async function roundRobin() {
  const targets = [];
  let turn = 0;
  const server = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const onward = request(targets[turn++ % targets.length] + url, { method, headers, agent: false }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      pipeline(answer, outgoing, () => {});
    });
    incoming.pipe(onward).on("error", () => outgoing.destroy());
    outgoing.on("close", () => onward.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, targets };
}

/** Gives a function that makes homes with one secret key, and with skills/ and agents/ in one folder. */
export function sharedVolume() {
  const [volume, secretKey] = [tempFolder(), randomBytes(32).toString("hex")];
  return ({ shared = true } = {}) => {
    const home = tempFolder();
    writeFileSync(join(home, "secret.key"), secretKey, { mode: 0o600 });
    for (const name of shared ? ["skills", "agents"] : []) {
      mkdirSync(join(volume, name), { recursive: true });
      symlinkSync(join(volume, name), join(home, name));
    }
    return home;
  };
}

/**
 * The replicas `a` and `b`, started together on an empty database, behind a proxy at `url`. Their tools `look`, `fetch`,
 * `send` and the dangerous `wipe` note their arguments in `runs`. `routeOfB` gives the URL by which `b` reaches the
 * database. A replica's `config` is its own to edit before a reload.
 */
export async function startReplicas({ config = {}, limits, tools = [], console, routeOfB = (url) => url } = {}) {
  const [database, proxy, newHome, runs] = [await tempDatabase(), await roundRobin(), sharedVolume(), []];
  const allTools = [
    noting(runs, "look", { effects: "read" }),
    noting(runs, "fetch", { effects: ["read", "outside"] }),
    noting(runs, "send", { effects: ["write", "outside"], trust: "ours" }),
    noting(runs, "wipe", { effects: ["write", "destructive"], dangerous: true }),
    ...tools,
  ];
  async function start({ home = newHome(), url = database } = {}) {
    const own = structuredClone({
      api: { external_url: proxy.url },
      ...config,
      database: { url },
      limits: { approval_wait: "1ms", shutdown_timeout: "1ms", ...limits },
    });
    const gateway = await startGateway({ home, config: own, tools: allTools, console });
    const post = (key, name, args) => gateway.rest(key, "POST", "/mcp/tools/call", { name, arguments: args });
    return {
      ...gateway,
      config: own,
      post,
      /** What a tool says, or else why it was refused. */
      async say(...call) {
        const { json } = await post(...call);
        return json.error?.message ?? textOf(json);
      },
      client: (era, key, path = "/mcp") => rawClient(era, gateway.url + path, key),
    };
  }
  const [a, b] = await Promise.all([start(), start({ url: await routeOfB(database) })]);
  proxy.targets.push(a.url, b.url);
  const query = (text, values) => queryPostgres(database, text, values);
  return { a, b, url: proxy.url, database, runs, start, newHome, query };
}

/** Replicas whose agent "default" talks to a scripted `model`. */
export async function agentReplicas(script, { config, ...options } = {}) {
  const model = await serveModel(script);
  const llm = { providers: [model.provider()] };
  const agents = [{ name: "default", llm_model: "incumbent", tools: ["*"] }];
  return { model, ...(await startReplicas({ ...options, config: { llm, agents, ...config } })) };
}

/** A 2025 session that is opened at one replica. `at(replica)` is a raw client of it there. */
export async function sessionAt(first, key, capabilities) {
  let target = first;
  const send = (_, init) => {
    const body = init.body
      ?.toString()
      .replace('"capabilities":{}', `"capabilities":${JSON.stringify(capabilities ?? {})}`);
    return fetch(`${target.url}/mcp`, { ...init, body });
  };
  const client = await rawClient("legacy", "", key, send);
  return {
    id: client.session,
    at(replica) {
      target = replica;
      return client;
    },
  };
}

/** The network between a replica and its database, which a test can break. `route` is for `routeOfB`. */
export function databaseLink() {
  const [pairs, carried] = [new Set(), []];
  let state = "up";
  const dropAll = () => {
    for (const pair of pairs) for (const socket of pair) socket.destroy();
  };
  return {
    async route(database) {
      const url = new URL(database);
      const { port, hostname } = url;
      const server = createSocketServer({ noDelay: true }, (near) => {
        if (state === "cut") return void near.destroy();
        const far = connect({ port: Number(port), host: hostname, noDelay: true });
        const pair = [near, far];
        pairs.add(pair);
        near.pipe(far);
        far.on("data", (bytes) => near.write(bytes));
        for (const socket of pair) socket.on("data", (bytes) => carried.push(bytes));
        if (state === "stalled") far.pause();
        for (const socket of pair)
          socket.on("error", () => {}).on("close", () => pairs.delete(pair) && near.destroy() && far.destroy());
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => {
        server.close();
        dropAll();
      });
      url.port = server.address().port;
      return url.href;
    },
    /** All that has passed, either way. */
    carried: () => Buffer.concat(carried).toString("latin1"),
    cut() {
      state = "cut";
      dropAll();
    },
    /** What the database says is held back, and nothing is closed. */
    stall() {
      state = "stalled";
      for (const [, far] of pairs) far.pause();
    },
    mend() {
      state = "up";
      for (const [, far] of pairs) far.resume();
    },
  };
}
