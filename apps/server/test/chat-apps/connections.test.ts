import { CHAT_APP_SCHEMA } from "@postern/chat-apps/config";
import { DiscordStandIn } from "@postern/testkit/chat/discord";
import { SlackStandIn } from "@postern/testkit/chat/slack";
import { TelegramStandIn } from "@postern/testkit/chat/telegram";
import { freePort } from "@postern/testkit/ports";
import { startProxy, useProxyVariables } from "@postern/testkit/proxy";
import { createEmulator } from "emulate";
import TelegramServer from "telegram-test-api";
import { expect, onTestFinished, test } from "vitest";
import { configSchema } from "../../dist/index.js";
import { chatAppsOf, chatGateway, STAND_INS, shown, soon } from "../support/chat-apps.js";
import { storeOf } from "../support/database.js";

const chatFindings = async (gateway) =>
  (await gateway.run("doctor", {})).flatMap(({ check, detail }) => (check === "chat apps" ? detail : []));

test("a call is approved through the emulator telegram-test-api", async () => {
  const emulator = new TelegramServer({ host: "127.0.0.1", port: await freePort() });
  await emulator.start();
  onTestFinished(() => emulator.stop());
  const settings = { type: "telegram", token: "42:emulated", api_url: emulator.config.apiURL };
  const gateway = await chatGateway({ settings, ids: { approvals: "7", ann: "4711", bob: "4712" } });
  const result = gateway.call(await gateway.key(), {});

  await soon(() => emulator.storage.botMessages).toHaveLength(1);
  const [posted] = emulator.storage.botMessages;
  const ann = emulator.getClient(settings.token, { userId: 4711, chatId: 7 });
  await ann.sendCallback(ann.makeCallbackQuery(posted.message.reply_markup.inline_keyboard[0][0].callback_data));
  expect(await result).toBe("wipe ran");
  await soon(() => posted.message.text).toContain("Approved by ann");
});

test("a card is posted and updated in the Slack emulator of emulate, which has no Socket Mode", async () => {
  const [token, channel, port] = ["xoxb-emulated", "C000000001", await freePort()];
  const tokens = [{ token, user: "admin", scopes: ["chat:write", "channels:read", "channels:history"] }];
  const emulator = await createEmulator({ service: "slack", port, seed: { slack: { strict_scopes: true, tokens } } });
  onTestFinished(() => emulator.close());
  const api_url = `http://127.0.0.1:${port}/api`;
  const history = async () => {
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body: new URLSearchParams({ channel }),
    };
    return (await (await fetch(`${api_url}/conversations.history`, request)).json()).messages;
  };
  const settings = { type: "slack", token, app_token: "xapp-emulated", api_url };
  const gateway = await chatGateway({ settings, ids: { approvals: channel, ann: "U1", bob: "U2" } });
  const result = gateway.call(await gateway.key(), {});

  await soon(history).toMatchObject([{ text: "A call is waiting for approval" }]);
  const [{ blocks }] = await history();
  await gateway.run("approvals.approve", { id: /apr_\w+/.exec(blocks.at(-1).elements[0].value)[0] });
  expect(await result).toBe("wipe ran");
  await soon(history).toMatchObject([{ text: "Approved by (operator)", blocks: Array(3).fill({ type: "section" }) }]);
});

test("an app that is down delays no other app, and a message that is refused no other message", async () => {
  const [app, down] = [await DiscordStandIn.start(), await TelegramStandIn.start()];
  down.isDown = true;
  const gateway = await chatGateway(app, {
    edit: (config) => Object.assign(config.chat_apps, { down: chatAppsOf(down).ops }),
  });
  const key = await gateway.key();
  const [stuck, other] = [await gateway.hold(key, "stuck"), await gateway.hold(key, "other")];
  app.failsOn = (text) => text.includes("stuck");
  await gateway.run("approvals.deny", { id: stuck.id });
  await soon(() => gateway.logs).toContainEqual(expect.objectContaining({ chat_app: "ops" }));
  await gateway.run("approvals.approve", { id: other.id });
  await soon(() => other.card.text).toContain("Approved by");
  expect(stuck.card.text).toContain("is waiting");
  app.failsOn = () => false;
  await soon(() => stuck.card.text).toContain("Denied by");
});

test("a member is told of a message that was left unanswered when the gateway died, once the app is back", async () => {
  const app = await TelegramStandIn.start();
  let duringTurn: object[] = [];
  const script = async () => {
    duringTurn = await unanswered();
    return "Heard.";
  };
  const first = await chatGateway(app, { script });
  const store = await storeOf(first.home);
  onTestFinished(() => store.close());
  const db = await store.tables(CHAT_APP_SCHEMA);
  const unanswered = () => db.selectFrom("chat_posts").selectAll().where("kind", "=", "unanswered").execute();
  app.say(app.ids.ann, app.ids.talk, "Hello");
  await shown(app, "Heard.");
  await soon(unanswered).toEqual([]);
  await first.close();

  await db.insertInto("chat_posts").values(duringTurn).execute();
  app.isDown = true;
  const second = await chatGateway(app, { home: first.home, script });
  await soon(() => JSON.stringify(second.logs)).toContain("Old messages");
  app.isDown = false;
  expect((await shown(app, "send your message again")).chat).toBe(app.ids.talk);
  await soon(unanswered).toEqual([]);
});

test("a message that the database fails to record waits for it", async () => {
  const app = await TelegramStandIn.start();
  const gateway = await chatGateway(app, { script: ({ said }) => `Heard: ${said}` });
  await gateway.connected();
  const store = await storeOf(gateway.home);
  onTestFinished(() => store.close());
  const { schema } = await store.tables(CHAT_APP_SCHEMA);
  await schema.alterTable("chat_receipts").renameTo("away").execute();
  app.say(app.ids.ann, app.ids.talk, "Hello");
  await soon(() => JSON.stringify(gateway.logs)).toContain("could not be handled");
  await schema.alterTable("away").renameTo("chat_receipts").execute();
  await shown(app, "Heard: Hello");
});

test("what was written before a chat was tied is not read from its history", async () => {
  const app = await SlackStandIn.start();
  app.say(app.ids.ann, app.ids.talk, "Not for the agent");
  const gateway = await chatGateway(app, { script: ({ said }) => `Heard: ${said}` });
  await gateway.connected();
  app.say(app.ids.ann, app.ids.talk, "Hello");
  await shown(app, "Heard: Hello");
  app.dropConnections();
  app.say(app.ids.ann, app.ids.talk, "<@U0BOB> is away");
  await shown(app, "Heard: <@U0BOB> is away");
  expect(app.messages.filter(({ text }) => text.startsWith("Heard"))).toHaveLength(2);
});

test("Telegram: a second poller and a webhook are reported, and a command for another bot is not ours", async () => {
  const app = await TelegramStandIn.start();
  const gateway = await chatGateway(app);
  await gateway.run("keys.create", { name: "ann", scopes: ["admin"] });
  await gateway.connected();
  await fetch(`${app.url}/bot${app.token}/getUpdates`, { method: "POST", body: "{}" });
  await soon(() => chatFindings(gateway)).toEqual([expect.stringContaining("terminated by other getUpdates")]);

  app.say(app.ids.ann, app.ids.approvals, "/panic@other_bot");
  app.say(app.ids.ann, app.ids.approvals, "/help@gate_bot");
  expect((await shown(app, "/panic REASON")).live).toEqual([]);
  expect(await gateway.run("panic-status", {})).toMatchObject({ stopped: false });
  app.webhook = "https://hooks.example.com/bot";
  expect(await chatFindings(gateway)).toEqual([expect.stringContaining("has a webhook")]);
});

test("Slack: a new connection is made before the old one is closed, and doctor names a wrong app token", async () => {
  const app = await SlackStandIn.start();
  const gateway = await chatGateway(app);
  await gateway.connected();
  app.askToReconnect();
  await soon(() => app.listeners).toBe(2);
  gateway.config.chat_apps.ops.app_token = "xapp-another";
  await gateway.run("reload", {});
  expect(await chatFindings(gateway)).toEqual([expect.stringContaining("the app_token is wrong")]);
  await soon(() => app.listeners).toBe(0);
});

test("Discord: a session is resumed after a silence or when asked, and begun anew when it is void", async () => {
  const app = await DiscordStandIn.start();
  const greetings = () => app.opcodes.filter((op) => op !== 1);
  await (await chatGateway(app)).connected();
  app.isNextSilent = true;
  app.signal({ op: 7 });
  await soon(greetings).toEqual([2, 6, 6]);
  app.signal({ op: 9, d: false });
  await soon(greetings).toEqual([2, 6, 6, 2]);
});

test("Discord: without the Message Content intent, buttons and mentions still work, and doctor says what is missing", async () => {
  const app = Object.assign(await DiscordStandIn.start(), { mayReadContent: false });
  const gateway = await chatGateway(app, { script: ({ said }) => `Heard: ${said}` });
  await gateway.connected();
  app.say(app.ids.ann, app.ids.talk, "Not for the bot");
  app.say(app.ids.ann, app.ids.talk, "<@900000000000000001> Hello");
  await soon(() => app.messages.map(({ text }) => text)).toEqual(["Heard: Hello"]);
  app.mayReadHistory = false;
  expect((await chatFindings(gateway)).join()).toMatch(/Read Message History.*Message Content intent/s);
});

test.each(STAND_INS)("%s is reached through the environment's proxy", async (_, StandIn) => {
  const [app, proxy] = [await StandIn.start(), await startProxy()];
  useProxyVariables({ HTTP_PROXY: proxy.url });
  const api_url = app.settings.api_url.replace(app.url, proxy.route("chat.test", app.url));
  const gateway = await chatGateway(app, { edit: (config) => Object.assign(config.chat_apps.ops, { api_url }) });
  await gateway.connected();
  expect(proxy.seen[0]).toContain("http://chat.test/");
});

test("a reload adds an app, changes its people without reconnecting, and removes it", async () => {
  const app = await DiscordStandIn.start();
  let apps: unknown;
  const gateway = await chatGateway(app, {
    edit(config) {
      apps = config.chat_apps;
      config.chat_apps = {};
    },
  });
  expect([await chatFindings(gateway), app.requests]).toEqual([[], []]);
  gateway.config.chat_apps = apps;
  expect(JSON.stringify(await gateway.run("reload", {}))).not.toContain(app.token);
  await gateway.connected();
  const { card, buttons, result } = await gateway.hold(await gateway.key(), "held");
  expect((await gateway.hold(await gateway.key(), "leak", { note: app.token })).card.text).not.toContain(app.token);

  gateway.config.chat_apps.ops.approvers = { [app.ids.eve]: "eve" };
  await gateway.run("reload", {});
  expect(await app.press(app.ids.ann, card, buttons.Approve)).toContain("not a listed approver");
  expect([await app.press(app.ids.eve, card, buttons.Deny), await result]).toEqual([
    "Denied.",
    expect.stringContaining("denied"),
  ]);
  expect(app.opcodes.filter((op) => op !== 1)).toEqual([2]);

  gateway.config.chat_apps = {};
  await gateway.run("reload", {});
  await soon(() => app.listeners).toBe(0);
});

const ops = { type: "telegram", token: "42:abc" };
const tied = { name: "talk", chat_app: "ops", chat_id: "1" };

test.each([
  [{ chat_apps: { ops: { ...ops, type: "slack" } } }, "chat_apps.ops.app_token"],
  [{ chat_apps: { ops: { ...ops, token: "" } } }, "chat_apps.ops.token"],
  [{ chat_apps: { ops: { ...ops, approvals_to: "#ops" } } }, "chat_apps.ops.approvals_to"],
  [{ chat_apps: { ops: { ...ops, approvers: { "@ann": "ann" } } } }, "chat_apps.ops.approvers.@ann"],
  [{ chat_apps: { ops, again: ops } }, "chat_apps.again.token"],
  [{ channels: [tied] }, "channels.0.chat_app"],
  [{ chat_apps: { ops }, channels: [{ ...tied, chat_id: undefined }] }, "channels.0.chat_id"],
  [{ chat_apps: { ops }, channels: [tied, { ...tied, name: "more" }] }, "channels.1.chat_id"],
  [{ chat_apps: { ops }, channels: [{ ...tied, webhook: "https://hooks.example.com" }] }, "channels.0.webhook"],
])("the configuration %j is refused at %s", (config, place) => {
  expect(configSchema.safeParse(config).error.issues.map(({ path }) => path.join("."))).toEqual([place]);
});
