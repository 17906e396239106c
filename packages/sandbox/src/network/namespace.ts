import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket as DatagramSocket } from "node:dgram";
import { createServer, type Server, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { isPrivileged } from "../mechanisms/capabilities.js";
import type { CommandLine } from "../mechanisms/mechanism.js";
import { systemProgram } from "../paths.js";
import { bytesOf, type Diversion, LISTENER, setupRequests } from "./netlink.js";

/** The number of the system call `sendmsg`. */
const SENDMSG: Record<string, number> = { x64: 46, arm64: 211, riscv64: 211, loong64: 211, arm: 296, ia32: 370 };
const SETUP_MS = 10_000;

/**
 * The watcher, in Perl because Node can't open these sockets. It sends the netlink requests that it reads, and passes
 * the listening sockets over Node's IPC channel. Then, until its input closes, it reports each connection that the
 * kernel refuses, which is a TCP segment with RST and ACK and the sequence number 0: at most about 1,000 a second.
 */
const WATCHER = String.raw`
my ($sendmsg, $port, $v4, $v6) = (0 + shift, shift, map { pack "H*", $_ } @ARGV);
$| = 1;
while (<STDIN> =~ /^(\d+) (\w+) (.*)/) {
  my ($netlink, $reply);
  socket($netlink, 16, 3, $1) && send($netlink, pack("H*", $2), 0) && sysread($netlink, $reply, 64)
    && !($! = -unpack("x16 l", $reply), 0 + $!)[1] or !$3 or die "$3: $!\n";
}
sub pass {
  my ($family, $type, $address, $as) = @_;
  my $socket;
  socket($socket, $family, $type, 0) && setsockopt($socket, 0, 19, 1) && bind($socket, $address) or return;
  my $line = qq({"cmd":"NODE_HANDLE","type":"$as","dgramType":"udp4","msg":"$as"}\n);
  my ($data, $rights) = (pack("P L!", $line, length $line), pack("L! i i i", length pack("L! i3"), 1, 1, fileno $socket));
  my $header = pack("P L! P L! P L! L!", undef, 0, $data, 1, $rights, length $rights, 0);
  syscall($sendmsg, 3, $header, 0) > 0;
}
pass(2, 1, pack("S n a12", 2, $port, $v4), "net.Native") && pass(2, 2, pack("S n a12", 2, 53, $v4), "dgram.Socket")
  or die "listening: $!\n";
pass(10, 1, pack("S n x4 a20", 10, $port, $v6), "net.Native");
my ($watched, @raw) = ("\1");
for ([2, 20], [10, 0]) {
  my ($family, $tcp) = @$_;
  my $filter = pack "(S C C L)*", 32,0,0,$tcp + 4, 21,0,3,0, 48,0,0,$tcp + 13, 21,0,1,20, 6,0,0,99, 6,0,0,0;
  socket(my $socket, $family, 3, 6) or $family == 10 ? next : die "watching: $!\n";
  setsockopt($socket, 1, 26, pack("S x![P] P", 6, $filter)) or die "watching: $!\n";
  vec($watched, fileno $socket, 1) = 1;
  push @raw, $socket;
}
open(my $channel, ">&=", 3);
syswrite($channel, readlink("/proc/self") . "\n");
while (select(my $ready = $watched, undef, undef, undef)) {
  for (@raw) {
    my $from = recv($_, my $segment, 99, 64) or next;
    print join(" ", unpack("n", substr $segment, -20), unpack(length $from > 16 ? "x8 n8" : "x4 C4", $from)), "\n";
  }
  last if vec($ready, 0, 1);
  select(undef, undef, undef, 0.001);
}`;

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
  const ended = new Promise<void>((resolve) =>
    watcher.on("close", resolve).on("error", (error) => {
      said = error.message;
      resolve();
    }),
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
