import { listed, operationsOn, PosternError, sourceField, unsetField, withUnset } from "@postern/core";
import { z } from "zod";
import type { Provider } from "./provider.js";
import { providerFields, providerName } from "./provider-settings.js";
import type { Providers } from "./providers.js";

export interface CredentialServices {
  providers: Providers;
  /** Names whatever uses a provider. */
  usersOfProvider(name: string): string[];
}

const defineOperation = operationsOn<CredentialServices>();

const name = providerName.describe("The provider's name");
const { value, session_token, ...shownFields } = providerFields;
const providerView = z.object({ name, ...shownFields, source: sourceField, used_by: z.array(z.string()) });

function viewOf({ name, settings, source }: Provider, services: CredentialServices): z.output<typeof providerView> {
  const { value, session_token, token_url, hosts = [], ...shown } = settings;
  const { origin, pathname } = new URL(token_url ?? "http://none");
  return {
    name,
    ...shown,
    hosts,
    token_url: token_url && origin + pathname,
    source,
    used_by: services.usersOfProvider(name),
  };
}

const write = {
  scope: "admin",
  output: providerView,
  cli: { arguments: ["name"] },
  writeOnly: ["value", "session_token", "token_url"],
} as const;

export const credentialOperations = [
  defineOperation({
    name: "credentials.create",
    description: "Store a credential, for tools and upstreams to be called with.",
    input: z.strictObject({ name, ...providerFields }),
    ...write,
    http: { method: "POST", path: "/api/v1/credentials", status: 201 },
    handler: async ({ name, ...settings }, services) =>
      viewOf(await services.providers.create(name, settings), services),
  }),
  defineOperation({
    name: "credentials.list",
    description: "List credential providers, without their secrets.",
    scope: "admin",
    input: z.strictObject({}),
    output: z.array(providerView),
    http: { method: "GET", path: "/api/v1/credentials" },
    cli: { columns: ["name", "type", "hosts", "source", "used_by"] },
    handler: (_, services) => services.providers.list().map((provider) => viewOf(provider, services)),
  }),
  defineOperation({
    name: "credentials.show",
    description: "Show one credential provider, without its secret.",
    scope: "admin",
    input: z.strictObject({ name }),
    output: providerView,
    http: { method: "GET", path: "/api/v1/credentials/{name}" },
    cli: { arguments: ["name"] },
    handler: ({ name }, services) => viewOf(services.providers.get(name), services),
  }),
  defineOperation({
    name: "credentials.update",
    description: "Change a credential's secret or settings. It holds from the next call.",
    input: z.strictObject({
      name,
      ...providerFields,
      type: providerFields.type.optional(),
      unset: unsetField("hosts", "prefix", "scopes", "audience", "client_auth", "session_token"),
    }),
    ...write,
    http: { method: "PATCH", path: "/api/v1/credentials/{name}" },
    handler: async ({ name, ...changes }, services) =>
      viewOf(await services.providers.update(name, withUnset(changes)), services),
  }),
  defineOperation({
    name: "credentials.delete",
    description: "Delete a credential provider that nothing uses.",
    scope: "admin",
    input: z.strictObject({ name }),
    output: z.object({ name, status: z.literal("deleted") }),
    http: { method: "DELETE", path: "/api/v1/credentials/{name}" },
    cli: { arguments: ["name"] },
    async handler({ name }, { providers, usersOfProvider }) {
      const users = usersOfProvider(providers.editable(name).name);
      if (users.length > 0) throw new PosternError("conflict", `"${name}" is still used by ${listed(users)}.`);
      await providers.remove(name);
      return { name, status: "deleted" as const };
    },
  }),
] as const;

export { type ConnectionServices, connectionOperations } from "./accounts/operations.js";
