import { setTimeout as sleep } from "node:timers/promises";
import { type Auditor, isoTime, type Logger, postWebhook } from "@postern/core";
import type { Vault } from "@postern/credentials";
import type { Store, Write } from "@postern/store";
import type { ApprovalsConfig } from "./config.js";
import { EmergencyStop } from "./emergency-stop.js";
import type { Limits } from "./limits.js";
import { Pins } from "./pins/pins.js";
import { ApprovalCallPolicy } from "./policy/approval-call-policy.js";
import { Rules } from "./policy/rules.js";
import { TaintTracker } from "./policy/taint-tracker.js";
import { AgentHolds } from "./queue/agent-holds.js";
import { ApprovalQueue } from "./queue/queue.js";
import { APPROVAL_SCHEMA, type ApprovalRow, type Tables } from "./tables.js";

export interface ApprovalsOptions {
  store: Store;
  vault: Vault;
  audit: Auditor;
  limits: Limits;
  logger: Logger;
  config(): ApprovalsConfig;
  /** Commits a write no later than the audit row of the call that caused it. */
  writeWithAudit(write: Write): void;
  /** The page at which a person can decide an approval, if there is one. */
  pageOf?(id: string): string | undefined;
  /** Whether a caller can no longer come back for an approval, as when its key is revoked or has expired. */
  hasEnded(callerId: string): boolean;
  /** Whether an upstream is in the configuration, and was not added at run time. */
  isDeclared(server: string): boolean;
  /** Called when the pins change what is served of an upstream. */
  onPinsChange(): void;
}

export interface Approvals {
  policy: ApprovalCallPolicy;
  queue: ApprovalQueue;
  rules: Rules;
  pins: Pins;
  stop: EmergencyStop;
  close(): Promise<void>;
}

const WEBHOOK_DELAYS_MS = [0, 1000, 5000, 30_000];

/**
 * Logs a pending approval and posts it to the webhook, with retries. The arguments are left out: they may hold secrets,
 * and a webhook often ends in a chat room.
 */
async function announce(
  approval: ApprovalRow,
  queue: ApprovalQueue,
  { config, logger, pageOf }: ApprovalsOptions,
  signal: AbortSignal,
): Promise<void> {
  const { id, caller, tool, held_because } = approval;
  const command = `postern approvals approve ${id}`;
  const data = {
    id,
    caller,
    tool,
    effects: JSON.parse(approval.effects),
    held_because,
    expires_at: isoTime(approval.expires_at),
    command,
    url: pageOf?.(id),
  };
  const payload = { type: "approval.pending", timestamp: isoTime(approval.created_at), data };
  logger.warn({ approval: id, caller, tool }, `A call is waiting for approval. See: postern approvals show ${id}`);
  for (const delay of WEBHOOK_DELAYS_MS) {
    await sleep(delay, undefined, { ref: false });
    const { webhook } = config();
    if (!webhook || signal.aborted || (delay > 0 && !queue.isPending(approval))) return;
    const failure = await postWebhook(webhook, id, payload, signal);
    if (!failure) return;
    logger.warn({ approval: id, cause: failure }, "The approvals webhook failed");
  }
}

/** Opens the call policy, and the queue, rules, pins and emergency stop behind it. */
export async function openApprovals(options: ApprovalsOptions): Promise<Approvals> {
  const { store } = options;
  const db = await store.tables<Tables>(APPROVAL_SCHEMA);
  const closed = new AbortController();
  const rules = await Rules.open(store, db, options.config);
  const taints = await TaintTracker.open({ ...options, db });
  const stop = await EmergencyStop.open(store);
  const pins = await Pins.open({ ...options, onChange: options.onPinsChange });
  const queue: ApprovalQueue = await ApprovalQueue.open({
    ...options,
    db,
    onPending: (approval) => void announce(approval, queue, options, closed.signal),
  });
  const agentHolds = new AgentHolds(queue, store.locks, options.logger);
  await agentHolds.withdrawOrphans();
  store.onReplicaLost(() => agentHolds.withdrawOrphans());
  const policy = new ApprovalCallPolicy({ ...options, queue, agentHolds, rules, taints, stop });
  return {
    policy,
    queue,
    rules,
    pins,
    stop,
    async close() {
      closed.abort();
      await Promise.all([queue.close(), pins.close()]);
    },
  };
}
