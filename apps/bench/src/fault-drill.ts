// Makes calls and runs scripts, with keys and access tokens, on sandboxed, per-key and idle servers. Meanwhile servers
// are killed, the configuration is reloaded and clients vanish; and then the gateway is killed again and again.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startPostgres } from "@postern/testkit/postgres-server";
import { ask, preload } from "./bench/usage.js";
import { Credentials, createKey } from "./faults/credentials.js";
import { reckon } from "./faults/reckoning.js";
import { type Caller, Traffic } from "./faults/traffic.js";
import { processesOf, readLedgers, SERVERS, serversToml } from "./faults/upstreams.js";
import { startPostern } from "./harness/postern.js";
import { send } from "./harness/rpc.js";
import { signIn } from "./harness/sign-in.js";
import { CODE_MODE } from "./scripts/code-gateway.js";

const { values } = parseArgs({
  options: {
    calls: { type: "string", default: "50000" },
    kills: { type: "string", default: "10" },
    postgres: { type: "boolean" },
  },
});
const [CALLS, KILLS] = [Number(values.calls), Number(values.kills)];
const UPSETS = Math.max(10, CALLS / 20_000);
const MAX_GROWTH_MB = { held: 15, resident: 50 };
const MAX_WAIT_MS = 60_000;

const postgres = values.postgres ? await startPostgres() : undefined;
const database = postgres ? `[database]\nurl = ${JSON.stringify(postgres.url)}` : "";
const configOf = (generation: number): string => [serversToml(generation), CODE_MODE, database].join("\n");

let gateway = await startPostern({
  config: configOf(0),
  keyFlags: ["--scopes", "admin"],
  env: { POSTERN_SECRET_KEY: randomBytes(32).toString("hex") },
  nodeFlags: [preload("usage-probe")],
  ipc: true,
});
const { url } = gateway;
const callers: Caller[] = [];
for (const name of ["ann", "bob"]) {
  const key = await createKey(gateway, name);
  callers.push({ name, key }, { name: `${name}_client`, tokens: await signIn(url, key) });
}
const [{ url: codeUrl }] = JSON.parse(await gateway.cli("virtual-servers", "list", "--json"));
const faults: string[] = [];
const traffic = new Traffic({ url, codeUrl }, callers, faults);
const credentials = new Credentials(gateway);
const { answered, counts } = traffic;

/** In turn: kills a process or sandbox of the shared server, reloads, and does the same to the strict server. */
async function upset(turn: number): Promise<void> {
  if (turn % 2) {
    writeFileSync(join(gateway.folder, "postern.toml"), configOf(turn));
    return void (await send(`${url}/api/v1/reload`, gateway.key, {}));
  }
  const victims = processesOf(turn % 4 ? "strict" : "shared");
  const victim = victims[Math.floor(turn / 4) % victims.length];
  try {
    if (victim) process.kill(victim, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

async function endure(): Promise<void> {
  // No collection is forced. The least that is seen in use is what was held after the gateway's own collections.
  const fifths = Array.from({ length: 5 }, () => ({ held: Number.POSITIVE_INFINITY, resident: 0 }));
  let upsets = 0;
  const watch = async (): Promise<void> => {
    const { heapUsed, external, rss } = await ask<NodeJS.MemoryUsage>(gateway, "memory");
    const fifth = fifths[Math.floor((counts.sent / CALLS) * 5)];
    if (!fifth) return;
    fifth.held = Math.min(fifth.held, Math.round((heapUsed + external) / 1e6));
    fifth.resident = Math.max(fifth.resident, Math.round(rss / 1e6));
    if ((counts.sent / CALLS) * (UPSETS + 1) >= upsets + 1) await upset(upsets++);
    await sleep(50);
  };
  await traffic.run(() => counts.sent < CALLS, watch);
  console.log(`${answered.size} of ${counts.sent} calls answered through ${upsets} kills of upstreams and reloads.`);
  for (const kind of ["held", "resident"] as const) {
    const figures = fifths.map((fifth) => fifth[kind]);
    console.log(`${kind === "held" ? "Least held" : "Most resident"} in each fifth, MB: ${figures.join(", ")}.`);
    // The heap is still finding its size in the first fifth, and any other may pass without a full collection.
    const growth = Math.min(...figures.slice(3)) - Math.max(...figures.slice(1, 3));
    if (growth > MAX_GROWTH_MB[kind]) faults.push(`Memory that is ${kind} grew by ${growth} MB.`);
  }
}

async function crash(): Promise<void> {
  const before = answered.size;
  for (let kill = 0; kill < KILLS; kill++) {
    const { child } = gateway;
    // The kills come after more and more answers, so some find servers starting and some find them busy.
    const [enough, deadline] = [answered.size + 1 + ((kill * 337) % 1500), Date.now() + MAX_WAIT_MS];
    const strike = async (): Promise<unknown> => {
      if (answered.size < enough && Date.now() < deadline) return sleep(5);
      if (answered.size < enough) faults.push("The gateway did not get back to work after a kill.");
      return Promise.all([once(child, "exit"), child.kill("SIGKILL")]);
    };
    const change = (): Promise<void> =>
      credentials.change().then(
        () => sleep(100),
        (error) => void (child.killed || faults.push(`A sign-in or revocation failed: ${error}`)),
      );
    await traffic.run(() => !child.killed, strike, change);
    gateway = await gateway.restart();
  }
  console.log(`${answered.size - before} calls answered through ${KILLS} kills of the gateway.`);
}

await endure();
await crash();
const runs = readLedgers();
const found = [...faults, ...(await reckon(gateway, answered, runs)), ...(await credentials.faults())];
await gateway.stop();
await postgres?.stop();
for (const pid of SERVERS.flatMap(processesOf)) found.push(`The upstream process ${pid} was left running.`);

const startsOf = (server: string): number =>
  new Set(runs.flatMap((run) => (run.server === server ? [run.instance] : []))).size;
const exercised = {
  writes: runs.length,
  scripts: counts.scripts,
  refreshes: counts.refreshes,
  "keys and tokens made or revoked": credentials.acknowledged,
  ...Object.fromEntries(SERVERS.map((server) => [`processes of the ${server} server`, startsOf(server)])),
};
for (const [what, count] of Object.entries(exercised)) {
  console.log(`${String(count).padStart(8)} ${what}`);
  if (count === 0) found.push(`There were no ${what}.`);
}
console.log(
  found.slice(0, 20).join("\n") || "Nothing was lost, crossed, run twice or left running, and memory is flat.",
);
console.log(`${found.length || "No"} faults, in ${process.uptime().toFixed(0)} s.`);
process.exit(found.length > 0 ? 1 : 0);
