import type { ApprovalQueue } from "@postern/approvals";
import type { Auditor, Invocation, Logger } from "@postern/core";
import type { Scrubber } from "@postern/mcp-wire";
import type { Store } from "@postern/store";
import type { ChatApi } from "./chat-api.js";
import type { ChatRecords } from "./chat-records.js";
import type { ChannelSettings, ChatAppConfig, ChatAppsConfig } from "./config.js";
import type { Outbox } from "./outbox.js";
import type { Directory, People } from "./people.js";

export interface ChatAppsOptions extends Directory {
  store: Store;
  queue: Pick<ApprovalQueue, "get" | "unused" | "onChange" | "clientOf">;
  audit: Auditor;
  logger: Logger;
  config(): ChatAppsConfig;
  /** Runs one of the gateway's operations, which checks the scope and writes the audit log. */
  run(operation: string, input: Record<string, unknown>, call: Invocation): Promise<unknown>;
  /** The secrets that the gateway holds. */
  secrets(): Scrubber;
  /** The id of a channel's conversation. */
  conversationOf(channel: string): string;
  /** One of the console's pages, if the console is served. */
  consoleUrl(page: string): string | undefined;
}

/** What the parts of one chat app share. */
export interface AppContext extends ChatAppsOptions {
  name: string;
  api: ChatApi;
  outbox: Outbox;
  records: ChatRecords;
  people: People;
  /** Aborted when the app is closed. */
  closed: AbortSignal;
  /** The settings in force. */
  settings(): ChatAppConfig;
  /** The channels that are tied to the app's chats. */
  channels(): ChannelSettings[];
  /** Logs a failure, without any token in it. */
  warn(message: string, thrown: unknown): void;
}
