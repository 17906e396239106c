import { hasScope, isoTime, operationsOn, PosternError, type Principal } from "@postern/core";
import { z } from "zod";
import type { Grant } from "./account-store.js";
import type { Accounts, Ticket } from "./accounts.js";
import type { AccountTarget } from "./target.js";

export interface ConnectionServices {
  accounts: Accounts;
  /** Why a server can't be used at present, if it can't. */
  faultOfServer(id: string, user: string): string | undefined;
  /** Starts an OAuth redirect and returns the URL to open. `finish` is called when the browser comes back. */
  redirects: { begin(start: (state: string) => ReturnType<Accounts["login"]>): Promise<string> };
}

const defineOperation = operationsOn<ConnectionServices>();

const serverId = z.string().describe("The server's id");
const target = z.string().describe("A server's id, or @ and a toolkit's slug");
const user = z.string().min(1).optional().describe("Whose, for an administrator; by default the caller's own");
const warnings = z.array(z.string()).describe("Why a token may still work at its issuer");

function ticketFor(
  target: AccountTarget,
  input: { user?: string | undefined },
  accounts: Accounts,
  principal: Principal,
): Ticket {
  if (input.user !== undefined && input.user !== principal.user && !hasScope(principal, "admin"))
    throw new PosternError("forbidden", 'Another person\'s connections need the scope "admin".');
  return { target, user: input.user ?? accounts.of(target, principal).user };
}

function statusOf({ issuance, standing }: Grant, inUse: boolean, error: string | undefined) {
  if (!inUse) return "unused" as const;
  if (error) return "failing" as const;
  return issuance || standing ? ("working" as const) : ("untried" as const);
}

export const connectionOperations = [
  defineOperation({
    name: "servers.login",
    description: "Give the link at which to log in to an upstream that uses OAuth.",
    scope: "admin",
    input: z.strictObject({ id: serverId }),
    output: z.object({ url: z.string().describe("Open this in a browser. It works once") }),
    http: { method: "POST", path: "/api/mcp/servers/{id}/login" },
    cli: { arguments: ["id"] },
    live: true,
    async handler({ id }, { accounts, redirects }) {
      const target = accounts.target(id);
      if (!target.url)
        throw new PosternError(
          "invalid_input",
          `"${id}" is a ${target.name.startsWith("@") ? "toolkit" : "local server"}, at which each person connects their own account.`,
        );
      return { url: await redirects.begin((state) => accounts.login({ target, user: "" }, state)) };
    },
  }),
  defineOperation({
    name: "servers.logout",
    description: "Delete an upstream's shared login, and revoke its tokens at their issuer.",
    scope: "admin",
    input: z.strictObject({ id: serverId }),
    output: z.object({ status: z.literal("logged out"), warnings }),
    http: { method: "DELETE", path: "/api/mcp/servers/{id}/login" },
    cli: { arguments: ["id"] },
    async handler({ id }, { accounts }) {
      const warnings = await accounts.revoke({ target: accounts.targetOrFormer(id), user: "" });
      return { status: "logged out" as const, warnings };
    },
  }),
  defineOperation({
    name: "connections.list",
    description: "List your connected accounts; for an administrator, everyone's.",
    scope: "tools:call",
    input: z.strictObject({}),
    output: z.array(
      z.object({
        target: z.string(),
        user: z.string().nullable().describe("Null for a server's shared login"),
        issuer: z.string().nullable().describe("Null for a personal token"),
        scope: z.string().nullable(),
        connected_at: z.string(),
        status: z
          .enum(["working", "untried", "failing", "unused"])
          .describe("Untried: a personal token that has not been sent yet. Unused: see in_use"),
        in_use: z.boolean().describe("False while its target is gone, or has another address"),
        error: z.string().nullable().describe("Why it is failing"),
      }),
    ),
    http: { method: "GET", path: "/api/v1/connections" },
    handler: (_, { accounts, faultOfServer }, { principal }) =>
      accounts
        .list()
        .filter(({ user }) => user === principal.user || hasScope(principal, "admin"))
        .map((each) => ({
          ...each,
          error: each.error ?? (each.inUse ? faultOfServer(each.target.name, each.user) : undefined),
        }))
        .map(({ target, user, grant, inUse, error }) => ({
          target: target.name,
          user: user || null,
          issuer: grant.issuance?.metadata.issuer ?? null,
          scope: grant.scope ?? null,
          connected_at: isoTime(grant.connectedAt),
          status: statusOf(grant, inUse, error),
          in_use: inUse,
          error: error ?? null,
        })),
  }),
  defineOperation({
    name: "connections.targets",
    description: "List the servers and toolkits at which you can connect an account of your own.",
    scope: "tools:call",
    input: z.strictObject({}),
    output: z.array(z.object({ target: z.string(), connected: z.boolean() })),
    http: { method: "GET", path: "/api/v1/connections/targets" },
    handler(_, { accounts }, { principal }) {
      const own = accounts.list().filter(({ user, inUse }) => inUse && user === principal.user);
      return accounts
        .personalTargets(principal)
        .map(({ key, name }) => ({ target: name, connected: own.some(({ target }) => target.key === key) }));
    },
  }),
  defineOperation({
    name: "connections.connect",
    description: "Give the link at which a person connects their account, or store their personal token.",
    scope: "tools:call",
    input: z.strictObject({
      target,
      user,
      token: z.string().optional().describe("A personal token. On a command line, - reads it"),
    }),
    output: z.object({
      status: z.enum(["connected", "invited"]),
      url: z.string().nullable().describe("Only that person can use it"),
    }),
    http: { method: "POST", path: "/api/v1/connections" },
    cli: { arguments: ["target"] },
    writeOnly: ["token"],
    live: true,
    async handler(input, { accounts }, { principal }) {
      const ticket = ticketFor(accounts.target(input.target, principal), input, accounts, principal);
      if (ticket.target.settings.credentials !== "per-user")
        throw new PosternError("invalid_input", `"${ticket.target.name}" does not have credentials = "per-user".`);
      if (input.token === undefined)
        return { status: "invited" as const, url: accounts.invite(ticket.target, ticket.user).url };
      await accounts.connect(ticket, input.token);
      return { status: "connected" as const, url: null };
    },
  }),
  defineOperation({
    name: "connections.revoke",
    description: "Delete a connected account's tokens, and revoke them at their issuer.",
    scope: "tools:call",
    input: z.strictObject({ target, user }),
    output: z.object({ status: z.literal("revoked"), warnings }),
    http: { method: "DELETE", path: "/api/v1/connections/{target}" },
    cli: { arguments: ["target"] },
    async handler(input, { accounts }, { principal }) {
      const ticket = ticketFor(accounts.targetOrFormer(input.target, principal), input, accounts, principal);
      return { status: "revoked" as const, warnings: await accounts.revoke(ticket) };
    },
  }),
] as const;
