import { mayUseAgent, PosternError } from "@postern/core";
import type { Store, Write } from "@postern/store";
import { type Kysely, sql } from "kysely";
import type { ConversationRow, Database, Tables } from "../tables.js";
import { messageIndexOf } from "./message-index.js";
import { type Message, missingResults, type Transcript } from "./messages.js";

export type StoredMessage = Message & { id: number; at: number; compacted: boolean };

export interface Hit {
  conversation_id: string;
  agent: string;
  message_id: number;
  at: number;
  role: string;
  marked_by: string | null;
  snippet: string;
}

/** `before` is a message's id, so messages that arrive meanwhile do not shift later pages. */
interface Page {
  limit: number;
  before?: number | undefined;
}

type Found = Omit<Hit, "snippet"> & { text: string };

const SNIPPET_CHARS = 200;

function snippetOf(text: string, words: string[]): string {
  const lower = text.toLowerCase();
  const found = words.map((word) => lower.indexOf(word.toLowerCase().slice(0, 5))).find((at) => at !== -1) ?? 0;
  const start = Math.max(0, found - SNIPPET_CHARS / 4);
  return `${start > 0 ? "…" : ""}${text.slice(start, start + SNIPPET_CHARS)}${start + SNIPPET_CHARS < text.length ? "…" : ""}`;
}

/** Stores and searches conversations. It does no locking: `TurnQueue` does. */
export class Conversations {
  readonly #db: Database;
  readonly #store: Store;
  readonly #reader: Kysely<Tables>;

  constructor(db: Database, store: Store) {
    this.#db = db;
    this.#store = store;
    this.#reader = store.reader();
  }

  find(id: string): Promise<ConversationRow | undefined> {
    return this.#db.selectFrom("conversations").selectAll().where("id", "=", id).executeTakeFirst();
  }

  /** Throws `not_found` if the conversation is missing, or is with an agent that the caller may not use. */
  async get(id: string, agents: readonly string[] | undefined): Promise<ConversationRow> {
    const row = await this.find(id);
    if (row && mayUseAgent({ agents }, row.agent)) return row;
    throw new PosternError("not_found", `There is no conversation "${id}".`);
  }

  /** The most recently used first. */
  list(
    agents: readonly string[] | undefined,
    limit: number,
    offset: number,
  ): Promise<(ConversationRow & { message_count: number | null })[]> {
    const all = this.#db.selectFrom("conversations").selectAll();
    return (agents ? all.where("agent", "in", agents) : all)
      .select((query) =>
        query
          .selectFrom("messages")
          .select(query.fn.countAll<number>().as("count"))
          .whereRef("conversation_id", "=", "conversations.id")
          .as("message_count"),
      )
      .orderBy("updated_at", "desc")
      .limit(limit)
      .offset(offset)
      .execute();
  }

  /** Oldest first. With `page`, the last `limit` messages, or the first that follow `after`; without it, all that have not been compacted. */
  async messages(id: string, page?: Page & { after?: number | undefined }): Promise<StoredMessage[]> {
    let query = this.#db
      .selectFrom("messages")
      .select(["id", "at", "role", "text", "details", "compacted"])
      .where("conversation_id", "=", id);
    query = page
      ? query.where("id", "<", page.before ?? Number.MAX_SAFE_INTEGER).limit(page.limit)
      : query.where("compacted", "=", 0);
    const rows =
      page?.after === undefined
        ? (await query.orderBy("id", "desc").execute()).reverse()
        : await query.where("id", ">", page.after).orderBy("id").execute();
    return rows.map(({ details, compacted, ...row }) => ({
      ...row,
      ...JSON.parse(details),
      compacted: compacted === 1,
    }));
  }

  /** A transcript for a turn to append to. Appending stores the conversation, and marks it busy until `release`. */
  async transcriptOf(row: ConversationRow): Promise<Transcript> {
    const messages: Message[] = await this.messages(row.id);
    const transcript: Transcript = {
      messages,
      taintedBy: row.marked_by ?? undefined,
      append: async (added) => {
        const changes = {
          marked_by: transcript.taintedBy ?? null,
          speakers: row.speakers,
          title: row.title,
          busy: 1,
          updated_at: Date.now(),
        };
        const upsert = this.#db
          .insertInto("conversations")
          .values({ ...row, ...changes })
          .onConflict((conflict) => conflict.column("id").doUpdateSet(changes));
        await this.#store.append([upsert.compile(), ...added.map((message) => this.#writeOf(row.id, message))]);
        messages.push(...added);
      },
    };
    return transcript;
  }

  release(id: string): Promise<unknown> {
    return this.#store.append([this.#db.updateTable("conversations").set({ busy: 0 }).where("id", "=", id).compile()]);
  }

  /** The ids of the conversations with a running or interrupted turn. */
  async busy(): Promise<string[]> {
    return (await this.#db.selectFrom("conversations").select("id").where("busy", "=", 1).execute()).map(
      ({ id }) => id,
    );
  }

  /** Ends an interrupted turn. Its unanswered tool calls are not rerun: each gets an "outcome unknown" result. */
  async recover(id: string): Promise<void> {
    await this.#store.append(missingResults(await this.messages(id)).map((result) => this.#writeOf(id, result)));
    await this.release(id);
  }

  /** Replaces the messages with a summary for later turns. The messages stay stored and searchable. */
  replaceWith(id: string, summary: string): Promise<unknown> {
    const hide = this.#db.updateTable("messages").set({ compacted: 1 }).where("conversation_id", "=", id);
    return this.#store.append([hide.compile(), this.#writeOf(id, { role: "summary", text: summary })]);
  }

  /** Deletes the messages, and with them the conversation's taint. Returns how many there were. */
  clear(id: string): Promise<number> {
    return this.#db.transaction().execute(async (db) => {
      await db
        .updateTable("conversations")
        .set({ marked_by: null, title: "", updated_at: Date.now() })
        .where("id", "=", id)
        .execute();
      return Number(
        (await db.deleteFrom("messages").where("conversation_id", "=", id).executeTakeFirst()).numDeletedRows,
      );
    });
  }

  /** Messages with every word of the query, newest first. Double quotes make a phrase; there is no other syntax. */
  async search(query: string, agents: readonly string[] | undefined, { limit, before }: Page): Promise<Hit[]> {
    const words = (query.match(/"[^"]+"|[^\s"]+/g) ?? [])
      .map((word) => word.replace(/["\0]/g, ""))
      .filter((word) => /[\p{L}\p{N}]/u.test(word));
    if (words.length === 0) return [];
    let rows: Found[] = [];
    for (const { from, match, id } of messageIndexOf(this.#db).find(words)) {
      const found = sql<Found>`
        select m.conversation_id, c.agent, c.marked_by, m.id as message_id, m.at, m.role, m.text
        from ${from} cross join conversations c where ${match} and c.id = m.conversation_id
        ${agents ? sql`and c.agent in (${sql.join(["", ...agents])})` : sql``}
        ${before === undefined ? sql`` : sql`and ${id} < ${before}`}
        order by ${id} desc limit ${limit}`;
      rows = (await found.execute(this.#reader)).rows;
      if (rows.length === limit) break;
    }
    return rows.map(({ text, ...hit }) => ({ ...hit, snippet: snippetOf(text, words) }));
  }

  #writeOf(conversation_id: string, { role, text, ...details }: Message): Write {
    const row = {
      conversation_id,
      at: Date.now(),
      role,
      text,
      search_text: messageIndexOf(this.#db).textOf(text),
      details: JSON.stringify(details),
      compacted: 0,
    };
    return this.#db.insertInto("messages").values(row).compile();
  }
}
