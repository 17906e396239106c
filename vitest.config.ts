import { defineConfig } from "vitest/config";
import { postgresFolder } from "./apps/bench/src/harness/postgres.js";

const shared = {
  // Generous, because tests start real processes; none of them asserts on speed.
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 15_000, interval: 20 } },
  maxWorkers: 3,
  unstubEnvs: true,
  // Built packages are loaded by Node itself, as users load them.
  server: { deps: { external: [/\/dist\//] } },
};

const { POSTERN_TEST_POSTGRES } = process.env;
const SERVER_TESTS = POSTERN_TEST_POSTGRES === "all" ? "*" : "{agent-sessions,audit,backup,key-rotation}";

/** Runs tests again with PostgreSQL in place of SQLite. Those that choose their own database are left out. */
const postgres = {
  ...shared,
  name: "postgres",
  include: [
    "packages/store/test/behaviour.test.ts",
    "packages/audit/src/queries.test.ts",
    `apps/server/test/${SERVER_TESTS}.test.ts`,
  ],
  exclude: ["apps/server/test/replica*.test.ts"],
  isolate: false,
  provide: { database: "postgres" },
};

export default defineConfig({
  test: {
    maxWorkers: shared.maxWorkers,
    // A project that extended this would start a server of its own.
    globalSetup: "apps/server/test/support/postgres-setup.ts",
    projects: [
      { test: { ...shared, name: "cli", include: ["apps/cli/test/**/*.test.ts"] } },
      // Gateways share no state, so these files can share a worker, and the cost of loading one.
      {
        test: {
          ...shared,
          name: "libraries",
          include: ["{packages/*,apps/server,apps/bench}/{src,test}/**/*.test.ts"],
          isolate: false,
        },
      },
      ...(postgresFolder() ? [{ test: postgres }] : []),
    ],
  },
});
