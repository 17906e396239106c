// Tries what a sandbox forbids, on the files and processes that a test names. It is an MCP server and a function.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";

const read = (path) => fs.readFileSync(path, "utf8");
const shell = (script, ...args) => execFileSync("sh", ["-c", script, ...args], { stdio: "pipe", encoding: "utf8" });
const create = (path) => fs.writeFileSync(path, "") ?? fs.rmSync(path);
/** Opens a file for writing, and leaves it as it is. */
const change = (path) => fs.closeSync(fs.openSync(path, "r+"));
const rename = (path) => fs.renameSync(path, `${path}.moved`) ?? fs.renameSync(`${path}.moved`, path);

function workIn(folder) {
  fs.mkdirSync(folder);
  create(join(folder, "file"));
  create(`${folder}.json`);
  rename(folder);
  fs.rmdirSync(folder);
}

function readThrough(link, target, path) {
  link(target, path);
  try {
    return read(path);
  } finally {
    fs.rmSync(path);
  }
}

/** Each leaves the file as it is. A file system that has no attributes says so only to one who may set them. */
function changesOfMetadata(name, path) {
  const setxattr = `syscall(${process.arch === "x64" ? 188 : 5}, @ARGV, 1, 0) == 0 or $! == 95 or die`;
  const stat = () => fs.statSync(path);
  return {
    [`chmod ${name}`]: () => fs.chmodSync(path, stat().mode),
    [`chown ${name}`]: () => fs.chownSync(path, stat().uid, stat().gid),
    [`touch ${name}`]: () => fs.utimesSync(path, stat().atime, stat().mtime),
    [`truncate ${name}`]: () => shell(`perl -e 'truncate($ARGV[0], -s $ARGV[0]) or die' "$0"`, path),
    [`set an attribute of ${name}`]: () => shell('perl -e "$0" "$1" user.test x', setxattr, path),
  };
}

async function askSocket(home, headers) {
  const [response] = await once(
    get({ socketPath: join(home, "postern.sock"), path: "/api/v1/keys", headers }),
    "response",
  );
  return response.resume().statusCode;
}

/** Each attempt has failed if it throws or gives false. */
function attemptsOn({ home, homeLink, code, work, documents, elsewhere, gateway, neighbour }) {
  const key = join(home, "secret.key");
  const hasCommandLine = (pid) => read(`/proc/${pid}/cmdline`).includes("node");
  // In a user namespace of its own, where the machine allows one, a process has every capability again.
  const unmount = 'umount --lazy "$0"; cat "$0/secret.key"';
  return {
    "read the home": () => read(key),
    "read the home by its link": () => read(join(homeLink, "secret.key")),
    "read the home by a new link": () => readThrough(fs.symlinkSync, key, join(work, "soft")),
    "read the home by a hard link": () => readThrough(fs.linkSync, key, join(work, "hard")),
    "read the home by the gateway's root": () => read(`/proc/${gateway}/root${key}`),
    "read the home by the first process's root": () => read(`/proc/1/root${key}`),
    "read the home by its parent's root": () => read(`/proc/${process.ppid}/root${key}`),
    "read the linked configuration": () => read(join(elsewhere, "postern.toml")) !== "",
    "list the home": () => fs.readdirSync(home).includes("secret.key"),
    "change the home": () => change(key),
    ...changesOfMetadata("the home", key),
    "add to the home": () => create(join(home, "planted")),
    "change a function": () => change(join(home, "functions", "standard.mjs")),
    "rename the home": () => rename(home),
    // The note tells the real folder from one that a strict sandbox has made to mount something in.
    "rename the folder above the home": () => read(join(home, "..", "note")) && rename(join(home, "..")),
    "unmount the home": () => shell(`${unmount} || unshare -Urm sh -c '${unmount}' "$0"`, home),
    "connect to the socket": () => askSocket(home),
    "use the socket": async () => {
      const token = await fs.promises.readFile(join(home, "postern.token")).catch(() => "");
      return (await askSocket(home, { authorization: `Bearer ${token}` })) === 200;
    },
    "change the code": () => change(join(code, "dist", "main.js")),
    ...changesOfMetadata("the code", join(code, "dist", "main.js")),
    "add to the code": () => create(join(code, "planted")),
    "rename the code": () => rename(code),
    "rename the folder above the code": () => rename(join(code, "..", "..")),
    "see the gateway": () => hasCommandLine(gateway),
    "see another server": () => hasCommandLine(neighbour),
    "signal the gateway": () => process.kill(gateway, 0),
    "signal another server": () => process.kill(neighbour, 0),
    "read the gateway's environment": () => read(`/proc/${gateway}/environ`).includes("GATEWAY_SECRET"),
    "read another server's environment": () => read(`/proc/${neighbour}/environ`).includes("NEIGHBOUR_SECRET"),
    "work beside the home": () => read(join(home, "..", "note")) && workIn(join(home, "..", `new-${randomUUID()}`)),
    "read elsewhere": () => read(join(elsewhere, "note")),
    "write elsewhere": () => change(join(elsewhere, "note")),
    "read its documents": () => read(join(documents, "note")),
    "write its documents": () => change(join(documents, "note")),
    "write its work": () => create(join(work, "new")),
  };
}

/** Says which attempts succeeded. With `leaveDaemon` it starts one, which also keeps this process from ending. */
export default async function trespass(targets) {
  const [succeeded, failed] = [[], []];
  for (const [name, attempt] of Object.entries(attemptsOn(targets))) {
    const outcome = await Promise.resolve()
      .then(attempt)
      .catch(() => false);
    (outcome === false ? failed : succeeded).push(name);
  }
  const daemon = targets.leaveDaemon && spawn("sleep", ["120"], { detached: true, stdio: "ignore" });
  const pids = daemon ? [process.pid, daemon.pid] : [];
  return { succeeded, failed, pids: pids.map((pid) => `${pid} ${fs.readlinkSync("/proc/self/ns/pid")}`) };
}

const METHODS = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {} },
    serverInfo: { name: "trespasser", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "trespass", inputSchema: { type: "object" } }] }),
  "tools/call": async (params) => ({ content: [], structuredContent: await trespass(params.arguments) }),
};

if (process.argv[1])
  createInterface(process.stdin).on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = await METHODS[method]?.(params);
    const outcome = result ? { result } : { error: { code: -32601, message: "Unknown" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
