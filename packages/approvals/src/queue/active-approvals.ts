import type { ApprovalRow } from "../tables.js";

/** Indexes the approvals that a repeated call would join: pending, approved but unused, or recently denied. */
export class ActiveApprovals {
  readonly #byFingerprint = new Map<string, ApprovalRow>();
  readonly #byCaller = new Map<string, Set<ApprovalRow>>();

  get(fingerprint: string): ApprovalRow | undefined {
    return this.#byFingerprint.get(fingerprint);
  }

  all(): ApprovalRow[] {
    return [...this.#byFingerprint.values()];
  }

  /** Undefined if the caller has none. Every tool call asks this, so it is one lookup. */
  of(callerId: string): ReadonlySet<ApprovalRow> | undefined {
    return this.#byCaller.get(callerId);
  }

  add(approval: ApprovalRow): void {
    const { fingerprint, caller_id } = approval;
    this.#byFingerprint.set(fingerprint, approval);
    this.#byCaller.set(caller_id, (this.#byCaller.get(caller_id) ?? new Set<ApprovalRow>()).add(approval));
  }

  delete(approval: ApprovalRow): void {
    const callers = this.#byCaller.get(approval.caller_id);
    if (!callers?.delete(approval)) return;
    if (callers.size === 0) this.#byCaller.delete(approval.caller_id);
    this.#byFingerprint.delete(approval.fingerprint);
  }
}
