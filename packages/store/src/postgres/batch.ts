import type pg from "pg";
import type { Write } from "../store.js";
import { connectTo, failureOf } from "./connections.js";
import { escaped } from "./text.js";

/** PostgreSQL's code for a deadlock. The transaction that gets it was rolled back whole, and so can be tried again. */
const DEADLOCK = "40P01";

/** For each connection, the names of the statements that it has prepared. */
const prepared = new WeakMap<pg.Connection, Map<string, string>>();

const asText = (value: unknown): unknown => (typeof value === "number" ? String(value) : escaped(value));

/** Statements that go in one round trip. With no Sync between them, PostgreSQL commits all or none. */
class Batch implements pg.Submittable {
  /** pg wraps this callback to clear its query timeout. */
  callback: (error: Error | undefined, returned?: number[]) => void;
  readonly #writes: readonly Write[];
  readonly #returned: number[] = [];

  constructor(writes: readonly Write[], callback: Batch["callback"]) {
    this.#writes = writes;
    this.callback = callback;
  }

  submit(connection: pg.Connection): void {
    const names = prepared.get(connection) ?? new Map<string, string>();
    prepared.set(connection, names);
    connection.stream.cork();
    for (const { sql, parameters } of this.#writes) {
      if (!names.has(sql)) {
        const name = `write_${names.size}`;
        names.set(sql, name);
        connection.parse({ name, text: sql, types: [] }, true);
      }
      connection.bind({ statement: names.get(sql), values: parameters as string[], valueMapper: asText }, true);
      connection.execute(null, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  handleDataRow({ fields: [first] }: { fields: (string | null)[] }): void {
    // A SQL function that returns void yields an empty string.
    if (first) this.#returned.push(Number(first));
  }

  handleCommandComplete(): void {}

  handleError(error: Error): void {
    this.callback(error);
  }

  handleReadyForQuery(): void {
    this.callback(undefined, this.#returned);
  }
}

export async function commitBatch(pool: pg.Pool, writes: readonly Write[], tries = 3): Promise<number[]> {
  const client = await connectTo(pool);
  try {
    const returned = await new Promise<number[]>((resolve, reject) =>
      client.query(new Batch(writes, (error, numbers = []) => (error ? reject(error) : resolve(numbers)))),
    );
    client.release();
    return returned;
  } catch (cause) {
    // Discard the connection: after an error, we can't tell which statements it has prepared.
    client.release(true);
    if ((cause as pg.DatabaseError).code === DEADLOCK && tries > 1) return commitBatch(pool, writes, tries - 1);
    throw failureOf(cause);
  }
}
