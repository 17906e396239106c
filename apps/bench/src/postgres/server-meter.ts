import { readFileSync } from "node:fs";
import type { Postgres } from "@postern/testkit/postgres-server";
import pg from "pg";

/** Linux gives times in /proc/PID/stat in hundredths of a second, whatever its own clock. */
const MICROS_PER_TICK = 10_000;

// Only a transaction that writes is given an id. Unlike the statistics views, none of these lags.
const TOTALS = `select pg_backend_pid() as pid,
  pg_snapshot_xmax(pg_current_snapshot())::text::float8 as commits,
  (pg_current_wal_insert_lsn() - '0/0')::float8 as "walBytes",
  pg_database_size(current_database())::float8 as "tableBytes"`;

export interface ServerTotals {
  databaseMicros: number;
  commits: number;
  walBytes: number;
  tableBytes: number;
}

function ownMicros(pid: number): number {
  return Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, "utf8"), 10) / 1000;
}

/** The CPU time of the postmaster and of every child that it has had, but for one. */
function familyMicros(postmaster: number, except: number, tries = 5): number {
  const children = (): string => readFileSync(`/proc/${postmaster}/task/${postmaster}/children`, "utf8");
  try {
    const listed = children();
    const living = [postmaster, ...(listed.match(/\d+/g) ?? []).map(Number)].filter((pid) => pid !== except);
    const micros = living.reduce((sum, pid) => sum + ownMicros(pid), 0);
    const [user, system] = readFileSync(`/proc/${postmaster}/stat`, "utf8").split(" ").slice(15, 17);
    if (children() !== listed) throw new Error("PostgreSQL's processes changed while their CPU time was read.");
    return micros + (Number(user) + Number(system)) * MICROS_PER_TICK;
  } catch (error) {
    if (tries === 1) throw error;
    return familyMicros(postmaster, except, tries - 1);
  }
}

/** What a PostgreSQL server has done so far, apart from answering this. */
export class ServerMeter {
  readonly #postgres: Postgres;
  readonly #client: pg.Client;

  static async open(postgres: Postgres): Promise<ServerMeter> {
    const meter = new ServerMeter(postgres);
    await meter.#client.connect();
    return meter;
  }

  private constructor(postgres: Postgres) {
    this.#postgres = postgres;
    this.#client = new pg.Client(postgres.url);
  }

  async read(): Promise<ServerTotals> {
    const { pid, ...totals } = (await this.#client.query(TOTALS)).rows[0];
    return { ...totals, databaseMicros: familyMicros(this.#postgres.pid(), pid) };
  }

  close(): Promise<void> {
    return this.#client.end();
  }
}
