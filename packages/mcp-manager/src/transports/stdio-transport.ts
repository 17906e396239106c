import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { type Limits, PosternError, settlesWithin } from "@postern/core";
import { LineReader } from "@postern/mcp-wire";
import type { ServerLog } from "../server-log.js";
import type { ChildLedger } from "./child-ledger.js";
import { endGroup } from "./process-group.js";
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

const LONGEST_STDERR_LINE = 16_384;
/** How long a server gets to leave by itself once its input is closed. */
const GRACE_MS = 300;

/** A server run as a child, in a process group of its own and without the gateway's environment. */
export class StdioTransport implements Transport {
  readonly streamsPerRequest = false;
  readonly continuous = true;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ledger: ChildLedger;
  #unsent = "";
  #closing: Promise<void> | undefined;

  constructor({ command, args, env, cwd, limits, log, ledger }: StdioOptions, events: TransportEvents) {
    // Node would blame a missing folder on the command.
    if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new PosternError("upstream_failed", `its cwd "${cwd}" is not a folder`);
    }
    const child = spawn(command, args, { cwd, env: { ...getDefaultEnvironment(), ...env }, detached: true });
    this.#child = child;
    this.#ledger = ledger;
    child.on("error", (error: NodeJS.ErrnoException) => {
      events.closed(
        `the command "${command}" ${error.code === "ENOENT" ? "was not found" : `can't be run (${error.code})`}`,
      );
    });
    if (!child.pid) return;
    ledger.add(child.pid);

    const stdout = new LineReader({
      maxBytes: () => limits.message_size,
      line: events.message,
      oversized: events.oversized,
    });
    const stderr = new LineReader({
      maxBytes: () => LONGEST_STDERR_LINE,
      line: (line) => log.add("stderr", line.toString()),
      oversized: () => log.add("stderr", "(a line too long to keep)"),
    });
    child.stdout.on("data", (chunk: Buffer) => stdout.feed(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.feed(chunk));
    // A write fails when the child has gone, and its exit says why.
    child.stdin.on("error", () => {});
    child.once("exit", async (status, signal) => {
      // Its last words may still be in the pipes, and a grandchild may hold those open.
      await settlesWithin(once(child, "close"), 200);
      stdout.flush();
      stderr.flush();
      events.closed(signal ? `it was ended by ${signal}` : `it exited with status ${status}`);
    });
  }

  send({ text }: Outbound): void {
    // One write for all that is sent in a turn of the event loop.
    if (this.#unsent === "") setImmediate(() => this.#flush());
    this.#unsent += `${text}\n`;
  }

  agreed(): void {
    this.#ledger.survey();
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  #flush(): void {
    if (this.#unsent !== "" && this.#child.stdin?.writable) this.#child.stdin.write(this.#unsent);
    this.#unsent = "";
  }

  async #end(): Promise<void> {
    const { pid, stdin, stdout, stderr } = this.#child;
    if (!pid) return;
    this.#flush();
    stdin.end();
    await endGroup(pid, GRACE_MS);
    this.#ledger.remove(pid);
    for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
  }
}
