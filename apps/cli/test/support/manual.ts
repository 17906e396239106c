import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { BINARY } from "./cli.js";

/** The fenced blocks of one language in a page, whose path is given from the repository's root. */
export function blocksOf(page, language = "sh") {
  const text = readFileSync(new URL(`../../../../${page}`, import.meta.url), "utf8");
  const blocks = [...text.matchAll(/^```(\w*)\r?\n(.*?)^```/gms)];
  return blocks.flatMap(([, its, body]) => (its === language ? [body] : []));
}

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
  const root = mkdtempSync(join(tmpdir(), "postern-manual-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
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
