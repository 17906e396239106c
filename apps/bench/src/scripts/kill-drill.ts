import { deepStrictEqual, ok } from "node:assert";
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { MODERN } from "../bench/eras.js";
import { LOOPBACK } from "../harness/processes.js";
import { send } from "../harness/rpc.js";
import { startCodeGateway } from "./code-gateway.js";

/** The calls of one script, and its approval. */
const EVENTS_PER_SCRIPT = 13;
const WRITES_PER_SCRIPT = 9;
const MAX_KILL_DELAY_MS = 8;

/** Writes one after another, together, and after an approval. It returns what it was told of each. */
const scriptOf = (round: number): string => `const told = {};
const write = (tool, n) =>
  tools["mcp__up__" + tool]({ id: "${round}." + n }).then(() => "done", (error) => error.code)
    .then((outcome) => (told["${round}." + n] = outcome));
for (const n of [1, 2, 3]) { await tools.mcp__up__read({}); await write("write", n); }
await Promise.all([4, 5].map((n) => write("write", n)));
await Promise.all([6, 7, 8].map((n) => write("wipe", n)));
await write("write", 9);
return told;`;

const TOOLS = ["read", "write", "wipe"].map((name) => ({
  name,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: name === "read" },
}));

/** An MCP server that outlives the gateway, and reports each call as it arrives. */
export async function serveTools(onCall: (id: string | undefined) => void): Promise<{ url: string; close(): void }> {
  const results: Record<string, object> = {
    "server/discover": { capabilities: { tools: {} }, supportedVersions: [MODERN] },
    "tools/list": { tools: TOOLS },
    "tools/call": { content: [] },
  };
  const server = createServer(async (request, response) => {
    type Message = { id?: number; method?: string; params?: { arguments?: { id?: string } } };
    const { id, method = "", params } = (await json(request).catch(() => ({}))) as Message;
    if (method === "tools/call") onCall(params?.arguments?.id);
    const result = results[method];
    const answer = result
      ? { result: { ...result, resultType: "complete" } }
      : { error: { code: -32601, message: method } };
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }).listen(0, LOOPBACK);
  await once(server, "listening");
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/mcp`;
  return { url, close: () => server.close().closeAllConnections() };
}

/** Draws numbers from 0 to 1, the same ones for the same seed. */
export function seededRandom(seed: string): () => number {
  let draws = 0;
  return () => hash("sha256", `${seed} ${draws++}`, "buffer").readUInt32BE() / 2 ** 32;
}

/** Kills the gateway at seeded points of scripts that a client keeps retrying, and checks that no write runs twice. */
export async function killDrill(kills: number, seed: string): Promise<void> {
  const random = seededRandom(seed);
  const runs = new Map<string, number>();
  let eventsLeft = Number.POSITIVE_INFINITY;
  let killed: Promise<unknown> | undefined;
  const onEvent = (): void => {
    if (--eventsLeft !== 0) return;
    const { child } = postern;
    killed = sleep(random() * MAX_KILL_DELAY_MS).then(() => Promise.all([once(child, "exit"), child.kill("SIGKILL")]));
  };
  const upstream = await serveTools((id) => {
    if (id) runs.set(id, (runs.get(id) ?? 0) + 1);
    onEvent();
  });
  const config = `[limits]\napproval_wait = "1ms"\n[tools.up]\nurl = "${upstream.url}"\ndangerous_tools = ["wipe"]`;
  const gateway = await startCodeGateway(config);
  let { postern } = gateway;
  let [round, unknown] = [0, 0];

  /** One call of the current script, and the approval that it asks for or the check of its result. */
  async function advance(): Promise<void> {
    const { content, isError, _meta } = await gateway.call("run_code", { code: scriptOf(round) });
    const approval = _meta?.["postern/approval"]?.approval_id;
    if (approval) {
      onEvent();
      return void (await send(`${postern.url}/api/v1/approvals/${approval}/approve`, postern.key, { body: {} }));
    }
    ok(!isError, content[0]?.text);
    const told = Object.entries(JSON.parse(String(content[0]?.text)));
    deepStrictEqual(told.length, WRITES_PER_SCRIPT);
    for (const [id, outcome] of told) {
      if (outcome === "outcome_unknown") unknown++;
      else deepStrictEqual([id, outcome, runs.get(id)], [id, "done", 1]);
    }
    round++;
  }

  try {
    for (let kill = 0; kill < kills; kill++) {
      eventsLeft = 1 + Math.floor(random() * EVENTS_PER_SCRIPT);
      while (!killed) await advance().catch((error) => ok(killed && error.code !== "ERR_ASSERTION", error));
      await killed;
      killed = undefined;
      postern = await postern.restart();
    }
    for (const last = round; round === last; ) await advance();
    const twice = [...runs].filter(([, count]) => count > 1);
    deepStrictEqual(twice, [], `These writes ran more than once: ${twice.join("; ")}`);
    console.log(`${kills} kills in ${round} scripts: none of ${runs.size} writes ran twice.`);
    console.log(`${unknown} were cut off, and their scripts were told so.`);
  } finally {
    await postern.stop();
    upstream.close();
  }
}
