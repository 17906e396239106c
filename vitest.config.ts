import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Generous, because tests start real processes; none of them asserts on speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 20 } },
    globalSetup: "apps/server/test/support/postgres-setup.ts",
    maxWorkers: 3,
    unstubEnvs: true,
    // Built packages are loaded by Node itself, as users load them.
    server: { deps: { external: [/\/dist\//] } },
    projects: [
      { extends: true, test: { name: "cli", include: ["apps/cli/test/**/*.test.ts"] } },
      // Gateways share no state, so these files can share a worker, and the cost of loading one.
      {
        extends: true,
        test: {
          name: "libraries",
          include: ["{packages/*,apps/server,apps/bench}/{src,test}/**/*.test.ts"],
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: "postgres",
          include: ["apps/server/test/*.test.ts"],
          isolate: false,
          provide: { database: "postgres" },
        },
      },
    ],
  },
});
