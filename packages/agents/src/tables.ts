import type { Source, Tier } from "@postern/core";
import { addSourceColumn, createIndex, createTable, type Schema } from "@postern/store";
import type { Generated, Kysely } from "kysely";
import type { RUN_STATUSES } from "./constants.js";
import { MESSAGE_INDEXES, messageIndexOf } from "./conversations/message-index.js";
import { moveReasoningToState } from "./conversations/state-migration.js";

export interface ConversationRow {
  id: string;
  agent: string;
  /** The principal that began the conversation. Null for a shared one, such as a channel's. */
  owner_id: string | null;
  owner: string | null;
  /** The ids of all who have spoken in it, as JSON. */
  speakers: string;
  title: string;
  /** The source of the conversation's taint, if it has received untrusted content. */
  marked_by: string | null;
  /** 1 during a turn, so that a turn interrupted by a crash can be found and recovered. */
  busy: number;
  created_at: number;
  updated_at: number;
}

export interface ScheduleRow {
  name: string;
  schedule: string;
  timezone: string;
  agent: string;
  skill: string | null;
  message: string | null;
  channel: string | null;
  session_mode: "isolated" | "shared";
  session_tier: Tier | null;
  /** As JSON. */
  tags: string;
  enabled: number;
  /** Who last changed the schedule. It runs with their authority. */
  owner_id: string;
  owner: string;
  /** The ids of everyone who has created or edited the schedule, as JSON. */
  authors: string;
  next_at: number | null;
  /** The row of a declared schedule holds only its state: its timing, `enabled`, `authors` and `paused_by`. */
  source: Source;
  /** Who has paused a declared schedule at run time. */
  paused_by: string | null;
}

export interface RunRow {
  id: string;
  schedule: string;
  agent: string;
  trigger: "schedule" | "catch-up" | "manual";
  status: (typeof RUN_STATUSES)[number];
  started_at: number;
  ended_at: number | null;
  conversation_id: string | null;
  detail: string | null;
}

export interface DeliveryRow {
  id: string;
  channel: string;
  conversation_id: string;
  text: string;
  status: "pending" | "delivered" | "failed";
  attempts: number;
  created_at: number;
  next_at: number;
  last_error: string | null;
}

export interface ModelCallRow {
  at: number;
  agent: string;
  provider: string;
  model: string;
  conversation: string | null;
  schedule: string | null;
  run: string | null;
  skill: string | null;
  /** Null where the provider did not say. Input includes what was cached. */
  input_tokens: number | null;
  cached_tokens: number | null;
  output_tokens: number | null;
  /** Null where the price is not known. */
  cost_usd: number | null;
  /** For a reply of unknown cost, such as one that broke off. Caps count it, and reports do not. */
  estimated_usd: number | null;
}

export interface Tables {
  conversations: ConversationRow;
  messages: {
    id: Generated<number>;
    conversation_id: string;
    at: number;
    role: string;
    text: string;
    /** `text` as it is indexed, where that differs. */
    search_text: string | null;
    /** The rest of the message, as JSON. */
    details: string;
    /** 1 once compaction has replaced the message with a summary. */
    compacted: number;
  };
  turns: {
    id: Generated<number>;
    turn_id: string;
    conversation_id: string;
    speaker_id: string;
    /** A `TurnOutcome` as JSON. Null until the turn ends, and after a crash. */
    outcome: string | null;
  };
  kv_entries: {
    agent: string;
    key: string;
    value: string;
    marked_by: string | null;
    updated_at: number;
    expires_at: number | null;
  };
  schedules: ScheduleRow;
  schedule_runs: RunRow;
  deliveries: DeliveryRow;
  model_calls: ModelCallRow;
}

export type Database = Kysely<Tables>;

export const AGENT_SCHEMA: Schema = {
  owner: "agents",
  migrations: [
    async (db) => {
      await createTable(db, "conversations", {
        id: "key",
        agent: "text",
        owner_id: "text?",
        owner: "text?",
        speakers: "text",
        title: "text",
        marked_by: "text?",
        busy: "integer",
        created_at: "bigint",
        updated_at: "bigint",
      });
      await createIndex(db, "conversations", ["updated_at"]);
      await createTable(db, "messages", {
        id: "serial",
        conversation_id: "text",
        at: "bigint",
        role: "text",
        compacted: "integer",
        details: "text",
        text: "text",
        search_text: "text?",
      });
      await createIndex(db, "messages", ["conversation_id", "compacted", "id"]);
      await messageIndexOf(db).create(db);
      await createTable(db, "kv_entries", {
        agent: "key",
        key: "key",
        marked_by: "text?",
        updated_at: "bigint",
        expires_at: "bigint?",
        value: "text",
      });
      await createTable(
        db,
        "schedules",
        {
          name: "key",
          schedule: "text",
          timezone: "text",
          agent: "text",
          skill: "text?",
          message: "text?",
          channel: "text?",
          session_mode: "text",
          session_tier: "text?",
          tags: "text",
          enabled: "integer",
          owner_id: "text",
          owner: "text",
          authors: "text",
          next_at: "bigint?",
        },
        { notifyKey: "name" },
      );
      await createTable(db, "schedule_runs", {
        id: "key",
        schedule: "text",
        agent: "text",
        trigger: "text",
        status: "text",
        started_at: "bigint",
        ended_at: "bigint?",
        conversation_id: "text?",
        detail: "text?",
      });
      await createIndex(db, "schedule_runs", ["schedule", "started_at"]);
      await createTable(db, "deliveries", {
        id: "key",
        channel: "text",
        conversation_id: "text",
        status: "text",
        attempts: "integer",
        created_at: "bigint",
        next_at: "bigint",
        last_error: "text?",
        text: "text",
      });
      await createIndex(db, "deliveries", ["status", "next_at"]);
      await createTable(db, "model_calls", {
        at: "bigint",
        agent: "text",
        provider: "text",
        model: "text",
        conversation: "text?",
        schedule: "text?",
        run: "text?",
        skill: "text?",
        input_tokens: "integer?",
        cached_tokens: "integer?",
        output_tokens: "integer?",
        cost_usd: "real?",
      });
      await createIndex(db, "model_calls", ["at"]);
    },
    async (db) => {
      await addSourceColumn(db, "schedules");
      await db.schema.alterTable("schedules").addColumn("paused_by", "text").execute();
    },
    moveReasoningToState,
    (db) => db.schema.alterTable("model_calls").addColumn("estimated_usd", "double precision").execute(),
    async (db) => {
      await createTable(db, "turns", {
        id: "serial",
        turn_id: "text",
        conversation_id: "text",
        speaker_id: "text",
        outcome: "text?",
      });
      await createIndex(db, "turns", ["conversation_id", "id"]);
      await createIndex(db, "turns", ["turn_id"]);
    },
  ],
  convert: { messages: (row, to) => ({ ...row, search_text: MESSAGE_INDEXES[to].textOf(String(row.text)) }) },
};
