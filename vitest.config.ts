import { configDefaults, defineConfig } from "vitest/config";
import { postgresFolder } from "./packages/testkit/src/postgres-server.js";

const { POSTERN_TEST_ALL, POSTERN_TEST_POSTGRES } = process.env;

// Tests stay on loopback, and Node 20 would parse these certificates at the start of every process.
// biome-ignore lint/suspicious/noUndeclaredEnvVars: no cached task reads it.
delete process.env.NODE_EXTRA_CA_CERTS;

/** These kill processes, copy databases or run several gateways. They are left out unless POSTERN_TEST_ALL is set. */
const SLOW = [
  "apps/bench/test/*-drill.test.ts",
  "apps/cli/test/commands/{database-copy,home-commands}.test.ts",
  "apps/cli/test/serving/{replicas,sandbox}.test.ts",
  "apps/server/test/replicas/**",
];

const shared = {
  exclude: [...configDefaults.exclude, ...(POSTERN_TEST_ALL ? [] : SLOW)],
  // Generous, because tests start real processes; none of them asserts on speed.
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 15_000, interval: 20 } },
  unstubEnvs: true,
  // Gateways share no state, so test files can share a worker, and the cost of loading the packages.
  isolate: false,
  // Built packages are loaded by Node itself, as users load them.
  server: { deps: { external: [/\/dist\//] } },
};

const SERVER_TESTS = POSTERN_TEST_POSTGRES === "all" ? "*" : "{agent-sessions,key-rotation}";

/** Runs tests again with PostgreSQL in place of SQLite. Those that choose their own database are left out. */
const postgres = {
  ...shared,
  name: "postgres",
  include: [
    "packages/store/**/behaviour.test.ts",
    "packages/audit/**/queries.test.ts",
    `apps/server/test/**/${SERVER_TESTS}.test.ts`,
  ],
  exclude: ["**/node_modules/**", "apps/server/test/replicas/**", "**/{chat-replicas,damaged-database}.test.ts"],
  provide: { database: "postgres" },
};

export default defineConfig({
  test: {
    // Set here and not on each project, where it would override `--maxWorkers`.
    maxWorkers: 4,
    // A project that extended this would start a server of its own.
    globalSetup: "packages/testkit/src/postgres-setup.ts",
    projects: [
      { test: { ...shared, name: "cli", include: ["apps/cli/test/**/*.test.ts"] } },
      {
        test: {
          ...shared,
          name: "libraries",
          include: ["{packages/*,apps/server,apps/console,apps/bench}/{src,test}/**/*.test.ts"],
        },
      },
      ...(postgresFolder() ? [{ test: postgres }] : []),
    ],
  },
});
