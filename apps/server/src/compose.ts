import { randomUUID } from "node:crypto";
import { ownTools as agentTools, DryRunner, openAgents, standingRulesOf } from "@postern/agents";
import { openApprovals } from "@postern/approvals";
import { AuditLog, openTracer } from "@postern/audit";
import { createDispatcher, type Dispatch, type Operation, PosternError, type Principal, Serial } from "@postern/core";
import { Accounts, Providers, Vault } from "@postern/credentials";
import { judgePrompt, openEvals } from "@postern/eval";
import { Forwarder, OperationTools } from "@postern/mcp-endpoint";
import { UpstreamManager } from "@postern/mcp-manager";
import { ConsoleSessions, Keyring, LastClaims, OidcAuthenticator, RateLimiter } from "@postern/scopes";
import { PublishedSkills, SkillJournal } from "@postern/skill-journal";
import { InProcessSource, Registry, type ToolSource } from "@postern/tool-registry";
import { Toolkits, VirtualServers } from "@postern/toolkits";
import { urlOf } from "./address.js";
import { type Config, settingsForRestart } from "./config.js";
import { openDatabase } from "./database.js";
import { Endpoints } from "./endpoints.js";
import { noteUsed } from "./home-state.js";
import { CONNECT_PATH } from "./oauth-routes.js";
import { OPERATIONS } from "./operations.js";
import { CALLBACK_PATH, Redirects } from "./redirects.js";
import { Replicas } from "./replicas.js";
import type { Services, ServicesOptions } from "./services.js";

function checkDisabledTools({ disabled_tools }: Config): void {
  const stray = disabled_tools.find((pattern) => pattern.startsWith("mcp__"));
  if (stray) {
    throw new PosternError(
      "invalid_config",
      `disabled_tools: "${stray}" is an upstream's tool. List it in that server's own disabled_tools.`,
    );
  }
}

/** `onClose` takes what to undo, which is done last first. */
export async function compose(
  options: ServicesOptions,
  onClose: (closer: () => unknown) => void,
  close: Services["close"],
): Promise<Services> {
  const { home, logger, loadConfig } = options;
  let config = loadConfig();
  checkDisabledTools(config);
  const inProcess = new InProcessSource(options.tools);
  inProcess.disable(config.disabled_tools);
  const limits = { ...config.limits };

  const store = await openDatabase(home, config.database.url, logger, options.live);
  onClose(() => store.close());
  const vault = await Vault.open({ store, keyFile: home.secretKey, key: process.env.POSTERN_SECRET_KEY });
  noteUsed(home, config.database.url);
  const audit = await AuditLog.open({ store, limits, logger });
  onClose(() => audit.close());
  const keys = await Keyring.open(store);
  onClose(() => keys.close());

  const tracer = options.live && config.traces ? await openTracer(config.traces, logger) : undefined;
  onClose(() => tracer?.close());

  const rates = new RateLimiter();

  const lastClaims = await LastClaims.open(store);
  onClose(() => lastClaims.close());
  const people = new OidcAuthenticator({
    lastClaims,
    onEnded(principal) {
      onEnded(principal);
      cancelHeldCalls((id) => id === principal.id);
    },
    onLapse: ({ id }) => endpoints.endStreams(id),
  });
  people.configure(config.auth.oidc);
  onClose(() => people.close());

  let isOpen = false;
  const announcers: (() => void)[] = [];
  const open = (announce: () => void): number => announcers.push(announce);
  const onChange = (): void => {
    for (const announce of announcers) announce();
    registry.invalidate();
    // At once, or a server that is removed and added again straight away would be held to its old pins.
    if (isOpen) approvals.pins.keepOnly(upstreams.list().map(({ upstream }) => upstream.id));
  };
  const alongsideAudit = audit.alongside.bind(audit);
  const approvals = await openApprovals({
    store,
    vault,
    audit,
    limits,
    logger,
    alongsideAudit,
    config: () => ({
      ...config.approvals,
      auto_approve: [...config.approvals.auto_approve, ...standingRulesOf(config)],
    }),
    hasEnded(id) {
      // With the gateway stopped, the file may not be all of its configuration.
      if (id.startsWith("oidc:")) return options.live && !people.isLive(id);
      // A key that is not known here may just have been made on another replica.
      return !id.startsWith("agent:") && !keys.isLive(id) && keys.list().some(({ row }) => row.id === id);
    },
    onPinsChange: onChange,
    isDeclared: (id) => upstreams.list().some(({ source, upstream }) => upstream.id === id && source === "config"),
    pageOf: (id) => services.consoleUrl(`approvals/${id}`),
  });
  onClose(() => approvals.close());
  const cancelHeldCalls = (which: (callerId: string) => boolean): void =>
    void approvals.queue
      .cancel(({ caller_id }) => which(caller_id))
      .catch((err: unknown) => logger.warn({ err }, "Held calls could not be cancelled"));
  const { middleware } = options;
  const registry = new Registry({
    policy: approvals.gate,
    pins: approvals.pins,
    middleware,
    tracer,
    rates,
    audit,
    limits,
    logger,
  });
  onClose(() => registry.close());
  registry.classify(config.classify);
  for (const source of [inProcess, ...(options.sources ?? [])]) await registry.addSource(source);
  const providers = await Providers.open({ store, vault, onChange });
  await registry.addSource({
    name: "the credential providers",
    open,
    secrets: () => providers.list().flatMap(({ scrubber }) => scrubber.secrets),
  });
  const accounts: Accounts = await Accounts.open({
    store,
    vault,
    audit,
    limits,
    resolver: options.resolver,
    targets: () => [
      ...upstreams.list().flatMap(({ upstream: { target } }) => (target.url ? [target] : [])),
      ...toolkits.targets(),
    ],
    isGranted({ name, url }, principal) {
      const view = registry.everything.view(principal);
      if (url) return view.servers.some(({ upstream }) => upstream.id === name);
      return view.tools.some(({ toolkit, names }) => toolkit && names.some((each) => each.startsWith(`${name}/`)));
    },
    callbackUrl: () => services.publicUrl() + CALLBACK_PATH,
    linkFor: (ticket) => `${services.publicUrl()}${CONNECT_PATH}/${ticket}`,
    onChange: (target, user) => upstreams.accountChanged(target, user),
  });
  onClose(() => accounts.close());
  const toolkits = await Toolkits.open({
    store,
    vault,
    providers,
    accounts,
    patterns: registry.patterns,
    limits,
    logger,
    onChange,
    functionsFolder: home.functions,
    alongsideAudit,
    isReserved: (name) => registry.holderOf(name, toolkitSource) !== undefined,
  });
  onClose(() => toolkits.close());
  const toolkitSource: ToolSource = { name: "the toolkits", open, tools: () => toolkits.tools() };
  await registry.addSource(toolkitSource);
  const virtualServers = await VirtualServers.open(store);
  const skills = await SkillJournal.open({ store, home: home.root, limits, logger });
  onClose(() => skills.close());
  const guards = {
    checkOpen: (): void => approvals.stop.check(),
    isLive: (principalId: string): boolean => keys.isLive(principalId) || people.isLive(principalId),
  };
  const agents = await openAgents({
    ...guards,
    maySchedule: (id, agent) => keys.isLive(id) || people.permits(id, "schedules:write", agent),
    store,
    registry,
    skills,
    audit,
    limits,
    logger,
    alongsideAudit,
    home: home.root,
    marks: approvals.gate,
    ownTools: agentTools(OPERATIONS as readonly Operation<Services>[], (...request) => dispatch(...request)),
    config: () => config,
  });
  const evals = await openEvals({
    ...guards,
    isLive: (id, agent) => keys.isLive(id) || people.permits(id, "eval:run", agent),
    store,
    logger,
    subjects: new DryRunner(agents, skills),
  });

  const instance = randomUUID();
  const dispatch: Dispatch<Services> = (...request) => dispatcher(...request);
  const forwarder = store.peers && new Forwarder(store.peers, limits);
  const published = new PublishedSkills({
    journal: skills,
    logger,
    agentsFor: (principal) => agents.roster.list(principal).map(({ name }) => name),
  });
  await registry.addSource({ name: "the skills", content: published });
  const endpoints = new Endpoints({
    limits,
    logger,
    instance,
    peers: store.peers,
    forwarder,
    registry,
    virtualServers,
    stateKey: vault.keyFor("request state"),
    skills: published,
    management: new OperationTools(
      OPERATIONS as readonly Operation<Services>[],
      dispatch,
      registry.contentOf([published, judgePrompt]),
    ),
    api: () => config.api,
  });
  const upstreams = await UpstreamManager.open({
    store,
    vault,
    limits,
    logger,
    onChange,
    providers,
    accounts,
    instance,
    home: home.root,
    declared: config.tools,
  });
  onClose(() => upstreams.close());
  onClose(async () => {
    // Their clients can no longer come back, so there is nothing to wait for.
    endpoints.abandonParked();
    const turnsEnded = Promise.all([evals.runner.close(), agents.close()]);
    approvals.queue.endWaits();
    await turnsEnded;
    await Promise.all([registry.close(), forwarder?.drain()]);
    endpoints.close();
  });
  await registry.addSource({
    name: "the upstreams",
    open,
    servers: () => upstreams.list().map(({ upstream }) => upstream),
  });
  isOpen = true;
  onChange();
  registry.announce();

  approvals.stop.onPull((reason) => {
    agents.chats.cancel(reason);
    evals.runner.stopAll(reason);
    registry.cancelAll(reason);
  });
  const onEnded = (principal: Principal): void => {
    const reason = new PosternError("cancelled", `The key "${principal.name}" no longer works.`);
    agents.chats.cancel(reason, ({ speakerId }) => speakerId === principal.id);
    registry.cancelAll(reason, principal.id);
    endpoints.evict(principal.id);
    for (const { upstream } of upstreams.list()) upstream.release(principal.id);
  };
  keys.onEnded(onEnded);

  const reloads = new Serial();
  const reload = async (): Promise<string[]> => {
    const next = loadConfig();
    checkDisabledTools(next);
    await upstreams.declare(next.tools);
    const waiting = settingsForRestart(config, next);
    // Another issuer's "ada" is another person.
    if (config.auth.oidc?.issuer !== next.auth.oidc?.issuer) cancelHeldCalls((id) => id.startsWith("oidc:"));
    config = next;
    inProcess.disable(next.disabled_tools);
    registry.classify(next.classify);
    Object.assign(limits, next.limits);
    people.configure(next.auth.oidc);
    agents.chats.stopNarrowed();
    approvals.rules.announce();
    registry.invalidate();
    endpoints.management();
    return waiting.map((name) => `${name} takes effect at the next start.`);
  };

  const services: Services = {
    home,
    store,
    vault,
    get config() {
      return config;
    },
    limits,
    logger,
    keys,
    people,
    browsers: await ConsoleSessions.open({ store, keys, people, limits }),
    accounts,
    redirects: new Redirects(limits, store.peers, () => services.publicUrl()),
    audit,
    upstreams,
    registry,
    approvals,
    providers,
    toolkits,
    virtualServers,
    skills,
    agents,
    evals,
    endpoints,
    dispatch,
    url: undefined,
    publicUrl: () => config.api.external_url ?? services.url ?? urlOf(config.api.listen),
    consoleUrl: (page) => (options.servesConsole ? `${services.publicUrl()}/#/${page}` : undefined),
    usersOfProvider: (name) => [
      ...toolkits.records().flatMap((tool) => (tool.credential_provider_name === name ? [tool.name] : [])),
      ...upstreams
        .list()
        .flatMap(({ upstream }) => (upstream.settings.credential_provider_name === name ? [upstream.id] : [])),
    ],
    forwarder,
    replicas: new Replicas(store.peers, () => services),
    reload: () => reloads.run(reload),
    close,
  };
  const dispatcher = createDispatcher({ services, audit, rates, live: options.live });
  return services;
}
