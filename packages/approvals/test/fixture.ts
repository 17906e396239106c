import { completeLimits, OPERATOR, type Principal, silentAuditor, silentLogger } from "@postern/core";
import { Vault } from "@postern/credentials";
import { openSqliteStore } from "@postern/store";
import { tempFile } from "@postern/testkit/folders";
import { defineTool, InProcessSource, Registry, z } from "@postern/tool-registry";
import { onTestFinished } from "vitest";
import { approvalLimits, approvalsSchema, openApprovals } from "../src/index.js";

export const KEY: Principal = { id: "key_1", name: "ide", scopes: ["tools:call"], roles: [], tools: ["*"] };

const TOOLS = {
  look: { effects: "read" },
  browse: { effects: ["read", "outside"] },
  save: { effects: "write" },
  wipe: { effects: "write", dangerous: true },
} as const;

/** Approvals behind a real registry, on SQLite. Each tool adds its name to `runs`. Pass `file` again to restart. */
export async function openFixture(file = tempFile()) {
  const store = openSqliteStore(file);
  const approvals = await openApprovals({
    store,
    vault: await Vault.open({ store, keyFile: `${file}.key` }),
    audit: silentAuditor,
    limits: {
      ...completeLimits(approvalLimits, { approval_wait: 1 }),
      question_timeout: 60_000,
      audit_retention: 60_000,
    },
    logger: silentLogger,
    config: () => approvalsSchema.parse({}),
    writeWithAudit: (write) => void store.append([write]),
    hasEnded: () => false,
    isDeclared: () => false,
    onPinsChange: () => registry.invalidate(),
  });
  const registry: Registry = new Registry({ policy: approvals.policy, pins: approvals.pins });
  const runs: string[] = [];
  const input = z.object({ path: z.string().optional() });
  const tools = Object.entries(TOOLS).map(([name, kind]) =>
    defineTool({ name, description: name, input, ...kind, handler: () => runs.push(name) && "done" }),
  );
  await registry.addSource(new InProcessSource(tools));

  let closing: Promise<void> | undefined;
  const close = () => (closing ??= registry.close().then(approvals.close).then(store.close.bind(store)));
  onTestFinished(close);
  const pending = async () => (await approvals.queue.list("pending", { limit: 10, offset: 0 })).approvals;
  return {
    ...approvals,
    registry,
    runs,
    pending,
    restart: () => close().then(() => openFixture(file)),
    /** The text of the call's result. */
    call: async (name: string, args = {}, principal = KEY) =>
      (await registry.callTool(principal, name, args)).content[0]?.text,
    /** Decides the newest pending approval. */
    decide: async (status: "approved" | "denied", reason?: string, principal = OPERATOR) =>
      approvals.queue.decide(String((await pending())[0]?.id), status, { reason }, { principal, via: "library" }),
  };
}
