import { providersIn } from "@postern/mcp-manager/launchers";
import {
  functionLauncher,
  functionsSchema,
  strayFunctionSettings,
  TOOLKIT_SCHEMA,
  Toolkits,
  toolkitLimits,
  VIRTUAL_SERVER_SCHEMA,
  VirtualServers,
} from "@postern/toolkits";
import { defineModule } from "../module.js";
import { auditModule } from "./audit.js";
import { credentialsModule } from "./credentials.js";
import { registryModule } from "./registry.js";
import { sandboxModule } from "./sandbox.js";
import { storageModule } from "./storage.js";

/** Tools made from HTTP APIs and functions, and virtual servers. */
export const toolkitsModule = defineModule({
  needs: [storageModule, auditModule, registryModule, credentialsModule, sandboxModule],
  config: { functions: functionsSchema },
  limits: toolkitLimits,
  schemas: [TOOLKIT_SCHEMA, VIRTUAL_SERVER_SCHEMA],
  async open(context) {
    const { store, vault, audit, registry, providers, accounts, home, limits, logger } = context;
    const toolkits = new Toolkits({
      store,
      vault,
      providers,
      accounts,
      registry,
      limits,
      logger,
      launcher: functionLauncher(context.launchers, () => context.config().functions),
      functionsFolder: home.functions,
      writeWithAudit: (write) => audit.attachWrite(write),
    });
    await registry.addSource(toolkits);

    context.accountTargets.push(() => toolkits.targets());
    context.providerUsers.push((provider) =>
      toolkits.records().flatMap((tool) => (tool.credential_provider_name === provider ? [tool.name] : [])),
    );
    context.providerUsers.push((provider) =>
      Object.entries(context.config().functions).flatMap(([name, settings]) =>
        providersIn(settings).includes(provider) ? [`functions.${name}`] : [],
      ),
    );
    context.events.on("configCheck", ({ functions }, warn) => {
      for (const warning of strayFunctionSettings(functions, home.functions)) warn(warning);
    });
    context.events.on("doctor", () => [
      {
        name: "sandbox",
        severity: "warning",
        faults: strayFunctionSettings(context.config().functions, home.functions),
      },
    ]);
    return { toolkits, virtualServers: await VirtualServers.open(store) };
  },
});
