import { type ReactNode, useEffect, useRef, useState } from "react";
import { ApiError, call, stream } from "../../api";
import { can, onError, useRead } from "../../queries";
import { href, withParams } from "../../route";
import { Action } from "../../ui/action";
import { Loaded } from "../../ui/loaded";
import { Markdown } from "../../ui/markdown";
import { Notice } from "../../ui/notice";
import { Card, Empty, keyed, Page } from "../../ui/page";
import { LiveApproval } from "../operate/approvals";
import { useCursor } from "./pager";
import { Trace } from "./trace";
import { after, type ChatEvent, type Entry, entriesOf } from "./transcript";

function show(entry: Entry): ReactNode {
  if (entry.kind === "call") return <Trace call={entry.call} />;
  if (entry.kind === "approval")
    return can("approvals.show") ? (
      <LiveApproval id={entry.id} />
    ) : (
      <Notice tone="warn">Waiting for a person to approve {entry.id}.</Notice>
    );
  if (entry.kind === "summary") return <Notice>Summary of what came before: {entry.text}</Notice>;
  if (entry.kind === "assistant") return <Markdown>{entry.text}</Markdown>;
  return entry.kind === "note" ? (
    <small>{entry.text}</small>
  ) : (
    <p className={`said prose ${entry.kind}`}>{entry.text}</p>
  );
}

/** A new conversation with an agent, or a stored one. */
export function Chat({ agent, id }: { agent?: string; id?: string }): ReactNode {
  const [conversation, setConversation] = useState(id);
  /** The transcript built from streamed events. After the first turn here, it is shown in place of the stored one. */
  const [live, setLive] = useState<Entry[]>();
  const { before, pager } = useCursor(id);
  const stored = useRead(
    "sessions.messages",
    { conversation_id: id ?? "", limit: 200, before },
    { enabled: id !== undefined, every: 3000, keep: true },
  );
  const [message, setMessage] = useState("");
  /** The turn that is being shown. Its address comes with its first event. */
  const [turn, setTurn] = useState<{ address?: { conversation_id: string; turn_id: string } }>();
  const connection = useRef<AbortController>(undefined);
  const [error, setError] = useState<string>();
  const form = useRef<HTMLFormElement>(null);
  const messages = stored.data?.messages ?? [];
  const entries = (before === undefined && live) || entriesOf(messages);

  useEffect(() => {
    if (live) form.current?.scrollIntoView({ block: "nearest" });
  }, [live]);

  // Leaving the page only hangs up: the turn goes on, and is joined again by whoever opens its conversation.
  useEffect(() => () => connection.current?.abort(), []);

  const isBusy = stored.data !== undefined && stored.data.state !== "idle" && before === undefined;
  // At most once for each reading of the state.
  useEffect(() => {
    if (isBusy && !connection.current) void follow("sessions.join", { conversation_id: id });
  }, [isBusy, stored.dataUpdatedAt]);

  /** Shows a turn's events as they come. */
  async function follow(operation: "chat" | "sessions.join", input: Record<string, unknown>): Promise<void> {
    const abort = new AbortController();
    connection.current = abort;
    if (operation === "chat") setTurn({});
    await stream<ChatEvent>(operation, input, abort.signal, (event) => {
      if (event.type !== "conversation") return setLive((now) => now && after(now, event));
      const { conversation_id, turn_id, after_message_id } = event;
      setError(undefined);
      setConversation(conversation_id);
      setTurn({ address: { conversation_id, turn_id } });
      if (operation === "chat") setMessage((now) => (now.startsWith(message) ? now.slice(message.length) : now));
      const earlier =
        after_message_id === undefined ? entries : entriesOf(messages.filter((each) => each.id <= after_message_id));
      setLive([...earlier, { kind: "user", text: event.message ?? message }]);
    }).catch((thrown: Error) => {
      if (abort.signal.aborted) return;
      setError(
        thrown instanceof ApiError && thrown.code === "cancelled" ? `Stopped. ${thrown.message}` : thrown.message,
      );
      onError(thrown);
    });
    connection.current = undefined;
    setTurn(undefined);
  }

  const send = (): Promise<void> => follow("chat", { message, agent, conversation_id: conversation, detach: true });

  const address = turn?.address;
  const stopButton = address && can("sessions.stop") && (
    <button
      type="button"
      onClick={() => call("sessions.stop", address).catch((thrown: Error) => setError(thrown.message))}
    >
      Stop
    </button>
  );

  const actions = id && (
    <>
      {can("audit.events") && <a href={withParams(href("audit"), { q: id })}>Audit</a>}
      <Action operation="sessions.compact" input={{ conversation_id: id }} onDone={() => setLive(undefined)}>
        Compact
      </Action>
      <Action
        operation="sessions.clear"
        input={{ conversation_id: id }}
        kind="danger"
        confirm="Delete this conversation's messages?"
        onDone={() => setLive(undefined)}
      >
        Clear
      </Action>
    </>
  );
  return (
    <Page
      title={`Chat with ${agent ?? stored.data?.agent ?? "the agent"}`}
      about={
        conversation ? (
          <a href={href("conversations", conversation)}>
            <code>{conversation}</code>
          </a>
        ) : (
          "A new conversation."
        )
      }
      actions={actions}
    >
      <Card>
        <Loaded query={stored}>{({ next_before }) => pager(next_before)}</Loaded>
        <div className="stack" role="log">
          {keyed(entries, show)}
        </div>
        {entries.length === 0 && !stored.isLoading && <Empty>Nothing has been said yet.</Empty>}
        {error && <Notice tone="bad">{error}</Notice>}
        {can("chat") && (
          <form
            ref={form}
            className="row"
            onSubmit={(event) => {
              event.preventDefault();
              if (!turn && before === undefined && message.trim()) void send();
            }}
          >
            <textarea
              className="grow"
              rows={1}
              aria-label="Message"
              placeholder="Message. Shift+Enter starts a new line."
              value={message}
              onChange={({ target }) => setMessage(target.value)}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
                event.preventDefault();
                form.current?.requestSubmit();
              }}
            />
            {stopButton}
            <button type="submit" className="primary" disabled={turn !== undefined || before !== undefined}>
              Send
            </button>
          </form>
        )}
        {!can("chat") && stopButton}
      </Card>
    </Page>
  );
}
