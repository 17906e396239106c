import { MessagesSquare } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { OutputOf } from "../../../api";
import { count, spend } from "../../../format";
import { useEdits } from "../../../forms/drafts";
import { can } from "../../../queries";
import { href, navigate, useAddress, withParams } from "../../../route";
import { Action } from "../../../ui/action";
import { Badge } from "../../../ui/badge";
import { Button } from "../../../ui/button";
import { Loaded } from "../../../ui/loaded";
import { Notice, Warnings } from "../../../ui/notice";
import { Empty, Page } from "../../../ui/page";
import { LiveApproval } from "../../operate/approvals";
import { Composer } from "./composer";
import { Entries, Log } from "./log";
import { useMessagePage } from "./message-page";
import { useConversation } from "./use-conversation";

/** How the last turn ended, and what it cost. */
function Ending({ of: turn, isTold }: { of: OutputOf<"sessions.join">; isTold: boolean }): ReactNode {
  const { ended, warnings, calls, input_tokens, output_tokens, model } = turn;
  const usage = `${count(input_tokens)} tokens in, ${count(output_tokens)} out · cost ${spend(turn)} · ${model}`;
  return (
    <>
      {ended?.error && !isTold && (
        <Notice tone="bad" title="The last turn did not finish">
          {ended.error}
        </Notice>
      )}
      <Warnings of={warnings} />
      {calls > 0 && model && <small>{usage}</small>}
    </>
  );
}

function Held({ id }: { id: string }): ReactNode {
  if (can("approvals.show")) return <LiveApproval id={id} />;
  return <Notice tone="warn">Waiting for a person to approve {id}.</Notice>;
}

function StoredActions({ id }: { id: string }): ReactNode {
  return (
    <>
      {can("audit.events") && <a href={withParams(href("audit"), { q: id })}>Audit</a>}
      <Action operation="sessions.compact" input={{ conversation_id: id }}>
        Compact
      </Action>
      <Action
        operation="sessions.clear"
        input={{ conversation_id: id }}
        kind="danger"
        confirm="Delete this conversation's messages?"
        consequences={<p>Any turn under way is stopped. This can't be undone.</p>}
      >
        Clear
      </Action>
    </>
  );
}

interface ChatProps {
  agent?: string | undefined;
  id?: string | undefined;
}

function Conversation({ agent, id, onBegun }: ChatProps & { onBegun(id?: string): void }): ReactNode {
  // One draft serves a new chat before and after it gets its id.
  const [draftName] = useState(agent ? `chat with ${agent}` : `chat in ${id}`);
  const [draft, setDraft] = useEdits(draftName);
  const text = draft.get("message")?.text ?? "";
  const edit = (change: (text: string) => string): void =>
    setDraft((now) => new Map([["message", { text: change(now.get("message")?.text ?? ""), over: "" }]]));
  const { latest, progress, entries, turnId, isBusy, error, send } = useConversation({
    agent,
    id,
    onBegun,
    onTaken: (message) => edit((now) => (now.startsWith(message) ? now.slice(message.length) : now)),
    onReturned: (message) => edit((now) => (now ? `${message}\n\n${now}` : message)),
  });
  const page = useMessagePage(id, latest, entries);
  const [sent, setSent] = useState(0);

  const name = agent ?? latest.data?.agent;
  const held = progress.data?.approval_ids ?? [];
  const state = held.length > 0 ? "awaiting_approval" : (isBusy || latest.data?.state === "running") && "running";
  const stop = id && turnId && (
    <Action operation="sessions.stop" input={{ conversation_id: id, turn_id: turnId }}>
      Stop
    </Action>
  );
  const actions = id && (
    <>
      {latest.data && <StoredActions id={id} />}
      {name && can("chat") && <Button onClick={() => navigate(href("agents", name))}>New chat</Button>}
    </>
  );
  const source = can("sessions.messages") ? page.query : progress;
  return (
    <Page
      title={name ? `Chat with ${name}` : "Conversation"}
      badge={state && <Badge>{state}</Badge>}
      about={id && <code>{id}</code>}
      actions={actions}
    >
      <section className="card chat">
        <Log key={`${page.key} ${sent} ${page.entries.length > 0}`}>
          {/* A new conversation is stored only once its first turn has begun. */}
          {!isBusy && id && <Loaded<unknown> query={source}>{() => null}</Loaded>}
          {page.earlier}
          <Entries of={page.entries} marked={page.marked} />
          {page.entries.length === 0 && (!id || source.isSuccess) && (
            <Empty icon={MessagesSquare}>Nothing has been said yet.</Empty>
          )}
          {page.later}
          {page.isLatest && state === "running" && <small className="working">Working…</small>}
          {page.isLatest && !state && !error && progress.data && (
            <Ending of={progress.data} isTold={Boolean(latest.data?.messages.at(-1)?.ending)} />
          )}
        </Log>
        {held.length > 0 && (
          <div className="stack held">
            {held.map((approval) => (
              <Held key={approval} id={approval} />
            ))}
          </div>
        )}
        {error && <Notice tone="bad">{error}</Notice>}
        {can("chat") ? (
          <Composer
            text={text}
            isBusy={isBusy}
            onChange={(next) => edit(() => next)}
            onSend={() => {
              page.toLatest();
              setSent(sent + 1);
              send(text);
            }}
          >
            {stop}
          </Composer>
        ) : (
          stop && <div className="buttons">{stop}</div>
        )}
      </section>
    </Page>
  );
}

/** A stored conversation, or a new one with an agent, whose id goes into the address with its first message. */
export function Chat({ agent, id: named }: ChatProps): ReactNode {
  const [address, set] = useAddress({ conversation: "" });
  const id = named ?? (address.conversation || undefined);
  // Another conversation starts afresh, but one that has only just got its id keeps its stream and the focus.
  const shown = useRef({ id, key: 0 });
  if (shown.current.id !== id) shown.current = { id, key: shown.current.key + 1 };
  function onBegun(begun?: string): void {
    shown.current.id = begun;
    set({ conversation: begun ?? "" }, { replace: true });
  }
  return <Conversation key={shown.current.key} agent={agent} id={id} onBegun={onBegun} />;
}
