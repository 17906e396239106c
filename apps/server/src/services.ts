import type { Agents } from "@postern/agents";
import type { Approvals } from "@postern/approvals";
import type { AuditLog } from "@postern/audit";
import type { Dispatch, Logger } from "@postern/core";
import type { Accounts, Providers, Resolver, Vault } from "@postern/credentials";
import type { Evals } from "@postern/eval";
import type { Forwarder } from "@postern/mcp-endpoint";
import type { UpstreamManager } from "@postern/mcp-manager";
import type { ConsoleSessions, Keyring, OidcAuthenticator } from "@postern/scopes";
import type { SkillJournal } from "@postern/skill-journal";
import type { Store } from "@postern/store";
import type { Middleware, Registry, Tool, ToolSource } from "@postern/tool-registry";
import type { Toolkits, VirtualServers } from "@postern/toolkits";
import type { Config } from "./config.js";
import type { Endpoints } from "./endpoints.js";
import type { Home } from "./home.js";
import type { Limits } from "./limits.js";
import type { Redirects } from "./redirects.js";
import type { Replicas } from "./replicas.js";

export interface ServicesOptions {
  home: Home;
  logger: Logger;
  /** Called at the start, and at each reload. */
  loadConfig(): Config;
  tools: readonly Tool[];
  sources?: readonly ToolSource[] | undefined;
  middleware?: readonly Middleware[] | undefined;
  resolver?: Resolver | undefined;
  servesConsole?: boolean;
  /** False to open the stored state alone. */
  live: boolean;
}

/** The parts of one gateway, wired together. */
export interface Services {
  readonly home: Home;
  readonly store: Store;
  readonly replicas: Replicas;
  /** Absent on SQLite. */
  readonly forwarder: Forwarder | undefined;
  readonly vault: Vault;
  readonly config: Config;
  readonly limits: Limits;
  readonly logger: Logger;
  readonly keys: Keyring;
  readonly people: OidcAuthenticator;
  readonly browsers: ConsoleSessions;
  readonly accounts: Accounts;
  readonly redirects: Redirects;
  readonly audit: AuditLog;
  readonly upstreams: UpstreamManager;
  readonly registry: Registry;
  readonly approvals: Approvals;
  readonly providers: Providers;
  readonly toolkits: Toolkits;
  readonly virtualServers: VirtualServers;
  readonly skills: SkillJournal;
  readonly agents: Agents;
  readonly evals: Evals;
  readonly endpoints: Endpoints;
  readonly dispatch: Dispatch<Services>;
  /** Where it is being served, once it is. */
  url: string | undefined;
  /** The host that it is bound to, which `url` does not show if it is a wildcard. */
  boundTo?: string;
  /** Where clients reach it. */
  publicUrl(): string;
  /** One of the console's pages, if it is served. */
  consoleUrl(page: string): string | undefined;
  usersOfProvider(name: string): string[];
  /** Applies the configuration as it now is on this replica, or throws and leaves the running one in force. Gives warnings. */
  reload(): Promise<string[]>;
  close(): Promise<void>;
}
