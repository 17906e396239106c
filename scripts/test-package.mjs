// A package's `npm test`: builds it with its dependencies, and runs only its tests. Arguments are passed to Vitest.
import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";

const root = join(import.meta.dirname, "..");
const folder = relative(root, process.cwd());

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

// An app's tests use the other apps too, and those that drive the console in a browser are among the CLI's.
node("scripts/build.mjs", ...(folder.startsWith("packages/") ? [`--filter={./${folder}}...`] : []));
const tests = [`${folder}/`, ...(folder === "apps/console" ? ["apps/cli/test/console/"] : [])];
node("node_modules/vitest/vitest.mjs", "run", ...tests, ...process.argv.slice(2));
