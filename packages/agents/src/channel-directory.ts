import { mayUseAgent, PosternError, type Principal, suggest } from "@postern/core";
import type { ChannelConfig } from "./config.js";

export type Channel = ChannelConfig & { conversation: string };

/** Where a channel's replies go: its webhook's format, or "chat". Null if they go nowhere. */
export const deliveryOf = ({ webhook, format, chat_app }: ChannelConfig): string | null =>
  chat_app ? "chat" : webhook ? format : null;

/** Looks up the configured channels. One whose agent a key may not use is reported to it as not found. */
export class ChannelDirectory {
  readonly #configured: () => readonly ChannelConfig[];

  constructor(configured: () => readonly ChannelConfig[]) {
    this.#configured = configured;
  }

  list(principal: Pick<Principal, "agents">): Channel[] {
    const channels = this.#configured().filter(({ agent }) => mayUseAgent(principal, agent));
    return channels.map((channel) => ({ ...channel, conversation: channel.conversation ?? `channel:${channel.name}` }));
  }

  /** Finds a channel by name, with or without a leading @. */
  get(given: string, principal: Pick<Principal, "agents">): Channel {
    const channels = this.list(principal);
    const channel = channels.find(({ name }) => name === given.replace(/^@/, ""));
    if (channel) return channel;
    const names = channels.map(({ name }) => name);
    throw new PosternError("not_found", `There is no channel "${given}".${suggest(given, names)}`);
  }
}
