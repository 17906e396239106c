import { agentLimits } from "@postern/agents";
import { approvalLimits } from "@postern/approvals";
import { auditLimits } from "@postern/audit";
import { coreLimits } from "@postern/core";
import { endpointLimits } from "@postern/mcp-endpoint";
import { upstreamLimits } from "@postern/mcp-manager";
import { signInLimits } from "@postern/scopes";
import { skillLimits } from "@postern/skill-journal";
import { registryLimits } from "@postern/tool-registry";
import { toolkitLimits } from "@postern/toolkits";
import { z } from "zod";

/** The `[limits]` table. */
export const limitsSchema = z.strictObject({
  ...coreLimits,
  ...registryLimits,
  ...upstreamLimits,
  ...endpointLimits,
  ...approvalLimits,
  ...signInLimits,
  ...toolkitLimits,
  ...skillLimits,
  ...agentLimits,
  ...auditLimits,
});

export type Limits = z.output<typeof limitsSchema>;
