import { type ReactNode, useEffect, useRef, useState } from "react";
import { stream } from "../../api";
import { can, onError, useRead } from "../../queries";
import { href } from "../../route";
import { after, type ChatEvent, type Entry, entriesOf } from "../../transcript";
import { Action } from "../../ui/action";
import { Loaded } from "../../ui/loaded";
import { Card, keyed, Notice, Page } from "../../ui/parts";
import { Trace } from "../../ui/trace";
import { LiveApproval } from "../approvals";

function show(entry: Entry): ReactNode {
  if (entry.kind === "call") return <Trace call={entry.call} />;
  if (entry.kind === "approval")
    return can("approvals.show") ? (
      <LiveApproval id={entry.id} />
    ) : (
      <Notice tone="warn">Waiting for a person to approve {entry.id}.</Notice>
    );
  if (entry.kind === "summary") return <Notice>Summary of what came before: {entry.text}</Notice>;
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
  const stored = useRead(
    "sessions.messages",
    { conversation_id: id ?? "", limit: 200 },
    { enabled: id !== undefined, every: !live && 3000 },
  );
  const [message, setMessage] = useState("");
  const [turn, setTurn] = useState<AbortController>();
  const [error, setError] = useState<string>();
  const form = useRef<HTMLFormElement>(null);
  const entries = live ?? entriesOf(stored.data?.messages ?? []);

  useEffect(() => {
    if (live) form.current?.scrollIntoView({ block: "nearest" });
  }, [live]);

  async function send(): Promise<void> {
    const abort = new AbortController();
    let begun = false;
    setTurn(abort);
    setError(undefined);
    await stream<ChatEvent>("chat", { message, agent, conversation_id: conversation }, abort.signal, (event) => {
      if (event.type === "conversation") setConversation(event.conversation_id);
      if (!begun) {
        setMessage((now) => (now.startsWith(message) ? now.slice(message.length) : now));
        setLive([...entries, { kind: "user", text: message }]);
      }
      begun = true;
      setLive((now = []) => after(now, event));
    }).catch((thrown: Error) => {
      setError(abort.signal.aborted ? "Stopped." : thrown.message);
      onError(thrown);
    });
    setTurn(undefined);
  }

  const actions = id && (
    <>
      {can("audit.events") && <a href={href("audit", id)}>Audit</a>}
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
      about={conversation ? <code>{conversation}</code> : "A new conversation."}
      actions={actions}
    >
      <Card>
        <Loaded query={stored}>{({ has_more }) => has_more && <small>Earlier messages are not shown.</small>}</Loaded>
        <div className="stack" role="log">
          {keyed(entries, show)}
        </div>
        {entries.length === 0 && !stored.isLoading && <p className="empty">Nothing has been said yet.</p>}
        {error && <Notice tone="bad">{error}</Notice>}
        {can("chat") && (
          <form
            ref={form}
            className="row"
            onSubmit={(event) => {
              event.preventDefault();
              if (!turn && message.trim()) void send();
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
            {turn && (
              <button type="button" onClick={() => turn.abort()}>
                Stop
              </button>
            )}
            <button type="submit" className="primary" disabled={turn !== undefined}>
              Send
            </button>
          </form>
        )}
      </Card>
    </Page>
  );
}
