import { setTimeout as sleep } from "node:timers/promises";
import { type Auditor, isoTime, type Logger, postWebhook } from "@postern/core";
import type { Vault } from "@postern/credentials";
import type { Store, Write } from "@postern/store";
import { ApprovalGate } from "./approval-gate.js";
import type { ApprovalsConfig } from "./config.js";
import { EmergencyStop } from "./emergency-stop.js";
import type { Limits } from "./limits.js";
import { TaintTracker } from "./marks.js";
import { Pins } from "./pins.js";
import { ApprovalQueue } from "./queue.js";
import { Rules } from "./rules.js";
import { APPROVAL_SCHEMA, type ApprovalRow, type Tables } from "./tables.js";
import { TurnHolds } from "./turn-holds.js";

export interface ApprovalsOptions {
  store: Store;
  vault: Vault;
  audit: Auditor;
  limits: Limits;
  logger: Logger;
  config(): ApprovalsConfig;
  /** Commits a write no later than the audit row of the call that caused it. */
  alongsideAudit(write: Write): void;
  /** The page at which a person can decide an approval, if there is one. */
  pageOf?(id: string): string | undefined;
  /** Whether a caller can no longer come back for an approval, as when its key is revoked or has expired. */
  hasEnded(callerId: string): boolean;
  /** Whether an upstream is in the configuration, and was not added at run time. */
  isDeclared(server: string): boolean;
  /** What may be served of some upstream has changed. */
  onPinsChange(): void;
}

export interface Approvals {
  gate: ApprovalGate;
  queue: ApprovalQueue;
  rules: Rules;
  pins: Pins;
  stop: EmergencyStop;
  close(): Promise<void>;
}

const WEBHOOK_DELAYS_MS = [0, 1000, 5000, 30_000];

/** The arguments stay behind: they may hold secrets, and a webhook often ends in a chat room. */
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

export async function openApprovals(options: ApprovalsOptions): Promise<Approvals> {
  const { store, audit, limits } = options;
  const db = await store.tables<Tables>(APPROVAL_SCHEMA);
  const closed = new AbortController();
  const rules = await Rules.open(store, db, options.config);
  const marks = await TaintTracker.open({ ...options, db });
  const stop = await EmergencyStop.open(store, db);
  const pins = await Pins.open({ ...options, db, onChange: options.onPinsChange });
  const queue: ApprovalQueue = await ApprovalQueue.open({
    ...options,
    db,
    onPending: (approval) => void announce(approval, queue, options, closed.signal),
  });
  const turns = new TurnHolds(queue, store.locks, options.logger);
  await turns.withdrawOrphans();
  store.onReplicaLost(() => turns.withdrawOrphans());
  return {
    gate: new ApprovalGate({ store, queue, turns, rules, marks, stop, audit, limits, pageOf: options.pageOf }),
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
