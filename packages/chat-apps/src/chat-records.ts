import type { Kysely } from "kysely";
import type { PostRow, Tables } from "./tables.js";

/** Longer than any app keeps an event for redelivery, and than a reply is retried. */
const KEPT_MS = 7 * 86_400_000;

export type PostKey = Pick<PostRow, "chat" | "message_id">;

/** What is stored for one chat app. */
export class ChatRecords {
  readonly #db: Kysely<Tables>;
  readonly #app: string;

  constructor(db: Kysely<Tables>, app: string) {
    this.#db = db;
    this.#app = app;
  }

  posts(...kinds: PostRow["kind"][]): Promise<PostRow[]> {
    const posts = this.#db.selectFrom("chat_posts").selectAll().where("app", "=", this.#app);
    return posts.where("kind", "in", kinds).orderBy("posted_at").execute();
  }

  async save(post: Omit<PostRow, "app">): Promise<void> {
    await this.#db
      .insertInto("chat_posts")
      .values({ ...post, app: this.#app })
      .onConflict((same) => same.columns(["app", "chat", "message_id"]).doUpdateSet(post))
      .execute();
  }

  async forget({ chat, message_id }: PostKey): Promise<void> {
    await this.#db
      .deleteFrom("chat_posts")
      .where((is) => is.and({ app: this.#app, chat, message_id }))
      .execute();
  }

  /** Stores a receipt. False if there already was one. */
  async addReceipt(id: string): Promise<boolean> {
    const insert = this.#db.insertInto("chat_receipts").values({ app: this.#app, id, at: Date.now() });
    const added = insert.onConflict((same) => same.doNothing()).returning("id");
    return (await added.executeTakeFirst()) !== undefined;
  }

  async hasReceipt(id: string): Promise<boolean> {
    const receipts = this.#db.selectFrom("chat_receipts").select("id");
    return (await receipts.where((is) => is.and({ app: this.#app, id })).executeTakeFirst()) !== undefined;
  }

  /** Deletes old records, those of apps that have since been removed too. */
  async prune(): Promise<void> {
    const before = Date.now() - KEPT_MS;
    await this.#db.deleteFrom("chat_receipts").where("at", "<", before).execute();
    await this.#db.deleteFrom("chat_posts").where("posted_at", "<", before).where("kind", "!=", "bookmark").execute();
  }
}
