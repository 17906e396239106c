import {
  declaredLists,
  idleInFile,
  idleRestrictions,
  listsRelyingOn,
  type PatternList,
  storedLists,
} from "@postern/approvals";
import { PosternError } from "@postern/core";
import { checkReusedNames, reusedNameFault, type UsersOfName } from "@postern/mcp-manager";
import { defineModule } from "../../module.js";
import { agentsModule } from "../agents.js";
import { declarationsModule } from "../declarations/module.js";
import { registryModule } from "../registry.js";
import { toolkitsModule } from "../toolkits.js";
import { upstreamsModule } from "../upstreams.js";
import { approvalsModule } from "./approvals.js";
import { keysModule } from "./keys.js";
import { signInModule } from "./sign-in.js";

/** Checks rules and grants against the tools and agents, which open after they do. */
export const ruleChecksModule = defineModule({
  needs: [
    keysModule,
    signInModule,
    approvalsModule,
    registryModule,
    toolkitsModule,
    agentsModule,
    upstreamsModule,
    declarationsModule,
  ],
  warningsOfFile: idleInFile,
  open({ approvals, keys, groups, registry, toolkits, upstreams, config, logger, live, events }) {
    type Config = ReturnType<typeof config>;
    const storedBeside = (next: Config): PatternList[] => storedLists(approvals.rules.list(), keys, next);
    const idleWith = (next: Config, stored?: PatternList[]): string[] =>
      idleRestrictions(next, { config: config(), catalogue: registry.catalogue, keys, groups }, stored);
    // Offline, no server has listed its tools.
    const idleNow = (): string[] => (live ? idleWith(config(), storedBeside(config())) : []);

    const usersWith =
      (next: Config): UsersOfName =>
      (name, tool, { disabled_tools = [], dangerous_tools = [] }) => {
        const settings = Object.entries({
          disabled_tools,
          dangerous_tools,
          classify: next.classify.flatMap(({ tools }) => tools),
        }).map(([label, patterns]): PatternList => ({ label, patterns, purpose: "restrict", caller: "*" }));
        return listsRelyingOn(name, tool, [...declaredLists(next), ...storedBeside(next), ...settings]);
      };
    const toolkitNameFault = (
      name: string,
      next: Config,
      servers = upstreams.settingsWith(next.tools),
    ): string | undefined => reusedNameFault({ name }, servers, upstreams, usersWith(next));
    const checkNames = (next: Config): void => {
      checkReusedNames(next.tools, upstreams, usersWith(next));
      const servers = upstreams.settingsWith(next.tools);
      for (const { name } of next.toolkits.flatMap(({ tools }) => tools)) {
        const fault = toolkitNameFault(name, next, servers);
        if (fault) throw new PosternError("invalid_config", `toolkits: ${fault}.`);
      }
    };
    toolkits.nameChecks.push((name) => toolkitNameFault(name, config()));
    if (live) checkNames(config());
    events.on("configCheck", (next, warn) => {
      checkNames(next);
      for (const warning of idleWith(next)) warn(warning);
    });

    let isStopping = false;
    const logOnceListed = (): void => {
      Promise.all(upstreams.servers().map(({ starting }) => starting))
        .then(() => {
          for (const warning of isStopping ? [] : idleNow()) logger.warn({}, warning);
        })
        .catch((err: unknown) => logger.warn({ err }, "Rules and grants could not be checked"));
    };
    events.on("start", logOnceListed);
    events.on("configApplied", logOnceListed);
    events.on("shutdown", () => {
      isStopping = true;
    });
    events.on("doctor", () => [{ name: "rules", severity: "warning", faults: idleNow() }]);
    const usersOfName: UsersOfName = (...asked) => usersWith(config())(...asked);
    return { usersOfName };
  },
});
