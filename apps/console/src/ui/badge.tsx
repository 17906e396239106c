import type { ReactNode } from "react";
import { useClock } from "../clock";
import { words } from "../format";

export type Tone = "good" | "info" | "warn" | "bad" | "plain";

/** The one vocabulary: working, under way, waiting for a person, and failed or dangerous. Any other word is grey. */
const STATUSES: Record<Exclude<Tone, "plain">, string> = {
  good: "ok connected idle active approved used pass upgrade read done",
  info: "connecting running judging",
  warn: "pending held needs_login awaiting_approval input_required caution unknown interrupted suppressed suspended",
  bad: "error denied failed fail rejected revoked downgrade destructive dangerous executes",
};
const TONES = new Map(Object.entries(STATUSES).flatMap(([tone, all]) => all.split(" ").map((word) => [word, tone])));

interface BadgeProps {
  children: string;
  tone?: Tone;
  /** From this time on, the badge reads "expired". */
  until?: string | null;
}

/** A status, in the colour that goes with its word. */
export function Badge({ children, tone, until }: BadgeProps): ReactNode {
  const hasExpired = useClock(() => (until ? Date.parse(until) <= Date.now() : false));
  if (hasExpired) return <span className="badge">expired</span>;
  return <span className={`badge ${tone ?? TONES.get(children) ?? ""}`}>{words(children)}</span>;
}

export function Badges({ of }: { of: readonly (string | false)[] }): ReactNode {
  return <span className="badges">{of.map((word) => word && <Badge key={word}>{word}</Badge>)}</span>;
}
