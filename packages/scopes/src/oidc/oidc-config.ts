import { type Access, httpUrl, type Principal } from "@postern/core";
import { z } from "zod";
import { accessFields, accessIn, memberFields } from "../access/access-fields.js";
import { effectiveAccess, type GroupLookup } from "../access/combine.js";

const entrySchema = z
  .strictObject({
    name: z.string().min(1).describe("The value to find in the token's claim"),
    claim: z.string().min(1).default("groups").describe('The claim, such as "email" or "realm_access.roles"'),
    groups: memberFields.groups.unwrap().optional().describe("Postern's groups, whose access these people have too"),
    ...accessFields,
  })
  .refine(
    ({ scopes, groups = [], tools }) => scopes.length + groups.length + tools.length > 0,
    'give "scopes" or "groups"',
  );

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
  groups: z.array(entrySchema).default([]),
});

export type OidcConfig = z.output<typeof oidcSchema>;

export type Claims = Record<string, unknown>;

/** A claim's values. `name` is tried as it is, since it may hold dots, and then as a dotted path. */
function valuesOf(claims: Claims, name: string): unknown[] {
  // An email address proves nothing until the issuer has verified it.
  if (name === "email" && claims.email_verified !== true) return [];
  return [claims[name] ?? name.split(".").reduce<unknown>((inner, step) => Object(inner)[step], claims)].flat();
}

/** The entries of `auth.oidc.groups` that match a token's claims. */
export function entriesOf(claims: Claims, { groups }: OidcConfig): OidcConfig["groups"] {
  return groups.filter(({ name, claim }) => valuesOf(claims, claim).includes(name));
}

/** A person's access under these entries. For rules and the audit log, each entry's name counts as a group too. */
export function accessOf(entries: OidcConfig["groups"], groups: GroupLookup): Access {
  const access = effectiveAccess(entries.map(accessIn), groups);
  return { ...access, groups: [...new Set([...(access.groups ?? []), ...entries.map(({ name }) => name)])] };
}

export const PERSON_PREFIX = "oidc:";

/**
 * The principal for a token's claims; undefined if they name no user. No key's name or id has a colon, so a key can't
 * be mistaken for a person.
 */
export function principalOf(claims: Claims, config: OidcConfig, groups: GroupLookup): Principal | undefined {
  const [user] = valuesOf(claims, config.user_claim);
  if (typeof user !== "string" || !user) return undefined;
  return { id: PERSON_PREFIX + user, name: PERSON_PREFIX + user, user, ...accessOf(entriesOf(claims, config), groups) };
}
