import { httpUrl, word } from "@postern/core";
import { z } from "zod";

export { CHAT_APP_SCHEMA } from "./tables.js";

/** The id of a chat or a user. A name won't do: it can change hands, and events carry only ids. */
const appId = z
  .string({ error: "expected an id in quotes" })
  .regex(/^-?\w+$/, 'use the id, such as "-1001234" or "C0123ABC", not a name');

const people = z.record(z.string(), z.string().trim().min(1).max(200)).superRefine((listed, context) => {
  for (const user of Object.keys(listed).filter((each) => !appId.safeParse(each).success))
    context.addIssue({ code: "custom", path: [user], message: "use the user's id in the app, not their name" });
});

const token = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, "expected a token, which is not empty and has no spaces");

const chatAppSchema = z
  .strictObject({
    type: word(["telegram", "slack", "discord"]).describe("Which app it is"),
    token: token.describe("The bot's token"),
    app_token: token.optional().describe("Slack only: the app-level token, xapp-…, that opens the socket"),
    api_url: httpUrl.optional().describe("Another address of the app's API"),
    approvals_to: appId.optional().describe("The id of the chat in which held calls are posted"),
    approvers: people.default({}).describe("Who may decide them: the app's user id, and the person that it is"),
  })
  .superRefine(({ type, app_token }, context) => {
    if ((type === "slack") === (app_token !== undefined)) return;
    const message = app_token ? "only Slack has one" : "Slack needs an app-level token (xapp-…) with connections:write";
    context.addIssue({ code: "custom", path: ["app_token"], message });
  });

export type ChatAppConfig = z.output<typeof chatAppSchema>;

/** The `[chat_apps.NAME]` tables. */
export const chatAppsConfigFields = {
  chat_apps: z
    .record(z.string().regex(/^[\w-]{1,64}$/, "use up to 64 letters, digits, _ and -"), chatAppSchema)
    .default({}),
};

/** What this package reads of a `[[channels]]` table. */
export interface ChannelSettings {
  name: string;
  agent: string;
  chat_app?: string | undefined;
  chat_id?: string | undefined;
  members?: Record<string, string> | undefined;
}

export interface ChatAppsConfig {
  chat_apps: Record<string, ChatAppConfig>;
  channels: readonly ChannelSettings[];
}

/** Checks the apps against each other, and the channels that are tied to their chats. */
export function checkChatApps({ chat_apps, channels }: ChatAppsConfig, context: z.RefinementCtx): void {
  const fault = (path: (string | number)[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  const apps = Object.entries(chat_apps);
  for (const [name, { token, api_url }] of apps) {
    const [first] = apps.find(([, other]) => other.token === token && other.api_url === api_url) ?? [name];
    if (first !== name) fault(["chat_apps", name, "token"], `"${first}" has the same. Each needs a bot of its own`);
  }
  for (const [at, channel] of channels.entries()) {
    const { chat_app, chat_id, members } = channel;
    if (chat_app === undefined) {
      if (chat_id ?? members) fault(["channels", at, "chat_app"], "chat_id and members need it");
      continue;
    }
    if (!Object.hasOwn(chat_apps, chat_app)) fault(["channels", at, "chat_app"], `there is no [chat_apps.${chat_app}]`);
    if (chat_id === undefined) fault(["channels", at, "chat_id"], "a channel with a chat_app needs it");
    for (const [field, schema] of [["chat_id", appId] as const, ["members", people] as const])
      for (const { path, message } of schema.optional().safeParse(channel[field]).error?.issues ?? [])
        fault(["channels", at, field, ...path.map(String)], message);
    const first = channels.find((other) => other.chat_app === chat_app && other.chat_id === chat_id);
    if (first !== channel) fault(["channels", at, "chat_id"], `the channel "${first?.name}" already has this chat`);
  }
}
