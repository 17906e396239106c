import { httpUrl, word } from "@postern/core";
import { z } from "zod";

const RESERVED_HEADER =
  /^(?:content-length|transfer-encoding|connection|keep-alive|upgrade|expect|mcp-(?:session-id|method|name))$/i;

/** The name of a header that a user may set. */
export const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a header name")
  .refine((name) => !RESERVED_HEADER.test(name), "is a header that Postern sets itself");

/** Whose account a remote server or toolkit is called with, and the OAuth client that logs in to it. */
export const accountFields = {
  credentials: word(["shared", "per-user"])
    .optional()
    .describe('"per-user" makes each person call with an account of their own; by default "shared"'),
  oauth_issuer: httpUrl.optional().describe("The only issuer to log in at; a server's is otherwise discovered"),
  oauth_client_id: z.string().min(1).optional().describe("A client that you registered at the issuer"),
  oauth_client_secret: z.string().min(1).optional().describe("That client's secret"),
  oauth_scopes: z
    .array(z.string().regex(/^[!#-[\]-~]+$/, "is not one scope"))
    .optional()
    .describe("Scopes to ask for; by default those that the server names"),
  client_metadata_url: z
    .url({ protocol: /^https$/, error: "expected an https:// URL" })
    .optional()
    .describe("A client ID metadata document, used where the issuer takes one"),
};

export type AccountSettings = z.output<z.ZodObject<typeof accountFields>>;

/** Account settings as operations show them, without their secrets. */
export const accountView = z.object({
  credentials: z.enum(["shared", "per-user"]),
  oauth_issuer: z.string().nullable(),
  oauth_client_id: z.string().nullable(),
  has_oauth_client_secret: z.boolean(),
  oauth_scopes: z.array(z.string()),
  client_metadata_url: z.string().nullable(),
});

/** A URL without its user, password and query. */
const publicPartOf = (url: string | undefined): string | null => url?.replace(/(?<=\/\/)[^/]*@|[?#].*/g, "") ?? null;

export function accountViewOf(settings: AccountSettings): z.output<typeof accountView> {
  return {
    credentials: settings.credentials ?? "shared",
    oauth_issuer: publicPartOf(settings.oauth_issuer),
    oauth_client_id: settings.oauth_client_id ?? null,
    has_oauth_client_secret: settings.oauth_client_secret !== undefined,
    oauth_scopes: settings.oauth_scopes ?? [],
    client_metadata_url: publicPartOf(settings.client_metadata_url),
  };
}
