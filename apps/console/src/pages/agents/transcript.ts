import type { OutputOf } from "../../api";
import { count, spend } from "../../format";
import type { TracedCall } from "./trace";

export type Entry =
  | { kind: "user" | "assistant" | "summary" | "note"; text: string }
  | { kind: "call"; id: string; call: TracedCall }
  | { kind: "approval"; id: string };

export type ChatEvent =
  | { type: "conversation"; conversation_id: string; turn_id: string; message?: string; after_message_id?: number }
  | { type: "gap" }
  | { type: "text"; text: string }
  | { type: "warning"; text: string }
  | { type: "retry"; reason: string }
  | { type: "tool_call"; id: string; name: string; arguments: string }
  | { type: "tool_result"; id: string; outcome: string; text: string }
  | { type: "approval"; id: string }
  | ({ type: "result" } & OutputOf<"chat" | "sessions.join">);

function withResult(entries: Entry[], id: string | undefined, outcome: string | undefined, result: string): Entry[] {
  const at = entries.findLastIndex((entry) => entry.kind === "call" && entry.id === id);
  const entry = entries[at];
  return entry?.kind === "call" ? entries.with(at, { ...entry, call: { ...entry.call, outcome, result } }) : entries;
}

const callOf = ({ id, name, arguments: given }: { id: string; name: string; arguments: string }): Entry => ({
  kind: "call",
  id,
  call: { tool: name, arguments: given },
});

export function entriesOf(messages: OutputOf<"sessions.messages">["messages"]): Entry[] {
  let entries: Entry[] = [];
  for (const { role, content, tool_calls = [], tool_call_id, outcome } of messages) {
    if (role === "tool") entries = withResult(entries, tool_call_id, outcome, content);
    else entries.push(...(content ? [{ kind: role, text: content }] : []), ...tool_calls.map(callOf));
  }
  return entries;
}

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
      return [...entries, { kind: "note", text: "Earlier steps of this turn are left out. Reload once it has ended." }];
    case "tool_call":
      return [...entries, callOf(event)];
    case "tool_result":
      return withResult(entries, event.id, event.outcome, event.text);
    case "approval":
      return [...entries, { kind: "approval", id: event.id }];
    case "result": {
      if (event.status === "idle") return entries;
      const cost = `${count(event.input_tokens)} tokens in, ${count(event.output_tokens)} out; cost ${spend(event)}; ${event.model}`;
      return [...settled, { kind: "assistant", text: event.reply }, { kind: "note", text: cost }];
    }
    default:
      return entries;
  }
}
