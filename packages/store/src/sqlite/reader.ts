import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { PosternError } from "@postern/core";
import {
  type CompiledQuery,
  type DatabaseConnection,
  DummyDriver,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";

const WORKER_SOURCE = `
  const { parentPort, workerData } = require("node:worker_threads");
  const Database = require(workerData.driver);
  const database = new Database(workerData.file, { readonly: true });
  parentPort.on("message", (query) => {
    if (!query) return database.close(), parentPort.close();
    try {
      parentPort.postMessage({ rows: database.prepare(query.sql).all(query.parameters) });
    } catch (error) {
      parentPort.postMessage({ error: error.message });
    }
  });
`;

type Answer = { rows: unknown[]; error?: undefined } | { error: string };

/** Runs queries on a worker thread, which the first query starts. Results arrive in the order of the queries. */
class ThreadDriver extends DummyDriver implements DatabaseConnection {
  readonly #file: string;
  readonly #waiting: ((answer: Answer) => void)[] = [];
  #worker: Worker | undefined;

  constructor(file: string) {
    super();
    this.#file = file;
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    return this;
  }

  async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
    this.#worker ??= this.#start();
    this.#worker.ref();
    this.#worker.postMessage({ sql, parameters });
    const answer = await new Promise<Answer>((resolve) => this.#waiting.push(resolve));
    if (answer.error !== undefined)
      throw new PosternError("unavailable", `The database can't be read: ${answer.error}`, { cause: answer.error });
    return { rows: answer.rows as Row[] };
  }

  streamQuery(): never {
    throw new PosternError("internal", "The reader does not stream.");
  }

  override async destroy(): Promise<void> {
    const worker = this.#worker;
    worker?.ref();
    worker?.postMessage(undefined);
    if (worker) await new Promise((resolve) => worker.once("exit", resolve));
  }

  #start(): Worker {
    const workerData = { file: this.#file, driver: createRequire(import.meta.url).resolve("better-sqlite3") };
    const worker = new Worker(WORKER_SOURCE, { eval: true, execArgv: [], workerData });
    let failure = "its reader stopped";
    worker.on("message", (answer: Answer) => {
      this.#waiting.shift()?.(answer);
      if (this.#waiting.length === 0) worker.unref();
    });
    worker.on("error", ({ message }) => {
      failure = message;
    });
    worker.on("exit", () => {
      this.#worker = undefined;
      for (const waiter of this.#waiting.splice(0)) waiter({ error: failure });
    });
    return worker;
  }
}

export function openSqliteReader(file: string): Kysely<unknown> {
  return new Kysely({
    dialect: {
      createDriver: () => new ThreadDriver(file),
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
}
