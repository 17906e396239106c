import { APPROVAL_POLICIES, nearest, type Principal, SCOPES, textual, word } from "@postern/core";
import { z } from "zod";
import { parseRateLimit } from "./rate-limiter.js";

/** What a principal may do, apart from who it is. */
export type Access = Omit<Principal, "id" | "name">;

const scope = z.enum(SCOPES, {
  error: ({ input }) => `"${input}" is not a scope. Did you mean "${nearest(String(input), SCOPES)}"?`,
});

/** The input fields that say what a key, or an OIDC group, may do. */
export const accessFields = {
  scopes: z.array(scope).min(1).describe("What it may do, such as tools:call"),
  tools: z.array(z.string().min(1).max(256)).default([]).describe("Tools that it may call; * matches anything"),
  roles: z.array(z.string().min(1).max(64)).default([]).describe("Roles, for tools that have allowed_roles"),
  agents: z.array(z.string().min(1)).optional().describe("The agents that it may use; by default all"),
  approval: word(APPROVAL_POLICIES).default("dangerous").describe("Which of its calls wait for a person"),
  rate_limit: textual(parseRateLimit, 'a rate such as "100/m" or "5/10s"')
    .optional()
    .describe('Most calls, such as "100/m"'),
};

export const keyName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.@-]{0,63}$/, "use up to 64 letters, digits and . _ @ -, starting with a letter or digit")
  .describe("The key's name");

/** What `Keyring.create` takes: a name and an `Access`. */
export const newKeySchema = z
  .strictObject({
    ...accessFields,
    name: keyName,
    user: z.string().min(1).optional(),
    rateLimit: z.strictObject({ calls: z.number().positive(), perMs: z.number().positive() }).optional(),
  })
  .omit({ rate_limit: true });
