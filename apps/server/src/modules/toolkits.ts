import type { ToolSource } from "@postern/tool-registry";
import { TOOLKIT_SCHEMA, Toolkits, toolkitLimits, VIRTUAL_SERVER_SCHEMA, VirtualServers } from "@postern/toolkits";
import { defineModule } from "../module.js";
import { auditModule } from "./audit.js";
import { credentialsModule } from "./credentials.js";
import { registryModule } from "./registry.js";
import { storageModule } from "./storage.js";

/** Tools made from HTTP APIs and functions, and virtual servers. */
export const toolkitsModule = defineModule({
  needs: [storageModule, auditModule, registryModule, credentialsModule],
  limits: toolkitLimits,
  schemas: [TOOLKIT_SCHEMA, VIRTUAL_SERVER_SCHEMA],
  async open(context) {
    const { store, vault, audit, registry, providers, accounts, home, limits, logger, events, onClose } = context;
    const source: ToolSource = { name: "the toolkits", open: (announce) => events.on("catalogueChanged", announce) };
    const toolkits = await Toolkits.open({
      store,
      vault,
      providers,
      accounts,
      patterns: registry.patterns,
      limits,
      logger,
      onChange: () => events.emit("catalogueChanged"),
      functionsFolder: home.functions,
      alongsideAudit: (write) => audit.alongside(write),
      isReserved: (name) => registry.holderOf(name, source) !== undefined,
    });
    onClose(() => toolkits.close());
    source.tools = () => toolkits.tools();
    await registry.addSource(source);

    context.accountTargets.push(() => toolkits.targets());
    context.providerUsers.push((provider) =>
      toolkits.records().flatMap((tool) => (tool.credential_provider_name === provider ? [tool.name] : [])),
    );
    return { toolkits, virtualServers: await VirtualServers.open(store) };
  },
});
