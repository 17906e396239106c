import {
  AGENT_SCHEMA,
  agentLimits,
  agentsConfigFields,
  checkAgentsConfig,
  openAgents,
  ownTools,
  standingRulesOf,
} from "@postern/agents";
import { PublishedSkills } from "@postern/skill-journal";
import { defineModule } from "../module.js";
import { approvalsModule } from "./access/approvals.js";
import { keysModule } from "./access/keys.js";
import { principalsModule } from "./access/principals.js";
import { signInModule } from "./access/sign-in.js";
import { auditModule } from "./audit.js";
import { dispatcherModule } from "./dispatcher.js";
import { registryModule } from "./registry.js";
import { resultsModule } from "./results.js";
import { skillsModule } from "./skills.js";
import { storageModule } from "./storage.js";

/** Agents, and their skills as MCP prompts and resources. */
export const agentsModule = defineModule({
  needs: [
    storageModule,
    auditModule,
    keysModule,
    signInModule,
    principalsModule,
    dispatcherModule,
    approvalsModule,
    registryModule,
    resultsModule,
    skillsModule,
  ],
  config: agentsConfigFields,
  checkConfig: checkAgentsConfig,
  limits: agentLimits,
  schemas: [AGENT_SCHEMA],
  async open(context) {
    const { store, audit, approvals, registry, skills, home, config, limits, logger, events } = context;
    context.impliedRules.push(() => standingRulesOf(config()));
    const agentUsers = { isLive: context.isLive, permits: context.permits };
    const agents = await openAgents({
      store,
      registry,
      skills,
      audit,
      config,
      limits,
      logger,
      home: home.root,
      policy: approvals.policy,
      ownTools: ownTools(context.operations, context.dispatch),
      writeWithAudit: (write) => audit.attachWrite(write),
      onCleared: (id) => context.results.forgetConversation(id),
      checkOpen: () => approvals.stop.check(),
      ...agentUsers,
      isAbsent: context.isAbsent,
      groups: context.groups,
    });
    const publishedSkills = new PublishedSkills({
      journal: skills,
      logger,
      agentsFor: (principal) => agents.roster.list(principal).map(({ name }) => name),
    });
    await registry.addSource({ name: "the skills", content: publishedSkills });

    events.on("start", () => agents.start());
    events.on("shutdown", () => agents.close());
    events.on("configReloaded", () => agents.turns.jobs.stopIfAccessLost());
    context.groups.onChange(() => agents.turns.jobs.stopIfAccessLost());
    events.on("accessChanged", (changes) => agents.turns.jobs.stopIfSpeakerLostAccess(changes));
    events.on("stopPulled", (reason) => agents.turns.jobs.cancel(reason));
    events.on("principalEnded", ({ id }, reason) =>
      agents.turns.jobs.cancel(reason, ({ speakerId }) => speakerId === id),
    );
    events.on("doctor", async () => {
      const lists = await Promise.all(agents.roster.list({}).map(({ name }) => skills.list(name)));
      const faults = lists.flatMap(({ problems }) => problems);
      return [{ name: "skills", severity: "warning", faults, ok: "All can be read." }];
    });
    events.on("doctor", async () => {
      // The declarations module checks the skills of declared schedules.
      const faults = [...agents.schedules.zoneWarnings(), ...(await agents.schedules.skillWarnings({ source: "api" }))];
      return [{ name: "schedules", severity: "warning", faults }];
    });
    return { agents, publishedSkills, agentUsers };
  },
});
