import { APPROVAL_POLICIES, httpUrl, type Principal } from "@postern/core";
import { z } from "zod";
import { type Access, accessFields } from "./access-fields.js";

const groupSchema = z.strictObject({
  name: z.string().min(1).describe("The value to find in the token's claim"),
  claim: z.string().min(1).default("groups").describe('The claim, such as "email" or "realm_access.roles"'),
  ...accessFields,
});

/** The `[auth.oidc]` table. */
export const oidcSchema = z.strictObject({
  issuer: httpUrl
    .refine(
      (url) => /^https:|^http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)/.test(url),
      "must be https, unless it is on loopback",
    )
    .describe("Exactly as its tokens name it"),
  audience: z.string().min(1).optional().describe("An audience to accept beside <external_url>/mcp"),
  user_claim: z.string().min(1).default("sub").describe("The claim that names the person, as a key's --user does"),
  scopes_supported: z
    .array(z.string().regex(/^[!#-[\]-~]+$/, "is not one scope"))
    .min(1)
    .optional()
    .describe("The OAuth scopes that clients are told to ask for"),
  client_id: z.string().min(1).optional().describe("Postern's own client at the issuer, for signing in from a browser"),
  client_secret: z.string().min(1).optional().describe("That client's secret"),
  groups: z.array(groupSchema).default([]),
});

export type OidcConfig = z.output<typeof oidcSchema>;

export type Claims = Record<string, unknown>;

/** A claim's values. `name` is tried as it is, since it may hold dots, and then as a dotted path. */
function valuesOf(claims: Claims, name: string): unknown[] {
  // An email address proves nothing until the issuer has verified it.
  if (name === "email" && claims.email_verified !== true) return [];
  return [claims[name] ?? name.split(".").reduce<unknown>((inner, step) => Object(inner)[step], claims)].flat();
}

/** The configured groups that a token's claims put a person in. */
export function groupsOf(claims: Claims, { groups }: OidcConfig): OidcConfig["groups"] {
  return groups.filter(({ name, claim }) => valuesOf(claims, claim).includes(name));
}

/** The union of what a person's groups grant, under their strictest approval policy and rate limit. */
export function accessOf(groups: OidcConfig["groups"]): Access {
  const union = <Item>(of: (group: (typeof groups)[number]) => Item[]): Item[] => [...new Set(groups.flatMap(of))];
  const rates = groups
    .flatMap(({ rate_limit }) => rate_limit ?? [])
    .sort((a, b) => a.calls / a.perMs - b.calls / b.perMs);
  // Ignore groups with only tool scopes and no `agents`, or they would lift another group's limit on agents.
  const withAgents = groups.filter(
    ({ agents, scopes }) => agents || scopes.some((scope) => !scope.startsWith("tools:")),
  );
  return {
    scopes: union(({ scopes }) => scopes),
    tools: union(({ tools }) => tools),
    roles: union(({ roles }) => roles),
    agents: withAgents.every(({ agents }) => agents) ? union(({ agents = [] }) => agents) : undefined,
    approval: APPROVAL_POLICIES.findLast((policy) => groups.some(({ approval }) => approval === policy)),
    rateLimit: rates[0],
  };
}

export const PERSON_PREFIX = "oidc:";

/**
 * The principal for a token's claims; undefined if they name no user. No key's name or id has a colon, so a key can't
 * be mistaken for a person.
 */
export function principalOf(claims: Claims, config: OidcConfig): Principal | undefined {
  const [user] = valuesOf(claims, config.user_claim);
  if (typeof user !== "string" || !user) return undefined;
  return { id: PERSON_PREFIX + user, name: PERSON_PREFIX + user, user, ...accessOf(groupsOf(claims, config)) };
}
