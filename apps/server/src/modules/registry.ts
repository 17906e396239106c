import { setImmediate as nextTurn } from "node:timers/promises";
import { OPERATOR, type Principal } from "@postern/core";
import { classifySchema, InProcessSource, Registry, registryLimits } from "@postern/tool-registry";
import { z } from "zod";
import { defineModule } from "../module.js";
import { approvalsModule } from "./access/approvals.js";
import { keysModule } from "./access/keys.js";
import { auditModule } from "./audit.js";

const disabledTools = z
  .array(z.string())
  .superRefine((patterns, context) => {
    const stray = patterns.find((pattern) => pattern.startsWith("mcp__"));
    if (stray) context.addIssue(`"${stray}" is an upstream's tool. List it in that server's own disabled_tools.`);
  })
  .default([])
  .describe("In-process tools that nobody may see or call");

/** The principals whose grants match no tool. */
async function withNoTools(registry: Registry, principals: Principal[]): Promise<Principal[]> {
  const grantsOf = ({ tools, roles, scopes }: Principal): string => JSON.stringify([tools, roles, scopes]);
  // Many keys have the same grants, and each set of grants takes a pass over the catalogue.
  const empty = new Set<string>();
  for (const [grants, principal] of new Map(principals.map((each) => [grantsOf(each), each]))) {
    await nextTurn();
    if (registry.everything.view(principal).tools.length === 0) empty.add(grants);
  }
  return principals.filter((principal) => empty.has(grantsOf(principal)));
}

/** The tool registry, with the host's own tools and sources. Later modules add their sources to it. */
export const registryModule = defineModule({
  needs: [auditModule, keysModule, approvalsModule],
  config: { disabled_tools: disabledTools, classify: classifySchema.default([]) },
  limits: registryLimits,
  async open({ approvals, audit, tracer, keys, rates, options, config, limits, logger, live, events, onClose }) {
    const { policy, pins } = approvals;
    const inProcess = new InProcessSource(options.tools ?? []);
    const registry = new Registry({ policy, pins, tracer, rates, audit, limits, logger });
    onClose(() => registry.close());
    const configure = (): void => {
      inProcess.disable(config().disabled_tools);
      registry.classify(config().classify);
      registry.invalidate();
    };
    configure();
    for (const source of [inProcess, ...(options.sources ?? [])]) await registry.addSource(source);

    events.on("drain", () => registry.close());
    events.on("configReloaded", configure);
    events.on("catalogueChanged", () => registry.invalidate());
    events.on("stopPulled", (reason) => registry.cancelAll(reason));
    events.on("principalEnded", ({ id }, reason) => registry.cancelAll(reason, id));
    events.on("doctor", async () => {
      if (!live) return [{ name: "tools", severity: "warning", faults: [], ok: "Not checked." }];
      const { tools } = await registry.everything.currentView(OPERATOR);
      const granted = keys.list().filter(({ row, principal }) => keys.isLive(row.id) && principal.tools.length > 0);
      const unmatched = await withNoTools(
        registry,
        granted.map(({ principal }) => principal),
      );
      return [
        { name: "tools", severity: "warning", faults: registry.catalogue.problems, ok: `${tools.length} on offer.` },
        {
          name: "keys",
          severity: "warning",
          faults: unmatched.map(({ name }) => `The grants of "${name}" match no tool.`),
        },
      ];
    });
    return { registry };
  },
});
