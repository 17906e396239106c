import { type Auditor, type Invocation, type Logger, onlyReads } from "@postern/core";
import { type SkillJournal, snapshotOf } from "@postern/skill-journal";
import type { Store, Write } from "@postern/store";
import type { Registry, Tool } from "@postern/tool-registry";
import { Channels } from "./channels.js";
import { type ChatInput, type ChatOutput, type ChatServices, chat } from "./conversations/chat.js";
import { Conversations } from "./conversations/conversations.js";
import { LiveTurns } from "./conversations/live-turns.js";
import { type TrialInput, type TrialOutput, trial } from "./conversations/trial.js";
import { TurnOutcomes } from "./conversations/turn-outcomes.js";
import { type TurnGuards, TurnQueue, type TurnQueueOptions } from "./conversations/turn-queue.js";
import { Kv } from "./kv.js";
import { Costs } from "./model/costs.js";
import { ModelCalls } from "./model/model-calls.js";
import { Roster } from "./roster.js";
import { Scheduler, type SchedulerOptions } from "./schedules/scheduler.js";
import { Schedules } from "./schedules/schedules.js";
import { AGENT_SCHEMA, type Tables } from "./tables.js";
import { checkProviders } from "./turn/provider-check.js";
import { personaOf, type Setup } from "./turn/setup.js";
import { skillReadTool } from "./turn/skill-read-tool.js";
import type { TurnServices } from "./turn/turn.js";

export interface AgentsOptions
  extends TurnGuards,
    Pick<SchedulerOptions, "isAbsent">,
    Pick<TurnQueueOptions, "onCleared">,
    Omit<TurnServices, "models" | "catalogueFor"> {
  store: Store;
  registry: Registry;
  skills: SkillJournal;
  audit: Auditor;
  logger: Logger;
  /** The tools that every agent has for its own KV and skills. */
  ownTools: readonly Tool[];
  writeWithAudit(write: Write): void;
}

export interface Agents extends TurnServices, ChatServices {
  kv: Kv;
  liveTurns: LiveTurns;
  costs: Costs;
  schedules: Schedules;
  scheduler: Scheduler;
  get: Roster["get"];
  chat(input: ChatInput, call: Invocation, timeoutMs: number): Promise<ChatOutput>;
  trial(input: TrialInput, call: Invocation, timeoutMs: number): Promise<TrialOutput>;
  checkProviders(agent: string, call: Invocation): ReturnType<typeof checkProviders>;
  /** An agent's current settings, persona and skills. */
  setupOf(agent: string): Promise<Setup>;
  /** Recovers the turns and runs that a crash interrupted, then starts firing schedules and delivering replies. */
  start(): Promise<void>;
  close(): Promise<void>;
}

/** Opens everything that agents need: conversations, KV, costs, channels and schedules. */
export async function openAgents(options: AgentsOptions): Promise<Agents> {
  const { store, registry, skills, limits, home, config, policy, checkOpen, isLive, permits } = options;
  const db = await store.tables<Tables>(AGENT_SCHEMA);
  const roster = new Roster(() => config().agents);
  const conversations = new Conversations(db, store);
  const outcomes = new TurnOutcomes(db, store);
  const costs = new Costs(db, store);
  const channels = new Channels({ ...options, db });
  const ownTools = [...options.ownTools, skillReadTool(skills, limits)];

  const turnServices: TurnServices = {
    models: new ModelCalls({ ...options, costs }),
    policy,
    groups: options.groups,
    limits,
    home,
    config,
    async catalogueFor(agent, principal) {
      const allowed =
        principal.acting?.tier === "restricted" ? (tool: Tool): boolean => onlyReads(tool.effects) : undefined;
      const granted = (await registry.everything.currentView(principal)).tools.filter(allowed ?? Boolean);
      return registry.forAgents({
        ownTools,
        resultLimit: limits.agent_result_size,
        readsOnly: allowed !== undefined,
        discovery: agent.discovery ?? (granted.length > agent.max_listed_tools ? "search" : "list"),
      });
    },
  };
  const setupOf = async (name: string): Promise<Setup> => {
    const agent = roster.get(name, {});
    const found = (await skills.list(name)).skills.map(snapshotOf);
    return { agent, persona: personaOf(agent, home), skills: found };
  };
  const turns = new TurnQueue({
    ...turnServices,
    store,
    conversations,
    outcomes,
    setupOf,
    checkOpen,
    isLive,
    permits,
    onCleared: options.onCleared,
  });
  const schedules = new Schedules({
    store,
    db,
    roster,
    channels,
    skills,
    onChange: () => scheduler.wake(),
    stopRuns: (name, how) => turns.jobs.stopRunsOf(name, how),
  });
  const scheduler: Scheduler = new Scheduler({ ...options, db, schedules, turns, channels });
  await schedules.table.reload();
  skills.onRename((agent, from, to) => schedules.followSkill(agent, from, to));

  const agents: Agents = {
    ...turnServices,
    chat: (...request) => chat(agents, ...request),
    async trial(input, ...request) {
      // A declared schedule keeps the old name of a skill that was renamed.
      const skill = input.isSchedule && input.skill ? await skills.currentName(input.agent, input.skill) : input.skill;
      return trial(agents, { ...input, skill }, ...request);
    },
    liveTurns: new LiveTurns({ peers: store.peers, jobs: turns.jobs, outcomes, conversations, policy, permits }),
    checkProviders: async (agent, call) => checkProviders(turnServices, await setupOf(agent), call),
    roster,
    turns,
    conversations,
    kv: new Kv(db, store.locks, limits),
    costs,
    channels,
    schedules,
    scheduler,
    get: (name, principal) => roster.get(name, principal),
    setupOf,
    async start() {
      const takeOver = async (): Promise<void> => {
        await turns.recover();
        await channels.resumePending();
        await scheduler.endInterrupted();
      };
      await channels.prune();
      await takeOver();
      scheduler.start();
      store.onReplicaLost(takeOver);
    },
    async close() {
      await Promise.all([scheduler.stop(), turns.close()]);
      await channels.close();
    },
  };
  return agents;
}
