import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";

export const BINARY = fileURLToPath(new URL("../../bin/postern.js", import.meta.url));

function launch(home, args, { env, cwd, input } = {}) {
  const child = spawn(process.execPath, [BINARY, ...args], {
    cwd,
    env: { PATH: process.env.PATH, HOME: home, POSTERN_HOME: home, ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  child.stdin.end(input);
  const ended = once(child, "close").then(([status]) => ({ status, ...output }));
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(async () => void (await stop()));
  return { child, output, ended, stop };
}

/**
 * Runs the built binary to its end, with none of this process's environment but PATH. The last argument may be
 * `{ env, cwd, input }`. Gives `{ status, stdout, stderr }`, and `json` if `--json` printed any.
 */
export async function postern(home, ...args) {
  const options = typeof args.at(-1) === "object" ? args.pop() : {};
  const result = await launch(home, args, options).ended;
  return { ...result, json: args.includes("--json") && result.stdout ? JSON.parse(result.stdout) : undefined };
}

/**
 * `postern serve` on a free loopback port, stopped when the test ends. `output` grows as it prints, and
 * `stop(signal)` gives what `postern` would.
 */
export async function serve(home, options) {
  const server = launch(home, ["serve", "--listen", "127.0.0.1:0"], options);
  await Promise.race([once(server.child.stdout, "data"), server.ended]);
  const [, url] = /serving MCP at (\S+)\/mcp/.exec(server.output.stdout) ?? [];
  expect(url, server.output.stderr).toBeDefined();
  return { ...server, url, home };
}
