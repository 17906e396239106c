import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { AuditLog } from "@postern/audit";
import { silentLogger as logger } from "@postern/core";
import { Accounts, Providers, Vault } from "@postern/credentials";
import { type ServerSettings, UpstreamManager } from "@postern/mcp-manager";
import { configSchema } from "@postern/server";
import { openSqliteStore } from "@postern/store";
import { LOOPBACK } from "../../harness/processes.js";

export const SERVER_ID = "suite";

/** The gateway's side towards one upstream, without the gateway around it. */
export interface Stack {
  upstreams: UpstreamManager;
  accounts: Accounts;
}

export async function openStack(home: string, settings: ServerSettings): Promise<Stack> {
  const limits = configSchema.parse({}).limits;
  const store = openSqliteStore(join(home, "postern.db"));
  const vault = await Vault.open({ store, keyFile: join(home, "secret.key"), key: undefined });
  const shared = { store, vault, limits, logger, onChange() {} };
  const accounts: Accounts = await Accounts.open({
    ...shared,
    audit: await AuditLog.open(shared),
    // Some scenarios name outside hosts, and nothing may be sent to those.
    resolver: async (name) => (name === "localhost" ? [LOOPBACK] : Promise.reject(new Error(`${name} is not local`))),
    targets: () => upstreams.servers().map(({ target }) => target),
    // Neither is ever opened: the suite's issuers redirect at once, and the query is read from that answer.
    isGranted: () => true,
    callbackUrl: () => `http://${LOOPBACK}/callback`,
    linkFor: (ticket) => `http://${LOOPBACK}/connect/${ticket}`,
    onChange: (target, user) => upstreams.accountChanged(target, user),
  });
  const upstreams = await UpstreamManager.open({
    limits,
    home,
    credentials: { accounts, providers: await Providers.open(shared) },
    instance: randomUUID(),
    declared: { [SERVER_ID]: settings },
  });
  await upstreams.start();
  return { upstreams, accounts };
}
