import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { onTestFinished } from "vitest";
import { BINARY } from "./cli.js";

export { blocksOf, programsOf } from "../../../../scripts/examples.mjs";

/** Each port that follows a loopback address is replaced by a free one, wherever its number appears. */
async function withFreePorts(script) {
  const ports = new Set(script.match(/(?<=(?:127\.0\.0\.1|localhost):)\d{4,5}\b/g));
  const servers = new Map([...ports].map((port) => [port, createServer().listen(0, "127.0.0.1")]));
  await Promise.all([...servers.values()].map((server) => once(server, "listening")));
  const changed = script.replace(/\b\d{4,5}\b/g, (number) => servers.get(number)?.address().port ?? number);
  await Promise.all([...servers.values()].map((server) => once(server.close(), "close")));
  return changed;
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
