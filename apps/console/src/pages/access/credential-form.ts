import type { InputOf, OutputOf } from "../../api";
import type { FieldSpecs } from "../../forms/field-specs";
import type { Texts } from "../../forms/field-values";

export type Credential = OutputOf<"credentials.list">[number];
type Type = Credential["type"];

/** Each type's name, and what its secret is. */
export const TYPES: Record<Type, [title: string, secret: string]> = {
  bearer: ["Bearer token", "The token, or any secret that a server's environment needs."],
  header: ["API key in a header", "The API key."],
  query: ["API key in the URL", "The API key."],
  basic: ["User name and password", "The password."],
  oauth_client_credentials: ["OAuth client credentials", "The client secret."],
  aws_sigv4: ["AWS access key", "The secret access key."],
};

export const sourceOf = ({ value_env, value_file }: Credential): string =>
  value_env ? "env" : value_file ? "file" : "stored";

const of = (type: Type, label: string, help: string, required = true) => ({
  label,
  help,
  required,
  when: (texts: Texts) => texts.type === type,
});

const from = (source: string) => (texts: Texts) => texts._source === source;

/** The settings of each type, which also label them on a credential's page. */
export const SETTINGS = {
  header: { ...of("header", "Header", ""), placeholder: "X-API-Key" },
  prefix: of("header", "Prefix", 'Text before the secret, such as "Token ".', false),
  parameter: { ...of("query", "Query parameter", ""), placeholder: "api_key" },
  username: of("basic", "User name", ""),
  token_url: { ...of("oauth_client_credentials", "Token URL", ""), sensitive: true },
  client_id: of("oauth_client_credentials", "Client ID", ""),
  access_key_id: of("aws_sigv4", "Access key ID", ""),
  region: { ...of("aws_sigv4", "Region", ""), placeholder: "eu-west-1" },
  service: { ...of("aws_sigv4", "Service", ""), placeholder: "lambda" },
  scopes: { ...of("oauth_client_credentials", "Scopes", "Those to ask the issuer for.", false), more: true },
  audience: { ...of("oauth_client_credentials", "Audience", "For issuers that want one.", false), more: true },
  client_auth: {
    ...of("oauth_client_credentials", "Send the client secret", "", false),
    options: { basic: "In a header", post: "In the request's body" },
    more: true,
  },
};

/** The fields for a new credential, or for `current`, whose stored secret stays unless another is typed. */
export function credentialFields(current?: Credential): FieldSpecs<keyof InputOf<"credentials.update">> {
  const isStored = current && sourceOf(current) === "stored";
  const options = Object.fromEntries(Object.entries(TYPES).map(([type, [title]]) => [type, title]));
  return {
    name: { placeholder: "billing-api", help: "Tools and servers refer to it by this name." },
    type: { options, help: "", required: true },
    ...SETTINGS,
    _source: {
      label: "Where the secret is",
      required: true,
      options: {
        stored: "Stored here, encrypted",
        env: "In the gateway's environment",
        file: "In a file on the gateway's host",
      },
    },
    value: {
      when: from("stored"),
      required: !isStored,
      ...(isStored && { placeholder: "Stored. Type to replace it" }),
      vary: ({ type }) => ({ help: `${TYPES[type as Type]?.[1] ?? ""} It is never shown again.`.trim() }),
    },
    value_env: { label: "Variable", help: "", placeholder: "BILLING_TOKEN", required: true, when: from("env") },
    value_file: { label: "File", help: "", placeholder: "/run/secrets/billing", required: true, when: from("file") },
    session_token: {
      ...of("aws_sigv4", "Session token", "Only for temporary keys.", false),
      ...(current && { placeholder: "Unchanged" }),
    },
    hosts: {
      placeholder: "api.example.com, *.example.com",
      help: "The only hosts that it may be sent to. With none, it is sent to no URL.",
    },
  };
}
