import { DiscordStandIn } from "@postern/testkit/chat/discord";
import { SlackStandIn } from "@postern/testkit/chat/slack";
import { TelegramStandIn } from "@postern/testkit/chat/telegram";
import { textOf } from "@postern/testkit/clients";
import { serveModel } from "@postern/testkit/model-server";
import { expect } from "vitest";
import { CONSOLE_FILES } from "./console.js";
import { noting } from "./gated.js";
import { startGateway } from "./gateway.js";

export const STAND_INS = [
  ["Telegram", TelegramStandIn],
  ["Slack", SlackStandIn],
  ["Discord", DiscordStandIn],
];

export const soon = (find) => expect.poll(find, { interval: 5 });

/** The app "ops", in which ann and bob approve. */
export const chatAppsOf = ({ settings, ids }) => ({
  ops: { ...settings, approvals_to: ids.approvals, approvers: { [ids.ann]: "ann", [ids.bob]: "bob" } },
});

/** The bot's first message with this text, once there is one. */
export async function shown(app, text) {
  const find = () => app.messages.find((message) => message.text.includes(text));
  await soon(find).toBeDefined();
  return find();
}

/**
 * A gateway that is connected to the stand-in `app`, with the dangerous tool `wipe`. With a model's `script`, the
 * channel "talk" is tied to a chat. `config` is its own to edit before a reload.
 */
export async function chatGateway(app, { script, limits, home, runs = [], edit = () => {} } = {}) {
  const config = { chat_apps: chatAppsOf(app), limits: { shutdown_timeout: "1ms", ...limits } };
  if (script) {
    config.llm = { providers: [(await serveModel(script)).provider()] };
    config.agents = [{ name: "default", llm_model: "any", tools: ["*"] }];
    config.channels = [{ name: "talk", chat_app: "ops", chat_id: app.ids.talk }];
  }
  edit(config);
  const tools = [noting(runs, "wipe", { effects: "write", dangerous: true })];
  const gateway = await startGateway({ home, config, tools, console: CONSOLE_FILES });
  const call = async (key, args) =>
    textOf((await gateway.rest(key, "POST", "/mcp/tools/call", { name: "wipe", arguments: args })).json);
  return {
    ...gateway,
    config,
    runs,
    call,
    connected: () => soon(() => app.listeners).toBe(1),
    /** Makes a call that is held, and gives its card and the promise of its result. */
    async hold(key, what, more) {
      const result = call(key, { _: what, ...more });
      result.catch(() => {});
      const card = await shown(app, `"${what}"`);
      return { card, result, id: /apr_\w+/.exec(card.text)[0], buttons: card.buttons };
    },
  };
}
