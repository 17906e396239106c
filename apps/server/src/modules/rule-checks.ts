import { idleRestrictions } from "@postern/approvals";
import { defineModule } from "../module.js";
import { agentsModule } from "./agents.js";
import { approvalsModule } from "./approvals.js";
import { keysModule } from "./keys.js";
import { registryModule } from "./registry.js";
import { signInModule } from "./sign-in.js";

/** Has `doctor` check rules against the tools and agents, which open after the rules do. */
export const ruleChecksModule = defineModule({
  needs: [keysModule, signInModule, approvalsModule, registryModule, agentsModule],
  open(context) {
    const { approvals, live, events } = context;
    // Offline, no server has listed its tools.
    const faults = (): string[] => (live ? idleRestrictions(approvals.rules.list(), context) : []);
    events.on("doctor", () => [{ name: "rules", severity: "warning", faults: faults() }]);
  },
});
