import { httpUrl, PosternError, word } from "@postern/core";
import { headerName } from "@postern/mcp-wire";
import { z } from "zod";

export const providerName = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "use up to 64 letters, digits and . _ -, starting with a letter or digit");

const host = z
  .string()
  .toLowerCase()
  .regex(
    /^(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:.]+\])(?::\d{1,5})?$/,
    'expected a host such as "api.example.com", "*.example.com" or "10.0.0.5:8443"',
  );

/** The fields that each type needs, and those that it may also have. */
const FIELDS_OF = {
  bearer: [[], []],
  header: [["header"], ["prefix"]],
  query: [["parameter"], []],
  basic: [["username"], []],
  oauth_client_credentials: [
    ["token_url", "client_id"],
    ["scopes", "audience", "client_auth"],
  ],
  aws_sigv4: [["access_key_id", "region", "service"], ["session_token"]],
} as const;

export type ProviderType = keyof typeof FIELDS_OF;

export const providerFields = {
  type: word(Object.keys(FIELDS_OF) as [ProviderType]).describe("How the secret is sent"),
  hosts: z
    .array(host)
    .optional()
    .describe("The only hosts that it may be sent to. With none, it serves functions alone"),
  value: z.string().min(1).max(65_536).optional().describe("The secret, which is stored encrypted and never shown"),
  value_env: z.string().min(1).optional().describe("Read the secret from this variable of the gateway's environment"),
  value_file: z
    .string()
    .regex(/^\//, "expected an absolute path")
    .optional()
    .describe("Read the secret from this file"),
  header: headerName.optional().describe("header: the header's name"),
  prefix: z
    .string()
    .regex(/^[ -~]*$/, "must be ASCII text")
    .optional()
    .describe('header: text before the secret, such as "Token "'),
  parameter: z.string().min(1).optional().describe("query: the parameter's name"),
  username: z
    .string()
    .regex(/^[^:]*$/, "must not hold a colon")
    .optional()
    .describe("basic: the user; the secret is the password"),
  token_url: httpUrl.optional().describe("OAuth: the token endpoint; the secret is the client secret"),
  client_id: z.string().min(1).optional().describe("OAuth: the client's id"),
  scopes: z.array(z.string()).optional().describe("OAuth: scopes to ask for"),
  audience: z.string().optional().describe("OAuth: the audience, for issuers that want one"),
  client_auth: word(["basic", "post"])
    .optional()
    .describe('OAuth: send the client secret in a header ("basic", the default) or the form'),
  access_key_id: z.string().min(1).optional().describe("AWS: the access key's id; the secret is its secret key"),
  region: z.string().min(1).optional().describe("AWS: the region"),
  service: z.string().min(1).optional().describe('AWS: the service, such as "lambda"'),
  session_token: z.string().min(1).optional().describe("AWS: the session token of temporary keys"),
};

export const VALUE_FIELDS = ["value", "value_env", "value_file"] as const;

export const providerSettings = z.strictObject(providerFields).superRefine((settings, context) => {
  const fault = (field: string, message: string): void => context.addIssue({ code: "custom", path: [field], message });
  const [needed, optional]: readonly [readonly string[], readonly string[]] = FIELDS_OF[settings.type];
  const given = Object.entries(settings).flatMap(([field, value]) => (value === undefined ? [] : [field]));
  const allowed = ["type", "hosts", ...VALUE_FIELDS, ...needed, ...optional];
  for (const field of needed) if (!given.includes(field)) fault(field, `required for the type "${settings.type}"`);
  for (const field of given) if (!allowed.includes(field)) fault(field, `does not go with the type "${settings.type}"`);
  if (VALUE_FIELDS.filter((field) => given.includes(field)).length !== 1)
    fault("value", "give one of value, value_env and value_file");
});

export type ProviderSettings = z.output<typeof providerSettings>;

/** Whether a URL's host is one that the provider's secret may be sent to. */
function allowsHost({ hosts = [] }: ProviderSettings, url: URL): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  return hosts.some((pattern) =>
    [url.hostname, `${url.hostname}:${port}`].some((name) =>
      pattern.startsWith("*.") ? name.endsWith(pattern.slice(1)) : name === pattern,
    ),
  );
}

/** Throws unless the named provider's secret may go to this URL's host. */
export function checkProviderHost(name: string, settings: ProviderSettings, url: URL): void {
  if (allowsHost(settings, url)) return;
  throw new PosternError(
    "invalid_input",
    `The credential "${name}" may not be sent to ${url.host}. Add that to its hosts.`,
  );
}
