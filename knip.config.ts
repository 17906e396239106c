import { readdirSync, readFileSync } from "node:fs";
import type { KnipConfig } from "knip";

const dependenciesOf = (folder: string) =>
  Object.keys(JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).dependencies ?? {});

/** The command bundles the libraries, so its manifest lists what they load. The root's repeats the command's. */
const LOADED_BY_LIBRARIES = ["apps/server", ...readdirSync("packages").map((name) => `packages/${name}`)]
  .filter((folder) => folder !== "packages/testkit")
  .flatMap(dependenciesOf);

/** Tests and the manual's examples start these by their path. */
const REFERENCE_SERVERS = ["@modelcontextprotocol/server-everything", "@modelcontextprotocol/server-filesystem"];

export default {
  ignoreBinaries: ["helm", "openssl", "perl", "unshare"],
  workspaces: {
    ".": {
      entry: ["scripts/*.{mjs,ts}"],
      // The scripts run publint and turbo.
      ignoreDependencies: [...dependenciesOf("apps/cli"), "publint", "turbo"],
    },
    // Every package has the testkit at hand, whether or not its tests use it yet.
    "packages/*": { ignoreDependencies: ["@postern/testkit"] },
    // A thread loads the tokenizer by its path.
    "packages/tool-registry": { ignoreDependencies: ["@postern/testkit", "gpt-tokenizer"] },
    // The types of @ai-sdk/provider, which its own types import, need these but don't depend on them.
    "packages/agents": { ignoreDependencies: ["@postern/testkit", "@types/json-schema"] },
    // A released home is data, though it has a function in it.
    "apps/server": {
      ignore: ["test/home/released-*/**"],
      ignoreDependencies: [...REFERENCE_SERVERS, "mcp-server-filesystem"],
    },
    // The build copies the console's files, and bundles code mode's worker.
    "apps/cli": {
      ignoreDependencies: [...LOADED_BY_LIBRARIES, ...REFERENCE_SERVERS, "@postern/console", "@postern/code-mode"],
    },
    "apps/console": {},
    "apps/bench": { entry: ["src/*.ts", "src/programs/*.ts"] },
  },
} satisfies KnipConfig;
