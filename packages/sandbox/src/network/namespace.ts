import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket as DatagramSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { isPrivileged } from "../mechanisms/capabilities.js";
import type { CommandLine } from "../mechanisms/mechanism.js";
import { systemProgram } from "../paths.js";
import { bytesOf, type Diversion, LISTENER, setupRequests } from "./netlink.js";
import { WATCHER } from "./watcher-script.js";

/** The number of the system call `sendmsg`. */
const SENDMSG: Record<string, number> = { x64: 46, arm64: 211, riscv64: 211, loong64: 211, arm: 296, ia32: 370 };
const SETUP_MS = 10_000;

export interface NamespaceEvents {
  /** A diverted connection, whose local address and port are those that the process asked for. */
  connection(socket: Socket): void;
  /** A connection that the kernel has refused. */
  refused(address: string, port: number): void;
  /** Answers a DNS query. */
  query(message: Buffer): Buffer | undefined;
}

export interface Namespace {
  /** Runs a command in the namespace. */
  enter(command: CommandLine): CommandLine;
  /** Resolves when the last refusal has been reported. */
  close(): Promise<void>;
}

async function open(diversions: readonly Diversion[], events: NamespaceEvents, asUser: boolean): Promise<Namespace> {
  const sendmsg = SENDMSG[process.arch];
  if (!sendmsg) throw new Error(`${process.arch} processors are not supported`);
  const nsenter = systemProgram("nsenter");
  const addresses = [LISTENER[4], LISTENER[6]].map((address) => bytesOf(address).toString("hex"));
  const watcher = spawn(
    systemProgram("unshare"),
    [
      ...(asUser ? ["--user", "--map-current-user", "--keep-caps"] : []),
      ...["--net", "--", systemProgram("perl"), "-e", WATCHER, "--", `${sendmsg}`, `${LISTENER.port}`, ...addresses],
    ],
    { env: {}, cwd: "/", detached: true, stdio: ["pipe", "pipe", "pipe", "ipc"] },
  ) as ChildProcessWithoutNullStreams;
  const sockets: (Server | DatagramSocket)[] = [];
  let said = "";
  const ended = once(watcher, "close").then(
    () => undefined,
    (error: Error) => {
      said = error.message;
    },
  );
  const close = (): Promise<void> => {
    for (const socket of sockets.splice(0)) socket.close();
    watcher.stdin?.end();
    return ended;
  };
  const ready = new Promise<number>((resolve) =>
    watcher.on("message", (message, handle) => {
      // Its pid as /proc has it, which is what nsenter needs.
      if (typeof message === "number") return resolve(message);
      const options = { allowHalfOpen: true, pauseOnConnect: true, noDelay: true };
      const socket =
        message === "net.Native"
          ? createServer(options, events.connection).listen(handle)
          : serveDns(handle as never, events);
      sockets.push(socket);
      socket.on("error", () => {});
    }),
  );
  if (watcher.pid) {
    watcher.stderr.on("data", (chunk: Buffer) => (said += chunk));
    const requests = setupRequests(diversions).map(
      ({ protocol, bytes, needs = "" }) => `${protocol} ${bytes.toString("hex")} ${needs}\n`,
    );
    watcher.stdin.on("error", () => {}).write(`${requests.join("")}\n`);
    createInterface({ input: watcher.stdout }).on("line", (line) => {
      const [port = 0, ...parts] = line.split(" ").map(Number);
      events.refused(parts.length === 4 ? parts.join(".") : parts.map((part) => part.toString(16)).join(":"), port);
    });
  }
  const deadline = setTimeout(() => watcher.kill("SIGKILL"), SETUP_MS);
  const pid = await Promise.race([ready, ended]).finally(() => clearTimeout(deadline));
  if (!pid) {
    await close();
    throw new Error(said.trim().split("\n")[0] || "its watcher was ended");
  }
  const user = isPrivileged() ? [] : ["--user", "--preserve-credentials"];
  return { enter: (command) => [nsenter, `--target=${pid}`, ...user, "--net", "--", ...command], close };
}

function serveDns(socket: DatagramSocket, events: NamespaceEvents): DatagramSocket {
  return socket.on("message", (query, { port, address }) => {
    const answer = events.query(query);
    if (answer && port) socket.send(answer, port, address, () => {});
  });
}

/** Makes a network namespace with no way out but through `events`. */
export function openNamespace(diversions: readonly Diversion[], events: NamespaceEvents): Promise<Namespace> {
  const asUser = (): Promise<Namespace> => open(diversions, events, true);
  // In a container, root may be able to make a namespace but not to configure it.
  return isPrivileged() ? open(diversions, events, false).catch(asUser) : asUser();
}
