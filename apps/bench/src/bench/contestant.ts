import { McpClient, untilToolsAreListed } from "./client.js";
import type { Era } from "./eras.js";
import { smallCalls } from "./exchanges.js";
import { type Outcome, type Result, type Round, summarise } from "./figures.js";
import { READING_TOOL } from "./fixture-tools.js";
import { applyLoad, type Bounds, type Load } from "./load.js";
import type { Pace } from "./options.js";
import type { Scenario } from "./scenarios.js";
import type { Gateway, Launch, Target } from "./targets.js";
import { readUsage } from "./usage.js";

const CALLERS_WHEN_SPAWNING = 2;
const SMALL_CALLERS = 32;

interface Lane extends Load {
  rounds: Round[];
}

/** One target's part in one stage and era. After its first failure it sits out, and all its figures are withheld. */
export class Contestant {
  readonly #target: Target;
  readonly #era: Era;
  readonly #scenarios: Scenario[];
  readonly #lanes = new Map<Scenario, Lane>();
  #running: { gateway: Gateway; clients: McpClient[] } | undefined;
  #earlierAuditEvents = 0;
  #withdrawal: Outcome | undefined;

  constructor(target: Target, era: Era, scenarios: Scenario[]) {
    this.#target = target;
    this.#era = era;
    this.#scenarios = scenarios;
  }

  get #spawns(): boolean {
    return this.#target.spawnsPerRequest?.includes(this.#era) ?? false;
  }

  get scenarios(): readonly Scenario[] {
    return this.#scenarios;
  }

  start(launch: Launch): Promise<void> {
    return this.#attempt(async () => {
      const gateway = await this.#target.start({
        ...launch,
        profileFlags: launch.profileFlags.map((flag) => flag.replace("TARGET", this.#target.id)),
      });
      const client = new McpClient(gateway.origin, this.#era, gateway.key);
      const person = new McpClient(gateway.origin, this.#era, gateway.token);
      this.#running = { gateway, clients: [client, person] };
      if (!(await client.open()) || (this.#scenarios.some(({ withToken }) => withToken) && !(await person.open()))) {
        this.#withdrawal = { status: "unsupported" };
        return;
      }
      await untilToolsAreListed(client);
      this.#earlierAuditEvents = (await gateway.countAuditEvents?.()) ?? 0;
      for (const scenario of this.#scenarios) {
        const callers = this.#spawns ? Math.min(scenario.callers, CALLERS_WHEN_SPAWNING) : scenario.callers;
        this.#lanes.set(scenario, {
          client: scenario.withToken ? person : client,
          callers,
          nextExchange: scenario.script(gateway.toolPrefix, this.#target.scrubs),
          rounds: [],
        });
      }
    });
  }

  /**
   * Each scenario gets its share of the time. Large calls follow small ones, being too few to get the code that they
   * share compiled. V8 compiles by the count of calls, so a slow target gets more time for its small ones.
   */
  async warmUp({ warmUpMs: ms, warmUpCalls }: Pace): Promise<void> {
    // Starting a process costs the same however warm the JIT is.
    const calls = this.#spawns ? CALLERS_WHEN_SPAWNING : Number.POSITIVE_INFINITY;
    const large = this.#scenarios.find((scenario) => scenario.large);
    if (large) {
      await this.#inLane(large, async ({ client }, { toolPrefix }) => {
        const nextExchange = smallCalls(READING_TOOL)(toolPrefix);
        await applyLoad({ client, callers: Math.min(calls, SMALL_CALLERS), nextExchange }, { calls, ms: ms / 2 });
      });
    }
    let made = 0;
    for (const scenario of this.#scenarios) {
      await this.#inLane(scenario, async (lane) => {
        made += (await applyLoad(lane, { calls, ms: ms / this.#scenarios.length })).length;
      });
    }
    const crowded = this.#scenarios.find(({ callers }) => callers >= SMALL_CALLERS);
    if (crowded && !large && !this.#spawns)
      await this.#inLane(
        crowded,
        async (lane) => void (await applyLoad(lane, { calls: warmUpCalls - made, ms: 2 * ms })),
      );
  }

  measureRound(scenario: Scenario, bounds: Bounds): Promise<void> {
    return this.#inLane(scenario, async (lane, { server }) => {
      // Reopens, off the clock, the connections that closed during the others' turns.
      await applyLoad(lane, { calls: lane.callers, ms: bounds.ms });
      const before = await readUsage(server);
      const started = performance.now();
      const latencies = await applyLoad(lane, bounds);
      const elapsedMs = performance.now() - started;
      const { cpuMicros, rssBytes } = await readUsage(server);
      lane.rounds.push({ latencies, elapsedMs, cpuMicros: cpuMicros - before.cpuMicros, rssBytes });
    });
  }

  checkAudit(): Promise<void> {
    return this.#attempt(async () => {
      const { gateway, clients = [] } = this.#running ?? {};
      const calls = clients.reduce((sum, { toolCalls }) => sum + toolCalls, 0);
      if (!gateway?.countAuditEvents || calls === 0) return;
      const events = (await gateway.countAuditEvents()) - this.#earlierAuditEvents;
      if (events < calls) throw new Error(`${calls} calls left only ${events} audit events`);
    });
  }

  async stop(): Promise<void> {
    for (const client of this.#running?.clients ?? []) await client.close();
    await this.#running?.gateway.server.stop();
  }

  results(): Result[] {
    return this.#scenarios.map((scenario) => {
      const { callers = 0, rounds = [] } = this.#lanes.get(scenario) ?? {};
      const outcome: Outcome = this.#withdrawal ?? { status: "measured", callers, ...summarise(rounds) };
      return { scenario: scenario.id, era: this.#era, target: this.#target.id, ...outcome };
    });
  }

  #inLane(scenario: Scenario, work: (lane: Lane, gateway: Gateway) => Promise<void>): Promise<void> {
    return this.#attempt(async () => {
      const lane = this.#lanes.get(scenario);
      if (lane && this.#running) await work(lane, this.#running.gateway);
    });
  }

  async #attempt(work: () => Promise<void>): Promise<void> {
    if (this.#withdrawal) return;
    try {
      await work();
    } catch (error) {
      const reason = error instanceof Error ? error.message : String(error);
      this.#withdrawal = { status: "failed", reason };
      console.error(`${this.#target.title} failed: ${reason}\n${this.#running?.gateway.server.stderr() ?? ""}`);
    }
  }
}
