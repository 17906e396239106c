import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@postern/core";
import { programPath } from "../harness/checkout.js";
import { type RunningPostern, startPostern } from "../harness/postern.js";
import { send } from "../harness/rpc.js";
import { type Answer, callTool, type Door, type Manner, worked } from "./client.js";

export const HEAP_MIB = 1024;
/** Buffers, and long strings made from them, are outside the heap. */
export const RESIDENT_MIB = 1536;

export function stdioUpstream(id: string, ...flags: string[]): string {
  const args = JSON.stringify([programPath("limits-upstream"), ...flags]);
  return `[tools.${id}]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${args}\nallow_home = true\n`;
}

export function insist(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new Error(fault);
}

export function expectServed(answer: Answer, leastBytes = 0): void {
  insist(worked(answer) && answer.bytes >= leastBytes, `not served: ${answer.status} ${answer.text.slice(-200)}`);
}

export function expectRefused(answer: Answer, limit: string): void {
  const named = !worked(answer) && answer.text.includes(`limits.${limit}`);
  insist(named, `not refused by name: ${answer.status} ${answer.text.slice(-200)}`);
}

/** A gateway under a memory cap, with a bystander who must be served while each case runs, and after it. */
export class Stage {
  failures = 0;
  readonly gateway: RunningPostern;
  #bystander = "";

  private constructor(gateway: RunningPostern) {
    this.gateway = gateway;
  }

  static async start(config: string): Promise<Stage> {
    const stage = new Stage(
      await startPostern({
        config: `[api.mcp_server]\nenabled = true\n${config}${stdioUpstream("aside")}`,
        keyFlags: ["--scopes", "admin"],
        nodeFlags: [`--max-old-space-size=${HEAP_MIB}`],
      }),
    );
    stage.#bystander = await stage.newKey("bystander");
    return stage;
  }

  async newKey(name: string): Promise<string> {
    const body = { name, scopes: ["tools:call"], tools: ["*"] };
    return JSON.parse(await send(`${this.gateway.url}/api/v1/keys`, this.gateway.key, { body })).key;
  }

  async get<Result>(path: string): Promise<Result> {
    return JSON.parse(await send(this.gateway.url + path, this.gateway.key, { method: "GET" }));
  }

  call(door: Door, tool: string, args?: string, manner?: Manner, key: string = this.gateway.key): Promise<Answer> {
    return callTool(this.gateway.url, key, door, tool, args, manner);
  }

  /** Ends at the latest when the calls run out of patience. */
  async untilHeldOrAnswered(upstream: string, calls: Promise<Answer>[]): Promise<void> {
    let waiting = calls.length;
    for (const call of calls) void Promise.allSettled([call]).then(() => waiting--);
    while (waiting > 0) {
      const { text } = await this.call("MCP", `mcp__${upstream}__held`, "{}", {}, this.#bystander);
      if (text.includes(`holding ${waiting}.`)) return;
      await sleep(50);
    }
  }

  served(limit: string, name: string, work: () => Promise<Answer>, leastBytes?: number): Promise<void> {
    return this.check(limit, name, "served", async () => expectServed(await work(), leastBytes));
  }

  refused(limit: string, name: string, work: () => Promise<Answer>): Promise<void> {
    return this.check(limit, name, "refused", async () => expectRefused(await work(), limit));
  }

  /** Runs one case, which throws if it fails, and prints its row. */
  async check(limit: string, name: string, outcome: string, work: () => Promise<void>): Promise<void> {
    const faults: string[] = [];
    const startedAt = performance.now();
    let took: number | undefined;
    let longestWait = 0;
    const standBy = async (): Promise<void> => {
      for (let last = false; !last; await sleep(10)) {
        last = took !== undefined;
        const askedAt = performance.now();
        expectServed(await this.call("MCP", "mcp__aside__take", "{}", {}, this.#bystander));
        longestWait = Math.max(longestWait, performance.now() - askedAt);
      }
    };
    await Promise.all([
      work()
        .catch((error) => faults.push(messageOf(error)))
        .finally(() => (took = performance.now() - startedAt)),
      standBy().catch((error) => faults.push(`the bystander: ${messageOf(error)}`)),
    ]);
    const peak = await this.#peakMib();
    if (peak > RESIDENT_MIB) faults.push(`over ${RESIDENT_MIB} MiB`);
    if (faults.length > 0) this.failures++;
    const figures = [Number(took), longestWait, peak].map((figure) => figure.toFixed(0));
    printRow(limit, name, figures, faults.length > 0 ? `FAILED: ${faults.join("; ")}` : outcome);
  }

  async #peakMib(): Promise<number> {
    const { pid, stderr, stop } = this.gateway;
    const status = await readFile(`/proc/${pid}/status`, "utf8").catch(() => "");
    const kib = /VmHWM:\s*(\d+)/.exec(status)?.[1];
    if (kib) return Number(kib) / 1024;
    await stop();
    throw new Error(`The gateway died.\n${stderr()}`);
  }
}

export function printRow(limit: string, name: string, figures: string[], outcome: string): void {
  console.log(
    `${limit.padEnd(22)}${name.padEnd(54)}${figures.map((figure) => figure.padStart(10)).join("")}  ${outcome}`,
  );
}
