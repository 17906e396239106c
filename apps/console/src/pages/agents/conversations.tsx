import type { ReactNode } from "react";
import { useRead } from "../../queries";
import { href } from "../../route";
import { Badge } from "../../ui/badge";
import { useSearchBox } from "../../ui/filters";
import { Loaded } from "../../ui/loaded";
import { Card, Page } from "../../ui/page";
import { usePagedRead } from "../../ui/paging";
import { Table } from "../../ui/table";
import { Time } from "../../ui/time";
import { useCursor } from "./pager";

function Found({ query }: { query: string }): ReactNode {
  const { before, pager } = useCursor(query);
  return (
    <Loaded query={useRead("sessions.search", { query, before }, { keep: true })}>
      {({ results, next_before }) => (
        <>
          <Table
            rows={results}
            keyOf={({ message_id }) => message_id}
            fill="Message"
            empty="No message has those words."
            columns={{
              Message: ({ conversation_id, snippet }) => <a href={href("conversations", conversation_id)}>{snippet}</a>,
              From: ({ role }) => role,
              Agent: ({ agent }) => agent,
              When: ({ at }) => <Time of={at} />,
            }}
          />
          {pager(next_before)}
        </>
      )}
    </Loaded>
  );
}

function Latest(): ReactNode {
  const [query, paging] = usePagedRead("sessions.list", {});
  return (
    <Loaded query={query}>
      {({ sessions }) => (
        <Table
          rows={sessions}
          paging={paging}
          keyOf={({ conversation_id }) => conversation_id}
          fill="Conversation"
          empty="No conversations yet."
          columns={{
            Conversation: ({ conversation_id, title }) => (
              <a href={href("conversations", conversation_id)}>{title || conversation_id}</a>
            ),
            State: ({ state }) => <Badge>{state}</Badge>,
            Agent: ({ agent }) => agent,
            "Begun by": ({ owner }) => owner ?? "–",
            Messages: ({ message_count }) => message_count,
            "Last used": ({ updated_at }) => <Time of={updated_at} />,
          }}
        />
      )}
    </Loaded>
  );
}

export function Conversations(): ReactNode {
  const [query, box] = useSearchBox("Search messages");
  return (
    <Page title="Conversations" about="What agents have been asked, and what they did.">
      <Card>
        <div className="row">{box}</div>
        {query ? <Found query={query} /> : <Latest />}
      </Card>
    </Page>
  );
}
