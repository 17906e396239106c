import { finished } from "node:stream/promises";
import { messageOf, settlesWithin } from "@postern/core";
import { LineReader } from "@postern/mcp-wire";
import type { ServerLog } from "../client/server-log.js";
import type { LaunchedProcess } from "../launchers/launcher.js";
import type { OrphanTracker } from "../launchers/orphan-tracker.js";
import type { Limits } from "../limits.js";
import { readPaced } from "./paced-lines.js";
import { StdinQueue } from "./stdin-queue.js";
import type { Outbound, Transport, TransportEvents } from "./transport.js";

export interface StdioOptions {
  launch(): Promise<LaunchedProcess>;
  limits: Limits;
  log: ServerLog;
  orphans: OrphanTracker | undefined;
}

const MAX_STDERR_LINE = 16_384;
/** Far above any number of calls in flight. Only a server that sends requests and never reads replies reaches it. */
const MAX_UNREAD_MESSAGES = 100_000;

/** MCP's stdio transport: one JSON-RPC message a line, over the pipes of a process that a launcher starts. */
export class StdioTransport implements Transport {
  readonly streamsPerRequest = false;
  readonly hasBackChannel = true;
  readonly isProcess = true;
  readonly keepsState = true;
  readonly #options: StdioOptions;
  readonly #events: TransportEvents;
  readonly #input = new StdinQueue();
  /** Resolves with undefined if the launch failed. */
  readonly #child: Promise<LaunchedProcess | undefined>;
  #closing: Promise<void> | undefined;

  constructor(options: StdioOptions, events: TransportEvents) {
    this.#options = options;
    this.#events = events;
    this.#child = options
      .launch()
      .then((child) => this.#attach(child))
      .catch((error: unknown) => void events.closed(messageOf(error)));
  }

  send(message: Outbound): void {
    this.#input.push(message);
    if (this.#input.length > MAX_UNREAD_MESSAGES) this.#events.closed("it stopped reading its input");
  }

  withdraw(id: number): boolean {
    return this.#input.withdraw(id);
  }

  onNegotiated(): void {
    // Deferred, so that the server works on the first request meanwhile.
    setImmediate(() => this.#options.orphans?.scan());
  }

  /** Waits `limits.shutdown_timeout` at most for the launch. A process that starts later is ended when it does. */
  async close(): Promise<void> {
    this.#closing ??= this.#end();
    if (await settlesWithin(this.#child, this.#options.limits.shutdown_timeout)) await this.#closing;
  }

  #attach(child: LaunchedProcess): LaunchedProcess {
    const { limits, log, orphans } = this.#options;
    const events = this.#events;
    if (child.pid) orphans?.add(child.pid);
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
    this.#input.attach(child.stdin);
    const drained = Promise.allSettled([finished(child.stdout), finished(child.stderr)]);
    void child.exited.then(async ({ status, signal }) => {
      // Its last output may still be in the pipes, but a grandchild may hold those open for ever.
      for (let read = -1, rounds = 0; read < stdout.lines + stderr.lines && rounds < 10; rounds++) {
        read = stdout.lines + stderr.lines;
        if (await settlesWithin(drained, 200)) break;
      }
      stdout.flush();
      stderr.flush();
      events.closed(signal ? `it was ended by ${signal}` : `it exited with status ${status}`);
    });
    return child;
  }

  async #end(): Promise<void> {
    const child = await this.#child;
    if (!child) return;
    this.#input.end();
    try {
      await child.end();
      if (child.pid) this.#options.orphans?.remove(child.pid);
    } catch (error) {
      this.#options.log.add("gateway", `Its launcher could not end it: ${messageOf(error)}`);
    }
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
  }
}
