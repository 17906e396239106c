import type { AgentContext } from "./acting.js";

const AREAS = ["agents", "skills", "schedules", "sessions", "approvals", "tools", "kv", "channels", "eval"] as const;

export const SCOPES = [
  "admin",
  "chat",
  ...AREAS.flatMap((area) => [`${area}:read`, `${area}:write`] as const),
  "audit:read",
  "costs:read",
  "tools:call",
  "eval:run",
] as const;

export type Scope = (typeof SCOPES)[number];

/** At most `calls` in any stretch of `perMs`, refilled evenly. */
export interface RateLimit {
  readonly calls: number;
  readonly perMs: number;
}

export const APPROVAL_POLICIES = ["dangerous", "tainted", "always"] as const;

/** Which of a key's calls wait for a person. Each holds all that the one before it does. */
export type ApprovalPolicy = (typeof APPROVAL_POLICIES)[number];

/** Who is acting. Immutable, so that what it may see can be cached against the object itself. */
export interface Principal {
  /** Outlives key rotation. */
  readonly id: string;
  readonly name: string;
  /** The person behind it, whose own accounts it uses. */
  readonly user?: string | undefined;
  readonly scopes: readonly Scope[];
  readonly roles: readonly string[];
  /** Tool name patterns, in which `*` matches anything. */
  readonly tools: readonly string[];
  readonly rateLimit?: RateLimit | undefined;
  /** By default "dangerous". */
  readonly approval?: ApprovalPolicy | undefined;
  /** The agents that it may use. Absent: all. */
  readonly agents?: readonly string[] | undefined;
  /** Set for an agent in the middle of a turn. */
  readonly acting?: AgentContext | undefined;
}

export const VIAS = ["mcp", "rest", "cli", "library", "agent", "schedule", "eval"] as const;

/** The interface through which something was asked. */
export type Via = (typeof VIAS)[number];

/** Whoever has the home: the local CLI, or the program that embeds the gateway. No key can have this name. */
export const OPERATOR: Principal = { id: "operator", name: "(operator)", scopes: ["admin"], roles: [], tools: [] };

export function hasScope(principal: Principal, scope: Scope): boolean {
  return principal.scopes.includes(scope) || principal.scopes.includes("admin");
}

export function mayUseAgent({ agents }: Pick<Principal, "agents">, agent: string): boolean {
  return agents?.includes(agent) ?? true;
}
