import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join, relative } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { shellWord } from "@postern/core";
import { tempFolder } from "@postern/testkit/folders";
import { expect, onTestFinished } from "vitest";

const CHECKOUT = fileURLToPath(new URL("../../../..", import.meta.url));
const NODE_PREFIX = join(process.execPath, "../..");
export const NOBODY = { uid: 65534, gid: 65534 };

/** A copy of the built command, and a home that is reached by a link, in a temporary folder with a space in its path. */
export function scratchInstall() {
  const outer = realpathSync(tempFolder());
  const top = join(outer, "a b");
  const folder = (path) => {
    mkdirSync(join(top, path), { recursive: true });
    return join(top, path);
  };
  const [home, code] = [folder("state/home"), folder("programs/node_modules/postern")];
  for (const name of ["bin", "dist", "package.json"])
    cpSync(join(CHECKOUT, "apps/cli", name), join(code, name), { recursive: true });
  const homeLink = join(top, "home");
  symlinkSync(home, homeLink);
  return { outer, top, folder, home, homeLink, code };
}

/** Root's checkout and Node may be where nobody else can go, so they are mounted nearby, for that gateway alone. */
function asNobody({ outer, folder, code }) {
  const [checkout, prefix] = [folder("checkout"), folder("node")];
  symlinkSync(join(checkout, "apps/cli/node_modules"), join(code, "node_modules"));
  execFileSync("chown", ["-hR", `${NOBODY.uid}:${NOBODY.gid}`, outer]);
  // Some builds of Node read files at their original prefix, and stop if those are forbidden rather than absent.
  const above = NODE_PREFIX.split("/").map((_, at, names) => names.slice(0, at + 1).join("/") || "/");
  const closed = above.find((path) => !(statSync(path).mode & 0o001) && !outer.startsWith(path));
  const cover = closed ? `mount -t tmpfs -o mode=755 none ${shellWord(closed)} &&` : "";
  const script = `mount --rbind -o ro "$0" "$1" && mount --rbind -o ro "$2" "$3" && shift 3 && ${cover}
    exec setpriv --reuid ${NOBODY.uid} --regid ${NOBODY.gid} --clear-groups "$@"`;
  const node = join(prefix, relative(NODE_PREFIX, process.execPath));
  return ["unshare", "--mount", "sh", "-c", script, CHECKOUT, checkout, NODE_PREFIX, prefix, node];
}

function asCurrentUser({ code }) {
  symlinkSync(join(CHECKOUT, "apps/cli/node_modules"), join(code, "node_modules"));
  return [process.execPath];
}

/** Serves from a scratch install, as the current user or as `NOBODY`. `post` goes over the socket, with its token. */
export async function serveScratch(install, isNobody, env) {
  const { code, home, homeLink, folder } = install;
  const HOME = folder("user");
  const start = isNobody ? asNobody(install) : asCurrentUser(install);
  const [command, ...args] = [...start, join(code, "bin/postern.js"), "serve", "--listen", "127.0.0.1:0"];
  const child = spawn(command, args, {
    cwd: HOME,
    env: { PATH: process.env.PATH, HOME, POSTERN_HOME: homeLink, ...env },
  });
  const ended = once(child, "exit");
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  await Promise.race([once(child.stdout, "data"), ended]);
  expect(child.exitCode, log).toBeNull();

  const headers = { authorization: `Bearer ${readFileSync(join(home, "postern.token"))}` };
  async function post(path, body = {}) {
    const sent = request({ socketPath: join(home, "postern.sock"), method: "POST", path, headers });
    const [response] = await once(sent.end(JSON.stringify(body)), "response");
    const reply = await json(response);
    expect(response.statusCode, JSON.stringify(reply)).toBeLessThan(300);
    return reply;
  }
  async function configure(text) {
    writeFileSync(join(home, "postern.toml"), text);
    await post("/api/v1/reload");
  }
  return { child, node: start.at(-1), post, configure };
}
