import { formatDuration } from "@postern/core";
import type { Negotiated } from "../client/negotiated.js";
import type { Limits } from "../limits.js";
import type { ConnectionRouter } from "./connection-router.js";

export const UPSTREAM_STATES = [
  "connecting",
  "connected",
  "idle",
  "needs_login",
  "error",
  "disabled",
  "stopped",
] as const;

type UpstreamState = (typeof UPSTREAM_STATES)[number];

export interface UpstreamStatus {
  state: UpstreamState;
  error: string | undefined;
  transport: string;
  isolation: "key" | "shared";
  /** Set while it has a connection open, or is idle. */
  negotiated: Negotiated | undefined;
  /** What is wrong although it is connected. */
  problems: string[];
}

/** A server's state as its connections show it. Undefined if none is open, slow or failed. */
export function stateOf(
  { open, main, isRunning }: ConnectionRouter,
  limits: Limits,
  isOnDemand: boolean,
): [UpstreamState, error?: string | undefined] | undefined {
  const silence = open.find(({ health }) => health.problem)?.health.problem;
  if (open.length > 0) return silence ? ["error", silence] : ["connected"];
  if (main.loginRequired) return ["needs_login", main.failure];
  // A process that has ended leaves a server that is started on demand as good as one that was stopped.
  if (isOnDemand && !main.failedToStart && !isRunning) return ["idle"];
  if (!main.isSlow) return main.failure ? ["error", main.failure] : undefined;
  const [slowAt, limit] = [limits.connect_timeout, limits.start_timeout].map(formatDuration);
  const slow = `it is slow to start: no answer within ${slowAt} (limits.connect_timeout). It has ${limit} in all (limits.start_timeout)`;
  return main.failure ? ["error", `${slow}. Before that: ${main.failure}`] : ["connecting", slow];
}
