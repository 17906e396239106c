// What a call and an idle replica cost on PostgreSQL, with SQLite beside it. Linux only.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { ERAS, MODERN } from "./bench/eras.js";
import { describeMachine, thisMachine } from "./bench/report.js";
import { measureCalls } from "./postgres/costs.js";
import { type Deployment, onPostgres, onSqlite, withServer } from "./postgres/deployment.js";
import { measureIdle } from "./postgres/idle.js";
import { callTable, idleTable } from "./postgres/tables.js";

const { values } = parseArgs({
  options: {
    seconds: { type: "string", default: "2.5" },
    era: { type: "string", default: MODERN },
    profile: { type: "string" },
  },
});
const ms = 1000 * Number(values.seconds);
const era = ERAS.find((each) => each === values.era);
if (!era || !(ms >= 100 && ms <= 60_000)) {
  console.error(`Usage: postgres.js [--seconds 0.1 to 60, for each load] [--era ${ERAS.join("|")}] [--profile DIR]`);
  process.exit(2);
}

const profiling = (name: string): string[] =>
  values.profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(values.profile, name)}`] : [];

const report = (title: string) => async (deployment: Deployment) =>
  console.log(`\n${title}\n${callTable(await measureCalls(deployment, era, ms))}`);

const SETTINGS = `select format('PostgreSQL %s, fsync %s, synchronous_commit %s', current_setting('server_version'),
  current_setting('fsync'), current_setting('synchronous_commit')) as settings`;
const [server] = await withServer((_, url) => queryPostgres<{ settings: string }>(url, SETTINGS));
console.log(`${describeMachine(thisMachine())}
${server?.settings}
A ${era} client, whose requests go to each replica in turn, for ${ms} ms under each load.
µs are of CPU, commits are those that write, and growth is that of tables and indexes.`);

const idle = await measureIdle(era, async () => {
  await onSqlite(profiling("sqlite"), report("SQLite"));
  await onPostgres(1, profiling("1-replica"), report("PostgreSQL, 1 replica"));
  await onPostgres(2, profiling("2-replicas"), report("PostgreSQL, 2 replicas"));
});
console.log(`\nIdle, on other servers over the same ${idle.seconds.toFixed(0)} s\n${idleTable(idle)}`);
