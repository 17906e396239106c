// Installs and builds the workspace on a machine that has only Node and npm. All its output goes to stderr.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// `prepare` is for installs from a git URL. pnpm's install, which is a step below, and `npx postern` run it too.
const { npm_command, npm_config_user_agent = "", POSTERN_BUILDING } = process.env;
const isIncidental = POSTERN_BUILDING || npm_command === "exec" || npm_config_user_agent.startsWith("pnpm/");
if (process.argv.includes("--prepare") && isIncidental) process.exit();

const root = join(import.meta.dirname, "..");
const { packageManager } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const env = { ...process.env, POSTERN_BUILDING: "1", TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1" };

// SQLite's addon is compiled where no prebuilt one can be fetched, and must match the Node that is running.
const nodePrefix = join(process.execPath, "..", "..");
if (existsSync(join(nodePrefix, "include", "node", "node.h"))) env.npm_config_nodedir = nodePrefix;

function pnpm(...args) {
  const command = ["--yes", "--prefer-offline", packageManager, ...args];
  const { status } = spawnSync("npx", command, { cwd: root, env, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

pnpm("install", "--frozen-lockfile");

const stamp = join(root, "node_modules", ".cache", "node-abi");
if (existsSync(stamp) && readFileSync(stamp, "utf8") !== process.versions.modules) {
  pnpm("--recursive", "rebuild", "better-sqlite3");
}
mkdirSync(join(stamp, ".."), { recursive: true });
writeFileSync(stamp, process.versions.modules);

const filters = process.argv.filter((argument) => argument.startsWith("--filter="));
pnpm("exec", "turbo", "run", "build", "--output-logs=errors-only", ...filters);
