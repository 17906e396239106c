import { withToolsAdded } from "@postern/core";
import {
  checkDeclaredNames,
  exportServers,
  serversSchema,
  UpstreamManager,
  upstreamLimits,
} from "@postern/mcp-manager";
import { providersIn } from "@postern/mcp-manager/launchers";
import { privateHomeFolders } from "@postern/sandbox";
import { Switches } from "@postern/tool-registry";
import { defineModule } from "../module.js";
import { openDefinitionStore, openOverrideStore, openServerStore, SERVER_SCHEMA } from "../upstreams/stored-servers.js";
import { openSwitchStore, SWITCH_SCHEMA } from "../upstreams/switch-store.js";
import { approvalsModule } from "./access/approvals.js";
import { credentialsModule } from "./credentials.js";
import { packagesModule } from "./installer/packages.js";
import { registryModule } from "./registry.js";
import { sandboxModule } from "./sandbox.js";
import { storageModule } from "./storage.js";

/** The MCP servers behind the gateway, their overrides, and the switches that turn servers and tools off. */
export const upstreamsModule = defineModule({
  needs: [storageModule, approvalsModule, registryModule, credentialsModule, sandboxModule, packagesModule],
  config: { tools: serversSchema.default({}) },
  limits: upstreamLimits,
  schemas: [SERVER_SCHEMA, SWITCH_SCHEMA],
  async open(context) {
    const { store, vault, registry, providers, accounts, home, config, limits, logger, events, onClose } = context;
    const switchStore = await openSwitchStore(store);
    const switches = new Switches({
      store: switchStore,
      registry,
      cancelApprovals: (matches, why) => context.approvals.queue.cancel(matches, why),
    });
    /** A variable in a fixed argument holds a secret, however its value looks. */
    const variablesInFixed = (from: ReturnType<typeof config>) =>
      context
        .variablesIn(from)
        .filter(({ path }) => path[0] === "tools" && path[2] === "overrides" && path[4] === "fixed");
    let fixedSecrets = variablesInFixed(config());
    const upstreams = await UpstreamManager.open({
      store: await openServerStore(store, vault),
      overrideStore: await openOverrideStore(store, vault),
      definitionStore: await openDefinitionStore(store, vault),
      isSwitchedOff: (id) => switches.get("server", id) !== undefined,
      fixedSecretsOf: (id) => fixedSecrets.flatMap(({ path, value }) => (path[1] === id ? [value] : [])),
      peers: store.peers,
      limits,
      logger,
      onChange: () => events.emit("catalogueChanged"),
      credentials: { providers, accounts },
      launchers: context.launchers,
      packages: context.packages,
      instance: context.instance,
      home: home.root,
      declared: config().tools,
    });
    onClose(() => upstreams.close());
    upstreams.data.locators.push((id) => privateHomeFolders(id, home.root));
    switches.onChange(() => void upstreams.refresh());
    const all = () => upstreams.servers();
    await registry.addSource(upstreams);

    // Servers go first, so that a name shared by a server and a toolkit resolves to the server.
    context.accountTargets.unshift(() =>
      all().flatMap(({ target }) => (target.url || target.settings.credentials === "per-user" ? [target] : [])),
    );
    context.providerUsers.push((provider) =>
      all().flatMap(({ id, settings }) => (providersIn(settings).includes(provider) ? [id] : [])),
    );
    if (context.live) checkDeclaredNames(config().tools, upstreams, registry.catalogue.names);
    events.on("configCheck", ({ tools }) => {
      upstreams.checkDeclared(tools);
      checkDeclaredNames(tools, upstreams, registry.catalogue.names);
    });
    /** Finding a sandbox mechanism takes a trial run, which the first call to an idle server should not wait for. */
    const prepareSandbox = (): Promise<unknown> => {
      const idle = all().filter(({ status }) => status.state === "idle" && status.transport === "stdio");
      const levels = (["standard", "strict"] as const).filter((level) =>
        idle.some(({ settings }) => (settings.sandbox ?? "standard") === level),
      );
      return Promise.allSettled(levels.map((level) => context.sandbox.mechanismFor(level)));
    };
    events.on("connect", async () => {
      await upstreams.start();
      if (context.live) await prepareSandbox();
    });
    events.on("configCommit", async (next) => {
      // The old ones stay until the new table is in force, which may fail.
      fixedSecrets = [...fixedSecrets, ...variablesInFixed(next)];
      await upstreams.declare(next.tools);
      fixedSecrets = variablesInFixed(next);
      await upstreams.refresh();
      // Puts new names in force, so that they are stored before another reload can replace them.
      registry.announce();
      await upstreams.overrides.idle();
    });
    events.on("accountChanged", (target, user) => upstreams.accountChanged(target, user));
    events.on("principalEnded", ({ id }) => {
      for (const upstream of all()) upstream.release(id);
    });
    events.on("catalogueChanged", () => {
      events.emit(
        "serversListed",
        upstreams.list().map(({ upstream: { id }, source }) => ({ id, source })),
      );
    });
    events.on("configExport", (_, warn) => {
      const inProcess = ["app_version", ...(context.options.tools ?? []).map(({ name }) => name)];
      const off = inProcess.filter((name) => switches.get("tool", name)).map((name) => ({ names: [name] }));
      // A toolkit's tool is exported with its toolkit.
      for (const { name, toolkit } of registry.catalogue.ownTools)
        if (!toolkit && !inProcess.includes(name) && switches.get("tool", name))
          warn(`The tool "${name}" is switched off, and the file has no setting for a tool of its source.`);
      return {
        tools: exportServers(upstreams, (id) => switches.toolsOf(id), warn),
        disabled_tools: off.length > 0 ? withToolsAdded(config().disabled_tools, off, warn) : undefined,
      };
    });
    events.on("doctor", async () => {
      const errors = all().map(({ id, status }) => status.error && `${id}: ${status.error}`);
      const warnings = all().flatMap(({ id, status }) => status.problems.map((problem) => `${id}: ${problem}`));
      const problems = await Promise.all(
        all().map(async ({ id }) => (await registry.report(id)).problems.map((problem) => `${id}: ${problem}`)),
      );
      return [
        { name: "servers", severity: "error", faults: errors, ok: `${errors.length} configured.` },
        { name: "servers", severity: "warning", faults: warnings },
        { name: "tools", severity: "warning", faults: problems.flat() },
        { name: "switches", severity: "warning", faults: switches.warnings() },
      ];
    });
    events.emit("catalogueChanged");
    registry.announce();
    const variablesOfServer = (id: string): string[] =>
      context
        .variablesIn(config())
        .flatMap(({ path, value }) => (path[0] === "tools" && path[1] === id ? [value] : []));
    const faultOfServer = (id: string, user: string): string | undefined => {
      const { state, error } = all().find((each) => each.id === id)?.status ?? {};
      if (state === "disabled") return "its server is switched off";
      // A server's own state is that of its shared login.
      return state === "error" || (state === "needs_login" && !user) ? `its server is down: ${error}` : undefined;
    };
    return { upstreams, switches, variablesOfServer, faultOfServer };
  },
});
