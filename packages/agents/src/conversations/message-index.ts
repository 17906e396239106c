import { type Dialect, dialectOf } from "@postern/store";
import { type Kysely, type RawBuilder, sql } from "kysely";
import { stemmer } from "stemmer";

/** A `from` clause with the messages as `m`, a condition on them, and their order. */
type Search = Record<"from" | "match" | "id", RawBuilder<unknown>>;

/** Full-text search of messages, on one kind of database. */
interface MessageIndex {
  create(db: Kysely<unknown>): Promise<unknown>;
  /** What to store in a message's `search_text`. */
  textOf(text: string): string | null;
  /** Queries for messages with every phrase, to try in order until one finds enough. The last covers all. */
  find(phrases: string[]): Search[];
}

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;
/** An entry in PostgreSQL's index must fit in a third of a page. */
const MAX_WORD = 200;
const RECENT_MESSAGES = 500;

/** Indexes split at spaces. For scripts without them, make each character a word, and search for phrases. */
const spaced = (text: string): string => text.replace(UNSPACED, " $& ");

const FTS5: MessageIndex = {
  async create(db) {
    const statements = [
      sql`create virtual table messages_search using fts5(text, content = '', contentless_delete = 1, tokenize = 'porter unicode61')`,
      sql`create trigger messages_added after insert on messages begin
        insert into messages_search (rowid, text) values (new.id, coalesce(new.search_text, new.text)); end`,
      sql`create trigger messages_deleted after delete on messages begin delete from messages_search where rowid = old.id; end`,
    ];
    for (const statement of statements) await statement.execute(db);
  },
  textOf(text) {
    const indexed = spaced(text);
    return indexed === text ? null : indexed;
  },
  find: (phrases) => [
    {
      from: sql`messages_search s cross join messages m`,
      match: sql`m.id = s.rowid and messages_search match ${phrases.map((phrase) => `"${spaced(phrase)}"`).join(" ")}`,
      id: sql`s.rowid`,
    },
  ],
};

/** Tokenises as FTS5 does: lower case, no accents, Porter stems. */
function stemsOf(text: string): string[] {
  const plain = spaced(text)
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "");
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => stemmer(word.slice(0, MAX_WORD)));
}

/**
 * PostgreSQL's index: a GIN index of stems. A tsvector would drop stop words, take a path or URL for one word, and hold
 * at most 1 MB.
 */
const STEMS: MessageIndex = {
  create: (db) =>
    sql`create index messages_search on messages using gin (string_to_array(search_text, ' '))`.execute(db),
  textOf: (text) => stemsOf(text).join(" "),
  find(phrases) {
    const stems = phrases.map(stemsOf);
    const together = stems
      .filter((words) => words.length > 1)
      .map((words) => sql`strpos(' ' || m.search_text || ' ', ${` ${words.join(" ")} `}) > 0`);
    const all = sql`string_to_array(m.search_text, ' ') @> string_to_array(${stems.flat().join(" ")}, ' ')`;
    const match = sql.join([all, ...together], sql` and `);
    // The GIN index is unordered, so common words are found faster by scanning the latest messages first. The second
    // query sorts by `id + 0`, or the planner would scan every message backwards in search of a rare word.
    const recent = sql`(select * from messages order by id desc limit ${sql.lit(RECENT_MESSAGES)}) m`;
    return [
      { from: recent, match, id: sql`m.id` },
      { from: sql`messages m`, match, id: sql`m.id + 0` },
    ];
  },
};

export const MESSAGE_INDEXES: Record<Dialect, MessageIndex> = { sqlite: FTS5, postgres: STEMS };

export const messageIndexOf = <Tables>(db: Kysely<Tables>): MessageIndex => MESSAGE_INDEXES[dialectOf(db)];
