import { join } from "node:path";
import { openSqliteStore } from "@postern/store";
import { queryPostgres, startPostgres } from "@postern/testkit/postgres-server";
import { ask, preload, readUsage } from "../bench/usage.js";
import { programPath } from "../harness/checkout.js";
import { type PosternOptions, startPostern } from "../harness/postern.js";
import { type Replicas, startReplicas, stopReplicas } from "../harness/replicas.js";
import { ServerMeter, type ServerTotals } from "./server-meter.js";

export const TOOL_PREFIX = "mcp__fixture__";

/** Counters that only rise, summed over the gateways. SQLite has only some, and its CPU time is the gateway's. */
export type Totals = Partial<ServerTotals & { gatewayMicros: number; roundTrips: number }>;

export interface Deployment {
  gateways: Replicas;
  read(): Promise<Totals>;
}

function gatewayOptions(nodeFlags: string[]): PosternOptions {
  const [command, args] = [process.execPath, [programPath("fixture-upstream")]].map((value) => JSON.stringify(value));
  return {
    config: `[tools.fixture]\ncommand = ${command}\nargs = ${args}\n`,
    keyFlags: ["--scopes", "tools:call", "--tools", `${TOOL_PREFIX}*`],
    nodeFlags: [preload("usage-probe"), ...nodeFlags],
    ipc: true,
  };
}

export async function onSqlite<T>(nodeFlags: string[], use: (deployment: Deployment) => Promise<T>): Promise<T> {
  const gateway = await startPostern(gatewayOptions(nodeFlags));
  const store = openSqliteStore(join(gateway.folder, "postern.db"));
  const size = { sql: "select page_count * page_size from pragma_page_count, pragma_page_size", parameters: [] };
  const read = async (): Promise<Totals> => {
    const [tableBytes = Number.NaN] = await store.append([size]);
    return { gatewayMicros: (await readUsage(gateway)).cpuMicros, tableBytes };
  };
  try {
    return await use({ gateways: [gateway], read });
  } finally {
    await store.close();
    await gateway.stop();
  }
}

/** A server of its own, with PostgreSQL's default settings, so that every commit waits for the disk. */
export async function withServer<T>(use: (meter: ServerMeter, url: string) => Promise<T>): Promise<T> {
  const postgres = await startPostgres();
  try {
    const meter = await ServerMeter.open(postgres);
    return await use(meter, postgres.url).finally(() => meter.close());
  } finally {
    await postgres.stop();
  }
}

export function onPostgres<T>(
  replicas: number,
  nodeFlags: string[],
  use: (deployment: Deployment) => Promise<T>,
): Promise<T> {
  return withServer(async (meter, url) => {
    const gateways = await startReplicas(gatewayOptions([preload("query-probe"), ...nodeFlags]), url, replicas);
    // Or else autovacuum clears up after the migrations in the middle of a measurement.
    await queryPostgres(url, "vacuum analyze");
    const read = async (): Promise<Totals> => {
      let [gatewayMicros, roundTrips] = [0, 0];
      for (const gateway of gateways) {
        const queries = await ask<number>(gateway, "queries");
        if (queries === 0) throw new Error("The probe saw no query, so the gateway must have its own copy of pg.");
        roundTrips += queries;
        gatewayMicros += (await readUsage(gateway)).cpuMicros;
      }
      return { ...(await meter.read()), gatewayMicros, roundTrips };
    };
    return use({ gateways, read }).finally(() => stopReplicas(gateways));
  });
}
