import type { Schema } from "@postern/store";
import type { ConfigFieldsOf, LimitFieldsOf, ServicesOf } from "../module.js";
import { accessModule } from "./access/access.js";
import { approvalsModule } from "./access/approvals.js";
import { dependentsModule } from "./access/dependents.js";
import { keysModule } from "./access/keys.js";
import { oauthServerModule } from "./access/oauth-server.js";
import { principalsModule } from "./access/principals.js";
import { ruleChecksModule } from "./access/rule-checks.js";
import { signInModule } from "./access/sign-in.js";
import { addressModule } from "./address.js";
import { agentsModule } from "./agents.js";
import { auditModule } from "./audit.js";
import { chatAppsModule } from "./chat-apps.js";
import { codeModeModule } from "./code-mode.js";
import { credentialsModule } from "./credentials.js";
import { declarationsModule } from "./declarations/module.js";
import { dispatcherModule } from "./dispatcher.js";
import { endpointsModule } from "./endpoints.js";
import { evalsModule } from "./evals.js";
import { installerModule } from "./installer/module.js";
import { packagesModule } from "./installer/packages.js";
import { middlewareModule } from "./middleware.js";
import { registryModule } from "./registry.js";
import { replicasModule } from "./replicas.js";
import { resultsModule } from "./results.js";
import { sandboxModule } from "./sandbox.js";
import { skillsModule } from "./skills.js";
import { storageModule } from "./storage.js";
import { toolkitsModule } from "./toolkits.js";
import { upstreamsModule } from "./upstreams.js";

/** Every feature, in the order in which they open. They close in the reverse order. */
export const MODULES = [
  storageModule,
  addressModule,
  auditModule,
  keysModule,
  signInModule,
  oauthServerModule,
  principalsModule,
  dispatcherModule,
  approvalsModule,
  registryModule,
  middlewareModule,
  codeModeModule,
  resultsModule,
  credentialsModule,
  sandboxModule,
  toolkitsModule,
  skillsModule,
  agentsModule,
  accessModule,
  chatAppsModule,
  evalsModule,
  endpointsModule,
  packagesModule,
  upstreamsModule,
  installerModule,
  declarationsModule,
  ruleChecksModule,
  dependentsModule,
  replicasModule,
] as const;

type AnyModule = (typeof MODULES)[number];

export type ModuleServices = ServicesOf<AnyModule>;

export const CONFIG_FIELDS: ConfigFieldsOf<AnyModule> = Object.assign({}, ...MODULES.map(({ config }) => config));
export const LIMIT_FIELDS: LimitFieldsOf<AnyModule> = Object.assign({}, ...MODULES.map(({ limits }) => limits));
export const SCHEMAS: readonly Schema[] = MODULES.flatMap(({ schemas = [] }) => schemas);
