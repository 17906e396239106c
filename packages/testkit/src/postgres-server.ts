import { type ChildProcess, execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./ports.js";

const LOOPBACK = "127.0.0.1";
const DEBIAN = "/usr/lib/postgresql";

export interface Postgres {
  /** Of the database "postgres", from which others are made. */
  url: string;
  /** The postmaster's. */
  pid(): number;
  /** Ends the server as a crash would, and keeps its data. */
  crash(): Promise<void>;
  start(): Promise<void>;
  /** Ends the server, and deletes its data. */
  stop(): Promise<void>;
}

/** The folder of PostgreSQL's programs: `$POSTERN_POSTGRES_BIN`, or on the path, or where Debian puts them. */
export function postgresFolder(): string | undefined {
  const { POSTERN_POSTGRES_BIN: given, PATH = "" } = process.env;
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const folders = given === undefined ? [...PATH.split(delimiter), ...debian] : [given];
  const initdb = folders.map((folder) => join(folder, "initdb")).find(existsSync);
  return initdb && dirname(realpathSync(initdb));
}

/** PostgreSQL refuses to run as root. */
function owner(): { uid: number; gid: number } | undefined {
  const idOf = (flag: string): number => Number(execFileSync("id", [flag, "nobody"]));
  return process.getuid?.() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
}

/** Starts a server on loopback, with its data in a temporary folder. `settings` are as in postgresql.conf. */
export async function startPostgres(settings: Record<string, string | number> = {}): Promise<Postgres> {
  const programs = postgresFolder();
  if (!programs) throw new Error("PostgreSQL is not installed. Install it, or set POSTERN_POSTGRES_BIN.");
  const cwd = mkdtempSync(join(tmpdir(), "postern-postgres-"));
  const user = owner();
  if (user) chownSync(cwd, user.uid, user.gid);
  const init = ["-D", "data", "-U", "postern", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"];
  await promisify(execFile)(join(programs, "initdb"), init, { cwd, ...user });

  const port = await freePort();
  const all = { listen_addresses: LOOPBACK, port, unix_socket_directories: "", ...settings };
  const args = ["-D", "data", ...Object.entries(all).flatMap(([name, value]) => ["-c", `${name}=${value}`])];
  let server: ChildProcess;
  const quit = (): void => void server.kill("SIGQUIT");
  const postgres: Postgres = {
    url: `postgres://postern@${LOOPBACK}:${port}/postgres`,
    pid: () => server.pid as number,
    start() {
      server = spawn(join(programs, "postgres"), args, { cwd, ...user, stdio: ["ignore", "ignore", "pipe"] });
      process.on("exit", quit);
      let log = "";
      return new Promise((resolve, reject) => {
        server.once("exit", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
        server.stderr?.on("data", (chunk) => {
          log = (log + chunk).slice(-4000);
          if (log.includes("ready to accept connections")) resolve();
        });
      });
    },
    async crash() {
      process.off("exit", quit);
      if (server.kill("SIGQUIT")) await once(server, "exit");
    },
    async stop() {
      await postgres.crash();
      rmSync(cwd, { recursive: true, force: true });
    },
  };
  await postgres.start();
  return postgres;
}

export async function queryPostgres<Row extends object>(url: string, text: string, values?: unknown[]): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query<Row>(text, values).finally(() => client.end())).rows;
}

/** Makes an empty database on the server at `url`, and gives its URL. */
export async function createDatabase(url: string): Promise<string> {
  const name = `postern_${randomBytes(6).toString("hex")}`;
  await queryPostgres(url, `create database ${name}`);
  return new URL(name, url).href;
}
