import type { TestProject } from "vitest/node";
import { postgresFolder, startPostgres } from "./postgres-server.js";

/** One server for the whole run, in which each test makes a database. */
export default async function setup({ provide }: TestProject) {
  if (!postgresFolder()) {
    return () => console.warn("PostgreSQL is not installed, so the tests that need it were skipped.");
  }
  const postgres = await startPostgres({ fsync: "off", full_page_writes: "off", max_connections: 200 });
  provide("postgresUrl", postgres.url);
  return postgres.stop;
}
