import type { OutputOf } from "../../../api";
import type { TracedCall } from "../trace";

export type Message = OutputOf<"sessions.messages">["messages"][number];

/** An entry that comes from a stored message has that message's id and time. */
export type Entry = { message_id?: number; at?: string } & (
  | { kind: "user" | "assistant" | "summary" | "note"; text: string }
  | { kind: "call"; id: string | undefined; call: TracedCall }
);

export type ChatEvent =
  | {
      type: "conversation";
      conversation_id: string;
      turn_id: string;
      message?: string;
      after_message_id?: number;
    }
  | { type: "gap" | "approval" | "result" }
  | { type: "text" | "warning"; text: string }
  | { type: "retry"; reason: string }
  | { type: "tool_call"; id: string; name: string; arguments: string }
  | { type: "tool_result"; id: string; outcome: string; text: string };

/** A result whose call is not among the entries, as at the top of a page, becomes an entry of its own. */
function withResult(entries: Entry[], id: string | undefined, outcome: string | undefined, result: string): Entry[] {
  const at = entries.findLastIndex((entry) => entry.kind === "call" && entry.id === id);
  const entry = entries[at];
  return entry?.kind === "call"
    ? entries.with(at, { ...entry, call: { ...entry.call, outcome, result } })
    : [...entries, { kind: "call", id, call: { tool: "An earlier call", outcome, result } }];
}

const callOf = ({ id, name, arguments: given }: { id: string; name: string; arguments: string }): Entry => ({
  kind: "call",
  id,
  call: { tool: name, arguments: given },
});

export function entriesOf(messages: Message[]): Entry[] {
  let entries: Entry[] = [];
  for (const { id: message_id, at, role, content, tool_calls = [], tool_call_id, outcome } of messages) {
    if (role === "tool") entries = withResult(entries, tool_call_id, outcome, content);
    else if (content) entries.push({ kind: role, text: content, message_id, at });
    entries.push(...tool_calls.map((call) => ({ ...callOf(call), message_id })));
  }
  return entries;
}

/** Gives this status to the calls that have no result. */
export const withOpenCalls = (entries: Entry[], status: string): Entry[] =>
  entries.map((entry) =>
    entry.kind === "call" && !entry.call.outcome ? { ...entry, call: { ...entry.call, outcome: status } } : entry,
  );

/** The transcript with one more streamed event of a turn applied. */
export function after(entries: Entry[], event: ChatEvent): Entry[] {
  const last = entries.at(-1);
  const [settled, begun] = last?.kind === "assistant" ? [entries.slice(0, -1), last.text] : [entries, ""];
  switch (event.type) {
    case "text":
      return [...settled, { kind: "assistant", text: begun + event.text }];
    case "warning":
      // Before the reply that is being streamed, which later events replace or add to.
      return [...settled, { kind: "note", text: event.text }, ...entries.slice(settled.length)];
    case "retry":
      return [...settled, { kind: "note", text: `Trying again: ${event.reason}` }];
    case "gap":
      return [...entries, { kind: "note", text: "Earlier steps of this turn are left out until it has ended." }];
    case "tool_call":
      return [...entries, callOf(event)];
    case "tool_result":
      return withResult(entries, event.id, event.outcome, event.text);
    default:
      return entries;
  }
}
