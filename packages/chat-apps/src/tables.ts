import { createTable, type Schema } from "@postern/store";

/** A message that will be edited or answered later, perhaps after a restart or by another replica. */
export interface PostRow {
  app: string;
  chat: string;
  message_id: string;
  /**
   * Ours: a held call's card, the summary of a flood, a request for a denial's reason, or a turn's status.
   * A member's: one that has been taken from the app and is "unanswered".
   * A "bookmark" is no message: its `posted_at` is the time up to which the chat's history has been read.
   */
  kind: "card" | "summary" | "prompt" | "status" | "unanswered" | "bookmark";
  approval_id: string | null;
  /** What it says at present, as far as that can change. */
  shown: string;
  posted_at: number;
}

export interface Tables {
  chat_posts: PostRow;
  /** Events that have been handled and parts of replies that have been sent, so that neither is repeated. */
  chat_receipts: { app: string; id: string; at: number };
}

export const CHAT_APP_SCHEMA: Schema = {
  owner: "chat-apps",
  migrations: [
    async (db) => {
      await createTable(db, "chat_posts", {
        app: "key",
        chat: "key",
        message_id: "key",
        kind: "text",
        approval_id: "text?",
        shown: "text",
        posted_at: "bigint",
      });
      await createTable(db, "chat_receipts", { app: "key", id: "key", at: "bigint" });
    },
  ],
};
