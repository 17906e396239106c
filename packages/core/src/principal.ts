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

/** A token bucket of `calls` tokens, refilled evenly over `perMs`. */
export interface RateLimit {
  readonly calls: number;
  readonly perMs: number;
}

export const APPROVAL_POLICIES = ["dangerous", "tainted", "always"] as const;

/** Which of a key's calls need approval. Each policy includes the one before it. */
type ApprovalPolicy = (typeof APPROVAL_POLICIES)[number];

/** How much an agent may do without approval, from the least to the most. */
export const TIERS = ["restricted", "supervised", "autonomous"] as const;

export type Tier = (typeof TIERS)[number];

/** Which agent is making a call, and in which turn. */
export interface AgentContext {
  readonly agent: string;
  readonly tier: Tier;
  /** Labels for the audit log, such as "conversation=c schedule=s run=r". An approval is bound to them. */
  readonly context: string;
  /** The ids of the principals that led to the turn. None of them may approve its calls. */
  readonly causedBy: readonly string[];
  /** A dry run executes only read-only calls that need no approval. */
  readonly dryRun: boolean;
}

/** An OAuth client that acts for a key, a person or the operator, who has authorized it. */
export interface Delegation {
  /** Who authorized it, with all their present access. */
  readonly owner: Principal;
  readonly clientId: string;
  /** What the client calls itself, which nobody has checked. */
  readonly clientName: string;
  /** The patterns to which the owner has narrowed their tools. Absent: they have not. */
  readonly tools?: readonly string[] | undefined;
}

/** Who is making a request. Plain data, and immutable, so that what it may see can be cached by object identity. */
export interface Principal {
  /** Stays the same when the key is rotated. */
  readonly id: string;
  readonly name: string;
  /** The person behind this principal, whose per-user accounts its calls use. */
  readonly user?: string | undefined;
  /** The groups that it belongs to. What they grant is already part of the fields below. */
  readonly groups?: readonly string[] | undefined;
  readonly scopes: readonly Scope[];
  readonly roles: readonly string[];
  /** Tool name patterns, in which `*` matches anything. One that begins with `!` takes tools away. */
  readonly tools: readonly string[];
  readonly rateLimit?: RateLimit | undefined;
  /** In bytes. A larger result is stored, and read in parts. */
  readonly resultLimit?: number | undefined;
  /** By default "dangerous". */
  readonly approval?: ApprovalPolicy | undefined;
  /** The agents that it may use. Absent: all. */
  readonly agents?: readonly string[] | undefined;
  /** Set for an agent in the middle of a turn. */
  readonly acting?: AgentContext | undefined;
  /** Set for an OAuth client. It has an id of its own, and its owner's name, so that their rules apply to it. */
  readonly delegation?: Delegation | undefined;
}

/** What a principal may do, apart from who it is. */
export type Access = Omit<Principal, "id" | "name" | "acting" | "delegation">;

/** A principal's access has changed, and it is still the same key or person. */
export interface AccessChange {
  before: Principal;
  after: Principal;
}

export const VIAS = [
  "mcp",
  "rest",
  "cli",
  "library",
  "signal",
  "agent",
  "schedule",
  "eval",
  "sandbox",
  "chat",
] as const;

/** The interface through which a request came. */
export type Via = (typeof VIAS)[number];

/** The owner of the home folder: the local CLI, or the program that embeds the gateway. No key can have this name. */
export const OPERATOR: Principal = { id: "operator", name: "(operator)", scopes: ["admin"], roles: [], tools: [] };

export function hasScope(principal: Pick<Principal, "scopes">, scope: Scope): boolean {
  return principal.scopes.includes(scope) || principal.scopes.includes("admin");
}

export function mayUseAgent({ agents }: Pick<Principal, "agents">, agent: string): boolean {
  return agents?.includes(agent) ?? true;
}

/** A key with no user stands for the person of its name. */
export const personOf = ({ user, name }: Pick<Principal, "user" | "name">): string => user ?? name;

/** The id of someone who acts from a chat app is this, and then the person. */
export const CHAT_PREFIX = "chat:";

/** Whether both act for one person, and at least one of them is an OAuth client. */
export function isDelegatedPair(one: Principal, other: Principal): boolean {
  if (!one.delegation && !other.delegation) return false;
  return (
    (one.delegation?.owner ?? one).id === (other.delegation?.owner ?? other).id || personOf(one) === personOf(other)
  );
}
