import type { ChatApps } from "@postern/chat-apps";
import { CHAT_APP_SCHEMA, chatAppsConfigFields, checkChatApps } from "@postern/chat-apps/config";
import { type Operation, personOf } from "@postern/core";
import { defineModule } from "../module.js";
import { approvalsModule } from "./access/approvals.js";
import { keysModule } from "./access/keys.js";
import { principalsModule } from "./access/principals.js";
import { signInModule } from "./access/sign-in.js";
import { addressModule } from "./address.js";
import { agentsModule } from "./agents.js";
import { auditModule } from "./audit.js";
import { dispatcherModule } from "./dispatcher.js";
import { registryModule } from "./registry.js";
import { storageModule } from "./storage.js";

/** Slack, Telegram and Discord. Only their settings are loaded until one is configured. */
export const chatAppsModule = defineModule({
  needs: [
    storageModule,
    addressModule,
    auditModule,
    keysModule,
    signInModule,
    principalsModule,
    dispatcherModule,
    approvalsModule,
    registryModule,
    agentsModule,
  ],
  config: chatAppsConfigFields,
  checkConfig: checkChatApps,
  schemas: [CHAT_APP_SCHEMA],
  async open(context) {
    const { keys, invitations, oidc, registry, agents, operations, config, logger, live, events } = context;
    let apps: ChatApps | undefined;
    const load = async (): Promise<ChatApps | undefined> => {
      if (apps || Object.keys(config().chat_apps).length === 0) return apps;
      const { ChatApps } = await import("@postern/chat-apps");
      apps ??= new ChatApps({
        store: context.store,
        queue: context.approvals.queue,
        audit: context.audit,
        logger,
        config,
        consoleUrl: context.consoleUrl,
        principalOf: context.principalOf,
        secrets: () => registry.catalogue.secrets.all,
        conversationOf: (channel) => agents.channels.get(channel, {}).conversation,
        run: (name, input, call) =>
          context.dispatch(operations.find((each) => each.name === name) as Operation, input, call),
        credentialsOf: (person) =>
          [...keys.list(), invitations.get(person), oidc.onRecord(`oidc:${person}`)].flatMap((found) => {
            if (!found || personOf(found.principal) !== person) return [];
            const { principal } = found;
            return { principal, works: context.isLive(principal.id) && !context.isAbsent(principal.id) };
          }),
      });
      return apps;
    };
    context.onClose(() => apps?.close());
    context.otherPrincipals.push((id) => apps?.speaker(id));
    agents.channels.deliverToChatsWith(async (...delivery) => (await load())?.deliver(...delivery));
    if (live) {
      const secrets = (): string[] =>
        Object.values(config().chat_apps).flatMap((app) => [app.token, app.app_token ?? []].flat());
      const open = (announce: () => void): void =>
        void events.on("configApplied", () => secrets().length > 0 && announce());
      await registry.addSource({ name: "the chat apps", secrets, open });
      const start = (): Promise<void> =>
        load()
          .then((loaded) => loaded?.start())
          .catch((err: unknown) => logger.error({ err }, "The chat apps could not be started"));
      events.on("start", start);
      events.on("configApplied", start);
      events.on("shutdown", () => apps?.stopListening());
    }
    events.on("doctor", async () => {
      const { errors = [], warnings = [] } = (await (await load())?.examine()) ?? {};
      const names = Object.keys(config().chat_apps).join(", ");
      return [
        { name: "chat apps", severity: "error", faults: errors, ...(names && { ok: `Ready: ${names}.` }) },
        { name: "chat apps", severity: "warning", faults: warnings },
      ];
    });
  },
});
