import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { freePort } from "@postern/testkit/ports";
import { onTestFinished } from "vitest";
import { BINARY } from "./cli.js";

export { blocksOf, programsOf } from "../../../../scripts/examples.mjs";

/** Each port that follows a loopback address is replaced by a free one, wherever its number appears. */
async function withFreePorts(script) {
  const ports = new Set(script.match(/(?<=(?:127\.0\.0\.1|localhost):)\d{4,5}\b/g));
  const free = new Map();
  for (const port of ports) free.set(port, await freePort());
  return script.replace(/\b\d{4,5}\b/g, (number) => free.get(number) ?? number);
}

/**
 * Runs blocks in one bash that stops at the first failure, in an empty folder that is also $HOME, with `postern` on
 * its path. What they leave running is ended. Gives `{ status, output, folder }`; `output` includes stderr.
 */
export async function runBlocks(blocks) {
  const root = tempFolder();
  const folder = join(root, "work");
  mkdirSync(folder);
  symlinkSync(BINARY, join(root, "postern"));
  const script = await withFreePorts(["exec 2>&1", ...blocks].join("\n"));
  const shell = spawn("bash", ["-euo", "pipefail", "-c", script], {
    cwd: folder,
    env: { PATH: [root, dirname(process.execPath), process.env.PATH].join(":"), HOME: folder },
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const endGroup = () => {
    try {
      process.kill(-shell.pid, "SIGKILL");
    } catch {
      // Nothing of it is left.
    }
  };
  onTestFinished(endGroup);
  shell.on("exit", endGroup);
  let output = "";
  shell.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
  });
  const [status] = await once(shell, "close");
  return { status, output, folder };
}
