import type { Effect } from "./effects.js";

/** From the least freedom to the most. */
export const TIERS = ["restricted", "supervised", "autonomous"] as const;

export type Tier = (typeof TIERS)[number];

export interface ProposedCall {
  tool: string;
  description: string;
  effects: readonly Effect[];
  /** JSON text. */
  arguments: string;
}

export interface Review {
  verdict: "approve" | "deny" | "escalate";
  reason: string;
  /** The supervising agent. */
  by: string;
}

/** An agent in the middle of a turn, as the gate and the audit log need to know it. */
export interface AgentContext {
  readonly agent: string;
  readonly tier: Tier;
  /** For the audit log, such as "conversation=c schedule=s run=r". An approval holds only within the same. */
  readonly context: string;
  /** The ids of the principals behind the turn. None of them may approve its calls. */
  readonly causedBy: readonly string[];
  /** In a rehearsal only reads that need no approval are run. */
  readonly rehearsal: boolean;
  /** Where the conversation last received untrusted content from, if it ever has. */
  taintedBy(): string | undefined;
  mark(source: string): void;
  /** Asks the agent's supervisor; undefined if it has none. Never rejects. */
  review(call: ProposedCall): Promise<Review> | undefined;
  /** A call has begun to wait for a person. Gives the function to call when it stops waiting. */
  awaiting(approvalId: string, tool: string): () => void;
}
