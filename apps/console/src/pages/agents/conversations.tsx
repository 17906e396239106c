import { MessagesSquare } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "../../format";
import { can, useRead } from "../../queries";
import { href, useAddress, withParams } from "../../route";
import { Badge } from "../../ui/badge";
import { Select, useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Empty, Page } from "../../ui/page";
import { type Paging, usePagedRead } from "../../ui/paging";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";

const HITS_PER_PAGE = 50;
const SPEAKERS: Record<string, string> = { user: "Person", assistant: "Agent", tool: "Tool", summary: "Summary" };

function Found({ query, agent }: { query: string; agent: string | undefined }): ReactNode {
  // The cursor of each page so far, so that messages that arrive meanwhile shift no hit.
  const [address, set] = useAddress({ hits_page: "" });
  const cursors = (address.hits_page.match(/\d{1,15}/g) ?? []).map(Number);
  const hits = useRead(
    "sessions.search",
    { query, agent, limit: HITS_PER_PAGE, before: cursors.at(-1) },
    { keep: true },
  );
  const next = hits.isPlaceholderData ? undefined : hits.data?.next_before;
  const paging: Paging = {
    offset: cursors.length * HITS_PER_PAGE,
    size: HITS_PER_PAGE,
    hasMore: next !== undefined,
    turnTo: (offset, options) =>
      set({ hits_page: [...cursors, next].slice(0, offset / HITS_PER_PAGE).join("-") }, options),
  };
  return (
    <Loaded query={hits}>
      {({ results }) => (
        <Table
          rows={results}
          paging={paging}
          keyOf={({ message_id }) => message_id}
          fill="Message"
          empty="No message has those words."
          columns={{
            Message: ({ conversation_id, message_id, snippet }) => (
              <a href={withParams(href("conversations", conversation_id), { from: String(message_id) })}>{snippet}</a>
            ),
            From: ({ role }) => SPEAKERS[role],
            Agent: (hit) => hit.agent,
            When: ({ at }) => <Time of={at} />,
          }}
        />
      )}
    </Loaded>
  );
}

function Latest({ agent }: { agent: string | undefined }): ReactNode {
  const [query, paging] = usePagedRead("sessions.list", { agent });
  const empty = (
    <Empty
      icon={MessagesSquare}
      title="No conversations yet."
      actions={can("chat") && <a href={href("agents")}>Chat with an agent</a>}
    />
  );
  return (
    <Loaded query={query}>
      {({ sessions }) => (
        <Table
          rows={sessions}
          paging={paging}
          keyOf={({ conversation_id }) => conversation_id}
          fill="Conversation"
          empty={empty}
          columns={{
            Conversation: ({ conversation_id, title }) => (
              <a href={href("conversations", conversation_id)}>{title || conversation_id}</a>
            ),
            State: ({ state }) => <Badge tone={state === "idle" ? "plain" : undefined}>{state}</Badge>,
            Agent: (session) => session.agent,
            "Begun by": ({ owner }) => owner ?? "–",
            Messages: ({ message_count }) => count(message_count),
            "Last used": ({ updated_at }) => <Time of={updated_at} />,
          }}
        />
      )}
    </Loaded>
  );
}

export function Conversations(): ReactNode {
  const [query, box] = useSearchBox("Search messages");
  const [address, set] = useAddress({ agent: "" });
  const names = useRead("agents.list", {}).data?.agents.map(({ name }) => [name, name]) ?? [];
  const agent = address.agent || undefined;
  return (
    <Page title="Conversations" about="What agents have been asked, and what they did.">
      <Card>
        <div className="row">
          {box}
          {(names.length > 1 || agent) && (
            <Select
              label="Agent"
              any="Any agent"
              value={address.agent}
              options={Object.fromEntries(names)}
              onChange={(name) => set({ agent: name })}
            />
          )}
        </div>
        {query ? <Found query={query} agent={agent} /> : <Latest agent={agent} />}
      </Card>
    </Page>
  );
}
