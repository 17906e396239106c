import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { PosternError, settlesWithin } from "@postern/core";
import { childEnvironment } from "@postern/core/network";
import { LineReader } from "@postern/mcp-wire";
import { programOf } from "../command-line.js";
import type { Limits } from "../limits.js";
import type { ServerLog } from "../server-log.js";
import type { ChildLedger } from "./child-ledger.js";
import { readPaced } from "./paced-lines.js";
import { endGroup } from "./process-group.js";
import { StdinQueue } from "./stdin-queue.js";
import type { Outbound, Transport, TransportEvents } from "./transport.js";

export interface StdioOptions {
  command: string;
  args: readonly string[];
  env: Record<string, string>;
  cwd: string | undefined;
  limits: Limits;
  log: ServerLog;
  ledger: ChildLedger;
}

const MAX_STDERR_LINE = 16_384;
/** How long a server gets to leave by itself once its input is closed. */
const GRACE_MS = 300;
/** Far more than calls in flight can come to. Only a server that asks and never reads the answers gets there. */
const MAX_UNREAD_MESSAGES = 100_000;

function spawnFailure(command: string, code: string | undefined): string {
  const program = programOf(command);
  const hint = program === command ? "" : '. Give the program alone as "command", and its arguments as "args"';
  return `the command "${program}" ${code === "ENOENT" ? `was not found${hint}` : `can't be run (${code})`}`;
}

/** A server run as a child, in a process group of its own and without the gateway's environment. */
export class StdioTransport implements Transport {
  readonly streamsPerRequest = false;
  readonly continuous = true;
  readonly isProcess = true;
  readonly keepsState = true;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ledger: ChildLedger;
  readonly #events: TransportEvents;
  readonly #input: StdinQueue;
  #closing: Promise<void> | undefined;

  constructor({ command, args, env, cwd, limits, log, ledger }: StdioOptions, events: TransportEvents) {
    // Node would blame a missing folder on the command.
    if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new PosternError("upstream_failed", `its cwd "${cwd}" is not a folder`);
    }
    const child = spawn(command, args, { cwd, env: childEnvironment(env), detached: true });
    this.#child = child;
    this.#ledger = ledger;
    this.#events = events;
    this.#input = new StdinQueue(child.stdin);
    child.on("error", ({ code }: NodeJS.ErrnoException) => events.closed(spawnFailure(command, code)));
    if (!child.pid) return;
    ledger.add(child.pid);

    const stdout = new LineReader({
      maxBytes: () => limits.message_size,
      line: events.message,
      oversized: events.oversized,
    });
    const stderr = new LineReader({
      maxBytes: () => MAX_STDERR_LINE,
      line: (line) => log.add("stderr", line.toString()),
      oversized: () => log.add("stderr", "(a line too long to keep)"),
    });
    readPaced(child.stdout, stdout);
    readPaced(child.stderr, stderr);
    // A write fails when the child has gone, and its exit says why.
    child.stdin.on("error", () => {});
    child.once("exit", async (status, signal) => {
      // Its last words may still be in the pipes, and a grandchild may hold those open.
      const closed = once(child, "close");
      for (let read = -1, rounds = 0; read < stdout.lines + stderr.lines && rounds < 10; rounds++) {
        read = stdout.lines + stderr.lines;
        if (await settlesWithin(closed, 200)) break;
      }
      stdout.flush();
      stderr.flush();
      events.closed(signal ? `it was ended by ${signal}` : `it exited with status ${status}`);
    });
  }

  send(message: Outbound): void {
    if (!this.#child.pid) return;
    this.#input.push(message);
    if (this.#input.length > MAX_UNREAD_MESSAGES) this.#events.closed("it stopped reading its input");
  }

  withdraw(id: number): boolean {
    return this.#input.withdraw(id);
  }

  agreed(): void {
    this.#ledger.survey();
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  async #end(): Promise<void> {
    const { pid, stdin, stdout, stderr } = this.#child;
    if (!pid) return;
    this.#input.end();
    await endGroup(pid, GRACE_MS);
    this.#ledger.remove(pid);
    for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
  }
}
