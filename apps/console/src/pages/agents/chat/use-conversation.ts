import type { UseQueryResult } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError, type OutputOf, stream } from "../../../api";
import { can, onError, useRead } from "../../../queries";
import { after, type ChatEvent, type Entry, entriesOf, type Message, withOpenCalls } from "./transcript";

export const PAGE_SIZE = 100;
const REFRESH_MS = 3000;

/** The turn whose events are being streamed. */
interface LiveTurn {
  id: string;
  message: string;
  /** Its message is stored somewhere after this one. */
  afterId: number;
  entries: Entry[];
}

interface ConversationOptions {
  agent: string | undefined;
  id: string | undefined;
  /** A first message has begun a conversation. If it then fails before it is stored, this is called again without one. */
  onBegun(id?: string): void;
  /** The gateway has taken a message that was sent from here. */
  onTaken(message: string): void;
  /** A message was taken, but its turn ended before it was stored. */
  onReturned(message: string): void;
}

interface Conversation {
  latest: UseQueryResult<OutputOf<"sessions.messages">>;
  /** The state of the turn under way, or how the last one ended. */
  progress: UseQueryResult<OutputOf<"sessions.join">>;
  /** The latest messages, with the turn under way. */
  entries: Entry[];
  turnId: string | undefined;
  isBusy: boolean;
  error: string | undefined;
  send(message: string): void;
}

const indexOfTurn = (messages: Message[], { afterId, message }: Pick<LiveTurn, "afterId" | "message">): number =>
  messages.findIndex(({ id, role, content }) => id > afterId && role === "user" && content === message);

/** The stored messages, without those that the turn's events stand for. */
function storedBefore(messages: Message[], turn: LiveTurn): Message[] {
  const at = indexOfTurn(messages, turn);
  if (at !== -1) return messages.slice(0, at);
  // A long turn can fill the whole page.
  const isAllOfTurn = messages.length === PAGE_SIZE && messages.every(({ role }) => role !== "user");
  return isAllOfTurn ? messages.filter(({ id }) => id <= turn.afterId) : messages;
}

/** A conversation as it is stored, with the events of any turn that is under way in it, whoever began that. */
export function useConversation({ agent, id, ...on }: ConversationOptions): Conversation {
  const input = { conversation_id: id ?? "" };
  const options = { enabled: id !== undefined, every: REFRESH_MS };
  const latest = useRead("sessions.messages", { ...input, limit: PAGE_SIZE }, options);
  const progress = useRead("sessions.join", input, options);
  const [turn, setTurn] = useState<LiveTurn>();
  /** The turns seen here, for a key that may not read stored messages. */
  const [seen, setSeen] = useState<Entry[]>([]);
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const connection = useRef<AbortController>(undefined);
  const messages = latest.data?.messages ?? [];
  const isStored = can("sessions.messages");

  // A stream outlasts the render that began it, and a new conversation has no id until then.
  const now = useRef({ latest, progress, on });
  now.current = { latest, progress, on };

  async function follow(sent?: string): Promise<void> {
    if (connection.current) return;
    connection.current = new AbortController();
    const { signal } = connection.current;
    let live: LiveTurn | undefined;
    function onEvent(event: ChatEvent): void {
      if (event.type === "conversation") {
        const message = event.message ?? sent ?? "";
        const afterId = event.after_message_id ?? messages.at(-1)?.id ?? 0;
        live = { id: event.turn_id, message, afterId, entries: [{ kind: "user", text: message }] };
        setError(undefined);
        if (sent) on.onTaken(sent);
        if (!id) on.onBegun(event.conversation_id);
      } else if (live) live = { ...live, entries: after(live.entries, event) };
      if (event.type === "approval" || event.type === "tool_result") void now.current.progress.refetch();
      setTurn(live);
    }

    setBusy(true);
    const request = sent ? { message: sent, agent, conversation_id: id, detach: true } : input;
    const failure = await stream(sent ? "chat" : "sessions.join", request, signal, onEvent).catch(
      (thrown: Error) => thrown,
    );
    if (signal.aborted) return;
    if (failure) onError(failure);
    await end(live, sent, failure || undefined);
    connection.current = undefined;
    setBusy(false);
    setTurn(undefined);
  }

  /** Reads what the turn has left in the store, which then takes the place of its events. */
  async function end(live: LiveTurn | undefined, sent: string | undefined, failure: Error | undefined): Promise<void> {
    if (!live) return setError(failure?.message);
    const [state, stored] = await Promise.all([
      now.current.progress.refetch(),
      isStored ? now.current.latest.refetch() : undefined,
    ]);
    const isAbsent = state.error instanceof ApiError && state.error.code === "not_found";
    const isLost = isAbsent || (stored?.isSuccess && indexOfTurn(stored.data.messages, live) === -1);
    const hasEnded = failure instanceof ApiError && state.data?.status !== "running" && live.entries.length === 1;
    if (sent && isLost && hasEnded) {
      if (isAbsent) now.current.on.onBegun();
      now.current.on.onReturned(sent);
      setError(`Your message was not sent. ${failure.message}`);
    } else if (!isStored && state.data?.status === "idle")
      setSeen((earlier) => [...earlier, ...withOpenCalls(live.entries, "stopped")]);
  }

  // Leaving the page only hangs up: the turn goes on, and is joined again by whoever opens its conversation.
  useEffect(() => () => connection.current?.abort(), []);

  const status = progress.data?.status ?? latest.data?.state ?? "idle";
  const join = useEffectEvent(() => progress.isSuccess && status !== "idle" && void follow());
  // At most once for each reading of the state.
  useEffect(() => void (progress.dataUpdatedAt && join()), [progress.dataUpdatedAt]);

  const reply = progress.data?.reply;
  const lastReply: Entry[] = reply && seen.length === 0 && !turn ? [{ kind: "assistant", text: reply }] : [];
  const past = isStored ? entriesOf(turn ? storedBefore(messages, turn) : messages) : [...lastReply, ...seen];
  const isIdle = !turn && status === "idle" && latest.data?.state !== "running";
  const openCalls = status === "awaiting_approval" ? status : isIdle ? "stopped" : "running";
  return {
    latest,
    progress,
    entries: withOpenCalls([...past, ...(turn?.entries ?? [])], openCalls),
    turnId: turn?.id,
    isBusy,
    error,
    send: (message) => void follow(message),
  };
}
