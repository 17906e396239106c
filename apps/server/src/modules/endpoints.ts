import { judgePrompt } from "@postern/eval";
import { endpointLimits, Forwarder, OperationTools } from "@postern/mcp-endpoint";
import { Endpoints } from "../http/endpoints.js";
import { defineModule } from "../module.js";
import { addressModule } from "./address.js";
import { agentsModule } from "./agents.js";
import { auditModule } from "./audit.js";
import { dispatcherModule } from "./dispatcher.js";
import { registryModule } from "./registry.js";
import { storageModule } from "./storage.js";
import { toolkitsModule } from "./toolkits.js";

/** The MCP endpoints that clients connect to. */
export const endpointsModule = defineModule({
  needs: [storageModule, auditModule, addressModule, dispatcherModule, registryModule, toolkitsModule, agentsModule],
  limits: endpointLimits,
  open(context) {
    const { store, vault, registry, virtualServers, publishedSkills, config, limits, logger, events } = context;
    // Passes a request to the replica that holds its session. With SQLite there is none.
    const forwarder = store.peers && new Forwarder(store.peers, limits);
    const endpoints = new Endpoints({
      limits,
      logger,
      audit: context.audit,
      instance: context.instance,
      peers: store.peers,
      forwarder,
      registry,
      virtualServers,
      stateKey: vault.keyFor("request state"),
      skills: publishedSkills,
      management: new OperationTools(
        context.operations,
        context.dispatch,
        registry.contentOf([publishedSkills, judgePrompt]),
      ),
      api: () => config().api,
    });
    context.onClose(() => endpoints.close());

    events.on("principalEnded", ({ id }) => endpoints.evict(id));
    events.on("accessChanged", (changes) => endpoints.changeAccess(changes));
    events.on("tokenExpired", ({ id }) => endpoints.endStreams(id));
    events.on("configReloaded", () => void endpoints.management());
    // Don't wait for calls that are parked on a question: their clients can no longer reconnect to answer.
    events.on("shutdown", () => endpoints.abandonParked());
    events.on("drain", () => forwarder?.drain());
    return { endpoints, forwarder };
  },
});
