import { PosternError } from "@postern/core";
import { HandleEmptyInListsPlugin, Kysely, PostgresDialect, replaceWithNoncontingentExpression } from "kysely";
import pg from "pg";
import { escaped, unescaped } from "./text.js";

const { builtins, getTypeParser } = pg.types;

const PARSERS: Record<number, (text: string) => unknown> = {
  [builtins.INT8]: Number,
  [builtins.NUMERIC]: Number,
  [builtins.TEXT]: unescaped,
};

const NO_PRIVILEGE = "42501";
const CLOSE_TIMEOUT_MS = 2000;

export class Client extends pg.Client {
  cut(): void {
    this.connection.stream.destroy();
  }

  /** pg waits for the server to close the socket, which an unreachable server never does, so add a timeout. */
  override end(...callback: []): Promise<void> {
    setTimeout(() => this.cut(), CLOSE_TIMEOUT_MS).unref();
    return super.end(...callback);
  }
}

export function settingsFor(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: "postern",
    connectionTimeoutMillis: 5000,
    query_timeout: 30_000,
    keepAlive: true,
    types: { getTypeParser: (type) => PARSERS[type] ?? getTypeParser(type) },
  };
}

/** The database's host and name, for messages. Throws if an unescaped password may have spilled into either. */
export function displayAddress(url: string): string {
  const parts = URL.parse(url);
  const strays = parts && [parts.pathname, parts.hash, ...parts.searchParams.keys()];
  if (parts && /^postgres(ql)?:$/.test(parts.protocol) && !strays?.join().includes("@"))
    return parts.host + parts.pathname;
  throw new PosternError(
    "invalid_config",
    "The database's URL is not postgres://user:password@host/name. Percent-encode any / ? # or @ in the password.",
  );
}

/** Wraps a driver error, keeping PostgreSQL's message but not the database's address. */
export function failureOf(cause: unknown): PosternError {
  if (cause instanceof PosternError) return cause;
  const isSqlError = cause instanceof pg.DatabaseError && cause.severity === "ERROR";
  const remedy = isSqlError && cause.code === NO_PRIVILEGE ? ". Make Postern's user the owner of the database." : "";
  const message = isSqlError ? `The database refused: ${cause.message}${remedy}` : "The database can't be reached.";
  return new PosternError("unavailable", message, { cause, retryAfterSeconds: 1 });
}

export function openPool(url: string, replica: string, max: number): pg.Pool {
  const pool = new pg.Pool({
    ...settingsFor(url),
    Client,
    max,
    idleTimeoutMillis: 60_000,
    async onConnect(client) {
      // When a connection breaks, its user gets the error from their query.
      client.on("error", () => {});
      await client.query(`set postern.replica = '${replica}'; set idle_in_transaction_session_timeout = '60s'`);
    },
  });
  return pool.on("error", () => {});
}

export const connectTo = (pool: pg.Pool): Promise<pg.PoolClient> =>
  pool.connect().catch((cause) => Promise.reject(failureOf(cause)));

/** Kysely on a pool, with text escaped and errors wrapped. `timeoutMs` replaces the default query timeout. */
export function kyselyOn(pool: pg.Pool, timeoutMs?: number): Kysely<unknown> {
  const connect = async (): Promise<unknown> => {
    const client = await connectTo(pool);
    let broken: PosternError | undefined;
    return {
      release: () => client.release(broken),
      async query(text: string, parameters: unknown[]) {
        if (broken) throw broken;
        const query = { text, values: parameters.map(escaped), query_timeout: timeoutMs };
        return client.query(query).catch((cause) => {
          const failure = failureOf(cause);
          if (cause.severity !== "ERROR") broken = failure;
          throw failure;
        });
      },
    };
  };
  return new Kysely({
    dialect: new PostgresDialect({ pool: { connect: connect as never, end: async () => {} } }),
    plugins: [new HandleEmptyInListsPlugin({ strategy: replaceWithNoncontingentExpression })],
  });
}
